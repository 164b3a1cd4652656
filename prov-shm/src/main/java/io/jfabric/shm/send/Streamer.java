package io.jfabric.shm.send;

import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.core.LinkedQueue;
import io.jfabric.core.Operation;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingWriter;

/**
 * The sender's half of the pipeline: copies messages into the ring in chunks, while the receiver copies them out. Each
 * goes from its start to the limit that the receiver sets as it reads from the other end.
 */
final class Streamer {
    private static final int SHORTEST_CHUNK = 8 << 10;

    /** A message is cut in about this many chunks, so that the two copies overlap. */
    private static final int CHUNKS = 4;

    /** The chunks between two that are timed, since reading the clock takes as long as copying a kibibyte. */
    private static final int UNTIMED = 3;

    private final RequestWriter requests;
    private final ShmLink link;
    private final Runnable betweenChunks;
    private final LinkedQueue<Rendezvous> queue = new LinkedQueue<>();
    private int untilTimed;

    Streamer(RequestWriter requests, ShmLink link, Runnable betweenChunks) {
        this.betweenChunks = betweenChunks;
        this.requests = requests;
        this.link = link;
    }

    boolean isIdle() {
        return queue.isEmpty();
    }

    /** Streams a message from a position on, even if it had come further. */
    void start(Rendezvous message, long position, boolean toDevice) {
        Operation operation = message.operation();
        if (operation.failure != null) {
            return; // the receiver hears of that once
        }
        message.position = position;
        message.chunkLength = toDevice || operation.buffers.deviceBufferCount() > 0
                ? Records.DEVICE_CHUNK
                : Math.clamp(
                        (operation.messageSize / CHUNKS) & -RingLayout.SLOT, SHORTEST_CHUNK, Records.LONGEST_CHUNK);
        enqueue(message);
    }

    /** Gives a message turns. That of a cancelled one only tells the receiver. */
    void enqueue(Rendezvous message) {
        queue.addIfAbsent(message);
    }

    void stop(Rendezvous message) {
        queue.remove(message);
    }

    /** Writes chunks until they have about so many bytes, and returns the number of steps that this took. */
    int progress(long byteCount) {
        int count = 0;
        for (long left = byteCount; left > 0 && !queue.isEmpty(); count++) {
            Rendezvous first = queue.element();
            betweenChunks.run();
            left -= first.chunkLength;
            if (!((first.cancelled || first.operation().failure != null) ? tryAbort(first) : tryChunk(first))) {
                break;
            }
        }
        return count;
    }

    private boolean tryChunk(Rendezvous message) {
        Operation operation = message.operation();
        long position = message.position;
        long end = Math.clamp(link.streamLimit(message.id), 0, operation.messageSize);
        if (position >= end) {
            stop(message);
            return true;
        }
        int length = (int) Math.min(message.chunkLength, end - position);
        long payload = requests.claimChunk(length);
        if (payload == RingWriter.FULL) {
            return false;
        }
        boolean timed = untilTimed-- <= 0 || position == 0;
        long start = timed ? System.nanoTime() : 0;
        operation.failure =
                Failures.ofCopy(Copy.STAGED_READ, operation.buffers.seek(position), Window.MEMORY, payload, length);
        if (operation.failure != null) {
            return true;
        }
        int nanos = 0;
        if (timed) {
            nanos = Math.clamp(System.nanoTime() - start, 1, Integer.MAX_VALUE);
            untilTimed = UNTIMED;
        }
        requests.send(Records.CHUNK, Records.pair(message.id, nanos), position, payload, length);
        message.position = position + length;
        if (message.position == end) {
            stop(message);
        }
        return true;
    }

    private boolean tryAbort(Rendezvous message) {
        long payload = requests.claim(0);
        if (payload == RingWriter.FULL) {
            return false;
        }
        requests.send(message.cancelled ? Records.CANCEL : Records.ABORT, message.id, 0, payload, 0);
        stop(message);
        return true;
    }
}
