package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.plain;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.CompletionLevel;
import io.jfabric.Counted;
import io.jfabric.Counter;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Payload;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/** Section L: closing, freeing and dying. */
abstract class LifetimeRules extends Rules {
    private static final Errno[] GONE = {Errno.ECONNRESET, Errno.ECONNREFUSED};

    LifetimeRules() {
        super(Capability.MSG);
    }

    @Rule("L1")
    void closingAnEndpointCancelsItsOperationsAndFreesTheirBuffers() {
        remote.transfer(local, plain(3, 8));
        remote.setPaused(true);
        local.receive(plain(1, 8));
        local.send(remote, plain(2, 8 * MIB).at(CompletionLevel.DELIVERY));
        local.endpoint().close();
        local.endpoint().close();
        local.next(1).failure(Errno.ECANCELED);
        local.next(2).failure(Errno.ECANCELED);
        assertThrows(IllegalStateException.class, () -> local.endpoint().tryReceive(Memory.NONE, 0, 0, 0));

        remote.setPaused(false);
        remote.send(local, plain(1, 8).at(CompletionLevel.DELIVERY));
        remote.next(1).failure(GONE);
        plain(1, 8).target(local).checkUntouched();
    }

    @Rule("L2")
    void aDomainClosesItsChildren() {
        MemoryRegion region = local.domain().allocate(8);
        Counter counter = local.domain().openCounter();
        local.setPaused(true);
        local.domain().close();
        local.domain().close();
        assertFalse(region.isAlive());
        assertThrows(IllegalStateException.class, () -> local.endpoint().progress());
        assertThrows(IllegalStateException.class, () -> local.queue().poll(_ -> {}, 1));
        assertThrows(IllegalStateException.class, counter::value);
        assertThrows(IllegalStateException.class, () -> local.peers().insert(remote.address()));
        assertThrows(IllegalStateException.class, () -> local.domain().endpoint());
    }

    @Rule("L3")
    void aFirstInjectOutlivesItsEndpoint() {
        Address target = local.address();
        local.setPaused(true);
        remote.run(node -> {
            Memory source = node.buffer(MemoryKind.NATIVE, 8).fill(1).memory();
            node.post(e -> e.tryInject(node.peer(target), source, 0, 8));
            node.close();
        });
        local.setPaused(false);
        local.receive(plain(1, 8));
        local.received(plain(1, 8));
    }

    @Rule(
            value = "L4",
            needs = {Capability.RMA, Capability.DIRECTED_RECV})
    void aDeathFailsThatPeersOperationsAndNoOthers() {
        reopen(Node.Setup.counting(Counted.RECEIVE));
        Node bystander = testbed.open(hints);
        RemoteRegion region = remote.share(MemoryKind.HEAP, MIB);
        local.transfer(remote, plain(9, 8));
        remote.setPaused(true);
        local.send(remote, plain(1, 16 * MIB).at(CompletionLevel.DELIVERY));
        local.post(e -> e.tryRead(peer(), region, 0, local.allocate(MIB), 0, MIB, 2));
        local.post(e -> e.tryReceive(peer(), Memory.NONE, 0, 0, 3));
        local.post(e -> e.tryReceive(local.peer(bystander), Memory.NONE, 0, 0, 4));
        local.receive(plain(5, 8));
        local.setPaused(true);
        Future<FabricException> waiter = inThread(() ->
                assertThrows(FabricException.class, () -> local.counter().await(1, Duration.ofDays(1))));

        remote.kill();
        assertEquals(Errno.EAVAIL, testbed.join(waiter).errno());
        local.setPaused(false);
        LongStream.of(1, 2, 3).forEach(context -> local.next(context).failure(GONE));
        local.send(remote, plain(6, 8).at(CompletionLevel.DELIVERY));
        local.next(6).failure(GONE);

        bystander.send(local, plain(4, 0));
        local.next(4).success();
        bystander.send(local, plain(5, 8));
        local.received(plain(5, 8));
        testbed.settle();
        assertEquals(List.of(), local.unread());
    }

    @Rule("L5")
    void aBufferThatIsFreedInFlightFailsItsOperationAlone() {
        for (long size : new long[] {8, 3 * MIB}) {
            try (Arena arena = Arena.ofShared()) {
                Memory doomed = Memory.wrap(arena.allocate(size));
                local.post(e -> e.tryReceive(doomed, 0, size, 1));
            }
            remote.send(local, plain(1, size));
            local.next(1).failure(Errno.EFAULT);
            remote.next(1);
        }
        MemoryRegion region = local.domain().allocate(16 * MIB);
        local.post(e -> e.trySend(peer(), region, 0, region.byteSize(), 2));
        region.close();
        remote.receive(plain(2, 16 * MIB));
        local.next(2).failure(Errno.EFAULT);
        remote.next(2).failure(Errno.EREMOTEIO, Errno.ECONNRESET);
        local.transfer(remote, plain(3, MIB));
    }

    @Rule("L5")
    void aRegionOfAnotherDomainThatIsClosedInFlightNeverGivesItsNewBytes() {
        local.transfer(remote, plain(0, 8).at(CompletionLevel.DELIVERY));
        Memory memory = Payload.fill(local.allocate(2 * MIB), 1);
        MemoryRegion foreign = testbed.open(hints).domain().register(memory);
        try {
            local.post(e -> e.trySend(peer(), foreign, 0, foreign.byteSize(), 1));
        } catch (IllegalArgumentException refused) {
            return; // which is as safe
        }
        settle();
        foreign.close();
        Payload.fill(memory, 2);

        Message message = plain(1, 2 * MIB);
        remote.receive(message);
        if (remote.next(1).errno() == null) {
            remote.run(message::checkBytes);
        }
        local.next(1);
    }

    @Rule("L6")
    void memoryThatIsFreedAndAllocatedAgainGivesItsNewBytes() {
        for (int round = 0; round < 6; round++) {
            try (Arena arena = Arena.ofShared();
                    MemoryRegion allocated = local.domain().allocate(2 * MIB)) {
                Memory source = Payload.fill(round % 2 == 0 ? allocated : Memory.wrap(arena.allocate(2 * MIB)), round);
                for (int again = 0; again < 2; again++) {
                    remote.receive(plain(round, 2 * MIB));
                    local.post(e -> e.trySend(peer(), source, 0, 2 * MIB, 0));
                    remote.received(plain(round, 2 * MIB));
                    local.next().success();
                }
            }
        }
    }
}
