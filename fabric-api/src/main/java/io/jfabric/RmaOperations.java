package io.jfabric;

/**
 * Reads and writes of a peer's memory ({@code fi_rma}), which need {@link Capability#RMA}. {@link Endpoint} states the
 * rules that all posts share.
 *
 * <p>A range outside the {@link RemoteRegion}, an access that it does not allow, or a peer that is not its owner
 * throws. The owner checks again: a region that it has closed fails the operation with {@link Errno#ENOKEY}, and a
 * forged range or access with {@link Errno#EACCES}. Nothing is changed then.
 *
 * <p>Unless the provider says otherwise, the owner must drive progress for an access to complete.
 *
 * {@snippet :
 * RemoteRegion window = endpoint.share(domain.allocate(1 << 20), RemoteAccess.WRITE);
 * // at a peer, which has been sent window.toBytes():
 * endpoint.tryWrite(owner, window, 4096, row, 0, row.byteSize(), context);
 * }
 */
public interface RmaOperations {
    /**
     * Lets peers access a region through this endpoint, until either is closed. Atomics use the result too. Sharing a
     * region again with the same access gives an equal result.
     *
     * @throws IllegalArgumentException if no access is given, the region is another domain's, or it is read-only and
     *     writes are to be allowed
     */
    RemoteRegion share(MemoryRegion region, RemoteAccess... access);

    /** Writes to a peer's region ({@code fi_write}). The peer gets no entry. */
    boolean tryWrite(
            Peer peer,
            RemoteRegion target,
            long targetOffset,
            Memory memory,
            long byteOffset,
            long byteCount,
            long context);

    /**
     * Writes a transfer's buffers to its {@linkplain Transfer#addRemote remote ranges}, which must be as long
     * ({@code fi_writemsg}). If it has data, the peer's receive queue gets an entry once the bytes are in place. That
     * entry is flagged {@link CompletionFlag#REMOTE_WRITE}, and takes no posted receive.
     */
    boolean tryWrite(Transfer transfer);

    /** Writes up to {@link Limit#RMA_INJECT_SIZE} bytes, which are copied before the call returns. */
    boolean tryInjectWrite(
            Peer peer, RemoteRegion target, long targetOffset, Memory memory, long byteOffset, long byteCount);

    /**
     * Injects a transfer's buffers into its remote ranges, with its data if it has any ({@code fi_inject_writedata}).
     */
    boolean tryInjectWrite(Transfer transfer);

    /** Reads from a peer's region ({@code fi_read}). It completes once the bytes are in the buffer. */
    boolean tryRead(
            Peer peer,
            RemoteRegion source,
            long sourceOffset,
            Memory memory,
            long byteOffset,
            long byteCount,
            long context);

    /** Reads a transfer's remote ranges into its buffers, which must be as long ({@code fi_readmsg}). */
    boolean tryRead(Transfer transfer);
}
