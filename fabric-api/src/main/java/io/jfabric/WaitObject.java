package io.jfabric;

import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;

/**
 * Lets one thread wait for a {@link CompletionQueue} and for its own sockets, in a {@link Selector} ({@code FI_WAIT_FD}
 * and {@code fi_trywait}). Register the {@link #channel()} for reading, and block only after {@link #tryWait()} has
 * returned {@code true}:
 *
 * {@snippet :
 * try (Selector selector = Selector.open(); WaitObject wait = completions.openWaitObject()) {
 *     wait.channel().register(selector, SelectionKey.OP_READ);
 *     while (selector.isOpen()) {
 *         if (completions.poll(handler, 64) == 0 && wait.tryWait()) {
 *             selector.select(key -> IO.println(key.channel() + " is ready"));
 *         }
 *     }
 * }
 * }
 *
 * <p>One thread at a time may use a wait object. Under {@link Threading#SAFE}, others may use its queue meanwhile. To
 * end a select from another thread, call {@link Selector#wakeup()}.
 */
public interface WaitObject extends AutoCloseable {
    /**
     * Returns a non-blocking channel to register with {@link SelectionKey#OP_READ}. It has no bytes to read. Once it is
     * ready, it may stay so until the next {@link #tryWait()}.
     */
    SelectableChannel channel();

    /**
     * Drives progress, and tells whether the caller may block. After {@code true}, the channel becomes ready when the
     * queue gets an entry, or when one of its endpoints needs to be polled, for instance to serve a peer. It may also
     * become ready with nothing to do.
     *
     * <p>This is much slower than a poll, and makes the next sender pay for a system call. Poll a few times first.
     *
     * @return {@code false} if there is an entry or other work: poll the queue, and then ask again
     * @throws IllegalStateException if this wait object or its queue has been closed
     */
    boolean tryWait();

    /**
     * Closes this wait object and its channel. Closing the channel or the queue does the same. Closing again does
     * nothing.
     */
    @Override
    void close();
}
