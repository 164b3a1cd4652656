package io.jfabric.streams.ring;

/**
 * How a thread polls for its peer. It spins, and then yields, since the peer may need its core. A yield to a thread that
 * computes costs a whole time slice, whereas the kernel lets a sleeper in at once. So on crowded cores nobody yields.
 */
public final class Patience {
    /** After this time without traffic, a peer may have died, which only a call on TCP can show. */
    static final long QUIET_NANOS = 1_000_000;

    /** A peer that is running answers within this time. */
    private static final long SELFISH_NANOS = 3000;

    /** A yield that takes longer has lost a time slice. */
    private static final long SLICE_NANOS = 500_000;

    private static final long LONGEST_REST_NANOS = 1_000_000_000;

    // Threads race for these two, which only costs accuracy.
    private static volatile long crowdedUntil = System.nanoTime();
    private static volatile long restNanos;

    private Patience() {}

    /** Lets a moment pass between two polls, of which the first was some time ago. Returns false if the caller should sleep instead. */
    @SuppressWarnings("ThreadPriorityCheck")
    public static boolean pause(long waitedNanos) {
        if (waitedNanos < SELFISH_NANOS) {
            Thread.onSpinWait();
            return true;
        }
        long start = System.nanoTime();
        long calm = start - crowdedUntil;
        if (calm < 0) {
            return false;
        }
        Thread.yield();
        long end = System.nanoTime();
        if (end - start > SLICE_NANOS) {
            // One slice may be chance. The rest grows if the next one is lost soon after it.
            long rest = calm < 10 * (end - start) ? Math.max(SLICE_NANOS, 4 * restNanos) : 0;
            restNanos = Math.min(rest, LONGEST_REST_NANOS);
            crowdedUntil = end + restNanos;
        }
        return true;
    }
}
