package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * An {@code eventfd} that is only ever written. Each write is a new event for those who watch it with {@code EPOLLET},
 * so nobody needs a call to read it. Its count of 64 bits does not run out.
 */
public final class EventFd implements AutoCloseable {
    private static final MemorySegment ONE = Arena.global().allocateFrom(JAVA_LONG, 1);

    private final Descriptor descriptor;

    /** Makes a new one. */
    public EventFd() {
        this(new Descriptor(Syscall.EVENTFD2.require(0, Descriptor.O_CLOEXEC | Descriptor.O_NONBLOCK)));
    }

    private EventFd(Descriptor descriptor) {
        this.descriptor = descriptor;
    }

    /** Copies one that a peer has sent. Whatever the file really is, a signal does not wait for it to have room. */
    public static EventFd copyOf(Descriptor file) {
        return new EventFd(Descriptor.nonBlockingCopyOf(file.number()));
    }

    /** Returns the descriptor, to watch or to send. */
    public Descriptor descriptor() {
        return descriptor;
    }

    /** Makes an event, without allocating. Any thread may call this; after the close it does nothing. */
    public void signal() {
        descriptor.attempt(Syscall.WRITE, ONE.address(), Long.BYTES, 0, 0);
    }

    @Override
    public void close() {
        descriptor.close();
    }
}
