package io.jfabric.hmem.driver;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.hmem.spi.Allocation;
import io.jfabric.hmem.spi.CopyStream;
import io.jfabric.hmem.spi.DmaBuf;
import io.jfabric.hmem.spi.MemoryDriver;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Linux;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * CUDA's driver API. Each call pushes the context that owns its pointer, and pops it again.
 *
 * <p>The context stack belongs to the carrier thread. Nothing between a push and its pop can block in Java, so a
 * virtual thread cannot change carriers there.
 */
final class CudaDriver implements MemoryDriver {
    private static final int[] ATTRIBUTES = {
        CudaApi.CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CudaApi.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CudaApi.CU_POINTER_ATTRIBUTE_CONTEXT,
        CudaApi.CU_POINTER_ATTRIBUTE_BUFFER_ID,
        CudaApi.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CudaApi.CU_POINTER_ATTRIBUTE_RANGE_SIZE
    };

    /** The stream of the synchronous copies, which comes after the application's work on its blocking streams. */
    static final long DEFAULT_STREAM = 0;

    private final MemorySegment attributes = Arena.global().allocateFrom(JAVA_INT, ATTRIBUTES);

    /** Where a popped context goes. Nobody reads it. */
    private final long discard = Arena.global().allocate(JAVA_LONG).address();

    /** Each is retained on first need, and for good. */
    private final AtomicLongArray primaryContexts;

    private final NativeLibrary library;

    private CudaDriver(NativeLibrary library, int deviceCount) {
        this.library = library;
        primaryContexts = new AtomicLongArray(deviceCount);
    }

    static MemoryDriver load() {
        NativeLibrary library = Libraries.bind(CudaApi.class, "libcuda.so.1", "install NVIDIA's driver");
        check("cuInit", CudaApi.cuInit(0));
        try (Scratch count = Scratch.take()) {
            check("cuDeviceGetCount", CudaApi.cuDeviceGetCount(count.address(0)));
            if (count.get(0) == 0) {
                throw new FabricException(Errno.ENOSYS, "the driver has no device");
            }
            return new CudaDriver(library, (int) count.get(0));
        }
    }

    @Override
    public int deviceCount() {
        return primaryContexts.length();
    }

    private long primaryContext(int device) {
        if (primaryContexts.get(device) == 0) {
            try (Scratch out = Scratch.take()) {
                check("cuDeviceGet", CudaApi.cuDeviceGet(out.address(0), device));
                check("cuDevicePrimaryCtxRetain", CudaApi.cuDevicePrimaryCtxRetain(out.address(1), (int) out.get(0)));
                primaryContexts.set(device, out.get(1));
            }
        }
        return primaryContexts.get(device);
    }

    @Override
    public long allocate(int device, long byteSize) {
        try (Scratch out = Scratch.take()) {
            push(primaryContext(device));
            pop("cuMemAlloc", CudaApi.cuMemAlloc_v2(out.address(0), byteSize));
            return out.get(0);
        }
    }

    @Override
    public void free(int device, long pointer) {
        push(primaryContext(device));
        pop("cuMemFree", CudaApi.cuMemFree_v2(pointer));
    }

    @Override
    public boolean identify(long pointer, Allocation result) {
        return typeOf(pointer, result) == CudaApi.CU_MEMORYTYPE_DEVICE;
    }

    boolean isPinned(long hostAddress) {
        return typeOf(hostAddress, null) == CudaApi.CU_MEMORYTYPE_HOST;
    }

    /** Returns a pointer's type of memory, which is 0 if the driver does not know it. */
    private long typeOf(long pointer, @Nullable Allocation result) {
        try (Scratch out = Scratch.take()) {
            for (int i = 0; i < ATTRIBUTES.length; i++) {
                out.set(ATTRIBUTES.length + i, out.address(i));
            }
            int status = CudaApi.cuPointerGetAttributes(
                    ATTRIBUTES.length, attributes.address(), out.address(ATTRIBUTES.length), pointer);
            if (status == CudaApi.CUDA_ERROR_INVALID_VALUE || status == CudaApi.CUDA_ERROR_INVALID_CONTEXT) {
                return 0;
            }
            check("cuPointerGetAttributes", status);
            if (result != null) {
                result.set((int) out.get(1), out.get(2), out.get(3), out.get(4), out.get(5));
            }
            return out.get(0);
        }
    }

    @Override
    public void copyIn(Allocation owner, long pointer, long hostAddress, long byteCount) {
        push(owner);
        pop("cuMemcpyHtoD", finished(CudaApi.cuMemcpyHtoD_v2(pointer, hostAddress, byteCount)));
    }

    @Override
    public void copyOut(Allocation owner, long pointer, long hostAddress, long byteCount) {
        push(owner);
        pop("cuMemcpyDtoH", CudaApi.cuMemcpyDtoH_v2(hostAddress, pointer, byteCount));
    }

    @Override
    public boolean copy(Allocation sourceOwner, long source, Allocation targetOwner, long target, long byteCount) {
        push(targetOwner);
        pop("cuMemcpyDtoD", finished(CudaApi.cuMemcpyDtoD_v2(target, source, byteCount)));
        return true;
    }

    /** Despite their names, the synchronous copies to a device may return before the bytes are there. */
    private static int finished(int status) {
        return status == CudaApi.CUDA_SUCCESS ? CudaApi.cuStreamSynchronize(DEFAULT_STREAM) : status;
    }

    @Override
    public boolean pin(int device, long hostAddress, long byteSize) {
        push(primaryContext(device));
        pop(
                "cuMemHostRegister",
                CudaApi.cuMemHostRegister_v2(hostAddress, byteSize, CudaApi.CU_MEMHOSTREGISTER_PORTABLE));
        return true;
    }

    @Override
    public void unpin(int device, long hostAddress) {
        push(primaryContext(device));
        pop("cuMemHostUnregister", CudaApi.cuMemHostUnregister(hostAddress));
    }

    @Override
    public boolean gainsFromStaging(long hostAddress) {
        return !isPinned(hostAddress);
    }

    @Override
    public Optional<CopyStream> openStream(Allocation near, long hostAddress, long byteSize, int slots) {
        return Optional.of(new CudaStream(this, contextOf(near), hostAddress, byteSize, slots));
    }

    @Override
    public Optional<String> pciAddress(int device) {
        try (Scratch out = Scratch.take()) {
            check("cuDeviceGet", CudaApi.cuDeviceGet(out.address(0), device));
            check("cuDeviceGetPCIBusId", CudaApi.cuDeviceGetPCIBusId(out.address(1), HANDLE_BYTES, (int) out.get(0)));
            return Optional.of(out.bytes.getString(Long.BYTES).toLowerCase(Locale.ROOT));
        }
    }

    /** Memory from a pool or from {@code cuMemMap} refuses the attribute, so its user must synchronise. */
    @Override
    public void prepareForPeers(Allocation allocation) {
        try (Scratch yes = Scratch.take()) {
            yes.set(0, 1);
            push(allocation);
            int _ = CudaApi.cuPointerSetAttribute(
                    yes.address(0), CudaApi.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, allocation.base());
            pop("cuStreamSynchronize", CudaApi.cuStreamSynchronize(DEFAULT_STREAM));
        }
    }

    /** The call came with CUDA 11.7. Where the GPU also has a faster link to the processor, a card needs the flag that older drivers refuse. */
    @Override
    public Optional<DmaBuf> exportDmaBuf(Allocation allocation, long pointer, long byteCount) {
        long start = pointer & -Linux.pageSize();
        long length = (pointer + byteCount - start + Linux.pageSize() - 1) & -Linux.pageSize();
        try (Scratch out = Scratch.take()) {
            Function export = library.getFunction("cuMemGetHandleForAddressRange");
            for (long flags : new long[] {CudaApi.CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE, 0}) {
                push(allocation);
                int status = export.invokeInt(
                        new Object[] {out.address(0), start, length, CudaApi.CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, flags
                        });
                pop("cuMemGetHandleForAddressRange", CudaApi.CUDA_SUCCESS);
                if (status == CudaApi.CUDA_SUCCESS) {
                    return Optional.of(
                            new DmaBuf((int) out.get(0), pointer - start, Descriptor.adopt((int) out.get(0))::close));
                }
            }
            return Optional.empty();
        } catch (UnsatisfiedLinkError olderDriver) {
            return Optional.empty();
        }
    }

    @Override
    public byte[] export(Allocation allocation) {
        try (Scratch out = Scratch.take()) {
            push(allocation);
            pop("cuIpcGetMemHandle", CudaApi.cuIpcGetMemHandle(out.address(0), allocation.base()));
            return out.bytes.asSlice(0, HANDLE_BYTES).toArray(JAVA_BYTE);
        }
    }

    @Override
    public long open(byte[] handle, int pid, Allocation near) {
        Libraries.Handle byValue = new Libraries.Handle(handle);
        try (Scratch out = Scratch.take()) {
            push(near);
            pop(
                    "cuIpcOpenMemHandle",
                    CudaApi.cuIpcOpenMemHandle_v2(out.address(0), byValue, CudaApi.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
            return out.get(0);
        }
    }

    @Override
    public void close(Allocation opened) {
        push(opened);
        pop("cuIpcCloseMemHandle", CudaApi.cuIpcCloseMemHandle(opened.base()));
    }

    /** Memory from a pool or from {@code cuMemMap} belongs to a device and to no context. */
    long contextOf(Allocation owner) {
        return owner.context() != 0 ? owner.context() : primaryContext(owner.device());
    }

    private void push(Allocation owner) {
        push(contextOf(owner));
    }

    static void push(long context) {
        check("cuCtxPushCurrent", CudaApi.cuCtxPushCurrent_v2(context));
    }

    void pop(String call, int status) {
        int popped = CudaApi.cuCtxPopCurrent_v2(discard);
        check(call, status);
        check("cuCtxPopCurrent", popped);
    }

    private static void check(String call, int status) {
        if (status != CudaApi.CUDA_SUCCESS) {
            try (Scratch name = Scratch.take()) {
                boolean named = CudaApi.cuGetErrorName(status, name.address(0)) == CudaApi.CUDA_SUCCESS;
                throw new FabricException(
                        status == CudaApi.CUDA_ERROR_OUT_OF_MEMORY ? Errno.ENOMEM : Errno.EOTHER,
                        call + ": " + (named ? new Pointer(name.get(0)).getString(0) : "error " + status));
            }
        }
    }
}
