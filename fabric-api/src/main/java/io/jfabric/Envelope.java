package io.jfabric;

import org.jspecify.annotations.Nullable;

/**
 * What is known of a tagged message that waits for a receive. It belongs to its caller, and
 * {@linkplain TaggedOperations#peek each use} fills it in anew. One that holds a claim must be received or discarded
 * first.
 */
public final class Envelope {
    private long byteCount;
    private long tag;
    private long data;
    private boolean hasData;
    private @Nullable Peer source;
    private long ticket;

    /** Makes an empty envelope. */
    public Envelope() {}

    /** Fills this in. This is for providers. */
    public void set(long byteCount, long tag, long data, boolean hasData, @Nullable Peer source, long ticket) {
        this.byteCount = byteCount;
        this.tag = tag;
        this.data = data;
        this.hasData = hasData;
        this.source = source;
        this.ticket = ticket;
    }

    /** Returns the length of the message. */
    public long byteCount() {
        return byteCount;
    }

    /** Returns its tag. */
    public long tag() {
        return tag;
    }

    /** Returns its remote completion data, or 0 if it has none. */
    public long data() {
        return data;
    }

    /** Tells whether it has remote completion data. */
    public boolean hasData() {
        return hasData;
    }

    /** Returns its sender, or {@code null} if that is not in the address vector. */
    public @Nullable Peer source() {
        return source;
    }

    /** Returns what the provider calls a claimed message, or 0 if this one was not claimed. */
    public long ticket() {
        return ticket;
    }
}
