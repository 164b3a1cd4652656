package io.jfabric.provider;

import org.jspecify.annotations.Nullable;

/**
 * A transport's handle on a message whose bytes are still with the sender. The transport may reuse it once it has been
 * accepted or withdrawn.
 */
public abstract class RendezvousRequest {
    /** For the endpoint: what it keeps of the message while that waits for a receive. */
    public @Nullable Object unexpected;

    /** Makes a handle. */
    protected RendezvousRequest() {}

    /** Starts to fetch as much of the message as fits the receive, until {@link TransportHost#endReceive}. */
    public abstract void accept(Operation receive);
}
