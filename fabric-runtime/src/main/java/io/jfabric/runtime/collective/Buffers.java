package io.jfabric.runtime.collective;

import io.jfabric.Memory;
import io.jfabric.os.Scopes;
import io.jfabric.runtime.Values;
import org.jspecify.annotations.Nullable;

/**
 * Checks the application's buffers, and makes those that are confined to a thread usable by whichever thread polls. A
 * blocking call uses their address, since their owner cannot free them meanwhile. A request uses a copy.
 */
final class Buffers {
    private final WeakCache<Memory> aliases = new WeakCache<>();
    private final boolean takesDevices;

    Buffers(boolean takesDevices) {
        this.takesDevices = takesDevices;
    }

    /** Throws unless this thread can send some values, or receive into them. */
    void check(Values values, boolean isWritten) {
        Memory memory = values.memory();
        if (!memory.isAlive() || (memory.isDevice() && !takesDevices)) {
            throw new IllegalStateException(
                    memory.isAlive() ? "the job's provider has no HMEM" : "the memory has been closed");
        }
        if (isWritten && memory.isReadOnly()) {
            throw new IllegalArgumentException("the target is read-only");
        }
        if (memory.isNative() && !memory.segment().isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("the memory is confined to another thread");
        }
    }

    static boolean isConfined(Memory memory) {
        return memory.isNative() && Scopes.isConfined(memory.segment());
    }

    /** Returns memory in which any thread can use some values as they lie, or {@code null} if they must be copied. */
    @Nullable
    Memory inPlace(Values values, boolean blocks) {
        Memory memory = values.memory();
        if (!values.isContiguous()) {
            return null;
        }
        if (!isConfined(memory)) {
            return memory;
        }
        // Only a mapped file's own segment notices that the file has shrunk.
        return blocks && !memory.segment().isMapped() ? aliases.of(memory, Buffers::alias) : null;
    }

    private static Memory alias(Memory confined) {
        return Memory.wrap(Scopes.unconfined(confined.segment()));
    }
}
