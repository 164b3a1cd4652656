package io.jfabric;

/**
 * A reliable, connectionless endpoint ({@code fid_ep} of type {@code FI_EP_RDM}).
 *
 * <p>These rules hold for every method whose name starts with {@code try}:
 *
 * <ul>
 *   <li>{@code true} means that the operation was accepted. It ends exactly once, with an entry in the queue bound
 *       for its direction; an inject makes an entry only if it fails. So does any operation under selective
 *       completion, unless it is flagged {@link TransferFlag#COMPLETION}.
 *   <li>{@code false} is back-pressure ({@code FI_EAGAIN}). Nothing was posted. The call has driven progress; read
 *       the completion queue and try again.
 *   <li>The buffer belongs to the endpoint until the operation's entry has been read, or the endpoint has been closed.
 *       An inject's buffer is free on return, and so is a {@link Transfer} itself.
 *   <li>A range outside its memory throws {@link IndexOutOfBoundsException}. A peer that is not in the bound vector, a
 *       read-only destination or a size past a {@link Limit} throws {@link IllegalArgumentException}. A closed
 *       endpoint, closed memory or a capability that was not asked for throws {@link IllegalStateException}.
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
     * Ends one receive that has this context and that no message has matched yet, with {@link Errno#ECANCELED}
     * ({@code fi_cancel}). A multi-receive buffer takes no more messages, and ends when those under way have landed.
     *
     * @return whether there was such a receive. For a send, see {@link #cancelSend}
     */
    boolean cancel(long context);

    /**
     * Ends a send that waits for a receive or for room, with {@link Errno#ECANCELED}. It needs nothing of the peer, and the
     * buffer is free on return. Once the peer has heard of this, no receive gets the message. A receive that matches it
     * before then either gets all of it, or fails.
     *
     * @return whether it has ended such a send, to this peer and with this context. A send whose bytes have been copied out
     * cannot be cancelled
     */
    default boolean cancelSend(Peer peer, long context) {
        return false;
    }

    /**
     * Ends all dealings with a peer, and frees what it holds here. Its operations end with {@link Errno#ECANCELED}, its
     * unexpected messages are {@linkplain Statistics#discardedMessages discarded}, and sends to it that have completed may not
     * arrive. The peer's own operations with this endpoint fail. It stays in the address vector, and either side may make
     * contact anew, except through an EFA card.
     *
     * @throws FabricException with {@link Errno#ENOSYS} if the provider cannot do this
     */
    default void disconnect(Peer peer) {
        throw new FabricException(Errno.ENOSYS, "this provider cannot disconnect a peer");
    }

    /**
     * Returns the value of an option ({@code fi_getopt}).
     *
     * @throws FabricException with {@link Errno#ENOPROTOOPT} if the provider does not know it
     */
    <T> T option(EndpointOption<T> option);

    /** Returns a snapshot of the endpoint's figures. A provider that keeps none returns zeros. */
    default Statistics statistics() {
        return Statistics.builder().build();
    }

    /**
     * Describes the pending operations and the unexpected messages, oldest first, for finding out why a program hangs.
     * The text is for people, and may change. It holds no payload and no secret.
     */
    default String dump() {
        return this + ": " + statistics();
    }

    /**
     * Closes the endpoint. Sends that have completed, and injects, still reach their peers. Other operations end with
     * {@link Errno#ECANCELED}, and nothing touches their buffers afterwards. Closing again does nothing.
     */
    @Override
    void close();
}
