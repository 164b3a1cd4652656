package io.jfabric.efa.card;

import io.jfabric.net.builtin.WorkRequest;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the failures that show a peer to be gone, until its last packets have been read. A card's completion queue is several
 * queues that are read in turn, so the failure of a send can come before packets that had arrived earlier.
 */
final class LastWords {
    /** A request that has failed, and the card's reason. */
    record Held(WorkRequest request, int vendorError) {}

    private final Deque<Held> held = new ArrayDeque<>();
    private final int queueSize;
    private long readSince;

    LastWords(int queueSize) {
        this.queueSize = queueSize;
    }

    void hold(WorkRequest request, int vendorError) {
        if (held.isEmpty()) {
            readSince = 0;
        }
        held.add(new Held(request, vendorError));
    }

    boolean isEmpty() {
        return held.isEmpty();
    }

    /** Takes the length of the batch that has just been handled, and returns a failure that has waited long enough, or {@code null}. */
    @Nullable
    Held next(int batch) {
        readSince += batch;
        return batch == 0 || readSince > queueSize ? held.poll() : null;
    }
}
