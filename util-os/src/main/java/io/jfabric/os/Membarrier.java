package io.jfabric.os;

import java.lang.foreign.MemorySegment;

/**
 * A memory fence that one thread runs on behalf of the others in its process ({@code membarrier}).
 *
 * <p>Two parties that each store and then load need a fence on both sides. With this, the frequent side needs none, and
 * the rare side pays for both. Only the private command is used: the global one interrupts other processes, and passes
 * over a core that was idle when a process registered.
 */
public final class Membarrier {
    private static final int MEMBARRIER_CMD_PRIVATE_EXPEDITED = 8;
    private static final int MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED = 16;

    private static volatile boolean enrolled;
    private static volatile boolean hasAsked;

    private Membarrier() {}

    /** Prepares for {@link #fence}, and tells whether that worked. The first call takes milliseconds. */
    public static boolean enrol() {
        if (!hasAsked) {
            enrolled = Syscall.MEMBARRIER.call(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0;
            hasAsked = true;
        }
        return enrolled;
    }

    /** Tells, without waiting, whether {@link #enrol} has worked. */
    public static boolean isEnrolled() {
        return enrolled;
    }

    /** Runs a full fence on every thread of this process, and tells whether that worked. */
    public static boolean fence() {
        return Syscall.MEMBARRIER.attempt(MemorySegment.NULL, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0, 0, 0, 0) == 0;
    }
}
