package io.jfabric.shm.send;

import io.jfabric.Errno;
import io.jfabric.core.Flags;
import io.jfabric.core.LinkedQueue;
import io.jfabric.core.Operation;
import io.jfabric.core.Verdict;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.Loans;
import io.jfabric.shm.socket.Outgoing;
import io.jfabric.spi.Failure;
import java.util.ArrayList;
import java.util.List;

/** The sender's side of a link's rendezvous: writes the requests, and acts on the receiver's replies. */
final class RendezvousSender {
    /** What is streamed within a post, so that the receiver has work before the sender's next progress. */
    private static final long FIRST_BYTES = 64 << 10;

    private static final long BYTES_PER_CALL = 512 << 10;

    private static final Failure FREED =
            new Failure(Errno.EFAULT, "the buffer was closed while the peer was reading it");

    private final RequestWriter requests;
    private final SourceWriter sources;
    private final ShmRoute route;
    private final ShmLink link;
    private final RingReader replies;
    private final Streamer streamer;
    private final Loans loans;
    private final List<Rendezvous> byId = new ArrayList<>();
    private final LinkedQueue<Rendezvous> unused = new LinkedQueue<>();

    RendezvousSender(Outgoing connection, RequestWriter requests, SourceWriter sources, ShmRoute route) {
        this.requests = requests;
        this.sources = sources;
        this.route = route;
        link = connection.link();
        replies = new RingReader(link.base(), ShmLink.REPLIES);
        loans = connection.loans();
        streamer = new Streamer(requests, link, this::answerLoan);
    }

    /** Claims the record of a request whose own part starts at an offset, or returns {@link RingWriter#FULL}. */
    long claim(Operation operation, int offset) {
        if (unused.isEmpty()) {
            if (byId.size() == ShmLink.MAX_PENDING) {
                return RingWriter.FULL;
            }
            byId.add(new Rendezvous(byId.size()));
            unused.push(byId.getLast());
        }
        return sources.claim(operation, unused.element().id, offset);
    }

    /** Publishes the claimed record, and the first chunks behind it. */
    void request(Operation operation, int kind, long first, long payload) {
        requests.send(kind | sources.kindFlags(), first, operation.data, payload, sources.length());
        Rendezvous message = unused.remove();
        message.operation = operation;
        operation.stamp = message.id;
        if (sources.isStreaming()) {
            long now = streamer.isIdle() ? FIRST_BYTES : 0;
            streamer.start(message, 0, false);
            streamer.progress(now);
        }
    }

    /** Lets go of the buffers of a send that waits for its receiver. The caller ends it. */
    void cancel(Operation send) {
        Rendezvous message = byId.get((int) send.stamp);
        sources.withdraw();
        message.operation = null;
        message.cancelled = true;
        route.countIn(); // until the receiver is done
        streamer.enqueue(message);
        streamer.progress(1);
    }

    boolean hasReplies() {
        return replies.hasNext();
    }

    int stream() {
        return streamer.progress(BYTES_PER_CALL);
    }

    /** Acts on the receiver's replies, or throws a {@link ProtocolViolation}. */
    int readReplies() {
        answerLoan();
        int count = 0;
        for (; count < ShmLink.REPLIES.slotCount() && replies.next(); count++) {
            long first = replies.first();
            long second = replies.second();
            Rendezvous message = waiting(Records.id(first));
            if (!message.cancelled) {
                take(message, first, second);
            } else if (replies.kind() == Records.DONE) {
                free(message);
                route.countOut();
            }
            replies.advance();
        }
        if (count > 0) {
            replies.commit();
        }
        return count;
    }

    private void take(Rendezvous message, long first, long second) {
        switch (replies.kind()) {
            case Records.DONE -> end(message, (int) second);
            case Records.STREAM ->
                streamer.start(message, checked(message, second), Records.number(first) == Records.DEVICE_CHUNK);

            default -> throw new ProtocolViolation("there is no reply of kind " + replies.kind());
        }
    }

    private Rendezvous waiting(int id) {
        if (id < 0 || id >= byId.size() || (byId.get(id).operation == null && !byId.get(id).cancelled)) {
            throw new ProtocolViolation("a reply names a send that is not waiting for one");
        }
        return byId.get(id);
    }

    private static long checked(Rendezvous message, long start) {
        long size = message.operation().messageSize;
        if (start < 0 || start >= size) {
            throw new ProtocolViolation("bytes at " + start + " of " + size + " were asked for");
        }
        return start;
    }

    private void answerLoan() {
        if (loans.tryAnswer()) {
            requests.wakeReceiver();
        }
    }

    private void free(Rendezvous message) {
        streamer.stop(message);
        link.clearStreamLimit(message.id);
        loans.end(message.id);
        message.operation = null;
        message.cancelled = false;
        unused.push(message);
    }

    private void end(Rendezvous message, int verdict) {
        Operation operation = message.operation();
        free(message);
        Failure failure = operation.failure == null && !operation.buffers.isAlive() ? FREED : operation.failure;
        if (operation.is(Flags.SEND)) {
            route.end(operation, failure);
        } else {
            requests.receipts.collect(); // earlier accesses end first
            route.endFirst(failure == null ? Verdict.of(verdict).failure() : failure);
        }
    }
}
