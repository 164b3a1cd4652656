package io.jfabric;

/**
 * Configures an endpoint before it is enabled. Bind an address vector, bind a completion queue for each direction
 * (transmit or receive) that the endpoint has, and then call {@link #enable()}.
 */
public interface EndpointBuilder {
    /** Binds the address vector that holds the endpoint's peers ({@code fi_ep_bind}). */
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

    /**
     * Turns on selective completion for sends, RMA and atomics ({@code FI_SELECTIVE_COMPLETION}). They then make an
     * entry only if they fail or have the flag {@link TransferFlag#COMPLETION}.
     */
    EndpointBuilder selectiveTransmit();

    /**
     * Turns on selective completion for receives ({@code FI_SELECTIVE_COMPLETION}). They then make an entry only if
     * they fail or have the flag {@link TransferFlag#COMPLETION}.
     */
    EndpointBuilder selectiveReceive();

    /**
     * Lets another completion queue drive this endpoint's progress, as {@code fi_poll_add} does. That queue gets none
     * of the endpoint's entries. Polling it drives the endpoint now and then, and a thread that waits on it wakes up
     * when the endpoint has work. A library can use this to keep its own endpoint moving while the application waits on
     * a different one.
     */
    EndpointBuilder alsoDrivenBy(CompletionQueue other);

    /**
     * Sets an option ({@code fi_setopt}).
     *
     * @throws FabricException with {@link Errno#ENOPROTOOPT} if the provider does not know it
     */
    <T> EndpointBuilder option(EndpointOption<T> option, T value);

    /**
     * Gives the endpoint a {@linkplain Domain#resolve known address} ({@code fi_setname}). Otherwise the endpoint takes
     * the address in {@link Info#source()}. If that is empty, it takes a new address that no endpoint has had before.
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
