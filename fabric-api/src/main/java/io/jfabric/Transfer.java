package io.jfabric;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of an operation that the short forms cannot express: several buffers, an ignore mask, or remote
 * completion data ({@code struct fi_msg_tagged}).
 *
 * <p>A transfer is mutable, belongs to its caller and is not thread-safe. A post copies what it needs, so one
 * transfer can be changed and posted again at once, without allocating:
 * {@code endpoint.trySendTagged(transfer.clear().peer(peer).tag(7).add(header).add(body, 0, length))}.
 */
public final class Transfer {
    private @Nullable Memory[] memories = new Memory[2];
    private long[] offsets = new long[2];
    private long[] lengths = new long[2];
    private int bufferCount;
    private long totalBytes;
    private @Nullable Peer peer;
    private long tag;
    private long ignore;
    private long context;
    private long data;
    private boolean hasData;

    /** Makes a transfer with no buffers, no peer, no data, and zero for the rest. */
    public Transfer() {}

    /** Makes this transfer as new. */
    public Transfer clear() {
        Arrays.fill(memories, 0, bufferCount, null);
        bufferCount = 0;
        totalBytes = 0;
        peer = null;
        tag = 0;
        ignore = 0;
        context = 0;
        data = 0;
        hasData = false;
        return this;
    }

    /** Appends the whole of some memory to the buffers. */
    public Transfer add(Memory memory) {
        return add(memory, 0, memory.byteSize());
    }

    /** Appends a range to the buffers. A post accepts up to {@link Limit#IOV_COUNT} of them. */
    public Transfer add(Memory memory, long byteOffset, long byteCount) {
        Objects.checkFromIndexSize(byteOffset, byteCount, memory.byteSize());
        totalBytes = Math.addExact(totalBytes, byteCount);
        if (bufferCount == memories.length) {
            memories = Arrays.copyOf(memories, 2 * bufferCount);
            offsets = Arrays.copyOf(offsets, 2 * bufferCount);
            lengths = Arrays.copyOf(lengths, 2 * bufferCount);
        }
        memories[bufferCount] = memory;
        offsets[bufferCount] = byteOffset;
        lengths[bufferCount] = byteCount;
        bufferCount++;
        return this;
    }

    /** Returns the number of buffers. */
    public int bufferCount() {
        return bufferCount;
    }

    /** Returns the memory of one buffer. */
    public Memory memory(int index) {
        return requireNonNull(memories[Objects.checkIndex(index, bufferCount)]);
    }

    /** Returns where one buffer starts in its memory. */
    public long byteOffset(int index) {
        return offsets[Objects.checkIndex(index, bufferCount)];
    }

    /** Returns the length of one buffer. */
    public long byteCount(int index) {
        return lengths[Objects.checkIndex(index, bufferCount)];
    }

    /** Returns the length of all buffers together. */
    public long byteCount() {
        return totalBytes;
    }

    /** Sets the destination of a send, or the only sender that a receive accepts; {@code null} accepts any. */
    public Transfer peer(@Nullable Peer value) {
        peer = value;
        return this;
    }

    /** Returns the peer, or {@code null}. */
    public @Nullable Peer peer() {
        return peer;
    }

    /** Sets the tag. Untagged operations do not read it. */
    public Transfer tag(long value) {
        tag = value;
        return this;
    }

    /** Returns the tag. */
    public long tag() {
        return tag;
    }

    /** Sets the bits of the tag that a tagged receive does not compare. */
    public Transfer ignore(long mask) {
        ignore = mask;
        return this;
    }

    /** Returns the ignored bits. */
    public long ignore() {
        return ignore;
    }

    /** Sets the value that the operation's completion carries back. */
    public Transfer context(long value) {
        context = value;
        return this;
    }

    /** Returns the context. */
    public long context() {
        return context;
    }

    /** Sets a value that a send puts in the receiver's completion ({@code FI_REMOTE_CQ_DATA}). */
    public Transfer data(long value) {
        data = value;
        hasData = true;
        return this;
    }

    /** Returns the remote completion data, or 0 if there is none. */
    public long data() {
        return data;
    }

    /** Tells whether remote completion data has been set. */
    public boolean hasData() {
        return hasData;
    }
}
