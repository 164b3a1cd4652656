package io.jfabric.provider.completion;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The locks that keep threads out of an endpoint or a queue: none under {@code DOMAIN} threading with manual progress.
 *
 * <p>Each queue has a lock, and an endpoint is guarded by those of its queues. So a post and its completion cost one
 * acquisition together, and endpoints that share no queue never contend. Two locks are always taken older first.
 */
public final class Guard {
    private static final long FIRST_STREAK = 4096;
    private static final AtomicLong AGES = new AtomicLong();

    private final long age = AGES.getAndIncrement();
    private final @Nullable BiasedLock first;
    private final @Nullable BiasedLock second;

    Guard(boolean locks) {
        this(locks ? new BiasedLock(FIRST_STREAK) : null, null);
    }

    private Guard(@Nullable BiasedLock first, @Nullable BiasedLock second) {
        this.first = first;
        this.second = second;
    }

    /** Returns the guard of an endpoint that is bound to two queues, which may be the same. */
    public static Guard of(DefaultCompletionQueue one, DefaultCompletionQueue other) {
        Guard a = one.guard;
        Guard b = other.guard;
        if (a.age == b.age) {
            return a;
        }
        return a.age < b.age ? new Guard(a.first, b.first) : new Guard(b.first, a.first);
    }

    /** Takes the locks. */
    public void enter() {
        if (first != null) {
            first.lock();
            if (second != null) {
                second.lock();
            }
        }
    }

    /** Releases the locks. */
    public void exit() {
        if (first != null) {
            if (second != null) {
                second.unlock();
            }
            first.unlock();
        }
    }
}
