package io.jfabric.core.operation;

import static java.util.Objects.requireNonNull;

import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.core.Flags;
import io.jfabric.core.OneSided;
import io.jfabric.core.Operation;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.core.completion.EntryRing;
import io.jfabric.hmem.IoCursor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** An operation as the endpoint sees it. On the short path, a receive is also its own completion. */
public final class PooledOperation extends Operation implements Completion {
    /** The id that no operation has. */
    public static final int NONE = -1;

    /** The stage of a receive that waits in the line of its kind. */
    public static final int IN_LINE = -1;

    /** The stage of a receive that waits in the index. */
    public static final int INDEXED = -2;

    /** The stage of an outgoing operation that no transport has yet. */
    public static final int HELD = -3;

    /** The stage of a receive that has ended in its line, and which a handler has. */
    public static final int LENT = -4;

    /** The stage of one that the handler has finished with. It stays in its place, for a later receive to use. */
    public static final int SPARE = -5;

    /** The {@link #capacity} of a receive that is not plain. */
    private static final long NOT_PLAIN = -1;

    /** A spare keeps a buffer of up to this size, since the next receive mostly has the same. */
    private static final long LONGEST_KEPT = 64 << 10;

    public long context;
    public long ignore;

    /** Its place in the order of the endpoint's posts. A glance that comes before it has one takes it for the youngest. */
    public long sequence = Long.MAX_VALUE;

    /** Where an outgoing operation goes, or whom a directed receive accepts. */
    public @Nullable DefaultPeerState peer;

    /** The one buffer of a plain receive. It moves to {@link #buffers} only if the general path needs it. */
    public @Nullable Memory memory;

    public long memoryOffset;
    public long capacity = NOT_PLAIN;

    /** Where a receive stands in the ring of its line. */
    public int place;

    // For a receive that waits for the bytes of its message: that message's request, sender and place among arrivals.
    public @Nullable RendezvousRequest request;
    public @Nullable DefaultPeerState sender;
    public long arrival;

    /** Whether such a receive can be found by its context. */
    public boolean listed;

    /** For a multi-receive buffer: the messages that are landing in it, and 1 more for as long as it takes any. */
    public int holds;

    /** For such a message: the buffer. Its {@link #memoryOffset} says where in that buffer's memory it starts. */
    @Nullable
    PooledOperation whole;

    /** Whether the pool's index of contexts has been offered this outgoing operation. */
    boolean indexed;

    // The neighbours among the operations of its peer, as ids, for which the collector's barriers do not run.
    int olderOfPeer;
    int youngerOfPeer;

    @Nullable
    Peer source;

    @Nullable
    OneSided oneSided;

    PooledOperation(int id) {
        super(id);
    }

    @Override
    public OneSided oneSided() {
        if (oneSided == null) {
            oneSided = new OneSided();
        }
        return oneSided;
    }

    /** Tells whether this receive accepts a message. */
    public boolean accepts(long messageTag, DefaultPeerState sender) {
        return ((tag ^ messageTag) & ~ignore) == 0 && (peer == null || peer == sender);
    }

    boolean isPending() {
        return flags != 0 && stage > LENT;
    }

    /** Tells whether this is a receive that no message has matched. */
    public boolean isUnmatched() {
        return stage == IN_LINE || stage == INDEXED;
    }

    /** Tells whether this receive is a caller's own, and no part of a multi-receive buffer. */
    public boolean mayBeAborted() {
        return whole == null && !is(Flags.UNREPORTED);
    }

    /** Records the message that this receive has matched. */
    public void match(long messageFlags, long messageTag, long messageData, long size) {
        flags |= messageFlags;
        tag = messageTag;
        data = messageData;
        messageSize = size;
    }

    /** Readies a receive that has matched for the general path, which finds its bytes through the cursor. */
    public void loadCursor() {
        stage = 0;
        if (isPlain()) {
            buffers.add(requireNonNull(memory), memoryOffset, capacity);
        }
        dropBuffer();
    }

    /** Makes this receive plain: it has one buffer, and makes exactly one entry. */
    @SuppressWarnings("ReferenceEquality")
    public void setBuffer(Memory buffer, long byteOffset, long byteCount) {
        if (memory != buffer) { // storing a reference can cost the collector's barrier a full fence
            memory = buffer;
        }
        memoryOffset = byteOffset;
        capacity = byteCount;
    }

    /** Tells whether this is a plain receive. */
    public boolean isPlain() {
        return capacity != NOT_PLAIN;
    }

    void dropBuffer() {
        memory = null;
        capacity = NOT_PLAIN;
    }

    /** Puts a message of one word into a plain receive, if that is quick, and tells whether it has. */
    public boolean tryFillWord(long word) {
        Memory buffer = memory;
        return capacity >= Long.BYTES && buffer != null && IoCursor.tryWriteWord(word, buffer, memoryOffset);
    }

    /** Copies a message into a plain receive, and tells whether that has gone well. */
    public boolean tryFill(MemorySegment bytes, long offset, int size) {
        Memory buffer = memory;
        if (size > capacity || buffer == null || !((size > 0 && IoCursor.checksItself(buffer)) || buffer.isAlive())) {
            return false;
        }
        try {
            IoCursor.write(bytes, offset, buffer, memoryOffset, size);
            return true;
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            return false;
        }
    }

    /** Makes a receive that has its whole message its own completion. */
    @SuppressWarnings("ReferenceEquality")
    public void lend(@Nullable Peer sender) {
        if (source != sender) { // storing a reference can cost the collector's barrier a full fence
            source = sender;
        }
        stage = LENT;
    }

    /** Gives a receive that is {@link #LENT} to a handler, without the endpoint's guard. */
    public void handTo(CompletionHandler handler) {
        try {
            handler.onCompletion(this);
        } finally {
            makeSpare();
        }
    }

    /** Ends the loan. */
    public void makeSpare() {
        if (requireNonNull(memory).byteSize() > LONGEST_KEPT) {
            memory = null;
        }
        VarHandle.releaseFence(); // pairs with the acquire in isSpare: the handler's reads come before the reuse
        stage = SPARE;
    }

    /** Tells whether this is {@link #SPARE}. */
    public boolean isSpare() {
        boolean spare = stage == SPARE;
        VarHandle.acquireFence();
        return spare;
    }

    @Override
    public long context() {
        return context;
    }

    @Override
    public long flags() {
        return flags & Flags.VISIBLE;
    }

    @Override
    public long byteCount() {
        return messageSize;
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
        return data;
    }

    @Override
    public @Nullable Peer source() {
        return source;
    }

    @Override
    public String toString() {
        return EntryRing.describe(this);
    }
}
