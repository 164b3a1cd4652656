package io.jfabric.core.domain;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.CompletionQueue;
import io.jfabric.Counted;
import io.jfabric.Counter;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.EndpointOption;
import io.jfabric.core.Flags;
import io.jfabric.core.Options;
import io.jfabric.core.completion.DefaultCompletionQueue;
import io.jfabric.core.completion.DefaultCounter;
import io.jfabric.core.endpoint.EndpointSetup;
import io.jfabric.core.peer.AddressTable;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects what an endpoint is bound to. */
final class Bindings implements EndpointBuilder {
    private final DefaultDomain domain;
    private @Nullable AddressTable peers;
    private @Nullable DefaultCompletionQueue transmitQueue;
    private @Nullable DefaultCompletionQueue receiveQueue;
    private @Nullable Address address;
    private final Map<Counted, DefaultCounter> counters = new EnumMap<>(Counted.class);
    private final Set<DefaultCompletionQueue> drivers = new LinkedHashSet<>();
    private long transmitDefaults;
    private long receiveDefaults;
    private Options options;

    Bindings(DefaultDomain domain) {
        this.domain = domain;
        this.options = domain.transports.options();
        this.address = domain.info().source().orElse(null);
    }

    @Override
    public EndpointBuilder bind(AddressVector vector) {
        peers = domain.child(vector, AddressTable.class, "address vector");
        return this;
    }

    @Override
    public EndpointBuilder bindTransmit(CompletionQueue completions) {
        transmitQueue = domain.child(completions, DefaultCompletionQueue.class, "completion queue");
        return this;
    }

    @Override
    public EndpointBuilder bindReceive(CompletionQueue completions) {
        receiveQueue = domain.child(completions, DefaultCompletionQueue.class, "completion queue");
        return this;
    }

    @Override
    public EndpointBuilder bind(Counter counter, Counted... kinds) {
        DefaultCounter own = domain.child(counter, DefaultCounter.class, "counter");
        if (kinds.length == 0) {
            throw new IllegalArgumentException("say what the counter is to count");
        }
        for (Counted kind : kinds) {
            if ((kind == Counted.REMOTE_READ || kind == Counted.REMOTE_WRITE)
                    && !domain.info().has(Capability.RMA_EVENT)) {
                throw new IllegalStateException("counting " + kind + " needs RMA_EVENT; ask for it in the hints");
            }
            if (!counters.getOrDefault(kind, own).equals(own)) {
                throw new IllegalStateException(kind + " has a counter already");
            }
        }
        Stream.of(kinds).forEach(kind -> counters.put(kind, own));
        return this;
    }

    @Override
    public EndpointBuilder alsoDrivenBy(CompletionQueue other) {
        drivers.add(domain.child(other, DefaultCompletionQueue.class, "completion queue"));
        return this;
    }

    @Override
    public EndpointBuilder selectiveTransmit() {
        transmitDefaults = Flags.SILENT;
        return this;
    }

    @Override
    public EndpointBuilder selectiveReceive() {
        receiveDefaults = Flags.SILENT;
        return this;
    }

    @Override
    public <T> EndpointBuilder option(EndpointOption<T> option, T value) {
        options = options.with(option, requireNonNull(value, "value"));
        return this;
    }

    @Override
    public EndpointBuilder at(Address wanted) {
        domain.transports.checkAddress(wanted);
        address = wanted;
        return this;
    }

    @Override
    public Endpoint enable() {
        if (peers == null) {
            throw new IllegalStateException("bind an address vector before enabling the endpoint");
        }
        DefaultCompletionQueue transmit =
                queueFor(transmitQueue, receiveQueue, Capability.SEND, Capability.READ, Capability.WRITE);
        DefaultCompletionQueue receive =
                queueFor(receiveQueue, transmitQueue, Capability.RECV, Capability.REMOTE_WRITE);
        long level = Flags.of(options.get(EndpointOption.COMPLETION_LEVEL));
        return domain.enable(
                new EndpointSetup(
                        domain.info(),
                        domain,
                        peers,
                        transmit,
                        receive,
                        Map.copyOf(counters),
                        List.copyOf(drivers),
                        domain.progressThread(),
                        transmitDefaults | level,
                        receiveDefaults,
                        options),
                address);
    }

    /** Returns a direction's queue. One that the endpoint does not have makes no entries, so any queue will do. */
    private DefaultCompletionQueue queueFor(
            @Nullable DefaultCompletionQueue bound, @Nullable DefaultCompletionQueue other, Capability... users) {
        DefaultCompletionQueue queue = bound == null && Stream.of(users).noneMatch(domain.info()::has) ? other : bound;
        if (queue == null) {
            throw new IllegalStateException(
                    "bind a completion queue for " + users[0] + " before enabling the endpoint");
        }
        return queue;
    }
}
