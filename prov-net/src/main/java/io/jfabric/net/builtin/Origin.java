package io.jfabric.net.builtin;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.net.device.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a packet has come from, as far as an EFA card can tell: a queue pair, which may have had several owners. It stands in
 * for the sender's path, until the engine has read the connection id from the packet.
 */
public interface Origin extends Path {
    @Override
    default Address address() {
        return requireNonNull(latestOwner()).address();
    }

    /** Returns the path to the owner with a connection id, or {@code null} if that cannot be answered. */
    @Nullable
    Path owner(int connectionId);

    /** Returns the path to the likeliest sender of a packet that has no connection id, or {@code null}. */
    @Nullable
    Path latestOwner();
}
