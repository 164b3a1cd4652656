package io.jfabric.verbs;

import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import io.jfabric.hmem.spi.DmaBuf;
import io.jfabric.net.device.Registration;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.os.Scopes;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** An open card with its protection domain, in which memory is registered. Any thread may use it. */
public final class ProtectionDomain implements AutoCloseable {
    public final Verbs verbs;
    public final long context;
    public final long pointer;
    private final Resources resources;
    private final Set<MemoryRegionHandle> open = ConcurrentHashMap.newKeySet();
    private final Runnable onArenaClosing = this::deregisterFreed;

    /** Opens a card for itself, or throws an {@link OsException}. */
    public ProtectionDomain(Verbs verbs, String card) {
        this(verbs, resources -> resources.own(verbs.open(card), "ibv_close_device"));
    }

    /** Makes a further domain in an open card, which must outlive it. */
    public ProtectionDomain(Verbs verbs, long context) {
        this(verbs, _ -> context);
    }

    private ProtectionDomain(Verbs verbs, ToLongFunction<Resources> card) {
        this.verbs = verbs;
        resources = new Resources(verbs);
        context = card.applyAsLong(resources);
        try {
            pointer = resources.own(verbs.get("ibv_alloc_pd").create(context, 0, 0, 0), "ibv_dealloc_pd");
        } catch (OsException e) {
            resources.close();
            throw e;
        }
        Scopes.addListener(onArenaClosing);
    }

    /** Registers a program's memory if it can. A GPU's memory can be registered where its driver lends it to the card. */
    public @Nullable Registration tryRegister(Memory memory, boolean peersRead, boolean peersWrite) {
        int access = (memory.isReadOnly() ? 0 : Abi.IBV_ACCESS_LOCAL_WRITE)
                | (peersRead ? Abi.IBV_ACCESS_REMOTE_READ : 0)
                | (peersWrite ? Abi.IBV_ACCESS_REMOTE_WRITE : 0);
        try {
            return memory.isNative() || memory.isDevice() ? register(memory, access) : null;
        } catch (OsException | IllegalStateException e) {
            new Log("io.jfabric.verbs").log(Level.DEBUG, "cannot register " + memory + ": " + e.getMessage());
            return null;
        }
    }

    /** Registers memory with {@code IBV_ACCESS_} flags, or throws an {@link OsException}. */
    public Registration register(Memory memory, int access) {
        boolean isOnCard = NicBlock.DEVICE.equals(memory.deviceId());
        long region = isOnCard
                ? registerOnCard(memory, access)
                : memory.isDevice()
                        ? registerDevice(memory, access)
                        : verbs.get("ibv_reg_mr")
                                .create(pointer, memory.segment().address(), memory.byteSize(), access);
        MemoryRegionHandle handle = new MemoryRegionHandle(region, memory);
        Registration registration = new Registration(
                memory,
                Struct.intAt(region + Abi.IbvMr.LKEY),
                Integer.toUnsignedLong(Struct.intAt(region + Abi.IbvMr.RKEY)) | (isOnCard ? NicBlock.ZERO_BASED : 0),
                handle::close);
        open.add(handle);
        if (!memory.isDevice()) {
            boolean _ = Scopes.watch(memory.segment());
        }
        return registration;
    }

    /** An {@code ibv_mr}. The card would go on using its pages after their arena has closed, whatever they then hold. */
    private final class MemoryRegionHandle {
        private final long region;
        private final MemorySegment.Scope scope;

        MemoryRegionHandle(long region, Memory memory) {
            this.region = region;
            scope = (memory.isDevice() ? MemorySegment.NULL : memory.segment()).scope();
        }

        synchronized void close() {
            if (open.remove(this)) {
                verbs.get("ibv_dereg_mr").call(region);
            }
        }
    }

    private void deregisterFreed() {
        open.stream().filter(handle -> !handle.scope.isAlive()).forEach(MemoryRegionHandle::close);
    }

    /** A registration of the middle of a block would count from there, and not as the block's pointers do. */
    private long registerOnCard(Memory memory, int access) {
        NicBlock block = NicBlock.at(memory.devicePointer());
        if (block == null || block.context != context || block.pointer != memory.devicePointer()) {
            throw new OsException("ibv_reg_dm_mr", OsException.EINVAL);
        }
        return block.register(pointer, memory.byteSize(), access);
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
            new Log("io.jfabric.verbs")
                    .log(Level.DEBUG, "cannot register " + memory + " as a dma-buf: " + e.getMessage());
        }
        return verbs.get("ibv_reg_mr").create(pointer, memory.devicePointer(), memory.byteSize(), access);
    }

    @Override
    public void close() {
        Scopes.removeListener(onArenaClosing);
        resources.close();
    }
}
