package io.jfabric.runtime.stripe;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.Address;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.Peer;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A send or a receive, from its post until its entry has been read. Reused.
 *
 * <p>On the wire, a message starts with a head on the first rail, which has the application's tag. The head is the message's number
 * and its length, in 8 bytes each, and then all of its bytes if it is not striped. Stripe {@code i} goes on rail {@code i}. Its tag
 * is the number with the top bit set.
 */
final class StripedMessage implements Completion {
    static final int HEAD_BYTES = 16;

    private static final long SHORTEST_STRIPE = 1 << 20;
    private static final long ALIGNMENT = 4096;

    /** The context of its parts, from 1. */
    final int id;

    final Memory head = Memory.wrap(Arena.ofAuto().allocate(HEAD_BYTES, Long.BYTES));
    boolean isSend;
    StripedPeer peer = new StripedPeer(List.of());
    long tag;
    long context;
    Memory memory = Memory.NONE;
    long offset;

    /** The length of the application's buffer. */
    long room;

    /** Whether the head's length is known, which for a receive is once the head has come. */
    boolean hasHead;

    int stripes;
    int posted;

    /** The parts that the rails have. */
    int underWay;

    @Nullable
    FabricException failure;

    StripedMessage(int id) {
        this.id = id;
    }

    /** Returns the number of stripes of a length, which is 0 if the head has it all. */
    static int stripesOf(long length, int rails) {
        int count = (int) Math.min(length / SHORTEST_STRIPE, rails);
        return count < 2 ? 0 : count;
    }

    void writeHead(long number, long length) {
        head.segment().set(JAVA_LONG, 0, number);
        head.segment().set(JAVA_LONG, Long.BYTES, length);
    }

    long stripeTag() {
        return head.segment().get(JAVA_LONG, 0) | Long.MIN_VALUE;
    }

    long length() {
        return head.segment().get(JAVA_LONG, Long.BYTES);
    }

    /** Returns where a stripe starts in the buffer, or for one past the last where that ends. What does not fit is cut off. */
    long startOf(int stripe) {
        return Math.min(room, stripe == stripes ? length() : (length() / stripes & -ALIGNMENT) * stripe);
    }

    /** Returns this message's failure, in a form that may be kept; or {@code null}. */
    @Nullable
    FailedCompletion asFailure() {
        if (failure != null) {
            return new Failed(
                    context, flags(), 0, tag, source(), failure.errno(), String.valueOf(failure.getMessage()), 0);
        }
        return length() <= room
                ? null
                : new Failed(
                        context,
                        flags(),
                        room,
                        tag,
                        source(),
                        Errno.ETRUNC,
                        "a message of " + length() + " bytes was cut to the receive's " + room,
                        length() - room);
    }

    @Override
    public long context() {
        return context;
    }

    @Override
    public long flags() {
        return CompletionFlag.TAGGED.bit() | (isSend ? CompletionFlag.SEND : CompletionFlag.RECEIVE).bit();
    }

    @Override
    public long byteCount() {
        return length();
    }

    @Override
    public long byteOffset() {
        return 0;
    }

    @Override
    public long tag() {
        return tag;
    }

    @Override
    public long data() {
        return 0;
    }

    @Override
    public @Nullable Peer source() {
        return isSend ? null : peer.onRails.getFirst();
    }

    private record Failed(
            long context,
            long flags,
            long byteCount,
            long tag,
            @Nullable Peer source,
            Errno errno,
            String message,
            long discardedBytes)
            implements FailedCompletion {
        @Override
        public long byteOffset() {
            return 0;
        }

        @Override
        public long data() {
            return 0;
        }

        @Override
        public Optional<Address> sourceAddress() {
            return Optional.ofNullable(source).map(Peer::address);
        }
    }
}
