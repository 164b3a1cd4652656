package io.jfabric.hmem.driver;

/** The part of {@code cuda.h} that jfabric uses. A pointer or handle is a {@code long}. */
final class CudaApi {
    static final int CUDA_SUCCESS = 0;
    static final int CUDA_ERROR_INVALID_VALUE = 1;
    static final int CUDA_ERROR_OUT_OF_MEMORY = 2;
    static final int CUDA_ERROR_INVALID_CONTEXT = 201;
    static final int CU_MEMORYTYPE_HOST = 1;
    static final int CU_MEMORYTYPE_DEVICE = 2;
    static final int CU_POINTER_ATTRIBUTE_CONTEXT = 1;
    static final int CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2;
    static final int CU_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6;
    static final int CU_POINTER_ATTRIBUTE_BUFFER_ID = 7;
    static final int CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9;
    static final int CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11;
    static final int CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12;
    static final int CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1;
    static final int CU_MEMHOSTREGISTER_PORTABLE = 1;
    static final int CU_STREAM_NON_BLOCKING = 1;
    static final int CU_EVENT_DISABLE_TIMING = 2;
    static final int CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD = 1;
    static final int CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE = 1;

    private CudaApi() {}

    static native int cuDeviceGetPCIBusId(long text, int room, int device);

    static native int cuPointerSetAttribute(long value, int attribute, long pointer);

    static native int cuStreamCreate(long stream, int flags);

    static native int cuStreamWaitEvent(long stream, long event, int flags);

    static native int cuStreamDestroy_v2(long stream);

    static native int cuEventDestroy_v2(long event);

    static native int cuEventCreate(long event, int flags);

    static native int cuEventRecord(long event, long stream);

    static native int cuEventSynchronize(long event);

    static native int cuMemcpyHtoDAsync_v2(long target, long source, long byteCount, long stream);

    static native int cuMemcpyDtoHAsync_v2(long target, long source, long byteCount, long stream);

    static native int cuInit(int flags);

    static native int cuGetErrorName(int error, long name);

    static native int cuDeviceGetCount(long count);

    static native int cuDeviceGet(long device, int ordinal);

    static native int cuDevicePrimaryCtxRetain(long context, int device);

    static native int cuCtxPushCurrent_v2(long context);

    static native int cuCtxPopCurrent_v2(long context);

    static native int cuMemAlloc_v2(long pointer, long byteSize);

    static native int cuMemFree_v2(long pointer);

    static native int cuPointerGetAttributes(int count, long attributes, long results, long pointer);

    static native int cuMemcpyHtoD_v2(long target, long source, long byteCount);

    static native int cuMemcpyDtoH_v2(long target, long source, long byteCount);

    static native int cuMemcpyDtoD_v2(long target, long source, long byteCount);

    static native int cuStreamSynchronize(long stream);

    static native int cuMemHostRegister_v2(long address, long byteSize, int flags);

    static native int cuMemHostUnregister(long address);

    static native int cuIpcGetMemHandle(long handle, long pointer);

    static native int cuIpcOpenMemHandle_v2(long pointer, Libraries.Handle handle, int flags);

    static native int cuIpcCloseMemHandle(long pointer);
}
