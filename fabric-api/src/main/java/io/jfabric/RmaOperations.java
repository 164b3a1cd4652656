package io.jfabric;

/**
 * Reads and writes of a peer's memory ({@code fi_rma}), which need {@link Capability#RMA}. {@link Endpoint} says who
 * owns the buffers, which threads may call, and what the {@code boolean} result means.
 *
 * <p>A post throws if its range is outside the {@link RemoteRegion}, if the region does not allow the access, or if the
 * peer is not the region's owner. The owner checks each access again. If it has closed the region, the operation fails
 * with {@link Errno#ENOKEY}. A forged range or access right fails with {@link Errno#EACCES}. In both cases no memory is
 * changed.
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
     * Lets peers access a region through this endpoint, until the region or the endpoint is closed. Send the result to
     * those peers, which need it for reads, writes and atomics. Sharing a region again with the same access gives an
     * equal result.
     *
     * @throws IllegalArgumentException if no access is given, the region is another domain's, or it is read-only and
     *     writes are to be allowed
     */
    RemoteRegion share(MemoryRegion region, RemoteAccess... access);

    /** Writes to a peer's region ({@code fi_write}). The peer gets no completion. */
    boolean tryWrite(
            Peer peer,
            RemoteRegion target,
            long targetOffset,
            Memory memory,
            long byteOffset,
            long byteCount,
            long context);

    /**
     * Writes a transfer's buffers to its {@linkplain Transfer#addRemote remote ranges} ({@code fi_writemsg}). The
     * buffers and the ranges must have the same total length.
     *
     * <p>If the transfer has remote completion data, the peer's receive completion queue gets an entry once the bytes
     * are in place. That entry is flagged {@link CompletionFlag#REMOTE_WRITE}, and does not consume a posted receive.
     */
    boolean tryWrite(Transfer transfer);

    /**
     * Writes up to {@link Limit#RMA_INJECT_SIZE} bytes, which are copied before the call returns
     * ({@code fi_inject_write}). An inject produces a completion only if it fails.
     */
    boolean tryInjectWrite(
            Peer peer, RemoteRegion target, long targetOffset, Memory memory, long byteOffset, long byteCount);

    /**
     * Injects a transfer's buffers into its remote ranges, with any remote completion data
     * ({@code fi_inject_writedata}).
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

    /**
     * Reads a transfer's remote ranges into its buffers ({@code fi_readmsg}). The ranges and the buffers must have the
     * same total length.
     */
    boolean tryRead(Transfer transfer);
}
