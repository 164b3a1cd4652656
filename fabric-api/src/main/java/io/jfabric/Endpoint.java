package io.jfabric;

import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A reliable, connectionless endpoint ({@code fid_ep} of type {@code FI_EP_RDM}).
 *
 * <p>These rules hold for every method whose name starts with {@code try}:
 *
 * <ul>
 *   <li>{@code true} means that the operation was accepted. It ends exactly once, with an entry in the completion queue
 *       that is bound for its direction (transmit or receive). The entry carries the {@code context} argument, which is
 *       any value that the caller chooses.
 *   <li>An inject makes an entry only if it fails. The same holds for any operation under
 *       {@linkplain EndpointBuilder#selectiveTransmit() selective completion}, unless it is flagged
 *       {@link TransferFlag#COMPLETION}.
 *   <li>{@code false} is back-pressure ({@code FI_EAGAIN}). Nothing was posted. The call has driven progress; read the
 *       completion queue and try again.
 *   <li>The buffer belongs to the endpoint until the operation's entry has been read, or the endpoint has been closed.
 *       An inject's buffer may be reused as soon as the call returns, and so may a {@link Transfer} object.
 *   <li>A range outside its memory throws {@link IndexOutOfBoundsException}. A peer that is not in the endpoint's
 *       address vector, a read-only destination or a size past a {@link Limit} throws {@link IllegalArgumentException}.
 *       A closed endpoint, closed memory or a capability that was not asked for throws {@link IllegalStateException}.
 *   <li>{@link Info#threading()} says which threads may call.
 * </ul>
 *
 * {@snippet :
 * while (!endpoint.trySendTagged(peer, 7, row, 0, row.byteSize(), context)) {
 *     completions.poll(handler, 16);
 * }
 * }
 */
public interface Endpoint extends MessageOperations, TaggedOperations, RmaOperations, AtomicOperations, AutoCloseable {
    /** Returns the address that peers insert to reach this endpoint ({@code fi_getname}). */
    Address address();

    /**
     * Moves pending work forward, without reading any completion. Polling a bound queue does this too.
     *
     * @return a count of the steps taken, which is 0 if there was nothing to do
     */
    int progress();

    /**
     * Cancels one receive that has this context and that no message has matched yet ({@code fi_cancel}). The receive
     * ends with {@link Errno#ECANCELED}. A cancelled multi-receive buffer takes no more messages, and ends once the
     * messages that are already arriving in it are complete.
     *
     * @return whether there was such a receive. For a send, see {@link #cancelSend}
     */
    boolean cancel(long context);

    /**
     * Cancels a send that is waiting for the peer to post a receive, or for buffer space. The send ends with
     * {@link Errno#ECANCELED}, and its buffer may be reused as soon as this call returns. The peer does not have to
     * cooperate.
     *
     * <p>Once the peer has learned of the cancellation, no receive gets the message. A receive that matches the message
     * before then either gets all of it or fails.
     *
     * @return whether a send to this peer with this context was cancelled. A send whose bytes have already been copied
     *     out of its buffer cannot be cancelled
     */
    boolean cancelSend(Peer peer, long context);

    /**
     * Ends a pending operation at once, however far it has come, and whatever its peer does. The operation ends with
     * {@link Errno#ECANCELED}, and its buffers may be reused as soon as this call returns.
     *
     * <p>If a receive has matched a message, that message is not lost. It goes to the next receive that accepts it, and
     * the endpoint keeps its bytes until then. A send, write or atomic that has begun may take effect or not, and a write
     * may do so in part.
     *
     * @param peer the peer of a send, read, write or atomic; or {@code null} for a receive
     * @return whether an operation with this context was ended. If not, it has ended already, a network card is
     *     using its buffer, or there is no memory for its message
     */
    boolean abort(@Nullable Peer peer, long context);

    /**
     * Breaks contact with a peer, and frees the resources that this endpoint holds for it.
     *
     * <p>Pending operations with the peer end with {@link Errno#ECANCELED}, and its unexpected messages are
     * {@linkplain Statistics#discardedMessages discarded}. Sends to it may be lost even if they have completed. The
     * peer's own operations with this endpoint fail.
     *
     * <p>The peer stays in the address vector. Either side may make contact again, unless they communicate through an
     * EFA card.
     */
    void disconnect(Peer peer);

    /**
     * Returns the value of an option ({@code fi_getopt}).
     *
     * @throws FabricException with {@link Errno#ENOPROTOOPT} if the provider does not know it
     */
    <T> T option(EndpointOption<T> option);

    /** Returns a snapshot of the endpoint's statistics.  */
    Statistics statistics();

    /**
     * Describes the pending operations and the unexpected messages, oldest first, for finding out why a program hangs.
     * The text is for people, and may change. It holds no payload and no secret.
     */
    default String dump() {
        return dump(tag -> "tag 0x" + Long.toHexString(tag));
    }

    /** Does the same for a program that packs fields into its tags, and can say what each tag stands for. */
    String dump(LongFunction<String> describeTag);

    /**
     * Closes the endpoint. Injects and completed sends still reach their peers. Other operations end with
     * {@link Errno#ECANCELED}, and nothing touches their buffers afterwards. Closing again does nothing.
     */
    @Override
    void close();
}
