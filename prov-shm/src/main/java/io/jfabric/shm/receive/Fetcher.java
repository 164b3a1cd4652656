package io.jfabric.shm.receive;

import io.jfabric.Errno;
import io.jfabric.core.Failures;
import io.jfabric.core.Incidents;
import io.jfabric.core.LinkedQueue;
import io.jfabric.core.Meter;
import io.jfabric.core.Operation;
import io.jfabric.core.TransportHost;
import io.jfabric.core.Verdict;
import io.jfabric.shm.layout.LoanWord;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.RendezvousPayload;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.spi.Failure;
import java.util.function.BooleanSupplier;

/**
 * Gets the bytes of one link's rendezvous messages and offered writes, in the order in which they find their targets. The
 * sender streams each from its start, and this side reads it directly from its end, until they meet. Either can do it all.
 */
final class Fetcher {

    private final InboundLink link;
    private final TransportHost host;
    private final SenderMemory senderMemory;
    private final AccessServer accesses;
    private final boolean mayStream;
    private final BooleanSupplier isSending;
    private final ReplyWriter replies;
    private final LoanCheck loans;
    /** The fetches that the receiver can take forward. */
    private final LinkedQueue<Fetch> movable = new LinkedQueue<>();

    private final FetchTable fetches = new FetchTable(this);
    private final PathChooser chooser = new PathChooser();
    private final Meter pulled;
    private final Meter mapped;
    private final Meter streamed;

    /** Whether the first of the queue can go on only once the sender has done something. */
    private boolean blocked;

    Fetcher(
            InboundLink link,
            TransportHost host,
            SenderMemory senderMemory,
            AccessServer accesses,
            boolean mayStream,
            BooleanSupplier isSending) {

        this.link = link;
        this.host = host;
        this.senderMemory = senderMemory;
        this.accesses = accesses;
        this.mayStream = mayStream;
        this.isSending = isSending;
        replies = new ReplyWriter(link.memory);
        loans = new LoanCheck(link.connection);
        pulled = host.meter("shm.received-by-pull");
        mapped = host.meter("shm.received-by-mapping");
        streamed = host.meter("shm.received-by-stream");
    }

    /** Passes the rendezvous request that is the ring's current record to the matcher. */
    void request(RingReader requests, long flags, long tag, long data) {
        Fetch fetch = read(requests, 0);
        host.request(link.sender, flags, tag, data, fetch.message.size(), fetch);
        fetch.open = true; // only now, since a request that the matcher has no memory for is read again
        if (fetch.target == null && fetch.streaming) {
            fetch.streaming = false;
            link.memory.setStreamLimit(fetch.id, 0);
        }
    }

    /** Starts the write that the ring's current record offers. */
    void offer(RingReader requests) {
        Fetch fetch = read(requests, accesses.beginOffer(requests));
        fetch.start(accesses.memory(), accesses.acceptOffer(fetch.message.size()));
        fetch.open = true;
    }

    private Fetch read(RingReader requests, int offset) {
        long payload = requests.payload() + offset;
        int length = requests.length() - offset;
        Fetch fetch = fetches.vacant(RendezvousPayload.idIn(payload, length));
        fetch.message.read(payload, length, (requests.kind() & Records.ON_DEVICE) != 0);
        fetch.streaming = fetch.message.isStreaming();
        if (fetch.streaming) {
            chooser.heard();
        }
        // Chunks that come in vain cost nothing while their sender only waits. In an exchange, it has its own message
        // to fetch.
        link.memory.setPrefersPull(isSending.getAsBoolean() && senderMemory.canPull() && chooser.prefersPull());
        return fetch;
    }

    /** Queues a fetch that has found its target. A sender that has stopped, since it had not, is asked to go on. */
    void started(Fetch fetch) {
        if (fetch.streaming && (fetch.toDevice || fetch.end < fetch.message.size())) {
            fetch.streaming = !fetch.toDevice;
            link.memory.setStreamLimit(fetch.id, fetch.end);
        } else if (!fetch.streaming
                && fetch.message.isStreaming()
                && mayStream
                && !fetch.isOver()
                && replies.hasSpareRoom()) {
            askForStream(fetch);
        }
        enqueue(fetch);
    }

    private void enqueue(Fetch fetch) {
        movable.addIfAbsent(fetch);
        blocked = false;
        link.startFetching();
    }

    private void askForStream(Fetch fetch) {
        fetch.streaming = true;
        link.memory.setStreamLimit(fetch.id, fetch.back);
        replies.stream(fetch.id, fetch.front, fetch.toDevice);
        chooser.asked();
    }

    /** Acts on the chunk that is the ring's current record. */
    void chunk(RingReader requests) {
        long first = requests.first();
        long position = requests.second();
        Fetch fetch = fetches.named(Records.id(first));
        if (position < 0 || position > fetch.message.size() - requests.length()) {
            throw new ProtocolViolation("a chunk lies outside its message");
        }
        int senderNanos = Records.number(first);
        if (fetch.target == null || fetch.isOver() || fetch.gap() == 0) {
            chooser.heard(); // its time says nothing of a stream that is read
            return;
        }
        long start = senderNanos > 0 ? System.nanoTime() : 0;
        fetch.takeChunk(position, requests.payload(), requests.length());
        chooser.streamed(requests.length(), senderNanos > 0 ? Math.max(senderNanos, System.nanoTime() - start) : 0);
        endIfOver(fetch);
    }

    void abort(int id) {
        Fetch fetch = fetches.named(id);
        if (fetch.open && (fetch.target == null || !fetch.isOver())) {
            fetch.failure = new Failure(
                    Errno.EREMOTEIO, "the buffer of " + link.sender + " failed in the middle of the message");
            endIfOver(fetch);
        }
    }

    void cancel(int id) {
        Fetch fetch = fetches.named(id);
        if (fetch.open && (fetch.target == null || !fetch.isOver())) {
            host.withdraw(fetch);
            fetch.failure = new Failure(Errno.EREMOTEIO, link.sender + " has cancelled its send");
            enqueue(fetch);
        }
    }

    private void endIfOver(Fetch fetch) {
        if (fetch.target != null && (fetch.isOver() || fetch.gap() == 0)) {
            enqueue(fetch);
            progress(0);
        }
    }

    boolean hasWork() {
        return !movable.isEmpty();
    }

    /** Tells whether more calls of progress will get somewhere, whatever the sender does. */
    boolean canGoOn() {
        return hasWork() && !blocked;
    }

    /** Takes the oldest fetches forward, as far as there is room to answer the sender. */
    int progress() {
        return progress(Receiver.STEP);
    }

    private int progress(long byteCount) {
        int count = 0;
        long budget = byteCount;
        for (Fetch fetch; (fetch = movable.peek()) != null; count++) {
            blocked = !replies.hasRoom();
            if (blocked) {
                break;
            }

            long gap = fetch.gap();
            if (fetch.isOver()) {
                movable.remove();
                finish(fetch);
            } else if (gap == 0 ? confirm(fetch) : budget > 0 && step(fetch)) {
                budget -= gap - fetch.gap();
            } else {
                break;
            }
        }
        return count;
    }

    /** Waits for the sender's word on what has been pulled, and tells whether that has come. */
    private boolean confirm(Fetch fetch) {
        LoanWord.Answer answer = loans.check(fetch);
        if (answer == LoanWord.Answer.FREED) {
            fetch.failure =
                    new Failure(Errno.EREMOTEIO, "the buffer of " + link.sender + " was freed before it had been read");
        }
        fetch.unconfirmed = answer == LoanWord.Answer.NONE_YET;
        blocked = fetch.unconfirmed && loans.hasReminded();
        return !fetch.unconfirmed;
    }

    /** Does the next thing for the first of the queue, and returns {@code false} if that is to wait. */
    private boolean step(Fetch fetch) {
        if (fetch.access == SenderMemory.Access.AWAITED) {
            fetch.access = senderMemory.accessTo(fetch.message, fetch.target());
        }
        return switch (fetch.access) {
            case PULL -> pull(fetch);
            case MAPPED -> copy(fetch);
            case NONE, AWAITED -> leaveToSender(fetch);
        };
    }

    private boolean leaveToSender(Fetch fetch) {
        if (!fetch.streaming) {
            askForStream(fetch);
        }
        blocked = fetch.access == SenderMemory.Access.AWAITED; // its chunks or its mapping, whichever comes first
        if (!blocked) {
            movable.remove();
        }
        return !blocked;
    }

    private boolean pull(Fetch fetch) {
        long start = System.nanoTime();
        long count = Math.min(
                Receiver.STEP, fetch.streaming && mayStream ? chooser.bytesToPull(fetch.gap(), start) : fetch.gap());
        if (count > 0 && readDirectly(fetch, count)) {
            chooser.pulled(count, System.nanoTime() - start);
            if (!chooser.prefersPull()) {
                link.memory.setPrefersPull(false); // at once, or a trial would be spent on pulls
            }
        }
        return count > 0;
    }

    private boolean copy(Fetch fetch) {
        readDirectly(fetch, fetch.message.isOnDevice() ? fetch.gap() : Math.min(Receiver.STEP, fetch.gap()));
        return true;
    }

    /** Reads the last missing bytes, and tells whether that has gone well. If not, the rest may come in chunks. */
    private boolean readDirectly(Fetch fetch, long count) {
        long start = fetch.back - count;
        if (fetch.streaming) {
            link.memory.setStreamLimit(fetch.id, start);
        }
        try {
            if (senderMemory.read(fetch.message, fetch.target().seek(start), fetch.back)) {
                fetch.back = start;
                fetch.pulled = fetch.access == SenderMemory.Access.PULL;
                fetch.unconfirmed = fetch.pulled && (fetch.message.isLent() || link.memory.wasLoanFreed());
                return true;
            }
            Incidents.fallbackTaken(
                    fetch.message.isOnDevice() ? "device IPC" : "reading a sender's memory",
                    "a read failed or was withdrawn");
            fetch.access = SenderMemory.Access.NONE;
            fetch.streaming = false; // it may have stopped at the limit
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            fetch.failure = Failures.ofBuffer(e);
        }
        return false;
    }

    private void finish(Fetch fetch) {
        Operation receive = fetch.receive;
        loans.forget();
        if (fetch.target == null) {
            replies.done(fetch.id, Verdict.GRANTED); // it was cancelled
        } else if (receive == null) {
            replies.done(fetch.id, accesses.endOffer(fetch.failure == null));
        } else {
            fetch.finishCopies();
            replies.done(fetch.id, Verdict.GRANTED);
            if (fetch.failure == null) {
                count(fetch);
            }
            host.endReceive(receive, fetch.failure);
        }
        fetch.open = false;
        fetch.receive = null;
        fetch.target = null;
        fetch.failure = null;
    }

    private void count(Fetch fetch) {
        if (fetch.front > 0) {
            streamed.add(fetch.front);
        }
        if (fetch.front < fetch.end) {
            (fetch.pulled ? pulled : mapped).add(fetch.end - fetch.front);
        }
    }

    /** Fails the matched messages, and withdraws those that still wait: their sends can no longer complete. */
    void failAll(Failure failure) {
        while (hasWork()) {
            movable.remove();
        }
        fetches.forEach(fetch -> {
            host.withdraw(fetch);
            if (fetch.receive != null) {
                host.endReceive(fetch.receive, failure);
            }
        });
    }
}
