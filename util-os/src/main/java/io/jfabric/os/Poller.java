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
    private static final int MAX_EVENTS = 64;
    private static final long WAKE_KEY = -1;

    // struct epoll_event is packed on x86-64 only.
    private static final int KEY_OFFSET = Linux.IS_X86 ? 4 : 8;
    private static final int EVENT_SIZE = KEY_OFFSET + Long.BYTES;

    private final Descriptor epoll;
    private final Descriptor wakeEvent;

    /** Makes a poller that watches nothing. */
    public Poller() {
        epoll = new Descriptor(Syscall.EPOLL_CREATE1.require(Descriptor.O_CLOEXEC));
        long event = Syscall.EVENTFD2.call(0, Descriptor.O_CLOEXEC | Descriptor.O_NONBLOCK);
        wakeEvent = new Descriptor(event);
        try {
            Syscall.EVENTFD2.check(event);
            Syscall.EPOLL_CTL.check(control(EPOLL_CTL_ADD, wakeEvent, WAKE_KEY));
        } catch (OsException e) {
            close();
            throw e;
        }
    }

    /** Reports a key, which must not be negative, for as long as the socket is ready. */
    public void add(UnixSocket socket, long key) {
        Syscall.EPOLL_CTL.check(control(EPOLL_CTL_ADD, socket.descriptor, key));
    }

    /** Stops watching a socket, if it was watched. */
    public void remove(UnixSocket socket) {
        control(EPOLL_CTL_DEL, socket.descriptor, 0);
    }

    private long control(int operation, Descriptor watched, long key) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment event = arena.allocate(EVENT_SIZE, Long.BYTES);
            event.set(JAVA_INT, 0, EPOLLIN);
            event.set(JAVA_LONG_UNALIGNED, KEY_OFFSET, key);
            return watched.lend(number -> epoll.call(Syscall.EPOLL_CTL, operation, number, event.address()));
        }
    }

    /** Sleeps until a socket is ready, {@link #wake} is called or the time is up; -1 sets no time. */
    public void await(int timeoutMillis, LongConsumer ready) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment events = arena.allocate((long) MAX_EVENTS * EVENT_SIZE, Long.BYTES);
            long number = epoll.lend(n -> n); // not held while asleep: the waiting thread is the one that closes
            long count = Syscall.EPOLL_PWAIT.require(number, events.address(), MAX_EVENTS, timeoutMillis);
            for (long i = 0; i < count; i++) {
                long key = events.get(JAVA_LONG_UNALIGNED, i * EVENT_SIZE + KEY_OFFSET);
                if (key == WAKE_KEY) {
                    wakeEvent.call(Syscall.READ, arena.allocate(JAVA_LONG).address(), Long.BYTES);
                } else {
                    ready.accept(key);
                }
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
