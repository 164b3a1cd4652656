package io.jfabric.conformance.harness;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Counted;
import io.jfabric.Counter;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.Peer;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An endpoint with its own domain, address vector and queue, and the outcomes that have been read from that queue. */
public final class Node implements Partner, AutoCloseable {
    /** Binds an endpoint further or otherwise, before it is enabled. */
    @FunctionalInterface
    public interface Setup extends Serializable {
        /** Leaves the endpoint with one vector and one queue. */
        Setup PLAIN = (_, builder) -> builder;

        /** Returns the builder to enable. */
        EndpointBuilder apply(Node node, EndpointBuilder builder);

        /** Binds a new {@link Node#counter()}. */
        static Setup counting(Counted... kinds) {
            return (node, builder) ->
                    builder.bind(node.keep("counter", node.domain().openCounter()), kinds);
        }
    }

    private static final int QUEUE_SIZE = 8;

    private final Testbed testbed;
    private final Domain domain;
    private final AddressVector peers;
    private final CompletionQueue queue;
    private final Endpoint endpoint;
    private final Arena arena = Arena.ofShared();
    private final Deque<Outcome> outcomes = new ArrayDeque<>();
    private final CompletionHandler recorder = Outcome.recorder(outcomes::add);
    private final Map<String, Object> kept = new HashMap<>();
    private final List<Buffer> buffers = new ArrayList<>();
    private boolean paused;

    Node(Testbed testbed, Info info, Setup setup) {
        this.testbed = testbed;
        domain = Domain.open(info);
        try {
            peers = domain.openAddressVector();
            queue = domain.openCompletionQueue(QUEUE_SIZE);
            endpoint =
                    setup.apply(this, domain.endpoint().bind(peers).bind(queue)).enable();
        } catch (RuntimeException e) {
            domain.close();
            throw e;
        }
    }

    /** Returns the testbed of this process. */
    public Testbed testbed() {
        return testbed;
    }

    /** Returns the domain. */
    public Domain domain() {
        return domain;
    }

    /** Returns the address vector. */
    public AddressVector peers() {
        return peers;
    }

    /** Returns the queue of both directions. */
    public CompletionQueue queue() {
        return queue;
    }

    /** Returns the endpoint. */
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    public Address address() {
        return endpoint.address();
    }

    /** Returns the peer with an address, which is inserted if it is new. */
    public Peer peer(Address address) {
        return peers.find(address).orElseGet(() -> peers.insert(address));
    }

    /** Returns the peer that is a partner. */
    public Peer peer(Partner partner) {
        return peer(partner.address());
    }

    /** Returns zeroed native memory that lasts as long as this node. */
    public Memory allocate(long byteSize) {
        return Memory.wrap(arena.allocate(byteSize, Long.BYTES));
    }

    /** Returns a zeroed buffer that lasts as long as this node. */
    public Buffer buffer(MemoryKind kind, long byteSize) {
        buffers.add(new Buffer(kind, byteSize, this));
        return buffers.getLast();
    }

    /** Returns the counter of {@link Setup#counting}. */
    public Counter counter() {
        return kept("counter", Counter.class);
    }

    /** Keeps a value for a later task. */
    public <T> T keep(String name, T value) {
        kept.put(name, value);
        return value;
    }

    /** Returns a value that was kept. */
    public <T> T kept(String name, Class<T> type) {
        return type.cast(requireNonNull(kept.get(name), name));
    }

    /** Makes a post, again and again until it is accepted. */
    public void post(Predicate<Endpoint> attempt) {
        testbed.driveUntil("a post to be accepted", () -> attempt.test(endpoint));
    }

    @Override
    public Outcome next() {
        testbed.driveUntil("a completion", () -> !outcomes.isEmpty());
        return outcomes.remove();
    }

    @Override
    public Outcome next(long context) {
        testbed.driveUntil("completion " + context, () -> outcomes.stream().anyMatch(o -> o.context() == context));
        Outcome found = outcomes.stream()
                .filter(o -> o.context() == context)
                .findFirst()
                .orElseThrow();
        outcomes.remove(found);
        return found;
    }

    /** Waits for some outcomes, all of which must be successes. */
    public List<Outcome> successes(int count) {
        return Stream.generate(() -> next().success()).limit(count).toList();
    }

    @Override
    public List<Outcome> unread() {
        return List.copyOf(outcomes);
    }

    @Override
    public void setPaused(boolean value) {
        paused = value;
    }

    boolean drive() {
        return !paused && queue.poll(recorder, Integer.MAX_VALUE) > 0;
    }

    @Override
    public <T> T call(Task<T> task) {
        try {
            return task.call(this);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void close() {
        testbed.forget(this);
        domain.close();
        buffers.forEach(Buffer::free);
        buffers.clear();
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }

    @Override
    public void kill() {
        close();
    }
}
