package io.jfabric.hmem.driver;

import static io.jfabric.hmem.driver.LevelZeroApi.check;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.hmem.spi.Allocation;
import io.jfabric.hmem.spi.DmaBuf;
import io.jfabric.hmem.spi.MemoryDriver;
import io.jfabric.os.Descriptor;
import io.jfabric.os.OsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The GPUs of the first Level Zero driver. A pointer is sought in each context that is known. */
final class LevelZeroDriver implements MemoryDriver {
    private static final long TYPE = LevelZeroApi.offset(LevelZeroApi.MEMORY_ALLOCATION_PROPERTIES, "type");
    private static final long ID = LevelZeroApi.offset(LevelZeroApi.MEMORY_ALLOCATION_PROPERTIES, "id");
    private static final int ALIGNMENT = 64;

    /** The first word of a scratch after the structure at its start. */
    private static final int RESULT = 8;

    /** Where Intel's newer drivers put the exporter's process id in a handle, and then fetch its descriptor alone. */
    private static final int HANDLE_PID = 16;

    /** Where they put the offset of a small allocation in its pool. */
    private static final int HANDLE_POOL_OFFSET = 8;

    private final NativeLibrary library;
    private final long driver;
    private final long[] devices;
    private final Map<Long, Descriptor> openedFiles = new ConcurrentHashMap<>();
    private volatile List<LevelZeroContext> contexts = List.of();
    private long ownContext;

    /** Whether a second export gives the same descriptor, or {@code null} before the first. Older drivers open a new descriptor each time. */
    private volatile @Nullable Boolean repeatsHandles;

    private LevelZeroDriver(NativeLibrary library, long driver, long[] devices) {
        this.library = library;
        this.driver = driver;
        this.devices = devices;
    }

    static MemoryDriver load() {
        NativeLibrary library =
                Libraries.bind(LevelZeroApi.class, "libze_loader.so.1", "install the Level Zero loader and a driver");
        check("zeInit", LevelZeroApi.zeInit(LevelZeroApi.ZE_INIT_FLAG_GPU_ONLY));
        try (Scratch out = Scratch.take();
                Arena arena = Arena.ofConfined()) {
            out.set(0, 1);
            check("zeDriverGet", LevelZeroApi.zeDriverGet(out.address(0), out.address(1)));
            if (out.get(0) > 0) {
                check("zeDeviceGet", LevelZeroApi.zeDeviceGet(out.get(1), out.address(2), 0));
            }
            if (out.get(2) == 0) {
                throw new FabricException(Errno.ENOSYS, "the driver has no device");
            }
            MemorySegment devices = arena.allocate(JAVA_LONG, out.get(2));
            check("zeDeviceGet", LevelZeroApi.zeDeviceGet(out.get(1), out.address(2), devices.address()));
            return new LevelZeroDriver(library, out.get(1), devices.toArray(JAVA_LONG));
        }
    }

    @Override
    public int deviceCount() {
        return devices.length;
    }

    private synchronized long ownContext() {
        if (ownContext == 0) {
            try (Scratch scratch = Scratch.take()) {
                scratch.set(0, LevelZeroApi.ZE_STRUCTURE_TYPE_CONTEXT_DESC);
                check(
                        "zeContextCreate",
                        LevelZeroApi.zeContextCreate(driver, scratch.address(0), scratch.address(RESULT)));
                ownContext = scratch.get(RESULT);
                adoptContext(ownContext);
            }
        }
        return ownContext;
    }

    @Override
    public synchronized void adoptContext(long context) {
        contexts = Stream.concat(contexts.stream(), Stream.of(new LevelZeroContext(context, devices)))
                .toList();
    }

    @Override
    public synchronized void releaseContext(long context) {
        List<LevelZeroContext> rest = new ArrayList<>(contexts);
        LevelZeroContext released = context(context);
        rest.remove(released);
        contexts = List.copyOf(rest);
        released.destroyLists();
    }

    private LevelZeroContext context(long handle) {
        List<LevelZeroContext> known = contexts;
        for (int i = 0; i < known.size(); i++) {
            if (known.get(i).handle == handle) {
                return known.get(i);
            }
        }
        throw new FabricException(Errno.EFAULT, "the memory's context has been released");
    }

    @Override
    public long allocate(int device, long byteSize) {
        try (Scratch scratch = Scratch.take()) {
            scratch.set(0, LevelZeroApi.ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
            check(
                    "zeMemAllocDevice",
                    LevelZeroApi.zeMemAllocDevice(
                            ownContext(),
                            scratch.address(0),
                            byteSize,
                            ALIGNMENT,
                            devices[device],
                            scratch.address(RESULT)));
            return scratch.get(RESULT);
        }
    }

    @Override
    public void free(int device, long pointer) {
        check("zeMemFree", LevelZeroApi.zeMemFree(ownContext(), pointer));
    }

    @Override
    public boolean identify(long pointer, Allocation result) {
        List<LevelZeroContext> known = contexts;
        for (int i = 0; i < known.size(); i++) {
            if (identify(known.get(i).handle, pointer, result)) {
                return true;
            }
        }
        return false;
    }

    private boolean identify(long context, long pointer, Allocation result) {
        try (Scratch out = Scratch.take()) {
            out.set(0, LevelZeroApi.ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
            int status = LevelZeroApi.zeMemGetAllocProperties(context, pointer, out.address(0), out.address(RESULT));
            int type = status == LevelZeroApi.ZE_RESULT_SUCCESS ? out.bytes.get(JAVA_INT, TYPE) : 0;
            if (type != LevelZeroApi.ZE_MEMORY_TYPE_DEVICE && type != LevelZeroApi.ZE_MEMORY_TYPE_SHARED) {
                return false;
            }
            if (LevelZeroApi.zeMemGetAddressRange(context, pointer, out.address(RESULT + 1), out.address(RESULT + 2))
                    != LevelZeroApi.ZE_RESULT_SUCCESS) {
                return false; // a free part of a pool
            }
            int device = devices.length - 1; // down to 0 for shared memory that has none
            while (device > 0 && devices[device] != out.get(RESULT)) {
                device--;
            }
            result.set(device, context, out.bytes.get(JAVA_LONG, ID), out.get(RESULT + 1), out.get(RESULT + 2));
            return true;
        }
    }

    @Override
    public void copyIn(Allocation owner, long pointer, long hostAddress, long byteCount) {
        context(owner.context()).copy(owner.device(), pointer, hostAddress, byteCount);
    }

    @Override
    public void copyOut(Allocation owner, long pointer, long hostAddress, long byteCount) {
        context(owner.context()).copy(owner.device(), hostAddress, pointer, byteCount);
    }

    /** A list reaches only its own context's memory, and not always another device's. */
    @Override
    public boolean copy(Allocation sourceOwner, long source, Allocation targetOwner, long target, long byteCount) {
        if (sourceOwner.context() != targetOwner.context() || sourceOwner.device() != targetOwner.device()) {
            return false;
        }
        context(targetOwner.context()).copy(targetOwner.device(), target, source, byteCount);
        return true;
    }

    @Override
    public boolean pin(int device, long hostAddress, long byteSize) {
        return callExtension("zexDriverImportExternalPointer", driver, hostAddress, byteSize);
    }

    @Override
    public void unpin(int device, long hostAddress) {
        callExtension("zexDriverReleaseImportedPointer", driver, hostAddress);
    }

    private boolean callExtension(String name, Object... arguments) {
        try (Scratch out = Scratch.take()) {
            if (LevelZeroApi.zeDriverGetExtensionFunctionAddress(driver, name, out.address(0))
                    != LevelZeroApi.ZE_RESULT_SUCCESS) {
                return false;
            }
            check(name, Function.getFunction(new Pointer(out.get(0))).invokeInt(arguments));
            return true;
        }
    }

    @Override
    public Optional<String> pciAddress(int device) {
        try (Scratch out = Scratch.take()) {
            out.set(0, LevelZeroApi.ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES);
            if (library.getFunction("zeDevicePciGetPropertiesExt")
                            .invokeInt(new Object[] {devices[device], out.address(0)})
                    != LevelZeroApi.ZE_RESULT_SUCCESS) {
                return Optional.empty();
            }
            int[] parts = out.bytes
                    .asSlice(LevelZeroApi.offset(LevelZeroApi.PCI_EXT_PROPERTIES, "address"))
                    .toArray(JAVA_INT);
            return Optional.of("%04x:%02x:%02x.%x".formatted(parts[0], parts[1], parts[2], parts[3]));
        } catch (UnsatisfiedLinkError olderLoader) {
            return Optional.empty();
        }
    }

    /** The descriptor is that of the whole pool, if the allocation is in one, and stays the driver's. */
    @Override
    public Optional<DmaBuf> exportDmaBuf(Allocation allocation, long pointer, long byteCount) {
        try (Scratch out = Scratch.take()) {
            long file = (long) RESULT * Long.BYTES;
            out.set(0, LevelZeroApi.ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
            out.set(1, out.address(RESULT));
            out.set(RESULT, LevelZeroApi.ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD);
            out.bytes.set(
                    JAVA_INT,
                    file + LevelZeroApi.offset(LevelZeroApi.EXTERNAL_MEMORY_EXPORT_FD, "flags"),
                    LevelZeroApi.ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF);
            if (LevelZeroApi.zeMemGetAllocProperties(
                            allocation.context(), allocation.base(), out.address(0), out.address(2 * RESULT))
                    != LevelZeroApi.ZE_RESULT_SUCCESS) {
                return Optional.empty();
            }
            int descriptor =
                    out.bytes.get(JAVA_INT, file + LevelZeroApi.offset(LevelZeroApi.EXTERNAL_MEMORY_EXPORT_FD, "fd"));
            return Optional.of(
                    new DmaBuf(descriptor, offsetInPool(allocation) + pointer - allocation.base(), () -> {}));
        } catch (FabricException noIpc) {
            return Optional.empty();
        }
    }

    /** The drivers that open a descriptor for each export have no pools. */
    private long offsetInPool(Allocation allocation) {
        return Objects.equals(repeatsHandles, false)
                ? 0
                : MemorySegment.ofArray(export(allocation)).get(JAVA_LONG_UNALIGNED, HANDLE_POOL_OFFSET);
    }

    @Override
    public byte[] export(Allocation allocation) {
        byte[] handle = writeHandle(allocation, new byte[HANDLE_BYTES]);
        if (repeatsHandles == null) {
            repeatsHandles = Arrays.equals(
                    handle, 0, Integer.BYTES, writeHandle(allocation, new byte[HANDLE_BYTES]), 0, Integer.BYTES);
        }
        return handle;
    }

    /** A pool has one descriptor, which the driver closes once there have been as many frees in the pool as exports. */
    @Override
    public void renew(Allocation allocation, byte[] handle) {
        if (Objects.equals(repeatsHandles, true)) {
            var _ = writeHandle(allocation, handle);
        }
    }

    private static byte[] writeHandle(Allocation allocation, byte[] handle) {
        try (Scratch out = Scratch.take()) {
            check(
                    "zeMemGetIpcHandle",
                    LevelZeroApi.zeMemGetIpcHandle(allocation.context(), allocation.base(), out.address(0)));
            MemorySegment.copy(out.bytes, JAVA_BYTE, 0, handle, 0, HANDLE_BYTES);
            return handle;
        }
    }

    /** A handle starts with a descriptor of the exporter's, for which older drivers expect one of ours. */
    @Override
    public long open(byte[] handle, int pid, Allocation near) {
        ByteBuffer fields = ByteBuffer.wrap(handle).order(ByteOrder.nativeOrder());
        int namedPid = fields.getInt(HANDLE_PID);
        if (namedPid != 0 && namedPid != pid) {
            throw new FabricException(Errno.EACCES, "the exporter is in another PID namespace");
        }
        Descriptor file = namedPid == 0 ? fetchDescriptor(pid, fields.getInt(0)) : null;
        try (Scratch out = Scratch.take()) {
            if (file != null) {
                fields.putInt(0, file.number());
            }
            int status = LevelZeroApi.zeMemOpenIpcHandle(
                    near.context(), devices[near.device()], new Libraries.Handle(handle), 0, out.address(0));
            Allocation opened = new Allocation(); // which is the whole pool of a small allocation
            boolean kept = file != null
                    && status == LevelZeroApi.ZE_RESULT_SUCCESS
                    && identify(near.context(), out.get(0), opened)
                    && openedFiles.putIfAbsent(opened.base(), file) == null;
            if (file != null && !kept) {
                file.close();
            }
            check("zeMemOpenIpcHandle", status);
            return out.get(0);
        }
    }

    private static Descriptor fetchDescriptor(int pid, int number) {
        try {
            return Descriptor.copyFrom(pid, number);
        } catch (OsException e) {
            throw new FabricException(Errno.EACCES, String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public void close(Allocation opened) {
        try (Descriptor _ = openedFiles.remove(opened.base())) {
            check("zeMemCloseIpcHandle", LevelZeroApi.zeMemCloseIpcHandle(opened.context(), opened.base()));
        }
    }
}
