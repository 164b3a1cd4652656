package io.jfabric.shm.receive;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.os.Window;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Incidents;
import io.jfabric.provider.Meter;
import io.jfabric.provider.PeerState;
import io.jfabric.provider.TransportHost;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.ring.RingWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets the bytes of one link's rendezvous messages, in the order in which they are matched. */
final class Fetcher {
    /** Enough to keep the ring full. Streams beyond it are not asked for yet, so that their path is chosen late. */
    private static final long STREAM_AHEAD = 2L * Link.REQUESTS.dataSize();

    private enum Path {
        DIRECT,
        STREAM,
        NOT_YET
    }

    private final InboundLink link;
    private final TransportHost host;
    private final PeerState sender;
    private final RingWriter replies;
    private final SenderMemory senderMemory;
    private final Meter pulled;
    private final Meter mapped;
    private final Meter streamed;
    private final PathChooser chooser = new PathChooser();
    private final List<Fetch> fetches = new ArrayList<>();
    private final Deque<Fetch> unused = new ArrayDeque<>();

    // The fetches that have matched, as a list, since a receive that joins it must not fail for want of memory.
    private @Nullable Fetch firstMatched;
    private @Nullable Fetch lastMatched;

    /** The bytes that have been asked for and have not come. */
    private long awaitedBytes;

    Fetcher(InboundLink link, TransportHost host, PeerState sender, SenderMemory senderMemory) {
        this.link = link;
        this.host = host;
        this.sender = sender;
        this.senderMemory = senderMemory;
        pulled = host.meter("shm.received-by-pull");
        mapped = host.meter("shm.received-by-mapping");
        streamed = host.meter("shm.received-by-stream");
        replies = new RingWriter(link.memory.base(), Link.REPLIES);
    }

    /** Returns a fetch for the rendezvous request that is the ring's current record. */
    Fetch open(RingReader requests) {
        Fetch fetch = unused.pollLast();
        if (fetch == null) {
            if (fetches.size() == Link.MAX_PENDING) {
                throw new ProtocolViolation("more than " + Link.MAX_PENDING + " messages wait for their receives");
            }
            fetch = new Fetch(this, fetches.size());
            fetches.add(fetch);
        }
        fetch.message.read(requests.payload(), requests.length(), (requests.kind() & Records.ON_DEVICE) != 0);
        return fetch;
    }

    void matched(Fetch fetch) {
        fetch.next = null;
        if (lastMatched == null) {
            firstMatched = fetch;
        } else {
            lastMatched.next = fetch;
        }
        lastMatched = fetch;
        link.startFetching();
    }

    boolean hasWork() {
        return firstMatched != null;
    }

    private void removeFirstMatched() {
        firstMatched = requireNonNull(firstMatched).next;
        lastMatched = firstMatched == null ? null : lastMatched;
    }

    /** Takes the oldest matched fetches forward, as far as there is room to answer the sender. */
    int progress() {
        int count = 0;
        for (long budget = Receiver.STEP; budget > 0 && hasWork(); count++) {
            Fetch fetch = requireNonNull(firstMatched);
            long reply = replies.claim(Records.STREAM_BYTES);
            Path path = reply == RingWriter.FULL ? Path.NOT_YET : choosePath(fetch);
            if (path == Path.NOT_YET) {
                break;
            }
            long start = fetch.position;
            if (path == Path.STREAM || !readDirectly(fetch)) {
                removeFirstMatched();
                askForStream(fetch, reply);
            } else if (fetch.position == fetch.end || fetch.failure != null) {
                removeFirstMatched();
                replies.publish(Records.DONE, fetch.message.sendId(), 0, reply, 0);
                finish(fetch);
            }
            budget -= fetch.position - start;
        }
        return count;
    }

    private Path choosePath(Fetch fetch) {
        if (fetch.end == 0) {
            return Path.DIRECT;
        }
        return switch (senderMemory.accessTo(fetch.message, fetch.target())) {
            case NONE -> Path.STREAM;
            case MAPPED -> Path.DIRECT;
            case PULL -> fetch.position > 0 ? Path.DIRECT : chooseByTime(fetch);
        };
    }

    /** A pull does not overtake a stream, or each would be charged for the other's time. */
    private Path chooseByTime(Fetch fetch) {
        boolean stream = chooser.prefersStream(fetch.end);
        if (awaitedBytes > (stream ? STREAM_AHEAD : 0)) {
            return Path.NOT_YET;
        }
        fetch.timed = true;
        fetch.startNanos = System.nanoTime();
        return stream ? Path.STREAM : Path.DIRECT;
    }

    /** Reads one step, and returns {@code false} if the rest must come through the ring. */
    private boolean readDirectly(Fetch fetch) {
        long goal = fetch.message.isOnDevice() ? fetch.end : Math.min(fetch.position + Receiver.STEP, fetch.end);
        try {
            if (goal > 0 && !senderMemory.read(fetch.message, fetch.target(), goal)) {
                fetch.target().seek(fetch.position);
                fetch.timed = false;
                Incidents.fallbackTaken(
                        fetch.message.isOnDevice() ? "device IPC" : "reading a sender's memory",
                        "a read failed or was withdrawn");
                return false;
            }
            fetch.position = goal;
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            fetch.failure = Failure.ofBuffer(e);
        }
        return true;
    }

    private void askForStream(Fetch fetch, long reply) {
        fetch.streaming = true;
        awaitedBytes += fetch.end - fetch.position;
        Window.set(reply, fetch.end);
        Window.set(
                reply + Long.BYTES, fetch.target().deviceBufferCount() > 0 ? Records.DEVICE_CHUNK : Records.HOST_CHUNK);
        long ids = Records.bothIds(fetch.message.sendId(), fetch.id);
        replies.publish(Records.STREAM, ids, fetch.position, reply, Records.STREAM_BYTES);
    }

    /** Copies out the chunk that is the ring's current record. */
    void chunk(RingReader requests) {
        Fetch fetch = streaming(requests.first());
        int length = requests.length();
        if (requests.second() != fetch.position || length > fetch.end - fetch.position) {
            throw new ProtocolViolation("a chunk is not the next part of its message");
        }
        try {
            if (fetch.failure == null) {
                fetch.target().write(Window.MEMORY, requests.payload(), length);
            }
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            fetch.failure = Failure.ofBuffer(e);
        }
        fetch.position += length;
        awaitedBytes -= length;
        if (fetch.position == fetch.end) {
            finish(fetch);
        }
    }

    void abort(long fetchId) {
        Fetch fetch = streaming(fetchId);
        awaitedBytes -= fetch.end - fetch.position;
        fetch.failure =
                new Failure(Errno.EREMOTEIO, "the buffer of " + sender + " failed in the middle of the message");
        finish(fetch);
    }

    private Fetch streaming(long fetchId) {
        if (fetchId < 0 || fetchId >= fetches.size() || !fetches.get((int) fetchId).streaming) {
            throw new ProtocolViolation("a record names a stream that was not asked for");
        }
        return fetches.get((int) fetchId);
    }

    private void finish(Fetch fetch) {
        if (fetch.timed && fetch.failure == null) {
            chooser.record(fetch.streaming, fetch.end, fetch.startNanos, System.nanoTime());
        }
        if (fetch.failure == null) {
            (fetch.streaming ? streamed : fetch.timed ? pulled : mapped).add(fetch.end);
        }
        host.endReceive(requireNonNull(fetch.receive), sender, fetch.failure);
        fetch.receive = null;
        fetch.failure = null;
        fetch.streaming = false;
        unused.addLast(fetch);
    }

    /** Fails the matched messages, and withdraws those that still wait: their sends can no longer complete. */
    void failAll(Failure failure) {
        firstMatched = null;
        lastMatched = null;
        for (Fetch fetch : fetches) {
            host.withdraw(fetch);
            if (fetch.receive != null) {
                fetch.failure = failure;
                finish(fetch);
            }
        }
    }
}
