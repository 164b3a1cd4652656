package io.jfabric.hmem.driver;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.jna.Pointer;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.hmem.spi.Allocation;
import io.jfabric.hmem.spi.MemoryDriver;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLongArray;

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
    private static final long DEFAULT_STREAM = 0;

    private final MemorySegment attributes = Arena.global().allocateFrom(JAVA_INT, ATTRIBUTES);

    /** Where a popped context goes. Nobody reads it. */
    private final long discard = Arena.global().allocate(JAVA_LONG).address();

    /** Each is retained on first need, and for good. */
    private final AtomicLongArray primaryContexts;

    private CudaDriver(int deviceCount) {
        primaryContexts = new AtomicLongArray(deviceCount);
    }

    static MemoryDriver load() {
        Libraries.bind(CudaApi.class, "libcuda.so.1", "install NVIDIA's driver");
        check("cuInit", CudaApi.cuInit(0));
        try (Scratch count = Scratch.take()) {
            check("cuDeviceGetCount", CudaApi.cuDeviceGetCount(count.address(0)));
            if (count.get(0) == 0) {
                throw new FabricException(Errno.ENOSYS, "the driver has no device");
            }
            return new CudaDriver((int) count.get(0));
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
        try (Scratch out = Scratch.take()) {
            for (int i = 0; i < ATTRIBUTES.length; i++) {
                out.set(ATTRIBUTES.length + i, out.address(i));
            }
            int status = CudaApi.cuPointerGetAttributes(
                    ATTRIBUTES.length, attributes.address(), out.address(ATTRIBUTES.length), pointer);
            if (status == CudaApi.CUDA_ERROR_INVALID_VALUE || status == CudaApi.CUDA_ERROR_INVALID_CONTEXT) {
                return false;
            }
            check("cuPointerGetAttributes", status);
            result.set((int) out.get(1), out.get(2), out.get(3), out.get(4), out.get(5));
            return out.get(0) == CudaApi.CU_MEMORYTYPE_DEVICE;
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
    private void push(Allocation owner) {
        push(owner.context() != 0 ? owner.context() : primaryContext(owner.device()));
    }

    private static void push(long context) {
        check("cuCtxPushCurrent", CudaApi.cuCtxPushCurrent_v2(context));
    }

    private void pop(String call, int status) {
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
