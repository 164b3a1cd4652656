package io.jfabric.net.socket;

import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.net.device.Registration;
import io.jfabric.os.Linux;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The registrations that peers may use, under random keys of 64 bits. */
final class KeyTable {
    record Grant(Registration registration, Set<RemoteAccess> access) {}

    private final KeyedQueues slotByKey = new KeyedQueues();
    private final List<@Nullable Grant> grants = new ArrayList<>();
    private final BitSet used = new BitSet();

    private final Flusher flusher;
    private final Runnable takeBack = this::takeBack;

    KeyTable(Flusher flusher) {
        this.flusher = flusher;
    }

    /** Waits until the flusher has left some memory, which it finds closed from then on. */
    private void takeBack() {
        flusher.enter();
        flusher.exit();
    }

    Registration register(Memory memory, Set<RemoteAccess> access) {
        if (access.isEmpty()) {
            return new Registration(memory, 0, 0, takeBack);
        }
        long key = Linux.randomLong();
        int slot = used.nextClearBit(0);
        Registration registration = new Registration(memory, 0, key, () -> {
            takeBack();
            slotByKey.remove(key, 0, slot);
            grants.set(slot, null);
            used.clear(slot);
        });
        if (slot == grants.size()) {
            grants.add(null);
        }
        used.set(slot);
        grants.set(slot, new Grant(registration, Set.copyOf(access)));
        slotByKey.add(key, 0, slot);
        return registration;
    }

    @Nullable
    Grant find(long key) {
        int slot = slotByKey.first(key, 0);
        return slot == KeyedQueues.NONE ? null : grants.get(slot);
    }
}
