package io.jfabric.benchmarks;

import io.jfabric.AddressVector;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Threading;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.TearDown;

/** The efa engine's own cost of a tagged message, on both sides: its receive, its send, and both completions. */
public class EngineBenchmark extends Timed {
    @Param({"8", "4096"})
    public int size;

    private final Domain domain =
            Domain.open(Fabric.require(Hints.rdm().fabric(MirrorProvider.NAME).threading(Threading.DOMAIN)));
    private final AddressVector peers = domain.openAddressVector();
    private final CompletionQueue completions = domain.openCompletionQueue(2);
    private final Endpoint endpoint =
            domain.endpoint().bind(peers).bind(completions).enable();
    private final Peer self = peers.insert(endpoint.address());
    private final Memory memory = domain.allocate(8192);

    @Benchmark
    public void message() {
        while (!endpoint.tryReceiveTagged(1, memory, 4096, size, 0)) {}
        while (!endpoint.trySendTagged(self, 1, memory, 0, size, 0)) {}
        for (int done = 0; done < 2; ) {
            done += completions.poll(_ -> {}, 2);
        }
    }

    /** The same with an inject, which has no completion. */
    @Benchmark
    public void inject() {
        while (!endpoint.tryReceiveTagged(1, memory, 4096, size, 0)) {}
        while (!endpoint.tryInjectTagged(self, 1, memory, 0, size)) {}
        while (completions.poll(_ -> {}, 1) == 0) {}
    }

    @TearDown
    public void close() {
        domain.close();
    }
}
