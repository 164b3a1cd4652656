package io.jfabric.efa.verbs;

import io.jfabric.Memory;
import io.jfabric.efa.device.Registration;
import io.jfabric.hmem.Hmem;
import io.jfabric.hmem.spi.DmaBuf;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import java.lang.System.Logger.Level;

/** An open card with its protection domain, in which memory is registered. Any thread may use it. */
final class ProtectionDomain implements AutoCloseable {
    final Verbs verbs;
    final long context;
    final long pointer;
    private final Resources resources;

    /** Opens a card, or throws an {@link OsException}. */
    ProtectionDomain(Verbs verbs, String card) {
        this.verbs = verbs;
        resources = new Resources(verbs);
        context = resources.own(verbs.open(card), "ibv_close_device");
        try {
            pointer = resources.own(verbs.get("ibv_alloc_pd").create(context, 0, 0, 0), "ibv_dealloc_pd");
        } catch (OsException e) {
            resources.close();
            throw e;
        }
    }

    /** Registers memory with {@code IBV_ACCESS_} flags, or throws an {@link OsException}. */
    Registration register(Memory memory, int access) {
        long region = memory.isDevice()
                ? registerDevice(memory, access)
                : verbs.get("ibv_reg_mr").create(pointer, memory.segment().address(), memory.byteSize(), access);
        Routine deregister = verbs.get("ibv_dereg_mr");
        return new Registration(
                memory,
                Struct.intAt(region + Abi.IbvMr.LKEY),
                Integer.toUnsignedLong(Struct.intAt(region + Abi.IbvMr.RKEY)),
                () -> deregister.call(region));
    }

    /** A dma-buf needs Linux 5.12 and a driver that exports one. Registering by address needs a driver that lends its pages. */
    private long registerDevice(Memory memory, int access) {
        try (DmaBuf buffer = Hmem.prepareForCard(memory).orElse(null)) {
            if (buffer != null) {
                return verbs.get("ibv_reg_dmabuf_mr")
                        .create(
                                pointer,
                                buffer.offset(),
                                memory.byteSize(),
                                memory.devicePointer(),
                                buffer.descriptor(),
                                access);
            }
        } catch (OsException e) {
            new Log("io.jfabric.efa")
                    .log(Level.DEBUG, "cannot register " + memory + " as a dma-buf: " + e.getMessage());
        }
        return verbs.get("ibv_reg_mr").create(pointer, memory.devicePointer(), memory.byteSize(), access);
    }

    @Override
    public void close() {
        resources.close();
    }
}
