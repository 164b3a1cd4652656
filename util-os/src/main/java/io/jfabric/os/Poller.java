package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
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
    private static final int EPOLLET = 1 << 31;
    private static final int MAX_EVENTS = 64;
    private static final long WAKE_KEY = -1;

    // struct epoll_event is packed on x86-64 only.
    private static final int KEY_OFFSET = Linux.IS_X86 ? 4 : 8;
    private static final int EVENT_SIZE = KEY_OFFSET + Long.BYTES;

    private final Descriptor epoll;
    private final EventFd wakeEvent;

    /** Used without the monitor, which a sleeping thread must not hold. */
    private volatile int number;

    private final MemorySegment events = Arena.ofAuto().allocate((long) MAX_EVENTS * EVENT_SIZE, Long.BYTES);

    /** Makes a poller that watches nothing. */
    public Poller() {
        wakeEvent = new EventFd();
        long created = Syscall.EPOLL_CREATE1.call(Descriptor.O_CLOEXEC);
        epoll = new Descriptor(created);
        number = epoll.number();
        try {
            Syscall.EPOLL_CREATE1.check(created);
            addEdgeTriggered(wakeEvent.descriptor().number());
        } catch (OsException e) {
            close();
            throw e;
        }
    }

    /** Has each new event of a descriptor end a wait, without reporting a key. */
    void addEdgeTriggered(int descriptor) {
        Syscall.EPOLL_CTL.check(control(EPOLL_CTL_ADD, new Descriptor(descriptor), EPOLLIN | EPOLLET, WAKE_KEY));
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

    /** Sleeps until a socket is ready, {@link #wake} is called or the time is up; -1 sets no time. It may return early. */
    public void await(int timeoutMillis, LongConsumer ready) {
        report(take(timeoutMillis), ready);
    }

    /** Reports the sockets that are ready now, without allocating. */
    public void poll(LongConsumer ready) {
        report(take(0), ready);
    }

    /** Tells whether a socket is ready now, without allocating. */
    public boolean isAnyReady() {
        return take(0) > 0;
    }

    /** Waits as {@link #await} does but reports nothing, and tells whether more events may be left. */
    boolean skip(int timeoutMillis) {
        return take(timeoutMillis) == MAX_EVENTS;
    }

    private long take(int timeoutMillis) {
        return Syscall.EPOLL_PWAIT.attempt(
                MemorySegment.NULL, number, events.address(), MAX_EVENTS, timeoutMillis, 0, 0);
    }

    private void report(long count, LongConsumer ready) {
        for (long i = 0; i < count; i++) {
            long key = events.get(JAVA_LONG_UNALIGNED, i * EVENT_SIZE + KEY_OFFSET);
            if (key != WAKE_KEY) {
                ready.accept(key);
            }
        }
    }

    /** Ends the current or the next {@link #await}. */
    public void wake() {
        wakeEvent.signal();
    }

    /** Closes the poller. No thread may be waiting. */
    @Override
    public void close() {
        number = -1;
        wakeEvent.close();
        epoll.close();
    }
}
