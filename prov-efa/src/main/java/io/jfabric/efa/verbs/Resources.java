package io.jfabric.efa.verbs;

import io.jfabric.Memory;
import io.jfabric.efa.device.Registration;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import java.util.ArrayDeque;
import java.util.Deque;

/** What has been made through the libraries, to be destroyed in the reverse order. */
final class Resources implements AutoCloseable {
    final Verbs verbs;
    final long context;
    private final Deque<Runnable> undo = new ArrayDeque<>();

    Resources(Verbs verbs, String card) {
        this.verbs = verbs;
        context = own(verbs.open(card), "ibv_close_device");
    }

    long own(long object, String destructor) {
        Routine destroy = verbs.get(destructor);
        atClose(() -> destroy.call(object));
        return object;
    }

    void atClose(Runnable action) {
        undo.push(action);
    }

    long newProtectionDomain() {
        return own(verbs.get("ibv_alloc_pd").create(context, 0, 0, 0), "ibv_dealloc_pd");
    }

    /** Registers memory with {@code IBV_ACCESS_} flags, or throws an {@link OsException}. */
    Registration register(long domain, Memory memory, int access) {
        long address =
                memory.isDevice() ? memory.devicePointer() : memory.segment().address();
        long region = verbs.get("ibv_reg_mr").create(domain, address, memory.byteSize(), access);
        Routine deregister = verbs.get("ibv_dereg_mr");
        return new Registration(
                memory,
                Struct.intAt(region + Abi.IbvMr.LKEY),
                Integer.toUnsignedLong(Struct.intAt(region + Abi.IbvMr.RKEY)),
                () -> deregister.call(region));
    }

    @Override
    public void close() {
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
    }
}
