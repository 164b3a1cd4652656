package io.jfabric.hmem;

import static java.util.Objects.requireNonNull;

import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.hmem.spi.Allocation;
import io.jfabric.hmem.spi.MemoryDriver;
import io.jfabric.os.Linux;
import io.jfabric.os.Log;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Writes handles. The drivers' own are remembered by allocation, since making one can cost a descriptor. */
final class Exports {
    /** What stands for this process in its handles. */
    static final long SELF = Linux.randomLong();

    private static final int SLOTS = 1024;

    /** A slot for each allocation, modulo their number. A race only makes a handle twice. */
    private static final @Nullable Export[] RECENT = new Export[SLOTS];

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Export(String interfaceName, long id, long base, long byteSize, byte @Nullable [] handle) {
        boolean isOf(String name, Allocation owner) {
            return id == owner.id()
                    && base == owner.base()
                    && byteSize == owner.byteSize()
                    && interfaceName.equals(name);
        }
    }

    private Exports() {}

    static boolean write(Memory memory, long offset, long count, MemorySegment target, long at) {
        try (DeviceCopier copier = DeviceCopier.take()) {
            MemoryDriver driver = copier.locate(memory, offset, count);
            Allocation owner = copier.owner;
            String name = requireNonNull(memory.deviceId()).interfaceName();
            byte[] handle = driversHandle(driver, name, owner);
            if (handle == null) {
                return false;
            }
            HandleLayout.set(target, at, HandleLayout.EXPORTER, SELF);
            HandleLayout.set(target, at, HandleLayout.ID, owner.id());
            HandleLayout.set(target, at, HandleLayout.BASE, owner.base());
            HandleLayout.set(target, at, HandleLayout.SIZE, owner.byteSize());
            HandleLayout.set(target, at, HandleLayout.OFFSET, memory.devicePointer() + offset - owner.base());
            HandleLayout.setInterface(target, at, name, handle);
            return true;
        } catch (FabricException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private static byte @Nullable [] driversHandle(MemoryDriver driver, String name, Allocation owner) {
        int slot =
                (int) (owner.id() + Long.hashCode(owner.base() * 0x9E3779B97F4A7C15L) + name.hashCode()) & (SLOTS - 1);
        Export known = RECENT[slot];
        if (known == null || !known.isOf(name, owner)) {
            byte[] handle = null;
            try {
                driver.prepareForPeers(owner);
                handle = driver.export(owner);
            } catch (FabricException e) {
                new Log("io.jfabric.hmem").log(Level.DEBUG, "an allocation cannot be shared: " + e.getMessage());
            }
            known = new Export(name, owner.id(), owner.base(), owner.byteSize(), handle);
            RECENT[slot] = known;
        } else if (known.handle() != null) {
            driver.renew(owner, known.handle());
        }
        return known.handle();
    }
}
