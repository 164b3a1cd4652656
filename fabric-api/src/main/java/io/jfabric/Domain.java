package io.jfabric;

/**
 * An access point to a fabric, such as one network card ({@code fid_fabric} and {@code fid_domain}). A domain makes
 * and owns endpoints, address vectors, completion queues, counters and memory regions. Closing it closes them all.
 *
 * <p>{@link Info#threading()} says which threads may use a domain and the objects that it makes.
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
     * Opens the domain that an {@link Info} from {@link Fabric} describes.
     *
     * @throws FabricException if the operating system refuses
     */
    static Domain open(Info info) {
        return info.provider().open(info);
    }

    /** Returns the {@link Info} that this domain was opened with. */
    Info info();

    /** Makes an empty address vector ({@code fi_av_open}). */
    AddressVector openAddressVector();

    /**
     * Makes a completion queue ({@code fi_cq_open}).
     *
     * @param size the initial capacity in entries, from 1 to 16,777,216. The queue grows rather than lose an entry
     */
    CompletionQueue openCompletionQueue(int size);

    /** Makes a counter that starts at zero ({@code fi_cntr_open}). */
    Counter openCounter();

    /**
     * Returns the most elements that one atomic operation can have ({@code fi_query_atomic}). The result is 0 if the
     * provider does not support this combination of form, datatype and operator.
     */
    long maxAtomicCount(AtomicForm form, Datatype type, AtomicOperator operator);

    /** Returns a builder for a new endpoint ({@code fi_endpoint}). */
    EndpointBuilder endpoint();

    /**
     * Converts a service name to an address (the first half of {@code fi_av_insertsvc}). No endpoint needs to have that
     * address yet. A server passes the result to {@link EndpointBuilder#at}, and a client to
     * {@link AddressVector#insert}.
     *
     * @throws FabricException with {@link Errno#EINVAL} if the provider cannot use the name
     */
    Address resolve(ServiceName name);

    /**
     * Allocates the kind of memory that this provider transfers fastest. The memory is zeroed and aligned to a page.
     * Each call uses operating-system resources, so allocate a few large regions and not many small ones.
     *
     * @param hints where to put the region, in order of preference. If no hint can be met, the region is ordinary
     *     memory. See {@link MemoryRegion#appliedHint()}
     * @throws FabricException if there is not enough memory
     */
    MemoryRegion allocate(long byteSize, AllocationHint... hints);

    /**
     * Registers existing memory ({@code fi_mr_reg}). The caller still owns the memory. You need this only to
     * {@linkplain Endpoint#share share} memory with peers; local buffers need no registration.
     */
    MemoryRegion register(Memory memory);

    /** Closes this domain's endpoints, and then everything else that it has made. Closing again does nothing. */
    @Override
    void close();
}
