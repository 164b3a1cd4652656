package io.jfabric.hmem.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.util.stream.Stream;

/** The part of {@code ze_api.h} that jfabric uses. A pointer or handle is a {@code long}. */
final class LevelZeroApi {
    static final int ZE_RESULT_SUCCESS = 0;
    static final int ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY = 0x70000003;
    static final int ZE_RESULT_ERROR_UNINITIALIZED = 0x78000001;
    static final int ZE_INIT_FLAG_GPU_ONLY = 1;
    static final int ZE_STRUCTURE_TYPE_CONTEXT_DESC = 0xd;
    static final int ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC = 0xe;
    static final int ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC = 0x15;
    static final int ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES = 0x17;
    static final int ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD = 0x1a;
    static final int ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES = 0x10008;
    static final int ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF = 2;
    static final int ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS = 1;
    static final int ZE_MEMORY_TYPE_DEVICE = 2;
    static final int ZE_MEMORY_TYPE_SHARED = 3;

    static final StructLayout CONTEXT_DESC =
            struct("ze_context_desc_t", JAVA_INT.withName("flags"), MemoryLayout.paddingLayout(4));
    static final StructLayout COMMAND_QUEUE_DESC = struct(
            "ze_command_queue_desc_t",
            JAVA_INT.withName("ordinal"),
            JAVA_INT.withName("index"),
            JAVA_INT.withName("flags"),
            JAVA_INT.withName("mode"),
            JAVA_INT.withName("priority"),
            MemoryLayout.paddingLayout(4));
    static final StructLayout DEVICE_MEM_ALLOC_DESC =
            struct("ze_device_mem_alloc_desc_t", JAVA_INT.withName("flags"), JAVA_INT.withName("ordinal"));
    static final StructLayout MEMORY_ALLOCATION_PROPERTIES = struct(
            "ze_memory_allocation_properties_t",
            JAVA_INT.withName("type"),
            MemoryLayout.paddingLayout(4),
            JAVA_LONG.withName("id"),
            JAVA_LONG.withName("pageSize"));

    static final StructLayout EXTERNAL_MEMORY_EXPORT_FD =
            struct("ze_external_memory_export_fd_t", JAVA_INT.withName("flags"), JAVA_INT.withName("fd"));
    static final StructLayout PCI_EXT_PROPERTIES = struct(
            "ze_pci_ext_properties_t",
            MemoryLayout.sequenceLayout(4, JAVA_INT).withName("address"),
            MemoryLayout.sequenceLayout(2, JAVA_LONG).withName("maxSpeed"));

    private LevelZeroApi() {}

    /** Every structure starts with its type and a link to an extension. */
    private static StructLayout struct(String name, MemoryLayout... fields) {
        Stream<MemoryLayout> head =
                Stream.of(JAVA_INT.withName("stype"), MemoryLayout.paddingLayout(4), JAVA_LONG.withName("pNext"));
        return MemoryLayout.structLayout(Stream.concat(head, Stream.of(fields)).toArray(MemoryLayout[]::new))
                .withName(name);
    }

    static long offset(StructLayout struct, String field) {
        return struct.byteOffset(MemoryLayout.PathElement.groupElement(field));
    }

    static void check(String call, int status) {
        switch (status) {
            case ZE_RESULT_SUCCESS -> {}
            case ZE_RESULT_ERROR_UNINITIALIZED ->
                throw new FabricException(Errno.ENOSYS, call + " found no GPU that has a Level Zero driver");
            case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ->
                throw new FabricException(Errno.ENOMEM, call + ": out of device memory");
            default -> throw new FabricException(Errno.EOTHER, call + ": ze_result_t 0x" + Integer.toHexString(status));
        }
    }

    static native int zeInit(int flags);

    static native int zeDriverGet(long count, long drivers);

    static native int zeDriverGetExtensionFunctionAddress(long driver, String name, long function);

    static native int zeDeviceGet(long driver, long count, long devices);

    static native int zeContextCreate(long driver, long description, long context);

    static native int zeCommandListCreateImmediate(long context, long device, long description, long list);

    static native int zeCommandListDestroy(long list);

    static native int zeCommandListAppendMemoryCopy(
            long list, long target, long source, long byteCount, long signal, int waitCount, long waits);

    static native int zeMemAllocDevice(
            long context, long description, long byteSize, long alignment, long device, long pointer);

    static native int zeMemFree(long context, long pointer);

    static native int zeMemGetAllocProperties(long context, long pointer, long properties, long device);

    static native int zeMemGetAddressRange(long context, long pointer, long base, long byteSize);

    static native int zeMemGetIpcHandle(long context, long pointer, long handle);

    static native int zeMemOpenIpcHandle(long context, long device, Libraries.Handle handle, int flags, long pointer);

    static native int zeMemCloseIpcHandle(long context, long pointer);
}
