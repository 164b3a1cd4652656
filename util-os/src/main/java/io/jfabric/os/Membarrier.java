package io.jfabric.os;

import java.lang.foreign.MemorySegment;

/**
 * A memory fence that one thread runs on behalf of others ({@code membarrier}).
 *
 * <p>Two parties that each store and then load need a fence on both sides. With this, the frequent side
 * {@linkplain #enrol() enrols} once and needs none, and the rare side pays for both.
 */
public final class Membarrier {
    private static final int MEMBARRIER_CMD_GLOBAL_EXPEDITED = 2;
    private static final int MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED = 4;
    private static final int MEMBARRIER_CMD_PRIVATE_EXPEDITED = 8;
    private static final int MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED = 16;

    /** Some thirty times as long as a store takes to reach a distant core. */
    private static final long DRAIN_NANOS = 10_000;

    private Membarrier() {}

    private static final class Enrolment {
        static final boolean DONE = Syscall.MEMBARRIER.call(MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED) == 0;
    }

    private static final class OwnEnrolment {
        static final boolean DONE = Syscall.MEMBARRIER.call(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0;
    }

    /**
     * Makes this process subject to others' fences, and tells whether that worked. The first call takes milliseconds.
     */
    public static boolean enrol() {
        return Enrolment.DONE;
    }

    /**
     * Runs a full fence on every thread of every enrolled process, and tells whether that worked.
     *
     * <p>Linux passes over a core that was idle when a process enrolled, until another process has run there. So this
     * also lasts long enough for the stores of such a core to arrive by themselves.
     */
    public static boolean fenceAll() {
        long start = System.nanoTime();
        boolean fenced = run(MEMBARRIER_CMD_GLOBAL_EXPEDITED);
        while (fenced && System.nanoTime() - start < DRAIN_NANOS) {
            Thread.onSpinWait();
        }
        return fenced;
    }

    /** Prepares for {@link #fenceOwnThreads}, and tells whether that worked. The first call takes milliseconds. */
    public static boolean enrolOwnThreads() {
        return OwnEnrolment.DONE;
    }

    /** Runs a full fence on every thread of this process, with none passed over, and tells whether that worked. */
    public static boolean fenceOwnThreads() {
        return run(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
    }

    private static boolean run(int command) {
        return Syscall.MEMBARRIER.attempt(MemorySegment.NULL, command, 0, 0, 0, 0, 0) == 0;
    }
}
