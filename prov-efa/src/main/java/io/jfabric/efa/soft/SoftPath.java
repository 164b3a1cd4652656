package io.jfabric.efa.soft;

import io.jfabric.Address;
import io.jfabric.efa.device.Origin;
import io.jfabric.efa.device.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The connections to one peer. This side's requests take the first.
 *
 * <p>If both sides have dialled at once there are two, and each would carry the other's bare acknowledgements, which
 * nearly doubles the cost of a round trip. So the side with the greater identity moves to its peer's connection, once
 * all that it has sent on its own has been confirmed.
 */
final class SoftPath implements Path, Origin {
    final List<Connection> connections = new ArrayList<>(1);
    boolean heard;

    /** Whether this side has yet to move. */
    boolean moving;

    /** Whether the peer has its way here, so that any further connection of its means that it has started afresh. */
    boolean peerHasSent;

    private final Address address;

    SoftPath(Address address) {
        this.address = address;
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Path owner(int connectionId) {
        return this;
    }

    @Override
    public Path latestOwner() {
        return this;
    }
}
