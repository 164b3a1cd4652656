package io.jfabric.streams;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.EndpointOption;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Hints;
import io.jfabric.Limit;
import io.jfabric.Ordering;
import io.jfabric.Peer;
import io.jfabric.WaitObject;
import io.jfabric.os.Timers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** A loop's endpoint on one fabric, which all of its streams there share. It has a {@link StreamLink} for each peer. */
final class StreamEndpoint implements CompletionHandler, AutoCloseable {
    private static final int SHM_MESSAGE = 4096;
    private static final int CARD_MESSAGE = 8192;
    private static final int BATCH = 64;
    private static final int MAX_DRAINING_POLLS = 1024;
    private static final int SPARE_BYTES = 4 << 20;

    final StreamPath path;
    final Endpoint endpoint;
    final AddressVector peers;
    final Timers timers;
    final Slots<FabricPipe> pipes = new Slots<>();
    final Slots<StreamLink> links = new Slots<>();

    /** Where each outgoing message is put together. */
    final Chunk outgoing;

    boolean hasSent;
    final WaitObject waitObject;
    private final Domain domain;
    private final CompletionQueue completions;
    private final Map<Address, StreamLink> byAddress = new HashMap<>();
    private final Deque<Chunk> spare = new ArrayDeque<>();

    /** Opens an endpoint, or throws a {@link FabricException}. */
    StreamEndpoint(StreamPath path, Hints base, Timers timers) {
        this.path = path;
        this.timers = timers;
        outgoing = new Chunk(path == StreamPath.SHM ? SHM_MESSAGE : CARD_MESSAGE);
        Hints hints = base.need(Capability.MSG, Capability.DIRECTED_RECV)
                .order(Ordering.SEND_AFTER_SEND)
                .atLeast(Limit.INJECT_SIZE, outgoing.bytes.length);
        domain = Domain.open(Fabric.require(
                path == StreamPath.SHM ? hints.provider("shm") : hints.onCard().nearCaller()));
        try {
            peers = domain.openAddressVector();
            completions = domain.openCompletionQueue(BATCH);
            EndpointBuilder builder =
                    domain.endpoint().bind(peers).bind(completions).option(EndpointOption.DISCARD_DEPARTED, true);
            endpoint = (path == StreamPath.SHM
                            ? builder
                            : builder.option(EndpointOption.SHARED_MEMORY_PERMITTED, false))
                    .enable();
            waitObject = completions.openWaitObject();
        } catch (RuntimeException e) {
            domain.close();
            throw e;
        }
    }

    /** Returns the link to an address, or throws a {@link FabricException} if that is of another fabric. */
    StreamLink linkTo(Address address) {
        return byAddress.computeIfAbsent(address, _ -> new StreamLink(this, peers.insert(address)));
    }

    void forget(StreamLink link, Peer peer) {
        byAddress.remove(peer.address(), link);
        peers.remove(peer);
    }

    Chunk takeChunk() {
        return spare.isEmpty() ? new Chunk(outgoing.bytes.length) : spare.pop();
    }

    void giveBack(Chunk chunk) {
        chunk.next = null;
        if (spare.size() < SPARE_BYTES / chunk.bytes.length) {
            spare.push(chunk);
        }
    }

    /** Returns a count of the traffic since the last call, in which a send counts too, since an answer is likely to follow. */
    int poll() {
        int count = completions.poll(this, BATCH) + (hasSent ? 1 : 0);
        hasSent = false;
        return count;
    }

    /** Takes all that has come. */
    void drain() {
        for (int polls = 0; polls < MAX_DRAINING_POLLS && poll() > 0; polls++) {
            // the completions are handled on the way
        }
    }

    @Override
    public void onCompletion(Completion done) {
        requireNonNull(links.get(StreamLink.slotIn(done.context())))
                .ended(done.context(), (int) done.byteCount(), null);
    }

    @Override
    public void onError(FailedCompletion failure) {
        if (failure.context() == 0) {
            failure.sourceAddress().map(byAddress::get).ifPresent(link -> link.failSending(failure.message()));
        } else {
            requireNonNull(links.get(StreamLink.slotIn(failure.context())))
                    .ended(failure.context(), 0, failure.message());
        }
    }

    @Override
    public void close() {
        domain.close();
    }
}
