package io.jfabric.core;

import io.jfabric.Address;
import io.jfabric.Completion;
import io.jfabric.Memory;
import io.jfabric.RemoteRegion;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What an endpoint does for its transports. Several transports may share one host, and so one matcher. Unless a method
 * says otherwise, it must be called from within a method of the transport, which holds the endpoint's guard.
 *
 * <p>The {@code flags} of a message that arrives are {@link Flags#MESSAGE} or {@link Flags#TAGGED}, with
 * {@link Flags#REMOTE_DATA} if it has data. Its tag and its data are 0 if it has none.
 */
public interface TransportHost {
    /** A region that peers may access, and on what terms. */
    record Share(Region region, RemoteRegion terms) {}

    /** Returns the peer with an address, which the caller must {@linkplain PeerState#hold hold}. */
    PeerState peerAt(Address address);

    /**
     * Says that a peer has gone. The next call of progress {@linkplain EndpointTransport#drain drains} it, and then fails the
     * receives that were directed at it by now.
     */
    void peerLost(PeerState peer, Failure failure);

    /** Says that a contact with a peer has begun. There may be several at once, such as one for each direction. */
    void contactMade(PeerState peer, PathChoice path);

    /** Says that such a contact has ended. With the last, the peer has departed. */
    void contactEnded(PeerState peer, Failure cause);

    /** Tells whether a peer's departure must be found out although nothing is pending for it. */
    boolean watchesPeers();

    /** Tells whether a sender that has just called may be heard. If not, it must wait, and be asked about again. */
    boolean admits(Address sender);

    /** Keeps the store within its bound, for a new sender that cannot be made to wait. */
    void makeRoom();

    /** Opens the operation of a send whose bytes a {@link Lane} has copied, and which it leaves pending. */
    Operation openSend(PeerState peer, long flags, long tag, long byteCount, long context);

    /** Ends a send, read, write or atomic, well if there is no failure. */
    void endSend(Operation operation, @Nullable Failure failure);

    /** Ends an inject that a {@link Lane} has left pending. Closing the endpoint forgets those that have not ended. */
    void endInject(PeerState peer, long flags, long tag, long context, @Nullable Failure failure);

    /** Ends several such injects, which have gone well. */
    void endInjects(PeerState peer, long flags, int count);

    /** Returns the operation with an id that a peer has sent, if the route to that peer has it. */
    @Nullable
    Operation findSend(PeerState peer, int id);

    /** Fails every operation that the route to a peer has, in the order of their posts. */
    void failSends(PeerState peer, Failure failure);

    /** Makes an error entry that stands for messages whose sends have completed, and which may not reach a peer. */
    void reportLostSends(Address peer, Failure failure);

    /** Tells whether the transport must take in nothing more until completions have been read. */
    boolean isReceiveQueueFull();

    /** Opens the account of a new sender, which tells it each new limit through {@code grant}. */
    CreditAccount openAccount(PeerState sender, LongConsumer grant);

    /** Takes a message that came with its bytes, for which its sender had credit. They are copied before it returns. */
    void deliver(CreditAccount sender, long flags, long tag, long data, MemorySegment bytes, long offset, int size);

    /** Returns the short path of {@link #deliver} for a sender. */
    Inlet inletOf(CreditAccount sender);

    /** Takes the memory that the next {@link #enqueue} needs, before anything has been changed. */
    void reserveEntry();

    /** Makes the entry of a receive that an {@link Inlet} has just returned. */
    void enqueue(Completion receive);

    /** Takes a message that came without its bytes. The request is accepted when a receive matches, now or later. */
    void request(PeerState sender, long flags, long tag, long data, long size, RendezvousRequest request);

    /** Forgets a request, if it is still waiting for a receive. */
    void withdraw(RendezvousRequest request);

    /** Ends a receive that has accepted a request. With no failure, its buffers hold as much as fits. */
    void endReceive(Operation receive, @Nullable Failure failure);

    /** Returns a new object with which to serve peers' accesses. */
    ServedAccess newServedAccess();

    /** Makes the entry of a peer's write with data, whose bytes are in place without this side's help. */
    void written(PeerState initiator, long byteCount, long data);

    /** Runs an access in the mappings of its ranges, without ending it, and returns why it failed if it did. */
    @Nullable
    Failure accessMapped(Operation access, MappedRegion[] mappings);

    /** Returns the share with a key if peers may map it, or {@code null}. Any thread may call this. */
    @Nullable
    Share findMappable(long key);

    /**
     * Tells whether a peer or a card may use some memory by its address. That is not so for a region of another
     * domain, whose closing would not be {@linkplain EndpointTransport#withdraw announced}; its bytes must be copied.
     */
    boolean mayLend(Memory memory);

    /** Returns the meter of a protocol, for the caller to keep. */
    Meter meter(String protocol);

    /** Makes the threads that wait on the endpoint look again. Any thread may call this. */
    void wake();
}
