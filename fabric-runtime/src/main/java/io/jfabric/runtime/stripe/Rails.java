package io.jfabric.runtime.stripe;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Peer;
import io.jfabric.WaitObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An endpoint on each of several cards, and each peer's address on all of them. */
public final class Rails implements AutoCloseable {
    private static final int QUEUE_SIZE = 64;

    private final List<Domain> domains = new ArrayList<>();
    private final List<AddressVector> vectors = new ArrayList<>();
    private final List<CompletionQueue> queues = new ArrayList<>();
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final List<WaitObject> waits = new ArrayList<>();

    /** By the peer on the first rail, which is what the application has, and by the address on any. */
    private final Map<Peer, StripedPeer> peers = new HashMap<>();

    private final Map<Address, StripedPeer> byAddress = new HashMap<>();

    private @Nullable Selector selector;

    /** Opens all of some cards, or none. */
    public Rails(List<Info> cards) {
        if (cards.isEmpty()
                || !cards.stream()
                        .allMatch(card -> card.has(Capability.TAGGED) && card.has(Capability.DIRECTED_RECV))) {
            throw new IllegalArgumentException(
                    "striping needs at least one card, and TAGGED and DIRECTED_RECV on each, not " + cards);
        }
        try {
            for (Info card : cards) {
                domains.add(Domain.open(card));
                vectors.add(domains.getLast().openAddressVector());
                queues.add(domains.getLast().openCompletionQueue(QUEUE_SIZE));
                endpoints.add(domains.getLast()
                        .endpoint()
                        .bind(vectors.getLast())
                        .bind(queues.getLast())
                        .option(EndpointOption.REPORT_DEPARTURES, true)
                        .enable());
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Returns the endpoints, which the caller must not change. */
    public List<Endpoint> endpoints() {
        return endpoints;
    }

    /** Inserts a peer's addresses, and returns it as the first rail knows it. */
    public Peer insert(List<Address> addresses) {
        if (addresses.size() != endpoints.size()) {
            throw new IllegalArgumentException("the peer has " + addresses.size() + " cards, and this endpoint "
                    + endpoints.size() + "; give both as many");
        }
        List<Peer> all = IntStream.range(0, addresses.size())
                .mapToObj(rail -> vectors.get(rail).insert(addresses.get(rail)))
                .toList();
        StripedPeer peer = peers.computeIfAbsent(all.getFirst(), _ -> new StripedPeer(all));
        addresses.forEach(address -> byAddress.put(address, peer));
        return all.getFirst();
    }

    Optional<StripedPeer> at(Address address) {
        return Optional.ofNullable(byAddress.get(address));
    }

    StripedPeer find(Peer peer) {
        StripedPeer all = peers.get(requireNonNull(peer, "peer"));
        if (all == null) {
            throw new IllegalArgumentException(peer + " is not a peer of this striped endpoint");
        }
        return all;
    }

    void poll(CompletionHandler handler) {
        for (int rail = 0; rail < queues.size(); rail++) {
            queues.get(rail).poll(handler, QUEUE_SIZE);
        }
    }

    /** Cancels the receives with a context that have not matched. */
    void cancel(long context) {
        endpoints.forEach(endpoint -> endpoint.cancel(context));
    }

    /** Returns the most receives that a rail takes. */
    long receiveLimit() {
        return domains.stream()
                .mapToLong(domain -> domain.info().limit(Limit.PENDING_RECEIVES))
                .min()
                .orElseThrow();
    }

    void disconnect(StripedPeer peer) {
        peer.isSilent = true;
        for (int rail = 0; rail < endpoints.size(); rail++) {
            endpoints.get(rail).disconnect(peer.onRails.get(rail));
        }
    }

    /** Sleeps until a rail may have work, for some nanoseconds at most. */
    public void sleep(long nanos) {
        try {
            if (selector == null) {
                selector = Selector.open();
            }
            while (waits.size() < queues.size()) {
                waits.add(queues.get(waits.size()).openWaitObject());
                waits.getLast().channel().register(selector, SelectionKey.OP_READ);
            }
            if (waits.stream().allMatch(WaitObject::tryWait)) {
                selector.select(_ -> {}, Math.ceilDiv(nanos, 1_000_000));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try (Selector _ = selector) {
            domains.forEach(Domain::close);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
