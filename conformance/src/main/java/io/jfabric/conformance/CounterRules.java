package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.plain;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.AtomicOperator;
import io.jfabric.Capability;
import io.jfabric.Counted;
import io.jfabric.Counter;
import io.jfabric.Datatype;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Section N: counters. */
abstract class CounterRules extends Rules {
    private void awaitCount(Counter counter, long count) {
        testbed.driveUntil("a count of " + count, () -> counter.value() >= count);
        settle();
        assertEquals(count, counter.value());
    }

    @Rule(value = "N1", needs = Capability.MSG)
    void sendsInjectsAndReceivesAreCounted() {
        reopen((node, builder) -> Node.Setup.counting(Counted.SEND)
                .apply(node, builder)
                .bind(node.keep("receives", node.domain().openCounter()), Counted.RECEIVE));
        local.transfer(remote, plain(1, MIB));
        local.post(e -> e.tryInject(peer(), Memory.NONE, 0, 0));
        remote.transfer(local, plain(2, 8));
        awaitCount(local.counter(), 2);
        awaitCount(local.kept("receives", Counter.class), 1);
        assertEquals(0, local.counter().errors());
    }

    @Rule(value = "N1", needs = Capability.RMA)
    void aHundredInjectedWritesCountAHundredAndMakeNoEntry() {
        reopen(Node.Setup.counting(Counted.WRITE));
        long size = info.limit(Limit.RMA_INJECT_SIZE);
        Memory source = local.allocate(size);
        for (MemoryKind kind : kinds()) {
            RemoteRegion region = remote.share(kind, size);
            local.counter().set(0);
            IntStream.range(0, 100).forEach(_ -> local.post(e -> e.tryInjectWrite(peer(), region, 0, source, 0, size)));
            awaitCount(local.counter(), 100);
        }
        assertNothingMore();
    }

    @Rule(
            value = "N1",
            needs = {Capability.RMA, Capability.ATOMIC})
    void readsAndFetchingAtomicsCountAsReads() {
        reopen((node, builder) ->
                Node.Setup.counting(Counted.READ).apply(node, builder).selectiveTransmit());
        accessInEveryWay(remote.share(MemoryKind.ALLOCATED, 64));
        accessInEveryWay(remote.share(MemoryKind.NATIVE, 64));
        awaitCount(local.counter(), 4);
        assertNothingMore();
    }

    /** Posts two operations that read and three that only write. */
    private void accessInEveryWay(RemoteRegion region) {
        Memory memory = local.allocate(32);
        local.post(e -> e.tryRead(peer(), region, 0, memory, 0, 8, 0));
        local.post(e -> e.tryFetchAtomic(peer(), region, 8, Datatype.INT64, AtomicOperator.SUM, 1, memory, 8, 0));
        local.post(e -> e.tryWrite(peer(), region, 16, memory, 16, 8, 0));
        local.post(e -> e.tryInjectWrite(peer(), region, 24, memory, 16, 8));
        local.post(e -> e.tryInjectAtomic(peer(), region, 8, Datatype.INT64, AtomicOperator.SUM, 1));
    }

    @Rule(value = "N2", needs = Capability.MSG)
    void aFailureGoesToTheErrorCountAndEndsAWait() {
        reopen(Node.Setup.counting(Counted.RECEIVE));
        local.receive(plain(1, 4));
        remote.send(local, plain(1, 8));
        local.next(1).failure(Errno.ETRUNC);
        assertEquals(
                Errno.EAVAIL,
                assertThrows(FabricException.class, () -> local.counter().await(1, Testbed.PATIENCE))
                        .errno());
        assertEquals(
                List.of(0L, 1L),
                List.of(local.counter().value(), local.counter().errors()));
    }

    @Rule("N3")
    void bothCountsCanBeSetAndAddedTo() throws InterruptedException {
        Counter counter = local.domain().openCounter();
        counter.set(5);
        counter.add(2);
        counter.setErrors(3);
        counter.addErrors(1);
        assertEquals(List.of(7L, 4L), List.of(counter.value(), counter.errors()));
        assertTrue(counter.await(7, Duration.ZERO));
        assertFalse(counter.await(8, Duration.ofMillis(1)));
    }

    @Rule(
            value = "N4",
            needs = {Capability.RMA, Capability.ATOMIC, Capability.RMA_EVENT})
    void aTargetCountsTheAccessesToEveryKindOfRegion() {
        for (Counted kind : List.of(Counted.REMOTE_READ, Counted.REMOTE_WRITE)) {
            reopen(Node.Setup.PLAIN, Node.Setup.counting(kind));
            kinds().forEach(memory -> accessInEveryWay(remote.share(memory, 64)));
            long expected = kinds().size() * (kind == Counted.REMOTE_READ ? 2L : 3L);
            local.successes(3 * kinds().size());
            testbed.driveUntil(
                    "the target's count",
                    () -> remote.call(node -> node.counter().value()) >= expected);
            assertNothingMore();
            assertEquals(expected, remote.<Long>call(node -> node.counter().value()));
        }
    }
}
