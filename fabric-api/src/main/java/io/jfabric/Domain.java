package io.jfabric;

/**
 * A way into a fabric, and the owner of all that is made from it ({@code fid_fabric} and {@code fid_domain}).
 *
 * <p>Its {@link Info#threading()} says which threads may use it and its children.
 *
 * {@snippet :
 * try (Domain domain = Domain.open(info)) {
 *     AddressVector peers = domain.openAddressVector();
 *     CompletionQueue completions = domain.openCompletionQueue(256);
 *     Endpoint endpoint = domain.endpoint().bind(peers).bind(completions).enable();
 * }
 * }
 */
public interface Domain extends AutoCloseable {
    /**
     * Opens the domain that discovery has found.
     *
     * @throws FabricException if the system refuses
     */
    static Domain open(Info info) {
        return info.provider().open(info);
    }

    /** Returns what this domain was opened with. */
    Info info();

    /** Makes an empty address vector ({@code fi_av_open}). */
    AddressVector openAddressVector();

    /**
     * Makes a completion queue ({@code fi_cq_open}).
     *
     * @param size its first capacity, from 1 to 16,777,216; it grows rather than lose an entry
     */
    CompletionQueue openCompletionQueue(int size);

    /** Makes a counter at zero ({@code fi_cntr_open}). */
    Counter openCounter();

    /** Returns the most elements that one atomic can have, or 0 if it is not offered ({@code fi_query_atomic}). */
    long maxAtomicCount(AtomicForm form, Datatype type, AtomicOperator operator);

    /** Starts an endpoint ({@code fi_endpoint}). */
    EndpointBuilder endpoint();

    /**
     * Returns the address that goes with a name, whether or not an endpoint has it yet (the first half of
     * {@code fi_av_insertsvc}).
     *
     * @throws FabricException with {@link Errno#EINVAL} if the provider cannot use the name
     */
    Address resolve(ServiceName name);

    /**
     * Allocates the memory that this provider moves fastest, zeroed and aligned to a page. Each call takes resources
     * of the system, so allocate a few large regions and not many small ones.
     * @param hints tried in order; if none can be met, the region is ordinary memory. See {@link MemoryRegion#appliedHint()}
     *
     * @throws FabricException if the system has no room
     */
    MemoryRegion allocate(long byteSize, AllocationHint... hints);

    /** Registers memory that the caller goes on owning ({@code fi_mr_reg}). Only {@link Endpoint#share} needs this. */
    MemoryRegion register(Memory memory);

    /** Closes this domain's endpoints, and then its other children. Closing again does nothing. */
    @Override
    void close();
}
