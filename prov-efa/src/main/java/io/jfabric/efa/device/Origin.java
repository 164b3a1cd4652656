package io.jfabric.efa.device;

import org.jspecify.annotations.Nullable;

/** Where a packet has come from, as far as a card can tell: a queue pair, which may have had several owners. */
public interface Origin {

    /** Returns the path to the owner with a connection id, or {@code null} if that cannot be answered. */
    @Nullable
    Path owner(int connectionId);

    /** Returns the path to the likeliest sender of a packet that has no connection id, or {@code null}. */
    @Nullable
    Path latestOwner();
}
