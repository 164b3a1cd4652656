package io.jfabric.runtime;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.FailedCompletion;
import io.jfabric.Peer;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The result of an {@link AsyncEndpoint}'s operation. Unlike a {@link Completion}, it stays valid for as long as you
 * keep it.
 */
public final class Result {
    private final long byteCount;
    private final long tag;
    private final OptionalLong data;
    private final Optional<Peer> source;
    private final Optional<Address> sourceAddress;

    private final byte @Nullable [] bytes;

    Result(Completion done, byte @Nullable [] bytes) {
        this.bytes = bytes;
        byteCount = done.byteCount();
        tag = done.tag();
        data = done.is(CompletionFlag.REMOTE_DATA) ? OptionalLong.of(done.data()) : OptionalLong.empty();
        source = Optional.ofNullable(done.source());
        sourceAddress =
                done instanceof FailedCompletion stranger ? stranger.sourceAddress() : source.map(Peer::address);
    }

    /** Returns the number of bytes that were sent, received or accessed. */
    public long byteCount() {
        return byteCount;
    }

    /**
     * Returns the message of {@link AsyncEndpoint#receiveBytesAsync}, in an array that belongs to the caller.
     *
     * @throws IllegalStateException for any other operation
     */
    public byte[] bytes() {
        if (bytes == null) {
            throw new IllegalStateException("this operation has used the caller's own buffer");
        }
        return bytes;
    }

    /** Returns the message's tag, or 0 if it had none. */
    public long tag() {
        return tag;
    }

    /** Returns the sender's remote completion data, if it gave any. */
    public OptionalLong data() {
        return data;
    }

    /** Returns the sender of a received message, if that is in the address vector. */
    public Optional<Peer> source() {
        return source;
    }

    /**
     * Returns the sender's address. With {@link Capability#SOURCE_ERR} it is present even if the sender is not in the
     * address vector.
     */
    public Optional<Address> sourceAddress() {
        return sourceAddress;
    }

    @Override
    public String toString() {
        return "Result[" + byteCount + " bytes, tag " + tag
                + sourceAddress.map(from -> ", from " + from).orElse("") + "]";
    }
}
