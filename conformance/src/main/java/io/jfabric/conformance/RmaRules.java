package io.jfabric.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Capability;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionLevel;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Ordering;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.UnaryOperator;

/** Section R: reads and writes. */
abstract class RmaRules extends Rules {
    private static final int MARGIN = 5;

    RmaRules() {
        super(Capability.RMA);
    }

    private void write(Transfer transfer) {
        local.post(e -> e.tryWrite(transfer));
    }

    private void read(Transfer transfer) {
        local.post(e -> e.tryRead(transfer));
    }

    private Transfer delivered(long context) {
        return transfer(context).level(CompletionLevel.DELIVERY);
    }

    private void expect(long context, CompletionFlag direction, long size) {
        Outcome outcome = local.next(context).success();
        assertTrue(outcome.is(CompletionFlag.RMA) && outcome.is(direction), outcome::toString);
        assertEquals(size, outcome.byteCount());
    }

    @Rule("R1")
    void aWriteAndAReadMoveExactlyTheirRangeAtEveryBoundary() {
        reopen((_, builder) -> builder.option(EndpointOption.COMPLETION_LEVEL, CompletionLevel.DELIVERY));
        for (MemoryKind kind : kinds()) {
            for (long size : sizes()) {
                RemoteRegion region = remote.share(kind, size + 2 * MARGIN);
                Memory source = local.buffer(kind, size + 1).fill(1, size, size).memory();
                local.post(e -> e.tryWrite(peer(), region, MARGIN, source, 1, size, 1));
                expect(1, CompletionFlag.WRITE, size);
                remote.at(region, buffer -> buffer.check(MARGIN, size, size));

                Buffer copy = local.buffer(kind, size + 4);
                local.post(e -> e.tryRead(peer(), region, MARGIN, copy.memory(), 2, size, 2));
                expect(2, CompletionFlag.READ, size);
                copy.check(2, size, size);
            }
        }
        assertNothingMore();
    }

    @Rule("R2")
    void bothSidesMayHaveSeveralRangesOfAnyKinds() {
        demand("two remote ranges", info.limit(Limit.REMOTE_IOV_COUNT) > 1, hints.atLeast(Limit.REMOTE_IOV_COUNT, 2));
        for (MemoryKind one : kinds()) {
            for (MemoryKind other : kinds()) {
                for (int size : new int[] {6, 4016, 300 * KIB}) {
                    int cut = size / 3;
                    RemoteRegion first = remote.share(one, cut + MARGIN);
                    RemoteRegion second = remote.share(other, size - cut);
                    UnaryOperator<Transfer> ranges =
                            t -> t.addRemote(first, MARGIN, cut).addRemote(second, 0, size - cut);
                    write(new Pieces(local, size, 16, other, one).fill(size).addTo(ranges.apply(delivered(1))));
                    expect(1, CompletionFlag.WRITE, size);
                    remote.at(first, buffer -> buffer.check(MARGIN, cut, size));
                    assertEquals(ByteBuffer.wrap(Payload.bytes(size, size), cut, size - cut), remote.bytesOf(second));

                    Pieces copy = new Pieces(local, size, 100, other, one);
                    read(copy.addTo(ranges.apply(transfer(2))));
                    expect(2, CompletionFlag.READ, size);
                    copy.check(size);
                }
            }
        }
    }

    @Rule("R3")
    void anInjectedWritesBufferIsFreeOnReturnAndItMakesNoEntry() {
        long limit = info.limit(Limit.RMA_INJECT_SIZE);
        for (MemoryKind kind : kinds()) {
            for (long size : new long[] {Math.min(1, limit), limit}) {
                RemoteRegion region = remote.share(kind, limit + 1);
                Buffer source = local.buffer(kind, limit + 1).fill(size);
                local.post(e -> e.tryInjectWrite(peer(), region, 1, source.memory(), 0, size));
                source.clear();
                ByteBuffer expected = ByteBuffer.wrap(Payload.bytes(size, (int) size));
                testbed.driveUntil(
                        "the write",
                        () -> remote.bytesOf(region).slice(1, (int) size).equals(expected));
                remote.at(region, buffer -> buffer.check(1, size, size));
                assertThrows(
                        IllegalArgumentException.class,
                        () -> local.endpoint().tryInjectWrite(peer(), region, 0, source.memory(), 0, limit + 1));
            }
        }
        assertNothingMore();
    }

    @Rule("R4")
    void aWriteWithDataMakesAnEntryAtTheTargetOnceItsBytesAreThere() {
        demand("remote completion data", info.limit(Limit.DATA_SIZE) > 0, hints.atLeast(Limit.DATA_SIZE, 1));
        for (MemoryKind kind : kinds()) {
            for (long size : new long[] {1, 4 * KIB, 40 * KIB, 2 * MIB}) {
                RemoteRegion region = remote.share(kind, size);
                Transfer write = transfer(1)
                        .add(local.buffer(kind, size).fill(size).memory())
                        .addRemote(region, 0, size)
                        .data(0x7f);
                if (size == 1 && info.limit(Limit.RMA_INJECT_SIZE) > 0) {
                    local.post(e -> e.tryInjectWrite(write));
                } else {
                    write(write);
                    expect(1, CompletionFlag.WRITE, size);
                }
                Outcome notice = remote.next().success();
                remote.at(region, buffer -> buffer.check(size));
                assertTrue(
                        notice.is(CompletionFlag.REMOTE_WRITE) && notice.is(CompletionFlag.REMOTE_DATA),
                        notice::toString);
                assertEquals(List.of(0x7fL, size), List.of(notice.data(), notice.byteCount()));
            }
        }
        assertNothingMore();
    }

    @Rule(value = "R5", needs = Capability.MSG)
    void operationsOfNoBytesCompleteOnceAtEveryLevel() {
        for (MemoryKind kind : kinds()) {
            RemoteRegion region = remote.share(kind, 8);
            for (CompletionLevel level : CompletionLevel.values()) {
                Transfer empty = transfer(1).level(level).add(Memory.NONE).addRemote(region, 8, 0);
                local.transfer(remote, Message.plain(2, 0).at(level));
                read(empty);
                expect(1, CompletionFlag.READ, 0);
                write(empty);
                expect(1, CompletionFlag.WRITE, 0);
                if (info.limit(Limit.DATA_SIZE) > 0) {
                    write(empty.data(9));
                    expect(1, CompletionFlag.WRITE, 0);
                    assertEquals(9, remote.next().success().data());
                }
            }
            remote.at(region, Buffer::checkUntouched);
        }
        assertNothingMore();
    }

    @Rule("R6")
    void accessesKeepTheOrdersThatAreAdvertised() {
        need(Ordering.WRITE_AFTER_WRITE, Ordering.READ_AFTER_WRITE, Ordering.WRITE_AFTER_READ);
        for (MemoryKind kind : kinds()) {
            RemoteRegion region = remote.share(kind, MIB);
            Buffer seen = local.buffer(MemoryKind.NATIVE, 8);
            write(transfer(1).add(local.buffer(kind, MIB).fill(1).memory()).addRemote(region, 0, MIB));
            write(transfer(2).add(local.buffer(kind, 8).fill(2).memory()).addRemote(region, MIB - 8, 8));
            read(transfer(3).add(seen.memory()).addRemote(region, MIB - 8, 8));
            write(delivered(4).add(local.buffer(kind, MIB).fill(4).memory()).addRemote(region, 0, MIB));
            local.successes(4);
            seen.check(2);
            remote.at(region, buffer -> buffer.check(4));
        }
    }

    @Rule(value = "R6", needs = Capability.MSG)
    void aSendComesAfterAnEarlierWriteIfThatIsAdvertised() {
        need(Ordering.SEND_AFTER_WRITE);
        for (MemoryKind kind : kinds()) {
            RemoteRegion region = remote.share(kind, 6 * MIB);
            write(transfer(1).add(local.buffer(kind, 6 * MIB).fill(1).memory()).addRemote(region, 0, 6 * MIB));
            local.transfer(remote, Message.plain(2, 8));
            remote.at(region, buffer -> buffer.check(1));
        }
    }

    @Rule(value = "R7", needs = Capability.FENCE)
    void aFenceWaitsForAllEarlierOperationsToItsPeer() {
        for (MemoryKind kind : kinds()) {
            RemoteRegion data = remote.share(kind, 4 * MIB);
            RemoteRegion flag = remote.share(MemoryKind.ALLOCATED, 8);
            Memory source = local.buffer(MemoryKind.HEAP, 4 * MIB).fill(1).memory();
            for (int i = 0; i < 4; i++) {
                write(transfer(i).add(source, (long) i * MIB, MIB).addRemote(data, (long) i * MIB, MIB));
            }
            write(delivered(4).add(source, 0, 8).addRemote(flag, 0, 8).with(TransferFlag.FENCE));
            write(transfer(5).add(source, 0, 8).addRemote(flag, 0, 8));
            local.next(4).success();
            assertTrue(local.unread().stream().map(Outcome::context).toList().containsAll(List.of(0L, 1L, 2L, 3L)));
            remote.at(data, buffer -> buffer.check(1));
            local.successes(5);
        }
    }

    @Rule("R8")
    void bothFormsOfARegionReachIt() {
        RemoteRegion region = remote.share(MemoryKind.ALLOCATED, 64);
        remote.at(region, buffer -> buffer.fill(1));
        for (RemoteRegion copy :
                List.of(RemoteRegion.fromBytes(region.toBytes()), RemoteRegion.parse(region.toText()))) {
            assertEquals(region, copy);
            Buffer target = local.buffer(MemoryKind.HEAP, 64);
            local.post(e -> e.tryRead(peer(), copy, 0, target.memory(), 0, 64, 1));
            local.next().success();
            target.check(1);
        }
    }

    @Rule("S5")
    void anAbortedAccessEndsOnceAndLeavesItsBufferAlone() {

        for (long size : new long[] {8, 4 * MIB}) {
            RemoteRegion region = remote.share(MemoryKind.HEAP, size);
            remote.at(region, buffer -> buffer.fill(1));
            local.post(e -> e.tryRead(peer(), region, 0, local.allocate(1), 0, 1, 3));
            local.next(3).success();
            remote.setPaused(true);
            Buffer target = local.buffer(MemoryKind.NATIVE, size);
            Buffer source = local.buffer(MemoryKind.NATIVE, size).fill(1);
            local.post(e -> e.tryRead(peer(), region, 0, target.memory(), 0, size, 1));
            local.post(e -> e.tryWrite(peer(), region, 0, source.memory(), 0, size, 2));
            local.settle();
            for (long context = 1; context <= 2; context++) {
                assertTrue(local.endpoint().abort(peer(), context));
                assertFalse(local.endpoint().abort(peer(), context));
                local.next(context).failure(Errno.ECANCELED);
            }
            remote.setPaused(false);
            testbed.driveUntil(
                    "the transport to finish",
                    () -> local.endpoint().statistics().pendingOperations() == 0);

            target.checkUntouched();
        }
        assertNothingMore();
    }
}
