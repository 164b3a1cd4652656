package io.jfabric.provider.domain;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.CompletionQueue;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.provider.completion.EventQueue;
import io.jfabric.provider.peer.AddressTable;
import org.jspecify.annotations.Nullable;

/** Collects what an endpoint is bound to. */
final class Bindings implements EndpointBuilder {
    private final BaseDomain domain;
    private @Nullable AddressTable peers;
    private @Nullable EventQueue transmitQueue;
    private @Nullable EventQueue receiveQueue;
    private @Nullable Address address;

    Bindings(BaseDomain domain) {
        this.domain = domain;
        this.address = domain.info().source().orElse(null);
    }

    @Override
    public EndpointBuilder bind(AddressVector vector) {
        peers = domain.child(vector, AddressTable.class, "address vector");
        return this;
    }

    @Override
    public EndpointBuilder bindTransmit(CompletionQueue completions) {
        transmitQueue = domain.child(completions, EventQueue.class, "completion queue");
        return this;
    }

    @Override
    public EndpointBuilder bindReceive(CompletionQueue completions) {
        receiveQueue = domain.child(completions, EventQueue.class, "completion queue");
        return this;
    }

    @Override
    public EndpointBuilder at(Address wanted) {
        domain.checkAddress(wanted);
        address = wanted;
        return this;
    }

    @Override
    public Endpoint enable() {
        if (peers == null) {
            throw new IllegalStateException("bind an address vector before enabling the endpoint");
        }
        return domain.enable(
                peers,
                queueFor(Capability.SEND, transmitQueue, receiveQueue),
                queueFor(Capability.RECV, receiveQueue, transmitQueue),
                address);
    }

    /** Returns a direction's queue. One that the endpoint does not have makes no entries, so any queue will do. */
    private EventQueue queueFor(Capability direction, @Nullable EventQueue bound, @Nullable EventQueue other) {
        EventQueue queue = bound == null && !domain.info().has(direction) ? other : bound;
        if (queue == null) {
            throw new IllegalStateException(
                    "bind a completion queue for " + direction + " before enabling the endpoint");
        }
        return queue;
    }
}
