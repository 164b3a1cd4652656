package io.jfabric;

/**
 * Atomic operations on a peer's memory ({@code fi_atomic}), which need {@link Capability#ATOMIC}. Regions are
 * {@linkplain RmaOperations#share shared} and checked as for RMA. {@link Endpoint} says who owns the buffers, which
 * threads may call, and what the {@code boolean} result means.
 *
 * <p>Each element is updated atomically with respect to all other atomics of the same datatype, from any peer and by
 * any path. A vector as a whole is not updated atomically. The target must be aligned to the size of its datatype. A
 * combination of form, datatype and operator for which {@link Domain#maxAtomicCount} is 0 throws
 * {@link IllegalArgumentException}.
 *
 * <p>To update one element, pass the operand by value, in the low bits of a {@code long}. Convert a floating-point
 * operand with {@link Double#doubleToRawLongBits} or {@link Float#floatToRawIntBits}.
 *
 * <p>To update a vector, pass a {@link Transfer}. Its buffers hold the operands, and its remote ranges are the target.
 * The operands, compare values and results that the operation uses must each have as many bytes as the target.
 */
public interface AtomicOperations {
    /** Applies an operator to one element of a peer's region ({@code fi_atomic}). */
    boolean tryAtomic(
            Peer peer,
            RemoteRegion target,
            long targetOffset,
            Datatype type,
            AtomicOperator operator,
            long operand,
            long context);

    /**
     * Applies a transfer's {@linkplain Transfer#atomic operator} to each element of its remote ranges
     * ({@code fi_atomicmsg}).
     */
    boolean tryAtomic(Transfer transfer);

    /** Updates one element, and produces a completion only if the operation fails ({@code fi_inject_atomic}). */
    boolean tryInjectAtomic(
            Peer peer, RemoteRegion target, long targetOffset, Datatype type, AtomicOperator operator, long operand);

    /**
     * Updates a transfer's remote ranges, and produces a completion only if the operation fails. The operands are
     * copied before the call returns, and may have up to {@link Limit#ATOMIC_INJECT_SIZE} bytes.
     */
    boolean tryInjectAtomic(Transfer transfer);

    /**
     * Updates one element and fetches its previous value ({@code fi_fetch_atomic}). The operation completes once that
     * value is in {@code result}.
     */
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

    /**
     * Updates a transfer's remote ranges and fetches their previous values. The operation completes once those are in
     * the transfer's {@linkplain Transfer#addResult result buffers}.
     */
    boolean tryFetchAtomic(Transfer transfer);

    /**
     * Compares one element with {@code compare}, and updates it as the operator says ({@code fi_compare_atomic}). The
     * operation completes once the element's previous value is in {@code result}.
     */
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

    /**
     * Compares a transfer's remote ranges with its {@linkplain Transfer#addCompare compare values}, and updates them as
     * the operator says. The operation completes once their previous values are in the transfer's
     * {@linkplain Transfer#addResult result buffers}.
     */
    boolean tryCompareAtomic(Transfer transfer);
}
