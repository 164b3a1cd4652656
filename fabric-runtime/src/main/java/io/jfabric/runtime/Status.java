package io.jfabric.runtime;

import io.jfabric.Datatype;

/**
 * The sender, tag and length of a message ({@code MPI_Status}). The caller owns a status and may reuse it: each receive
 * or probe that is given it overwrites it.
 */
public final class Status {
    private int source = Communicator.NO_RANK;
    private int tag = Communicator.ANY_TAG;
    private long byteCount;

    /** Makes an empty status. */
    public Status() {}

    /** Sets all of the status's fields. Communicators call this; applications do not need to. */
    public void set(int source, int tag, long byteCount) {
        this.source = source;
        this.tag = tag;
        this.byteCount = byteCount;
    }

    /** Returns the sender's rank in the communicator. */
    public int source() {
        return source;
    }

    /** Returns the message's tag. */
    public int tag() {
        return tag;
    }

    /** Returns the message's length in bytes. */
    public long byteCount() {
        return byteCount;
    }

    /** Returns the message's length in elements of a type ({@code MPI_Get_count}). */
    public long count(Datatype type) {
        return byteCount / type.byteSize();
    }

    @Override
    public String toString() {
        return byteCount + " bytes from rank " + source + " with tag " + tag;
    }
}
