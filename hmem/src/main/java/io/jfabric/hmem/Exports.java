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

    /** A slot for each allocation id, modulo their number. A race only makes a handle twice. */
    private static final @Nullable Export[] RECENT = new Export[SLOTS];

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Export(String interfaceName, long id, byte @Nullable [] handle) {}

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
        int slot = (int) (owner.id() + name.hashCode()) & (SLOTS - 1);
        Export known = RECENT[slot];
        if (known == null || known.id() != owner.id() || !known.interfaceName().equals(name)) {
            byte[] handle = null;
            try {
                handle = driver.export(owner);
            } catch (FabricException e) {
                new Log("io.jfabric.hmem").log(Level.DEBUG, "an allocation cannot be shared: " + e.getMessage());
            }
            known = new Export(name, owner.id(), handle);
            RECENT[slot] = known;
        }
        return known.handle();
    }
}
