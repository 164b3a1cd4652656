package io.jfabric.core;

import io.jfabric.Memory;
import org.jspecify.annotations.Nullable;

/**
 * A transport's handle on a message whose bytes are still with the sender. The transport may reuse it once it has been
 * accepted or withdrawn.
 */
public abstract class RendezvousRequest extends LinkedQueue.Node {
    /** For the endpoint: what it keeps of the message while that waits for a receive. */
    public @Nullable Object unexpected;

    /** Makes a handle. */
    protected RendezvousRequest() {}

    /** Starts to fetch as much of the message as fits the receive, until {@link TransportHost#endReceive}. */
    public abstract void accept(Operation receive);

    /**
     * Has the rest of the message go to other memory, which is about to replace the buffers of the receive; and tells
     * whether that could be done. Only a transport that has given the buffers' addresses to a device has work here.
     */
    public boolean tryRedirect(Memory other) {
        return true;
    }
}
