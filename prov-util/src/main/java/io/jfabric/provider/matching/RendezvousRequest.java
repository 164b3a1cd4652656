package io.jfabric.provider.matching;

import io.jfabric.provider.operation.Operation;
import org.jspecify.annotations.Nullable;

/** A transport's handle on a message whose bytes are still with the sender. */
public abstract class RendezvousRequest {
    @Nullable
    UnexpectedMessage waiting;

    /** Makes a handle, which the transport may reuse once its message has been received or withdrawn. */
    protected RendezvousRequest() {}

    /** Starts to fetch as much of the message as fits the receive, which the transport then ends in the operation pool. */
    protected abstract void accept(Operation receive);
}
