package io.jfabric.streams.meeting;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Fabric;
import io.jfabric.FailedCompletion;
import io.jfabric.Peer;
import io.jfabric.Progress;
import io.jfabric.Threading;
import io.jfabric.os.Heap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The endpoint that the streams with the same settings share on a card. It is open while any of them has rings. */
final class CardEndpoint implements CompletionHandler {
    private static final int BATCH = 64;
    private static final Map<Map<String, String>, CardEndpoint> OPEN = new HashMap<>();

    final Domain domain;
    final Endpoint endpoint;
    private final Map<String, String> settings;
    private final AddressVector peers;
    private final CompletionQueue completions;
    private final Map<Long, CardRings> byTicket = new ConcurrentHashMap<>();
    private final Map<Peer, Integer> uses = new HashMap<>();

    private CardEndpoint(StreamSettings given) {
        Heap.checkRoomForClasses();
        settings = given.inCode();
        domain = Domain.open(Fabric.require(given.hints()
                .need(Capability.RMA)
                .threading(Threading.SAFE)
                .progress(Progress.AUTO)
                .onCard()));
        try {
            peers = domain.openAddressVector();
            completions = domain.openCompletionQueue(BATCH);
            endpoint = domain.endpoint()
                    .bind(peers)
                    .bind(completions)
                    .option(EndpointOption.COMPLETION_LEVEL, CompletionLevel.DELIVERY)
                    .option(EndpointOption.SHARED_MEMORY_PERMITTED, false)
                    .enable();
        } catch (RuntimeException e) {
            domain.close();
            throw e;
        }
    }

    /** Returns the endpoint, which from now on passes the completions that have a ticket as their context to some rings. */
    static CardEndpoint enter(StreamSettings settings, long ticket, CardRings rings) {
        synchronized (OPEN) {
            CardEndpoint shared = OPEN.computeIfAbsent(settings.inCode(), _ -> new CardEndpoint(settings));
            shared.byTicket.put(ticket, rings);
            return shared;
        }
    }

    Peer reach(Address address) {
        synchronized (OPEN) {
            Peer peer = uses.keySet().stream()
                    .filter(known -> known.address().equals(address))
                    .findAny()
                    .orElseGet(() -> peers.insert(address));
            uses.merge(peer, 1, Integer::sum);
            return peer;
        }
    }

    void leave(long ticket, @Nullable Peer peer) {
        synchronized (OPEN) {
            byTicket.remove(ticket);
            if (byTicket.isEmpty()) {
                OPEN.remove(settings);
                domain.close();
            } else if (peer != null && uses.merge(peer, -1, Integer::sum) == 0) {
                uses.remove(peer);
                peers.remove(peer);
            }
        }
    }

    void poll() {
        completions.poll(this, BATCH);
    }

    @Override
    public void onCompletion(Completion done) {
        finished(done.context(), true);
    }

    @Override
    public void onError(FailedCompletion failure) {
        finished(failure.context(), false);
    }

    private void finished(long ticket, boolean hasSucceeded) {
        CardRings rings = byTicket.get(ticket);
        if (rings != null) {
            rings.finished(hasSucceeded);
        }
    }
}
