package io.jfabric.provider;

import io.jfabric.provider.matching.UnexpectedMessage;
import org.jspecify.annotations.Nullable;

/** A transport's handle on a message whose bytes are still with the sender. */
public abstract class RendezvousRequest {
    @Nullable
    public UnexpectedMessage waiting;

    /** Makes a handle, which the transport may reuse once its message has been received or withdrawn. */
    protected RendezvousRequest() {}

    /** Starts to fetch as much of the message as fits the receive, which the transport then ends in the operation pool. */
    public abstract void accept(Operation receive);
}
