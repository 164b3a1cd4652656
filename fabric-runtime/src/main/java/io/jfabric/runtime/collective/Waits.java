package io.jfabric.runtime.collective;

import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Errno;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * How the application's threads wait. One of them polls, and after a while yields its core between polls: at once, if ranks
 * share cores. The others sleep, and so does that one in the end; the {@link ProgressThread} then polls for them. One sleeper drives the
 * application's own endpoint meanwhile.
 */
final class Waits {
    private static final long SPIN_NANOS = 20_000;
    private static final int POLLS_PER_LOOK_AT_CLOCK = 32;
    private static final int YIELDS_BEFORE_SLEEPING = 4096;
    private static final int POLLS_PER_APPLICATIONS_TURN = 32;
    private static final Duration LONG_TIME = Duration.ofDays(1);
    private static final CompletionHandler NO_ENTRIES = _ -> {};

    /** The threads that yield or sleep, and what each waits for. On a busy machine, the yields take seconds. */
    final IdentityHashMap<Thread, Activity> waiters = new IdentityHashMap<>();

    /** Those of them that sleep. */
    final IdentityHashMap<Thread, Activity> sleepers = new IdentityHashMap<>();

    private final Messenger messenger;
    private final CompletionQueue application;
    private final boolean isCrowded;
    private final AtomicLong polls = new AtomicLong();

    /** The sleepers whose waits any end may decide. */
    private final List<Thread> dependants = new ArrayList<>();

    /** The sleepers that would poll if no other thread did. */
    private final SequencedSet<Thread> followers = new LinkedHashSet<>();

    private @Nullable Thread driver;
    private boolean isSomeoneYielding;

    Waits(Messenger messenger, CompletionQueue application, boolean isCrowded) {
        this.isCrowded = isCrowded;
        this.messenger = messenger;
        this.application = application;
    }

    /** Returns the count of the application's polls. Any thread may call this. */
    long polls() {
        return polls.getOpaque();
    }

    /** Polls for the application. */
    int poll() {
        long count = polls.getPlain() + 1;
        polls.setOpaque(count);
        if (count % POLLS_PER_APPLICATIONS_TURN == 0) {
            var _ = application.poll(NO_ENTRIES, 1);
        }
        return messenger.poll();
    }

    /** Waits for an activity's end, or throws if the messenger has given up. The caller holds the lock exactly once. */
    void await(Activity activity) {
        activity.isAwaited = true;
        long start = 0;
        for (int tries = 1; !activity.isOver(); tries++) {
            if (tries == POLLS_PER_LOOK_AT_CLOCK) {
                start = System.nanoTime(); // only now, since most waits are shorter
            } else if (isCrowded || (tries % POLLS_PER_LOOK_AT_CLOCK == 0 && hasSpunEnough(start))) {
                awaitRecorded(activity);
                return;
            }
            messenger.checkStillUsable();
            var _ = poll();
        }
    }

    private boolean hasSpunEnough(long start) {
        return System.nanoTime() - start > SPIN_NANOS || isSomeoneYielding || messenger.lock.isWanted();
    }

    private void awaitRecorded(Activity activity) {
        JobEvents.RankWait event = JobEvents.startWait(activity);
        try {
            waiters.put(Thread.currentThread(), activity);
            awaitPatiently(activity);
        } finally {
            waiters.remove(Thread.currentThread());
            if (event != null) {
                JobEvents.finish(event, activity);
            }
        }
    }

    private void awaitPatiently(Activity activity) {
        for (int tries = 0; !activity.isOver(); tries = Math.min(tries + 1, YIELDS_BEFORE_SLEEPING)) {
            messenger.checkStillUsable();
            if (tries == YIELDS_BEFORE_SLEEPING || isSomeoneYielding) {
                sleep(activity, tries < YIELDS_BEFORE_SLEEPING);
            } else if (poll() == 0 && !activity.isOver()) {
                yieldCore();
            }
        }
        if (!sleepers.isEmpty()) {
            handOver();
        }
    }

    /** The rank that this one waits for may need the core, and another thread the lock. */
    @SuppressWarnings("ThreadPriorityCheck") // only the speed depends on it
    private void yieldCore() {
        isSomeoneYielding = true;
        messenger.lock.unlock();
        try {
            Thread.yield();
        } finally {
            messenger.lock.lock();
            isSomeoneYielding = false;
        }
    }

    private void handOver() {
        if (!isSomeoneYielding && !followers.isEmpty()) {
            wake(followers.removeFirst());
        } else if (driver == null) {
            wake(sleepers.keySet().iterator().next());
        }
    }

    private void sleep(Activity activity, boolean follows) {
        Thread self = Thread.currentThread();
        boolean depends = activity.dependsOnOthers() || activity.sleeper != null;
        boolean drives = driver == null;
        if (depends) {
            dependants.add(self);
        } else {
            activity.sleeper = self;
        }
        if (follows) {
            followers.add(self);
        }
        driver = drives ? self : driver;
        sleepers.put(self, activity);
        messenger.progressThread.takeOver(!isSomeoneYielding);
        messenger.lock.unlock();
        try {
            block(drives);
        } finally {
            messenger.lock.lock();
            sleepers.remove(self);
            followers.remove(self);
            driver = drives ? null : driver;
            if (depends) {
                dependants.remove(self);
            } else {
                activity.sleeper = null;
            }
        }
        if (self.isInterrupted() && !activity.isOver()) {
            messenger.giveUp(Errno.ECANCELED, "rank " + messenger.rank + " was interrupted", null);
        }
    }

    private void block(boolean drives) {
        try {
            if (drives) {
                var _ = application.await(NO_ENTRIES, 1, LONG_TIME);
            } else {
                LockSupport.park(this);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (IllegalStateException domainHasClosed) {
            messenger.lock.lock();
            messenger.abort(domainHasClosed);
            messenger.lock.unlock();
        }
    }

    /** Takes word that an activity has come further. */
    void changed(Activity activity) {
        if (!sleepers.isEmpty()) {
            if (activity.sleeper != null && activity.isOver()) {
                wake(activity.sleeper);
            }
            wakeDependants();
        }
    }

    void wakeDependants() {
        for (int i = 0; i < dependants.size(); i++) {
            wake(dependants.get(i));
        }
    }

    void wakeAll() {
        sleepers.keySet().forEach(this::wake);
    }

    private void wake(Thread sleeper) {
        if (sleeper.equals(driver)) {
            application.signal();
        } else {
            LockSupport.unpark(sleeper);
        }
    }
}
