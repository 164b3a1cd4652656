package io.jfabric;

/**
 * Atomic operations on a peer's memory ({@code fi_atomic}), which need {@link Capability#ATOMIC}. Regions are
 * {@linkplain RmaOperations#share shared} and checked as for RMA.
 *
 * <p>Each element is updated atomically with respect to all other atomics of the same type, from any peer and by any
 * path; a vector as a whole is not. The target must be aligned to its type. A combination for which
 * {@link Domain#maxAtomicCount} is 0 throws {@link IllegalArgumentException}.
 *
 * <p>The short forms take one element by value, in the low bits of a {@code long}; for the floating types, pass
 * {@link Double#doubleToRawLongBits} or {@link Float#floatToRawIntBits}. A {@link Transfer} gives vectors: its buffers
 * are the operands, and each of its lists that the form uses must be as long as its remote ranges.
 */
public interface AtomicOperations {
    /** Updates one element. */
    boolean tryAtomic(
            Peer peer,
            RemoteRegion target,
            long targetOffset,
            Datatype type,
            AtomicOperator operator,
            long operand,
            long context);

    /** Updates a transfer's remote ranges ({@code fi_atomicmsg}). */
    boolean tryAtomic(Transfer transfer);

    /** Updates one element, and makes an entry only if that fails ({@code fi_inject_atomic}). */
    boolean tryInjectAtomic(
            Peer peer, RemoteRegion target, long targetOffset, Datatype type, AtomicOperator operator, long operand);

    /**
     * Does so for up to {@link Limit#ATOMIC_INJECT_SIZE} bytes of operands, which are copied before the call returns.
     */
    boolean tryInjectAtomic(Transfer transfer);

    /** Updates one element, and completes once its former value is in {@code result}. */
    boolean tryFetchAtomic(
            Peer peer,
            RemoteRegion target,
            long targetOffset,
            Datatype type,
            AtomicOperator operator,
            long operand,
            Memory result,
            long resultOffset,
            long context);

    /** Does so for a transfer's remote ranges and {@linkplain Transfer#addResult results}. */
    boolean tryFetchAtomic(Transfer transfer);

    /** Updates one element as a comparison says, and completes once its former value is in {@code result}. */
    boolean tryCompareAtomic(
            Peer peer,
            RemoteRegion target,
            long targetOffset,
            Datatype type,
            AtomicOperator operator,
            long operand,
            long compare,
            Memory result,
            long resultOffset,
            long context);

    /** Does so for a transfer's remote ranges, {@linkplain Transfer#addCompare compared values} and results. */
    boolean tryCompareAtomic(Transfer transfer);
}
