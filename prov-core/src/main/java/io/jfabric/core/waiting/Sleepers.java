package io.jfabric.core.waiting;

import static java.util.Objects.requireNonNull;

import io.jfabric.WaitObject;
import io.jfabric.core.Failures;
import io.jfabric.os.OsException;
import io.jfabric.os.SocketLoop;
import io.jfabric.os.WaitSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The threads and wait objects that sleep on one {@link Waitable}.
 *
 * <p>One platform thread, the leader, sleeps in the kernel on the endpoints' descriptors, so that a peer wakes it with
 * no thread in between. Other threads park, and the leader unparks them when it leaves. A virtual thread must not block
 * its carrier, so while there is no leader, the domain's relay thread watches the descriptors for it.
 */
final class Sleepers {
    /** The longest sleep while the descriptors cannot be watched. */
    private static final long NAP_NANOS = 10_000_000;

    private final SocketLoop relay;
    private final Runnable onRelayedEvent = this::onRelayedEvent;

    /** The threads between {@link #enlist} and {@link #delist}, and the wait objects that are armed. */
    private final AtomicInteger listed = new AtomicInteger();

    private volatile long wakes;

    // This object's monitor guards the rest.
    private final Map<Producer, List<Integer>> descriptors = new HashMap<>();
    private final List<Thread> parked = new ArrayList<>();
    private final List<DefaultWaitObject> waitObjects = new ArrayList<>();
    private @Nullable WaitSet waitSet;
    private boolean hasLeader;
    private boolean closed;

    Sleepers(SocketLoop relay) {
        this.relay = relay;
    }

    /** Lists the caller as one who may sleep, and returns the count of wakes so far. */
    long enlist() {
        listed.incrementAndGet();
        return wakes;
    }

    void delist() {
        listed.decrementAndGet();
    }

    /** Sleeps, unless there has been a wake since {@link #enlist}. It may return early. */
    void block(long wakesBefore, long nanos) {
        Thread self = Thread.currentThread();
        WaitSet led = null;
        long longest = nanos;
        synchronized (this) {
            if (wakes != wakesBefore || closed) {
                return;
            }
            try {
                led = hasLeader || descriptors.isEmpty() ? null : leadOrRelay(self);
            } catch (OsException noDescriptorLeft) {
                longest = Math.min(nanos, NAP_NANOS);
            }
            if (led == null) {
                parked.add(self);
            }
        }
        try {
            if (led == null) {
                LockSupport.parkNanos(this, longest);
            } else {
                led.sleep(longest);
            }
        } finally {
            leave(self, led != null);
        }
    }

    private @Nullable WaitSet leadOrRelay(Thread self) {
        if (waitSet == null) {
            waitSet = newWaitSet();
        }
        if (self.isVirtual()) {
            relay.watchOnce(waitSet.descriptor(), onRelayedEvent);
            return null;
        }
        hasLeader = true;
        return waitSet;
    }

    private WaitSet newWaitSet() {
        WaitSet fresh = new WaitSet();
        try {
            descriptors.values().forEach(numbers -> numbers.forEach(fresh::add));
            return fresh;
        } catch (OsException e) {
            fresh.close();
            throw e;
        }
    }

    private synchronized void leave(Thread self, boolean wasLeader) {
        if (wasLeader) {
            hasLeader = false;
            wakeThreads(); // the event that it has taken may be theirs, and one of them must lead now
            closeWaitSetIfDue();
        } else {
            parked.remove(self);
        }
    }

    private synchronized void onRelayedEvent() {
        if (waitSet != null) {
            waitSet.clear();
            wakeThreads();
        }
    }

    /** Makes all that sleep look again. Any thread may call this. */
    void wake() {
        if (listed.get() > 0) {
            wakeAll();
        }
    }

    private synchronized void wakeAll() {
        wakeThreads();
        for (int i = 0; i < waitObjects.size(); i++) {
            waitObjects.get(i).fire();
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // under the monitor
    private void wakeThreads() {
        wakes++;
        for (int i = 0; i < parked.size(); i++) {
            LockSupport.unpark(parked.get(i));
        }
        if (hasLeader) {
            requireNonNull(waitSet).wake();
        }
    }

    synchronized void watch(Producer producer) {
        List<Integer> numbers = producer.wakeDescriptors();
        if (!numbers.isEmpty()) {
            descriptors.put(producer, numbers);
            waitSets().forEach(set -> numbers.forEach(set::add));
        }
    }

    synchronized void unwatch(Producer producer) {
        List<Integer> numbers = descriptors.remove(producer);
        if (numbers != null) {
            waitSets().forEach(set -> numbers.forEach(set::remove));
        }
    }

    private Stream<WaitSet> waitSets() {
        return Stream.concat(Stream.ofNullable(waitSet), waitObjects.stream().map(object -> object.waitSet));
    }

    /** Each wait object has a set of its own, so that it takes no event from another sleeper. */
    synchronized WaitObject openWaitObject(Waitable owner) {
        try {
            waitObjects.add(new DefaultWaitObject(owner, this, relay, newWaitSet()));
            return waitObjects.getLast();
        } catch (OsException e) {
            throw Failures.cannot("open a wait object", e);
        }
    }

    synchronized void forget(DefaultWaitObject object) {
        waitObjects.remove(object);
    }

    /** Wakes all that sleep, for the last time. */
    void close() {
        List<DefaultWaitObject> open;
        synchronized (this) {
            closed = true;
            wakeAll();
            closeWaitSetIfDue();
            open = List.copyOf(waitObjects);
        }
        open.forEach(DefaultWaitObject::close);
    }

    private void closeWaitSetIfDue() {
        if (closed && !hasLeader && waitSet != null) {
            relay.forget(waitSet.descriptor());
            waitSet.close();
            waitSet = null;
        }
    }
}
