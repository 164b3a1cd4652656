package io.jfabric;

/** An endpoint that is not yet enabled. It needs an address vector, and a queue for each direction that it has. */
public interface EndpointBuilder {
    /** Binds the vector from which the endpoint's peers come ({@code fi_ep_bind}). */
    EndpointBuilder bind(AddressVector peers);

    /** Binds one queue for the completions of both directions. */
    default EndpointBuilder bind(CompletionQueue completions) {
        return bindTransmit(completions).bindReceive(completions);
    }

    /** Binds a counter to some kinds of operation. Each kind can have one counter. */
    EndpointBuilder bind(Counter counter, Counted... kinds);

    /** Binds the queue for the completions of sends, RMA and atomics ({@code FI_TRANSMIT}). */
    EndpointBuilder bindTransmit(CompletionQueue completions);

    /** Binds the queue for the completions of receives ({@code FI_RECV}). */
    EndpointBuilder bindReceive(CompletionQueue completions);

    /** Lets sends, RMA and atomics make an entry only if they fail or have {@link TransferFlag#COMPLETION}. */
    EndpointBuilder selectiveTransmit();

    /** Does the same for receives ({@code FI_SELECTIVE_COMPLETION}). */
    EndpointBuilder selectiveReceive();

    /**
     * Lets a further queue drive the endpoint's progress, though it gets none of its entries (as {@code fi_poll_add}
     * does). Polls of that queue do so now and then, and a wait on it wakes for the endpoint's work. So a library can
     * keep an endpoint of its own moving while the application waits on another.
     */
    EndpointBuilder alsoDrivenBy(CompletionQueue other);

    /**
     * Sets an option ({@code fi_setopt}).
     *
     * @throws FabricException with {@link Errno#ENOPROTOOPT} if the provider does not know it
     */
    <T> EndpointBuilder option(EndpointOption<T> option, T value);

    /**
     * Gives the endpoint a {@linkplain Domain#resolve known address} ({@code fi_setname}). Without one it takes
     * {@link Info#source()}, or else a new address that nobody has had before.
     */
    EndpointBuilder at(Address address);

    /**
     * Opens the endpoint ({@code fi_enable}). Peers can send to it from now on.
     *
     * @throws IllegalStateException if a binding is missing
     * @throws FabricException with {@link Errno#EADDRINUSE} if another endpoint has the address
     */
    Endpoint enable();
}
