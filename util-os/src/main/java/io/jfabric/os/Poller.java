package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;

/** Waits until sockets can be read or have hung up ({@code epoll}). One thread waits; any may call the rest. */
public final class Poller implements AutoCloseable {
    private static final int EPOLL_CTL_ADD = 1;
    private static final int EPOLL_CTL_DEL = 2;
    private static final int EPOLLIN = 1;
    private static final int EPOLL_CTL_MOD = 3;
    private static final int EPOLLONESHOT = 1 << 30;
    private static final int MAX_EVENTS = 64;
    private static final long WAKE_KEY = -1;

    // struct epoll_event is packed on x86-64 only.
    private static final int KEY_OFFSET = Linux.IS_X86 ? 4 : 8;
    private static final int EVENT_SIZE = KEY_OFFSET + Long.BYTES;

    private final Descriptor epoll;
    private final Descriptor wakeEvent;
    private final int number;
    private final MemorySegment events = Arena.ofAuto().allocate((long) MAX_EVENTS * EVENT_SIZE, Long.BYTES);

    /** Makes a poller that watches nothing. */
    public Poller() {
        epoll = new Descriptor(Syscall.EPOLL_CREATE1.require(Descriptor.O_CLOEXEC));
        number = epoll.number(); // used without the monitor: the waiting thread is the one that closes
        long event = Syscall.EVENTFD2.call(0, Descriptor.O_CLOEXEC | Descriptor.O_NONBLOCK);
        wakeEvent = new Descriptor(event);
        try {
            Syscall.EVENTFD2.check(event);
            Syscall.EPOLL_CTL.check(control(EPOLL_CTL_ADD, wakeEvent, EPOLLIN, WAKE_KEY));
        } catch (OsException e) {
            close();
            throw e;
        }
    }

    /** Reports a key, which must not be negative, for as long as the socket is ready. */
    public void add(Descriptor socket, long key) {
        Syscall.EPOLL_CTL.check(control(EPOLL_CTL_ADD, socket, EPOLLIN, key));
    }

    /** Gives a socket that has been added another key. */
    public void rename(Descriptor socket, long key) {
        Syscall.EPOLL_CTL.check(control(EPOLL_CTL_MOD, socket, EPOLLIN, key));
    }

    /** Reports a key once, when the descriptor is next ready. It may have been armed before. */
    public void arm(Descriptor watched, long key) {
        if (control(EPOLL_CTL_MOD, watched, EPOLLIN | EPOLLONESHOT, key) < 0) {
            Syscall.EPOLL_CTL.check(control(EPOLL_CTL_ADD, watched, EPOLLIN | EPOLLONESHOT, key));
        }
    }

    /** Stops watching a descriptor, if it was watched. */
    public void remove(Descriptor watched) {
        control(EPOLL_CTL_DEL, watched, 0, 0);
    }

    /** Returns a descriptor that is ready whenever one of the watched ones is. */
    public Descriptor descriptor() {
        return epoll;
    }

    private long control(int operation, Descriptor watched, int kinds, long key) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment event = arena.allocate(EVENT_SIZE, Long.BYTES);
            event.set(JAVA_INT, 0, kinds);
            event.set(JAVA_LONG_UNALIGNED, KEY_OFFSET, key);
            return watched.lend(other -> epoll.call(Syscall.EPOLL_CTL, operation, other, event.address()));
        }
    }

    /** Sleeps until a socket is ready, {@link #wake} is called or the time is up; -1 sets no time. */
    public void await(int timeoutMillis, LongConsumer ready) {
        report(Syscall.EPOLL_PWAIT.require(number, events.address(), MAX_EVENTS, timeoutMillis), ready);
    }

    /** Reports the sockets that are ready now, without allocating. */
    public void poll(LongConsumer ready) {
        report(Syscall.EPOLL_PWAIT.attempt(MemorySegment.NULL, number, events.address(), MAX_EVENTS, 0, 0, 0), ready);
    }

    private void report(long count, LongConsumer ready) {
        for (long i = 0; i < count; i++) {
            long key = events.get(JAVA_LONG_UNALIGNED, i * EVENT_SIZE + KEY_OFFSET);
            if (key == WAKE_KEY) {
                wakeEvent.call(Syscall.READ, events.address() + i * EVENT_SIZE, Long.BYTES);
            } else {
                ready.accept(key);
            }
        }
    }

    /** Ends the current or the next {@link #await}. */
    public void wake() {
        try (Arena arena = Arena.ofConfined()) {
            wakeEvent.call(Syscall.WRITE, arena.allocateFrom(JAVA_LONG, 1).address(), Long.BYTES);
        }
    }

    /** Closes the poller. No thread may be waiting. */
    @Override
    public void close() {
        wakeEvent.close();
        epoll.close();
    }
}
