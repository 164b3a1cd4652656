package io.jfabric.core;

import io.jfabric.hmem.IoCursor;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/**
 * An accepted post that has not ended. The endpoint reuses these, so none may be touched after its end. A transport
 * only reads the fields, except those that are said to be for it.
 */
public abstract class Operation extends LinkedQueue.Node {
    /** This object's number among those of its endpoint, by which a peer's reply can name it. */
    public final int id;

    /** The user's buffers. */
    public final IoCursor buffers = new IoCursor();

    /** The {@link Flags} that describe it; 0 while this object is not in use. */
    public long flags;

    public long tag;
    public long data;

    /** The length of the message, which for a receive is known once it has matched. */
    public long messageSize;

    /** For the transport: how far it has taken the operation. It is 0 at first, and never negative. */
    public int stage;

    /** For the transport: the position at which it stops copying. */
    public long end;

    /** For the transport: a number that tells this use of the object from earlier ones. */
    public long stamp;

    /** For the transport: the most that it copies at once. */
    public int step;

    /** For the transport: how the operation is to end, once it can. */
    public @Nullable Failure failure;

    /** Makes an operation. Only the endpoint does. */
    protected Operation(int id) {
        this.id = id;
    }

    /** Returns the further parts of a read, write or atomic. */
    public abstract OneSided oneSided();

    /** Tells whether all of some flags are set. */
    public final boolean is(long wanted) {
        return (flags & wanted) == wanted;
    }
}
