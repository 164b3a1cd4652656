package io.jfabric.runtime;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Endpoint;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Statistics;
import io.jfabric.runtime.stripe.Rails;
import io.jfabric.runtime.stripe.Stripes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * An endpoint that sends tagged messages over several network cards at once. A message of 2 MiB or more is cut into
 * stripes of at least 1 MiB, one for each card. A shorter message uses the first card.
 *
 * {@snippet :
 * List<Info> cards = Fabric.getInfo(Hints.rdm().provider("efa").fabric("efa"));
 * try (StripedEndpoint striped = StripedEndpoint.open(cards)) {
 *     List<Address> own = striped.addresses(); // for the peer to insert
 * }
 * }
 *
 * <p>The rules are those of {@link Endpoint} and {@link CompletionQueue}: an operation that has been accepted ends
 * exactly once, and owns its buffer until then. Messages with the same tag match receives in the order in which they
 * were posted, but may complete in another order. A striped endpoint differs in these ways:
 *
 * <ul>
 *   <li>One thread at a time may use a striped endpoint.
 *   <li>Every receive names its sender, which must be a striped endpoint with the same number of cards.
 *   <li>Tags must not be negative.
 *   <li>If an operation fails for any reason but truncation, as when a card fails, its peer is permanently
 *       {@linkplain Endpoint#disconnect disconnected} on every card. All operations with that peer then fail on both
 *       sides. An operation that has succeeded is never missing any bytes.
 * </ul>
 */
public final class StripedEndpoint implements AutoCloseable {
    private static final int SPINS = 2000;
    private static final long NAP_NANOS = 1_000_000;

    private final Rails rails;
    private final Stripes stripes;

    private StripedEndpoint(Rails rails) {
        this.rails = rails;
        stripes = new Stripes(rails);
    }

    /**
     * Opens a domain and an endpoint on each of the given cards. Each card talks to the one at the same position in the
     * peer's list.
     *
     * @throws IllegalArgumentException if there is no card, or one lacks {@link Capability#TAGGED} or
     *     {@link Capability#DIRECTED_RECV}
     */
    public static StripedEndpoint open(List<Info> cards) {
        return new StripedEndpoint(new Rails(cards));
    }

    /** Returns the address on each card. */
    public List<Address> addresses() {
        return rails.endpoints().stream().map(Endpoint::address).toList();
    }

    /**
     * Adds a peer by its {@link #addresses()}, without contacting it.
     *
     * @throws IllegalArgumentException if it has another number of cards
     */
    public Peer insert(List<Address> addresses) {
        return rails.insert(addresses);
    }

    /** Sends a message, as {@link Endpoint#trySendTagged(Peer, long, Memory, long, long, long)} does. */
    public boolean trySendTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context) {
        return stripes.tryPost(true, peer, tag, memory, byteOffset, byteCount, context);
    }

    /**
     * Posts a buffer for one message, as {@link Endpoint#tryReceiveTagged(Peer, long, Memory, long, long, long)} does.
     */
    public boolean tryReceiveTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context) {
        return stripes.tryPost(false, peer, tag, memory, byteOffset, byteCount, context);
    }

    /** Drives every card, and hands over the operations that have ended, as {@link CompletionQueue#poll} does. */
    public int poll(CompletionHandler handler, int limit) {
        return stripes.poll(handler, limit);
    }

    /** Polls until an operation has ended or the time-out has passed, as {@link CompletionQueue#await} does. */
    public int await(CompletionHandler handler, int limit, Duration timeout) throws InterruptedException {
        if (limit < 1) {
            throw new IllegalArgumentException("the limit must be at least 1, not " + limit);
        }
        long start = System.nanoTime();
        long nanos = TimeUnit.NANOSECONDS.convert(timeout);
        for (long polls = 0; ; polls++) {
            int count = poll(handler, limit);
            long waited = System.nanoTime() - start;
            if (count > 0 || waited >= nanos) {
                return count;
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (polls >= SPINS) {
                rails.sleep(Math.min(nanos - waited, stripes.isHeldBack() ? NAP_NANOS : Long.MAX_VALUE));
            }
        }
    }

    /** Returns the statistics of each card's endpoint. */
    public List<Statistics> statistics() {
        return rails.endpoints().stream().map(Endpoint::statistics).toList();
    }

    /**
     * Closes every card. Nothing touches the buffers of pending operations afterwards, and those make no entry. Closing
     * again does nothing.
     */
    @Override
    public void close() {
        rails.close();
    }
}
