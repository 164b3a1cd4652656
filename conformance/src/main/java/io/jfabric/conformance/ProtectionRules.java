package io.jfabric.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jfabric.Capability;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Outcome;
import java.util.List;
import java.util.Set;

/** Section K: keys, bounds and access. */
abstract class ProtectionRules extends Rules {
    private static final Set<RemoteAccess> ALL = Set.of(RemoteAccess.values());

    ProtectionRules() {
        super(Capability.RMA);
    }

    private static RemoteRegion forge(RemoteRegion real, long size, long keyChange) {
        return RemoteRegion.of(
                real.owner(),
                size,
                ALL,
                real.baseAddress(),
                real.deviceKey() ^ keyChange,
                real.key() ^ keyChange,
                real.traits());
    }

    private Outcome write(RemoteRegion region, long offset, long size) {
        Memory source = local.buffer(MemoryKind.NATIVE, size).fill(1).memory();
        local.post(e -> e.tryWrite(transfer(1).add(source).addRemote(region, offset, size)));
        return local.next(1);
    }

    /** Reads, and fails the test if anything was. */
    private Outcome vainRead(RemoteRegion region, long offset, long size) {
        Buffer target = local.buffer(MemoryKind.NATIVE, size);
        local.post(e -> e.tryRead(peer(), region, offset, target.memory(), 0, size, 2));
        Outcome outcome = local.next(2);
        target.checkUntouched();
        return outcome;
    }

    @Rule("K1")
    void anAccessThatARegionDoesNotCoverThrows() {
        RemoteRegion readable = remote.share(MemoryKind.ALLOCATED, 64, RemoteAccess.READ);
        RemoteRegion writable = remote.share(MemoryKind.NATIVE, 64, RemoteAccess.WRITE);
        Memory memory = local.buffer(MemoryKind.NATIVE, 8).fill(1).memory();
        Endpoint endpoint = local.endpoint();
        assertThrows(IndexOutOfBoundsException.class, () -> endpoint.tryWrite(peer(), writable, 57, memory, 0, 8, 0));
        assertThrows(IndexOutOfBoundsException.class, () -> endpoint.tryRead(peer(), readable, -1, memory, 0, 8, 0));
        assertThrows(IllegalArgumentException.class, () -> endpoint.tryWrite(peer(), readable, 0, memory, 0, 8, 0));
        assertThrows(IllegalArgumentException.class, () -> endpoint.tryRead(peer(), writable, 0, memory, 0, 8, 0));
        assertThrows(
                IllegalArgumentException.class,
                () -> endpoint.tryWrite(local.peer(local), writable, 0, memory, 0, 8, 0));
        assertThrows(
                IllegalArgumentException.class,
                () -> endpoint.tryWrite(transfer(0).add(memory).addRemote(writable, 0, 9)));
        assertNothingMore();
        remote.at(readable, Buffer::checkUntouched);
        remote.at(writable, Buffer::checkUntouched);
    }

    @Rule("K2")
    void theOwnerRefusesAForgedLengthOrAccess() {
        for (MemoryKind kind : kinds()) {
            for (long size : new long[] {8, MIB}) {
                RemoteRegion real = remote.share(kind, size);
                RemoteRegion readable = remote.share(kind, size, RemoteAccess.READ);
                RemoteRegion writable = remote.share(kind, size, RemoteAccess.WRITE);
                write(forge(real, 2 * size, 0), 1, size).failure(Errno.EACCES);
                write(forge(readable, size, 0), 0, size).failure(Errno.EACCES);
                remote.at(real, Buffer::checkUntouched);
                remote.at(readable, Buffer::checkUntouched);

                write(real, 0, size).success();
                write(writable, 0, size).success();
                vainRead(forge(real, 2 * size, 0), 1, size).failure(Errno.EACCES);
                vainRead(forge(writable, size, 0), 0, size).failure(Errno.EACCES);
            }
        }
        assertNothingMore();
    }

    @Rule("K3")
    void aWrongKeyReadsAndWritesNothing() {
        for (MemoryKind kind : kinds()) {
            RemoteRegion real = remote.share(kind, 64);
            RemoteRegion guessed = forge(real, 64, 1 << 30);
            write(guessed, 0, 64).failure(Errno.ENOKEY, Errno.EACCES);
            remote.at(real, Buffer::checkUntouched);
            write(real, 0, 64).success();
            vainRead(guessed, 0, 64).failure(Errno.ENOKEY, Errno.EACCES);
        }
    }

    @Rule("K4")
    void closingARegionRevokesItsKey() {
        for (MemoryKind kind : kinds()) {
            for (long size : new long[] {8, MIB}) {
                RemoteRegion region = remote.share(kind, size);
                write(region, 0, size).success();
                remote.at(region, buffer -> {
                    buffer.clear();
                    buffer.region().close();
                });
                RemoteRegion successor = remote.share(kind, size);
                assertNotEquals(region.key(), successor.key());

                write(region, 0, size).failure(Errno.ENOKEY, Errno.EACCES);
                vainRead(region, 0, size).failure(Errno.ENOKEY, Errno.EACCES);
                remote.at(successor, Buffer::checkUntouched);
                if (kind != MemoryKind.ALLOCATED) {
                    remote.at(region, Buffer::checkUntouched);
                }
            }
        }
    }

    @Rule("K4")
    void anInjectToAClosedRegionFailsAndChangesNothing() {
        Memory source = local.buffer(MemoryKind.NATIVE, 8).fill(1).memory();
        for (MemoryKind kind :
                List.of(MemoryKind.HEAP, MemoryKind.NATIVE, MemoryKind.HEAP)) { // the first is a first contact
            RemoteRegion region = remote.share(kind, 8);
            remote.at(region, buffer -> buffer.region().close());
            local.post(e ->
                    e.tryInjectWrite(peer(), region, 0, source, 0, Math.min(8, info.limit(Limit.RMA_INJECT_SIZE))));
            local.next().failure(Errno.ENOKEY, Errno.EACCES);
            remote.at(region, Buffer::checkUntouched);
        }
        assertNothingMore();
    }

    @Rule(value = "K5", once = true)
    void onlyAnOpenRegionOfTheDomainIsSharedAndReadOnlyMemoryOnlyForReading() {
        Endpoint endpoint = local.endpoint();
        MemoryRegion readOnly =
                local.domain().register(Memory.wrap(local.allocate(8).segment().asReadOnly()));
        assertThrows(IllegalArgumentException.class, () -> endpoint.share(readOnly, RemoteAccess.WRITE));
        assertThrows(IllegalArgumentException.class, () -> endpoint.share(readOnly));
        assertEquals(endpoint.share(readOnly, RemoteAccess.READ), endpoint.share(readOnly, RemoteAccess.READ));
        assertThrows(
                IllegalArgumentException.class,
                () -> endpoint.share(testbed.open(hints).domain().allocate(8), RemoteAccess.READ));
        readOnly.close();
        assertThrows(IllegalStateException.class, () -> endpoint.share(readOnly, RemoteAccess.READ));
    }
}
