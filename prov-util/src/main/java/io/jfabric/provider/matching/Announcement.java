package io.jfabric.provider.matching;

import io.jfabric.provider.operation.Operation;
import org.jspecify.annotations.Nullable;

/** A transport's handle on a message whose bytes are still with the sender. */
public abstract class Announcement {
    @Nullable
    WaitingMessage waiting;

    /** Makes a handle, which the transport may reuse once its message has been received or withdrawn. */
    protected Announcement() {}

    /** Starts to fetch as much of the message as fits the receive, which the transport then ends in the ledger. */
    protected abstract void accept(Operation receive);
}
