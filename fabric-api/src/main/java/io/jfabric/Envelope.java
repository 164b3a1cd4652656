package io.jfabric;

import org.jspecify.annotations.Nullable;

/**
 * Describes a tagged message that has arrived and is waiting for a receive. The caller owns the envelope and may reuse
 * it: {@link TaggedOperations#peek} and {@link TaggedOperations#claim} overwrite it whenever they find a message. If it
 * holds a claim, receive or discard the claimed message before you reuse it.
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

    /** Sets all of the envelope's fields. This is for providers. */
    public void set(long byteCount, long tag, long data, boolean hasData, @Nullable Peer source, long ticket) {
        this.byteCount = byteCount;
        this.tag = tag;
        this.data = data;
        this.hasData = hasData;
        this.source = source;
        this.ticket = ticket;
    }

    /** Returns the length of the message in bytes. */
    public long byteCount() {
        return byteCount;
    }

    /** Returns the message's tag. */
    public long tag() {
        return tag;
    }

    /** Returns the message's remote completion data, or 0 if it has none. */
    public long data() {
        return data;
    }

    /** Tells whether the message has remote completion data. */
    public boolean hasData() {
        return hasData;
    }

    /** Returns the message's sender, or {@code null} if the sender is not in the address vector. */
    public @Nullable Peer source() {
        return source;
    }

    /** Returns the provider's handle for a claimed message, or 0 if the message was not claimed. */
    public long ticket() {
        return ticket;
    }
}
