package io.jfabric.core.completion;

import io.jfabric.core.waiting.Waitable;
import io.jfabric.os.BiasedLock;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The locks that keep threads out of an endpoint or a queue: none under {@code DOMAIN} threading with manual progress.
 *
 * <p>Each queue has a lock, and an endpoint is guarded by those of its queues. So a post and its completion cost one
 * acquisition together, and endpoints that share no queue never contend. Two locks are always taken older first.
 *
 * <p>An endpoint's guard also wakes the threads that went to sleep before the endpoint was changed.
 */
public final class Guard {
    private static final long FIRST_STREAK = 4096;
    private static final AtomicLong AGES = new AtomicLong();

    private final long age = AGES.getAndIncrement();
    private final @Nullable BiasedLock first;
    private final @Nullable BiasedLock second;
    private final Waitable[] waitables;

    /** Whether a thread may be asleep that relies on nothing having changed since it prepared. */
    private boolean hasSleepers;

    Guard(boolean locks) {
        this(locks ? new BiasedLock(FIRST_STREAK) : null, null, List.of());
    }

    private Guard(@Nullable BiasedLock first, @Nullable BiasedLock second, List<Waitable> waitables) {
        this.first = first;
        this.second = second;
        this.waitables = waitables.toArray(Waitable[]::new);
    }

    /** Returns the guard of an endpoint that is bound to two queues, which may be the same, and that some things drive. */
    public static Guard of(DefaultCompletionQueue one, DefaultCompletionQueue other, List<Waitable> waitables) {
        Guard older = one.guard.age <= other.guard.age ? one.guard : other.guard;
        Guard younger = one.guard.age <= other.guard.age ? other.guard : one.guard;
        return new Guard(older.first, older == younger ? null : younger.first, waitables);
    }

    /** Takes the locks. */
    public void enter() {
        if (first != null) {
            first.lock();
            if (second != null) {
                try {
                    second.lock();
                } catch (OutOfMemoryError | LinkageError e) {
                    first.unlock();
                    throw e;
                }
            }
        }
    }

    /** Releases the locks, when nothing has changed. */
    public void exit() {
        if (first != null) {
            if (second != null) {
                second.unlock();
            }
            first.unlock();
        }
    }

    /** Releases the locks after a change. */
    public void leave() {
        changed();
        exit();
    }

    /** Wakes the sleepers, if they rely on nothing having changed. */
    public void changed() {
        if (hasSleepers) {
            hasSleepers = false;
            wake();
        }
    }

    /** Has the next change wake the sleepers. */
    public void expectSleepers() {
        hasSleepers = true;
    }

    /** Makes the threads that wait on the endpoint look again. Any thread may call this, without the locks. */
    public void wake() {
        for (Waitable waitable : waitables) {
            waitable.wake();
        }
    }
}
