package io.jfabric.os;

import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A reentrant lock that costs no atomic instruction while one thread keeps using it. Such an instruction would wait for
 * the last message's stores to reach the other core.
 *
 * <p>A thread that takes the lock many times in a row is given a bias. It then enters by raising its depth and reading
 * whether the bias is revoked. Another thread sets that flag and reads the depth. Each pair needs a fence in the
 * middle, and the revoker runs it for both. A bias that is soon revoked makes the next harder to earn.
 */
public final class BiasedLock {
    private static final VarHandle DEPTH =
            ConstantBootstraps.fieldVarHandle(MethodHandles.lookup(), "depth", VarHandle.class, Bias.class, int.class);
    private static final long LONGEST_STREAK = 1 << 20;
    private static final long PAUSE_NANOS = 20_000;

    /** A bias that has lasted so long has saved more than its revocation costs. */
    private static final long WORTHWHILE_NANOS = 2_000_000;

    /** Far longer than any store takes to leave its core. */
    private static final long DRAIN_NANOS = 10_000_000;

    /** One grant. A later one is a new object, so that a thread which has lost this one disturbs nobody. */
    private static final class Bias {
        final Thread thread = Thread.currentThread();
        final long grantedAt = System.nanoTime();
        volatile boolean revoked;

        /** Written by the thread alone. */
        int depth;

        /** The first run of an access through a handle needs the heap, which may be full when a thread must unlock. */
        Bias() {
            enterAt(0);
            leaveAt(0);
        }

        void enterAt(int value) {
            DEPTH.setOpaque(this, value);
        }

        void leaveAt(int value) {
            DEPTH.setRelease(this, value); // pairs with the acquire in revoke
        }
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final long firstStreak;
    private volatile @Nullable Bias bias;
    private long lastThread;
    private long streak;
    private long neededStreak;

    /** Makes a lock whose first bias takes so many uses in a row. */
    public BiasedLock(long firstStreak) {
        this.firstStreak = firstStreak;
        neededStreak = firstStreak;
    }

    @SuppressWarnings("ReferenceEquality")
    public void lock() {
        Bias own = bias;
        if (own != null && own.thread == Thread.currentThread()) {
            int depth = own.depth;
            own.enterAt(depth + 1);
            if (!own.revoked || depth > 0) {
                return;
            }
            own.leaveAt(0);
        }
        lockSlowly();
    }

    public void unlock() {
        Bias own = bias;
        if (own != null) { // a revoker clears it only once its thread has left
            own.leaveAt(own.depth - 1);
        } else {
            unlockSlowly();
        }
    }

    /** Tells the holder whether another thread waits. */
    public boolean isWanted() {
        Bias own = bias;
        return own == null ? lock.hasQueuedThreads() : own.revoked;
    }

    private void lockSlowly() {
        lock.lock();
        Bias other = bias;
        if (other != null) {
            boolean wasWorthwhile = System.nanoTime() - other.grantedAt > WORTHWHILE_NANOS;
            neededStreak = wasWorthwhile ? firstStreak : Math.min(2 * neededStreak, LONGEST_STREAK);
            try {
                revoke(other);
            } catch (OutOfMemoryError | LinkageError e) {
                lock.unlock(); // the next to take it finishes the revocation
                throw e;
            }
            bias = null;
        }
    }

    private static void revoke(Bias other) {
        other.revoked = true;
        long start = System.nanoTime();
        long wait = Membarrier.fence() ? 0 : DRAIN_NANOS;
        while (System.nanoTime() - start < wait || (int) DEPTH.getAcquire(other) != 0) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    private void unlockSlowly() {
        long thread = Thread.currentThread().threadId();
        streak = thread == lastThread ? streak + 1 : 0;
        lastThread = thread;
        if (streak >= neededStreak && lock.getHoldCount() == 1) {
            streak = 0;
            try {
                bias = Membarrier.enrol() ? new Bias() : null;
            } catch (OutOfMemoryError | LinkageError _) {
                // the holder's work has had its effect, and the lock works without a bias
            }
        }
        lock.unlock();
    }
}
