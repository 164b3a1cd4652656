package io.jfabric;

/**
 * What the completion of a send, write or atomic guarantees. Each level includes those before it. Set it for one
 * operation with {@link Transfer#level(CompletionLevel)}, or for an endpoint with
 * {@link EndpointOption#COMPLETION_LEVEL}.
 */
public enum CompletionLevel {
    /**
     * The operation's buffers may be reused ({@code FI_INJECT_COMPLETE}). Its bytes may not have left this host yet.
     */
    INJECT,
    /** The operation has reached the peer, and needs nothing more from this process ({@code FI_TRANSMIT_COMPLETE}). */
    TRANSMIT,
    /**
     * The peer has processed the operation ({@code FI_DELIVERY_COMPLETE}). A write is in the peer's memory. A message
     * is in the peer's receive buffer, if one was posted.
     */
    DELIVERY
}
