package io.jfabric.stress.race;

import static java.util.Objects.requireNonNull;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.jfabric.AddressVector;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Threading;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** Two threads send to one thread-safe endpoint and read its queue: each message is seen once. */
@JCStressTest
@State
@Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "each once")
public class QueueRace {
    private static final Domain DOMAIN =
            Domain.open(Fabric.require(Hints.rdm().provider("shm").threading(Threading.SAFE)));
    private static final AddressVector PEERS = DOMAIN.openAddressVector();
    private static final CompletionQueue QUEUE = DOMAIN.openCompletionQueue(2);
    private static final Endpoint ENDPOINT =
            DOMAIN.endpoint().bind(PEERS).bind(QUEUE).enable();
    private static final Peer SELF = PEERS.insert(ENDPOINT.address());
    private static final Map<Long, AtomicInteger> SEEN = new ConcurrentHashMap<>();
    private static final AtomicLong TAGS = new AtomicLong();
    private static final CompletionHandler COUNT =
            done -> requireNonNull(SEEN.get(done.tag()), "an entry came twice").incrementAndGet();

    @Actor
    public void one(II_Result result) {
        result.r1 = exchange();
    }

    @Actor
    public void other(II_Result result) {
        result.r2 = exchange();
    }

    private static int exchange() {
        long tag = TAGS.incrementAndGet();
        AtomicInteger seen = new AtomicInteger();
        SEEN.put(tag, seen);
        while (!ENDPOINT.tryReceiveTagged(tag, Memory.NONE, 0, 0, 0)) {}
        while (!ENDPOINT.tryInjectTagged(SELF, tag, Memory.NONE, 0, 0)) {}
        while (seen.get() == 0) { // jcstress fails a race that never ends
            QUEUE.poll(COUNT, 1);
        }
        SEEN.remove(tag);
        return seen.get();
    }
}
