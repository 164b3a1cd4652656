package io.jfabric.efa.card;

import io.jfabric.Address;
import io.jfabric.core.LinkedQueue;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.device.Path;
import org.jspecify.annotations.Nullable;

/** An endpoint on another queue pair, as a work request names it. */
final class Destination extends LinkedQueue.Node implements Path {
    /** What is to become of a destination once the card has none of its requests. */
    enum State {
        /** It keeps its address handle. */
        LIVE,
        /** It gives up the handle, and takes it again only to tell the peer so. */
        DROPPED,
        /** It is forgotten, since its queue pair has been destroyed. */
        GONE
    }

    final Identity identity;
    final int index;
    AddressHandles.@Nullable Handle handle;
    State state = State.LIVE;
    int requests;

    /** The number of the last packet that has come from it, among all of the endpoint's; or 0. */
    long lastHeard;

    /** Whether it is in the queue of those whose state has yet to be acted on. */
    boolean listed;

    private final Address address;

    Destination(Identity identity, int index) {
        this.identity = identity;
        this.index = index;
        address = Address.of(EfaCard.FABRIC, identity.toBytes());
    }

    @Override
    public Address address() {
        return address;
    }
}
