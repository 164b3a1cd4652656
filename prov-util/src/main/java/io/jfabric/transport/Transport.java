package io.jfabric.transport;

import io.jfabric.Address;
import io.jfabric.Errno;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ByteChannel;

/**
 * Connects one endpoint to others with byte streams.
 *
 * <p>A stream is a {@link ByteChannel} that behaves like a socket in non-blocking mode:
 *
 * <ul>
 *   <li>Bytes arrive whole and in order. Those that {@code write} has taken arrive even if the writer then closes the
 *       channel, and even if the other side goes on writing. A TCP socket does not promise that: to close one, shut its
 *       output down, and discard its input until that ends.
 *   <li>Neither {@code read} nor {@code write} ever blocks. Each returns 0 if it can do nothing now. The transport must
 *       then call {@link Listener#ready} once that has changed.
 *   <li>When the other side has closed the channel or has died, {@code read} returns the remaining bytes. After those,
 *       it returns -1 or throws.
 *   <li>If {@code read} or {@code write} throws, the operations that need the channel fail with the exception's text.
 * </ul>
 *
 * <p>The endpoint closes every channel that it has been given. It calls the transport and its channels from one thread
 * at a time, though not always from the same thread. Only {@link #close} may wait for a peer.
 */
public interface Transport extends Closeable {
    /** Tells an endpoint about its channels. Any thread may call these methods at any time, and they never block. */
    interface Listener {
        /** Hands over a channel that a peer has opened with {@link Transport#connect}. */
        void accepted(ByteChannel channel);

        /**
         * Says that a {@code read} or {@code write} which returned 0 is worth trying again. A needless call does no
         * harm, and neither does a call for a closed channel.
         *
         * @param channel the very object that the endpoint was given, whose {@code equals} must be that of {@link Object}
         */
        void ready(ByteChannel channel);
    }

    /**
     * Returns the endpoint's address, whose {@linkplain Address#format format} must be the provider's name. If the
     * address has a {@linkplain Address#secret secret}, the endpoint hangs up on every peer that does not know it.
     */
    Address address();

    /**
     * Opens a channel to the endpoint at an address, which may be this endpoint's own. If connecting takes time, return
     * the channel at once, and have it read and write no bytes until the connection stands. If it then fails, have
     * {@code read} throw.
     *
     * @throws IOException if the peer cannot be reached; the operation then fails with {@link Errno#ECONNREFUSED}
     */
    ByteChannel connect(Address peer) throws IOException;

    /**
     * Looks for events, and reports them to the listener. The endpoint calls this whenever it makes progress.
     *
     * <p>Before it returns, hand over every channel that waits to be accepted, even if a thread of yours would soon do
     * so. Otherwise a receive that names a peer can fail when that peer closes, although its message is on the way.
     * Other events may be left to such a thread.
     */
    void poll();

    /**
     * Says that the endpoint may stop polling, because a thread is about to sleep. The transport must report the next
     * event without being polled, for instance from a thread of its own. That report wakes the endpoint.
     *
     * <p>By default it does nothing, which suits a transport that reports each event as it happens.
     */
    default void prepareToSleep() {}

    /** Stops accepting channels, and frees what the transport holds. The endpoint has closed its channels by now. This
     * may wait a bounded time for their last bytes to leave. */
    @Override
    void close() throws IOException;
}
