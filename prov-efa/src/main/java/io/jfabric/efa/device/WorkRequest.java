package io.jfabric.efa.device;

import org.jspecify.annotations.Nullable;

/** A piece of work for a device, which has it from its post until it gives it back. */
public class WorkRequest extends LinkedQueue.Node {
    /** What is to be done. */
    public enum Kind {
        SEND,
        WRITE,
        READ
    }

    public Kind kind = Kind.SEND;
    public @Nullable Path path;

    // The local bytes.
    public @Nullable Registration local;
    public long offset;
    public int length;

    // The target of a read or write.
    public long remoteAddress;
    public long remoteKey;

    /** Whether the target of a write hears of it, with {@link #data}. */
    public boolean hasData;

    public int data;

    /** Whether a packet may finish only once it has reached its peer. On a card, all do. */
    public boolean confirmed;

    /** Whether a packet has bytes of an operation that may count as done before they have arrived, as an inject does. */
    public boolean promised;

    /** The request's number among those of its endpoint, which are dense. */
    public final int id;

    /** Makes a request. */
    public WorkRequest(int id) {
        this.id = id;
    }
}
