package io.jfabric.os;

import java.lang.foreign.MemorySegment;

/**
 * A memory fence that one process runs on behalf of others ({@code membarrier}).
 *
 * <p>Two parties that each store and then load need a fence on both sides. With this, the frequent side
 * {@linkplain #enrol() enrols} once and needs none, and the rare side pays for both.
 */
public final class Membarrier {
    private static final int MEMBARRIER_CMD_GLOBAL_EXPEDITED = 2;
    private static final int MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED = 4;

    private Membarrier() {}

    private static final class Enrolment {
        static final boolean DONE = Syscall.MEMBARRIER.call(MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED) == 0;
    }

    /**
     * Makes this process subject to others' fences, and tells whether that worked. The first call takes milliseconds.
     */
    public static boolean enrol() {
        return Enrolment.DONE;
    }

    /** Runs a full fence on every thread of every enrolled process, and tells whether that worked. */
    public static boolean fenceAll() {
        return Syscall.MEMBARRIER.attempt(MemorySegment.NULL, MEMBARRIER_CMD_GLOBAL_EXPEDITED, 0, 0, 0, 0, 0) == 0;
    }
}
