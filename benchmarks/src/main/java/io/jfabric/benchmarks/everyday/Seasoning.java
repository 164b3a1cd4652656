package io.jfabric.benchmarks.everyday;

import io.jfabric.AddressVector;
import io.jfabric.AtomicOperator;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Counted;
import io.jfabric.Datatype;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Threading;
import io.jfabric.Transfer;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs every operation on every kind of memory and provider, so that the compiler has seen them all. */
final class Seasoning {
    private static final int LARGEST = 100_000;

    private Seasoning() {}

    static void apply() {
        Hints efa = Hints.rdm().provider("efa").fabric("efa-soft");
        for (Hints hints : List.of(Hints.rdm().provider("shm"), efa, efa.set("FI_EFA_ENABLE_SHM_TRANSFER", "0"))) {
            for (Threading threading : Threading.values()) {
                try (Domain domain = Domain.open(Fabric.require(hints.threading(threading)));
                        Arena shared = Arena.ofShared();
                        Arena confined = Arena.ofConfined()) {
                    use(
                            domain,
                            List.of(
                                    Memory.wrap(new byte[LARGEST]),
                                    Memory.wrap(new long[LARGEST]),
                                    Memory.wrap(new float[LARGEST]),
                                    Memory.wrap(ByteBuffer.allocateDirect(LARGEST)),
                                    Memory.wrap(shared.allocate(LARGEST)),
                                    Memory.wrap(confined.allocate(LARGEST)),
                                    domain.allocate(LARGEST)));
                }
            }
        }
    }

    private static void use(Domain domain, List<Memory> kinds) {
        AddressVector peers = domain.openAddressVector();
        CompletionQueue queue = domain.openCompletionQueue(16);
        Endpoint endpoint = domain.endpoint()
                .bind(peers)
                .bind(queue)
                .bind(domain.openCounter(), Counted.SEND)
                .enable();
        Peer self = peers.insert(endpoint.address());
        List<RemoteRegion> regions = Stream.of(
                        domain.allocate(LARGEST), domain.register(Memory.wrap(new long[LARGEST])))
                .map(region -> endpoint.share(region, RemoteAccess.values()))
                .toList();
        List<CompletionHandler> handlers = List.of(Completion::tag, Completion::context, Completion::source);
        for (int i = 0; i < 3000; i++) {
            Memory from = kinds.get(i % kinds.size());
            Memory to = kinds.get(i / kinds.size() % kinds.size());
            RemoteRegion region = regions.get(i % 2);
            int size = i % 11 == 0 ? LARGEST : i % 5 == 0 ? 3000 : i % 3 * 8;
            List<BooleanSupplier> posts = List.of(
                    () -> endpoint.tryReceiveTagged(self, 1, to, 0, size, 0),
                    () -> endpoint.trySendTagged(self, 1, from, 0, size, 0),
                    () -> endpoint.trySend(
                            new Transfer().peer(self).add(from, 0, size).data(1)),
                    () -> endpoint.tryReceive(new Transfer().add(to)),
                    () -> endpoint.tryWrite(self, region, 0, from, 0, size, 0),
                    () -> endpoint.tryRead(self, region, 0, to, 0, size, 0),
                    () -> endpoint.tryFetchAtomic(self, region, 0, Datatype.INT64, AtomicOperator.SUM, 1, to, 0, 0));
            for (BooleanSupplier post : posts) {
                while (!post.getAsBoolean()) {}
            }
            for (int left = posts.size(); left > 0; ) {
                left -= queue.poll(handlers.get(i % handlers.size()), left);
            }
        }
    }
}
