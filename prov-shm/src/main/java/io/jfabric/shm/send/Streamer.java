package io.jfabric.shm.send;

import io.jfabric.os.Window;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Operation;
import io.jfabric.provider.OperationQueue;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingWriter;
import org.jspecify.annotations.Nullable;

/** The sender's half of the pipeline: copies messages into the ring in chunks, while the receiver copies them out. */
final class Streamer {

    private static final int CHUNKS_PER_CALL = 64;

    private final RequestWriter requests;
    private final Receipts receipts;
    private final OperationQueue queue = new OperationQueue();

    /** Why the first of the queue cannot go on, until there is room to say so. */
    private @Nullable Failure failure;

    Streamer(RequestWriter requests) {
        this.requests = requests;
        this.receipts = requests.receipts;
    }

    /** Queues a range of a send's bytes, or throws if the receiver has asked for what is not there. */
    void add(Operation send, int fetchId, long start, long end, boolean toDevice) {
        if (start < 0 || start >= end || end > send.messageSize) {
            throw new ProtocolViolation(
                    "bytes " + start + " to " + end + " of " + send.messageSize + " were asked for");
        }
        send.stage = Stage.STREAMING;
        send.remoteId = fetchId;
        send.end = end;
        send.step = toDevice || send.buffers.deviceBufferCount() > 0 ? Records.DEVICE_CHUNK : Records.HOST_CHUNK;
        send.buffers.seek(start);
        queue.add(send);
    }

    int progress() {
        int count = 0;
        for (Operation send; count < CHUNKS_PER_CALL && (send = queue.peek()) != null && step(send); ) {
            count++;
        }
        return count;
    }

    private boolean step(Operation send) {
        long position = send.buffers.position();
        int length = failure == null ? (int) Math.min(send.step, send.end - position) : 0;
        long payload = requests.claim(length);
        if (payload == RingWriter.FULL) {
            return false;
        }
        if (failure != null) {
            requests.send(Records.ABORT, send.remoteId, 0, payload, 0);
            finish(send);
            return true;
        }
        try {
            send.buffers.read(Window.MEMORY, payload, length);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            failure = Failure.ofBuffer(e);
            return true;
        }
        requests.send(Records.CHUNK, send.remoteId, position, payload, length);
        if (position + length == send.end) {
            finish(send);
        }
        return true;
    }

    private void finish(Operation send) {
        queue.remove();
        receipts.endAtLevel(send, failure);
        failure = null;
    }
}
