package io.jfabric.net.protocol.peer;

import io.jfabric.bufpool.Backing;

/**
 * The figures by which an engine chooses.
 *
 * @param mediumLimit the longest message to send without waiting for its receive
 * @param readThreshold the shortest message for the receiver to read
 * @param copyLimit the longest buffer to copy rather than register
 * @param window the packets that a long transfer's receiver grants at once
 * @param reorderWindow the message ids that wait in an array, ahead of the overflow
 * @param queueSize the requests that may be under way
 * @param firstBackoff the first pause for a receiver that is not ready, in nanoseconds, or 0 for a random one
 */
public record Tuning(
        int mediumLimit,
        long readThreshold,
        long copyLimit,
        int window,
        int reorderWindow,
        int queueSize,
        long firstBackoff,
        long longestBackoff,
        boolean usesRdma,
        int cachedCount,
        long cachedBytes,
        Backing backing) {
    /** The most packets of a medium message. */
    public static final int MAX_SEGMENTS = 16;
}
