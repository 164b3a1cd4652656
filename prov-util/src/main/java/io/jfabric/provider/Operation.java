package io.jfabric.provider;

import io.jfabric.hmem.IoCursor;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import org.jspecify.annotations.Nullable;

/** An accepted post that has not ended. The {@link OperationPool} reuses these, so none may be touched after its end. */
public final class Operation {
    /** The {@link #stage} of an outgoing operation that no transport has yet. */
    public static final int HELD = -3;

    /** This object's place in its operation pool, by which a peer's reply can name it. */
    public final int id;

    /** The user's buffers. */
    public final IoCursor buffers = new IoCursor();

    /** The {@link Flags} that its completion will carry; 0 while this object is not in use. */
    public long flags;

    public long context;
    public long tag;
    public long ignore;
    public long data;

    /** The length of the message, which for a receive is known once it has matched. */
    public long messageSize;

    /** Its place in the order of the endpoint's posts. */
    public long sequence;

    /** Where a send goes, or whom a directed receive accepts. */
    public @Nullable PeerState remote;

    /** How far a transport has taken it, in that transport's own terms; 0 at first. */
    public int stage;

    /** For the transport: what the peer calls this transfer. */
    public int remoteId;

    /** For the transport: the position at which it stops copying. */
    public long end;

    /** For the transport: the most that it copies at once. */
    public int step;

    /** For a transport or a multi-receive buffer: how the operation is to end, once it can. */
    public @Nullable Failure failure;

    /** For a multi-receive buffer: the messages that are landing in it, and 1 more for as long as it takes any. */
    public int holds;

    /** For such a message: the buffer, and where in that buffer's memory it starts. */
    @Nullable
    public Operation whole;

    public long placement;

    @Nullable
    Operation next;

    private @Nullable OneSided oneSided;

    public Operation(int id) {
        this.id = id;
    }

    /** Returns the further parts of a read, write or atomic. */
    public OneSided oneSided() {
        if (oneSided == null) {
            oneSided = new OneSided();
        }
        return oneSided;
    }

    /** Tells whether all of some flags are set. */
    public boolean is(long wanted) {
        return (flags & wanted) == wanted;
    }

    /** Tells whether this receive accepts a message. */
    public boolean accepts(long messageTag, @Nullable PeerState sender) {
        return ((tag ^ messageTag) & ~ignore) == 0 && (remote == null || remote == sender);
    }
}
