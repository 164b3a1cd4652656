package io.jfabric.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.AtomicOperator;
import io.jfabric.Capability;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionLevel;
import io.jfabric.Counted;
import io.jfabric.Datatype;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Testbed;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Accesses to {@code Domain.allocate} memory, which the initiator makes itself. */
class DirectAccessTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Node initiator = testbed.open(Shm.HINTS);
    private final Memory word = initiator.allocate(8);

    private Outcome add(RemoteRegion region) {
        initiator.post(e -> e.tryFetchAtomic(
                initiator.peer(region.owner()), region, 0, Datatype.INT64, AtomicOperator.SUM, 1, word, 0, 0));
        return initiator.next();
    }

    @Test
    void theTargetNeedNotPoll() {
        Child target = testbed.spawn(Shm.HINTS);
        target.setPaused(true);
        RemoteRegion region = target.share(MemoryKind.ALLOCATED, Shm.MIB);
        Peer peer = initiator.peer(target);
        Memory source = initiator.buffer(MemoryKind.HEAP, Shm.MIB).fill(1).memory();
        Buffer copy = initiator.buffer(MemoryKind.NATIVE, Shm.MIB);
        add(region).success();
        initiator.post(e -> e.tryWrite(new Transfer()
                .peer(peer)
                .add(source)
                .addRemote(region, 0, Shm.MIB)
                .level(CompletionLevel.DELIVERY)));
        initiator.post(e -> e.tryRead(peer, region, 0, copy.memory(), 0, Shm.MIB, 0));
        initiator.successes(2);
        copy.check(1);
        target.at(region, buffer -> buffer.check(1));
    }

    @Test
    void aMappingIsNotUsedOnceItsOwnerHasDied() {
        Child target = testbed.spawn(Shm.HINTS);
        RemoteRegion region = target.share(MemoryKind.ALLOCATED, 8);
        add(region).success();
        initiator.post(e -> e.tryReceive(initiator.peer(target), Memory.NONE, 0, 0, 0));
        target.kill();
        initiator.next().failure(Errno.ECONNRESET);
        add(region).failure(Errno.ECONNREFUSED);
    }

    @Test
    void anInjectThatTheTargetRefusesOrNeverRunsIsReported() {
        Node target = testbed.open(Shm.HINTS);
        RemoteRegion region = target.share(MemoryKind.NATIVE, 8);
        add(region).success();
        target.at(region, buffer -> buffer.region().close());
        initiator.post(e -> e.tryInjectWrite(initiator.peer(target), region, 0, word, 0, 8));
        assertThat(initiator.next().failure(Errno.ENOKEY).is(CompletionFlag.INJECT))
                .isTrue();

        initiator.post(e -> e.tryInjectWrite(initiator.peer(target), region, 0, word, 0, 8));
        target.close();
        initiator.next().failure(Errno.ECONNRESET);
    }

    @Test
    void moreRegionsThanStayMappedAllWork() {
        Node target = testbed.open(Shm.HINTS);
        List<RemoteRegion> regions = Stream.generate(() -> target.share(MemoryKind.ALLOCATED, 8))
                .limit(300)
                .toList();
        for (int round = 0; round < 3; round++) {
            for (RemoteRegion region : regions) {
                add(region).success();
                assertThat(word.segment().get(JAVA_LONG, 0)).isEqualTo(round);
            }
        }
    }

    @Test
    void directAndServedAtomicsOnOneWordLoseNothing() {
        Node target = testbed.open(Shm.HINTS.need(Capability.ATOMIC, Capability.RMA_EVENT));
        MemoryRegion memory = target.domain().allocate(8);
        Endpoint counting = target.domain()
                .endpoint()
                .bind(target.peers())
                .bind(target.queue())
                .bind(target.domain().openCounter(), Counted.REMOTE_READ)
                .enable();
        RemoteRegion served = counting.share(memory, RemoteAccess.values());
        RemoteRegion direct = target.endpoint().share(memory, RemoteAccess.values());
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Long> directCount = CompletableFuture.supplyAsync(
                () -> {
                    try (Testbed own = new Testbed()) {
                        Node node = own.open(Shm.HINTS);
                        long count = 0;
                        for (; !done.get() || count == 0; count++) {
                            node.post(e -> e.tryInjectAtomic(
                                    node.peer(direct.owner()), direct, 0, Datatype.INT64, AtomicOperator.SUM, 1));
                        }
                        return count;
                    }
                },
                Thread.ofPlatform().daemon()::start);
        try {
            IntStream.range(0, 50_000).forEach(_ -> add(served).success());
        } finally {
            done.set(true);
        }
        long expected = testbed.join(directCount) + 50_000;
        assertThat(memory.segment().get(JAVA_LONG, 0)).isEqualTo(expected);
    }
}
