package io.jfabric.shm.layout;

import io.jfabric.os.Membarrier;
import io.jfabric.os.Window;
import java.lang.invoke.VarHandle;

/**
 * The word by which one end of a link, the sleeper, asks the other, the publisher, to wake it.
 *
 * <p>The publisher stores something and then reads this word; the sleeper sets this word and then looks for that
 * something. Each pair needs a full fence in the middle, or both reads could miss. So the publisher runs one at first.
 *
 * <p>That fence would halve the rate of a stream. After many publications that met no sleeper, the publisher therefore
 * marks the word {@code RELAXED}, and leaves the fence out for as long as it reads that. A sleeper that finds the mark
 * replaces it with {@code RECALLED}, and tells the publisher's process through the link's socket. A thread there runs
 * {@code membarrier}, after which each publication has either become visible or will see the new word, and clears
 * {@code RECALLED}. Until then the sleeper does not rely on a wake-up.
 */
public final class WakeWord {
    /** What a request for a wake-up has come to. */
    public enum Answer {
        /** Whatever the next look misses will bring a wake-up. */
        RELIABLE,
        /** The publisher's process must be told to {@link #acknowledge}. */
        MUST_RECALL,
        /** It has not done so yet. */
        RECALLING
    }

    /** How many publications in a row run a fence. Together they cost about as much as a recall. */
    public static final int FENCED_STREAK = 512;

    private static final long RELAXED = 1;
    private static final long ASLEEP = 2;
    private static final long RECALLED = 4;

    private final long word;
    private final int neededStreak;
    private int streak;

    /** Views an aligned word of a window, which starts as 0. */
    public WakeWord(long address, int neededStreak) {
        word = address;
        this.neededStreak = neededStreak;
    }

    /** Publisher: tells, after publishing, whether it must wake the sleeper. Each request is answered once. */
    public boolean mustWake() {
        return Window.getAcquire(word) != RELAXED && takeRequest();
    }

    private boolean takeRequest() {
        VarHandle.fullFence(); // pairs with the one in ask
        long state = Window.getAcquire(word);
        if ((state & ASLEEP) != 0) {
            streak = 0;
            Window.clearBits(word, ASLEEP);
            return true;
        }
        if (++streak >= neededStreak) {
            streak = 0;
            boolean _ = Membarrier.isEnrolled() && Window.compareAndSet(word, 0, RELAXED);
        }
        return false;
    }

    /** Sleeper: asks for a wake-up, before its last look. */
    public Answer ask() {
        long state;
        long next;
        do {
            state = Window.getAcquire(word);
            next = (state & (RELAXED | RECALLED)) != 0 ? ASLEEP | RECALLED : ASLEEP;
        } while (state != next && !Window.compareAndSet(word, state, next));
        VarHandle.fullFence(); // pairs with the one in takeRequest
        return next == ASLEEP ? Answer.RELIABLE : (state & RELAXED) != 0 ? Answer.MUST_RECALL : Answer.RECALLING;
    }

    /** Sleeper: tells whether its request still stands. */
    public boolean isAsking() {
        return (Window.getAcquire(word) & ASLEEP) != 0;
    }

    /** Any one thread of the publisher's process: ends a recall, and tells whether it has. */
    public boolean acknowledge() {
        boolean ends = (Window.getAcquire(word) & RECALLED) != 0 && Membarrier.fence();
        if (ends) {
            Window.clearBits(word, RECALLED);
        }
        return ends;
    }
}
