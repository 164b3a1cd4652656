package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;

/**
 * Descriptors on which one platform thread sleeps in the kernel. Unlike a {@link Poller}, it reports each event once
 * ({@code EPOLLET}), does not say whose it was, and is woken by {@link Thread#interrupt}. Sleeping allocates nothing.
 */
public final class WaitSet implements AutoCloseable {
    private static final int NANOS_PER_MILLI = 1_000_000;
    private static final long POLLIN = 1;

    /** The JDK closes such a channel when the thread between its begin and its end is interrupted. */
    private final class InterruptHook extends AbstractInterruptibleChannel {
        void sleep(long nanos) {
            begin();
            try {
                block(nanos);
            } finally {
                try {
                    end(true);
                } catch (AsynchronousCloseException interrupted) {
                    // the thread's status tells its caller
                }
            }
        }

        @Override
        protected void implCloseChannel() {
            wake();
        }
    }

    private final Poller poller = new Poller();

    /** A {@code struct pollfd}, and then a {@code struct timespec}. */
    private final MemorySegment arguments = Arena.ofAuto().allocate(JAVA_LONG, 3);

    private InterruptHook hook = new InterruptHook();

    /** Makes a set without descriptors. */
    public WaitSet() {
        arguments.setAtIndex(JAVA_LONG, 0, poller.descriptor().number() | POLLIN << Integer.SIZE);
    }

    /** Adds a descriptor, which the caller keeps open until it has been removed. If it is ready, that is an event. */
    public void add(int descriptor) {
        poller.addEdgeTriggered(descriptor);
    }

    /** Removes a descriptor, if it is in the set. */
    public void remove(int descriptor) {
        poller.remove(new Descriptor(descriptor));
    }

    /** Returns a descriptor that is ready from an event until {@link #clear} or {@link #sleep} has taken it. */
    public Descriptor descriptor() {
        return poller.descriptor();
    }

    /** Sleeps until there is an event, and takes it; or until an interrupt or some time. It may return early. */
    public void sleep(long nanos) {
        if (!hook.isOpen()) {
            hook = new InterruptHook();
        }
        hook.sleep(nanos);
    }

    private void block(long nanos) {
        if (nanos >= NANOS_PER_MILLI) {
            poller.skip((int) Math.min(nanos / NANOS_PER_MILLI, Integer.MAX_VALUE));
            return;
        }
        arguments.setAtIndex(JAVA_LONG, 1, 0); // epoll's own time-out is in whole milliseconds
        arguments.setAtIndex(JAVA_LONG, 2, nanos);
        if (Syscall.PPOLL.attempt(arguments, arguments.address(), 1, arguments.address() + Long.BYTES, 0, 0, 0) > 0) {
            clear();
        }
    }

    /** Takes the events that there are. Any thread may call this. */
    public void clear() {
        while (poller.skip(0)) {}
    }

    /** Makes an event. Any thread may call this. */
    public void wake() {
        poller.wake();
    }

    /** Closes the set. No thread may be asleep on it. */
    @Override
    public void close() {
        poller.close();
    }
}
