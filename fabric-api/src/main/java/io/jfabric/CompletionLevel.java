package io.jfabric;

/** How far a send, write or atomic has got, at least, when it completes. */
public enum CompletionLevel {
    /** Its buffers are free ({@code FI_INJECT_COMPLETE}). */
    INJECT,
    /** It has reached the peer, and needs nothing more from this process ({@code FI_TRANSMIT_COMPLETE}). */
    TRANSMIT,
    /**
     * The peer has processed it ({@code FI_DELIVERY_COMPLETE}): a write is in its memory, and a message is in its
     * receive buffer if one was posted.
     */
    DELIVERY
}
