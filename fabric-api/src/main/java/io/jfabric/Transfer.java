package io.jfabric;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The arguments of one operation, like libfabric's {@code struct fi_msg}. Use a transfer when the methods with plain
 * arguments are not enough: for several buffers, an ignore mask, flags or remote completion data.
 *
 * <p>A post ignores the fields that do not apply to its kind of operation. The exception is remote completion data,
 * which a post refuses if it cannot carry it.
 *
 * <p>A transfer is mutable, belongs to its caller and is not thread-safe. A post copies what it needs, so one transfer
 * can be changed and posted again at once, without allocating:
 *
 * {@snippet :
 * endpoint.trySendTagged(transfer.clear().peer(peer).tag(7).add(header).add(row, 0, 4096));
 * }
 */
public final class Transfer {
    private final Ranges<Memory> buffers = new Ranges<>();
    private final Ranges<RemoteRegion> remotes = new Ranges<>();
    private final Ranges<Memory> compares = new Ranges<>();
    private final Ranges<Memory> results = new Ranges<>();
    private @Nullable Peer peer;
    private long tag;
    private long ignore;
    private long context;
    private long data;
    private boolean hasData;
    private long flags;
    private @Nullable CompletionLevel level;
    private Datatype datatype = Datatype.UINT64;
    private AtomicOperator operator = AtomicOperator.SUM;

    /** Makes a transfer with no buffers, no peer, no data, and zero for the rest. */
    public Transfer() {}

    /** Resets every field to its value in a new transfer. */
    public Transfer clear() {
        buffers.clear();
        remotes.clear();
        compares.clear();
        results.clear();
        flags = 0;
        level = null;
        datatype = Datatype.UINT64;
        operator = AtomicOperator.SUM;
        peer = null;
        tag = 0;
        ignore = 0;
        context = 0;
        data = 0;
        hasData = false;
        return this;
    }

    /** Appends all of {@code memory} to the local buffers. */
    public Transfer add(Memory memory) {
        return add(memory, 0, memory.byteSize());
    }

    /** Appends a range of {@code memory} to the local buffers. A post accepts up to {@link Limit#IOV_COUNT} of them. */
    public Transfer add(Memory memory, long byteOffset, long byteCount) {
        buffers.add(memory, memory.byteSize(), byteOffset, byteCount);
        return this;
    }

    /** Appends a range of the peer's memory. A post accepts up to {@link Limit#REMOTE_IOV_COUNT} of them. */
    public Transfer addRemote(RemoteRegion region, long byteOffset, long byteCount) {
        remotes.add(region, region.byteSize(), byteOffset, byteCount);
        return this;
    }

    /** Appends a buffer of the values that a comparing atomic compares its target with. */
    public Transfer addCompare(Memory memory, long byteOffset, long byteCount) {
        compares.add(memory, memory.byteSize(), byteOffset, byteCount);
        return this;
    }

    /** Appends a buffer that receives the previous values of an atomic's target. */
    public Transfer addResult(Memory memory, long byteOffset, long byteCount) {
        results.add(memory, memory.byteSize(), byteOffset, byteCount);
        return this;
    }

    /** Returns the local buffers. */
    public Ranges<Memory> buffers() {
        return buffers;
    }

    /** Returns the ranges of the peer's memory. */
    public Ranges<RemoteRegion> remotes() {
        return remotes;
    }

    /** Returns the buffers of compared values. */
    public Ranges<Memory> compares() {
        return compares;
    }

    /** Returns the buffers for results. */
    public Ranges<Memory> results() {
        return results;
    }

    /** Returns the length of all buffers together. */
    public long byteCount() {
        return buffers.totalBytes();
    }

    /** Sets the datatype and the operator of an atomic. A new transfer has {@code UINT64} and {@code SUM}. */
    public Transfer atomic(Datatype type, AtomicOperator what) {
        datatype = requireNonNull(type);
        operator = requireNonNull(what);
        return this;
    }

    /** Returns the type of an atomic's elements. */
    public Datatype datatype() {
        return datatype;
    }

    /** Returns an atomic's operator. */
    public AtomicOperator operator() {
        return operator;
    }

    /** Adds a flag. */
    public Transfer with(TransferFlag flag) {
        flags |= flag.bit();
        return this;
    }

    /** Returns the {@linkplain TransferFlag#bit() bits} of the flags. */
    public long flags() {
        return flags;
    }

    /** Sets the completion level. With {@code null}, the endpoint's {@link EndpointOption#COMPLETION_LEVEL} applies. */
    public Transfer level(@Nullable CompletionLevel value) {
        level = value;
        return this;
    }

    /** Returns the completion level, or {@code null}. */
    public @Nullable CompletionLevel level() {
        return level;
    }

    /**
     * Sets the peer. For a send, RMA operation or atomic, this is the target. For a receive, it is the only sender to
     * accept, and {@code null} accepts any sender.
     */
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

    /**
     * Sets the remote completion data: a value that a send or write puts in the receiver's completion
     * ({@code FI_REMOTE_CQ_DATA}).
     */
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
