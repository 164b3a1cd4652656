/*
 * A stand-in for libcuda.so.1. It takes every liberty that the driver's documentation allows: a copy to a device is
 * not finished until the stream is synchronised, and a handle cannot be opened by its own process. It is stricter in
 * one way: a copy must be made in the context that owns its device memory. STAND_IN_NO_IPC makes opening fail.
 */
#include "device.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STACK_DEPTH 16
#define ENTER LOCKED; if (!initialised) return CUDA_ERROR_NOT_INITIALIZED
#define ENTER_CONTEXT ENTER; if (!depth) return CUDA_ERROR_INVALID_CONTEXT

struct CUctx_st {
    int device;
};

struct handle {
    int pid, file;
    ino_t inode;
};

static bool initialised;
static CUcontext primary[DEVICE_COUNT];
static _Thread_local CUcontext stack[STACK_DEPTH];
static _Thread_local int depth;

static CUcontext new_context(int device)
{
    CUcontext context = malloc(sizeof *context);
    context->device = device;
    counts.contexts++;
    return context;
}

static struct block *owned(CUdeviceptr pointer, size_t size)
{
    struct block *block = block_find(pointer, size);
    return block && block->context == stack[depth - 1] ? block : NULL;
}

static CUresult create(CUdeviceptr *pointer, size_t size, int file)
{
    struct block *block = block_create(stack[depth - 1], stack[depth - 1]->device, size, file);
    if (!block)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *pointer = block->base;
    return CUDA_SUCCESS;
}

static CUresult destroy(CUdeviceptr pointer, bool imported)
{
    struct block *block = owned(pointer, 1);
    if (!block || block->base != pointer || block->imported != imported)
        return CUDA_ERROR_INVALID_VALUE;
    block_destroy(block);
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags)
{
    LOCKED;
    initialised = true;
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
#define NAME(constant) if (error == constant) { *name = #constant; return CUDA_SUCCESS; }
    NAME(CUDA_ERROR_INVALID_VALUE)
    NAME(CUDA_ERROR_OUT_OF_MEMORY)
    NAME(CUDA_ERROR_INVALID_CONTEXT)
    *name = NULL;
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count)
{
    ENTER;
    *count = DEVICE_COUNT;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER;
    *device = ordinal;
    return ordinal >= 0 && ordinal < DEVICE_COUNT ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    ENTER;
    if (!primary[device])
        primary[device] = new_context(device);
    *context = primary[device];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    ENTER;
    *flags = 0;
    *active = primary[device] != NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *parameters, unsigned flags, CUdevice device)
{
    ENTER;
    if (parameters || flags)
        return CUDA_ERROR_NOT_SUPPORTED;
    *context = stack[depth++] = new_context(device);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    ENTER;
    if (!context || depth == STACK_DEPTH)
        return CUDA_ERROR_INVALID_CONTEXT;
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    ENTER_CONTEXT;
    *context = stack[--depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    ENTER;
    *context = depth ? stack[depth - 1] : NULL;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t size)
{
    ENTER_CONTEXT;
    return size ? create(pointer, size, -1) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFree(CUdeviceptr pointer)
{
    ENTER_CONTEXT;
    return destroy(pointer, false);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **data, CUdeviceptr pointer)
{
    ENTER;
    static const struct block unknown = {.device = -2};
    const struct block *block = block_find(pointer, 1) ?: &unknown;
    for (unsigned i = 0; i < count; i++) {
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(unsigned *) data[i] = block->size ? CU_MEMORYTYPE_DEVICE : 0; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *) data[i] = block->device; break;
        case CU_POINTER_ATTRIBUTE_CONTEXT: *(CUcontext *) data[i] = block->context; break;
        case CU_POINTER_ATTRIBUTE_BUFFER_ID: *(unsigned long long *) data[i] = block->id; break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *(CUdeviceptr *) data[i] = block->base; break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *) data[i] = block->size; break;
        default: return CUDA_ERROR_INVALID_VALUE;
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void *source, size_t size)
{
    ENTER_CONTEXT;
    struct block *block = owned(target, size);
    if (!block)
        return CUDA_ERROR_INVALID_VALUE;
    copy_late(block_bytes(block, target), source, size, true);
    counts.copies_in++;
    return CUDA_SUCCESS;
}

/* It does not finish earlier copies, as it would not those of another context or of a non-blocking stream. */
CUresult cuMemcpyDtoH(void *target, CUdeviceptr source, size_t size)
{
    ENTER_CONTEXT;
    struct block *block = owned(source, size);
    if (!block)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(target, block_bytes(block, source), size);
    counts.copies_out++;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoD(CUdeviceptr target, CUdeviceptr source, size_t size)
{
    ENTER_CONTEXT;
    struct block *to = owned(target, size), *from = block_find(source, size);
    if (!to || !from)
        return CUDA_ERROR_INVALID_VALUE;
    copy_late(block_bytes(to, target), block_bytes(from, source), size, false);
    counts.copies_across++;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    ENTER_CONTEXT;
    if (stream && stream != CU_STREAM_LEGACY)
        return CUDA_ERROR_INVALID_HANDLE;
    device_finish();
    return CUDA_SUCCESS;
}

CUresult cuMemHostRegister(void *address, size_t size, unsigned flags)
{
    ENTER_CONTEXT;
    if (!address || !size || flags != CU_MEMHOSTREGISTER_PORTABLE)
        return CUDA_ERROR_INVALID_VALUE;
    counts.pins++;
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *address)
{
    ENTER_CONTEXT;
    if (!address || !counts.pins)
        return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    counts.pins--;
    return CUDA_SUCCESS;
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *result, CUdeviceptr pointer)
{
    ENTER_CONTEXT;
    struct block *block = owned(pointer, 1);
    struct stat file;
    if (!block || block->base != pointer || block->imported || fstat(block->file, &file))
        return CUDA_ERROR_INVALID_VALUE;
    struct handle handle = {getpid(), block->file, file.st_ino};
    memset(result, 0, sizeof *result);
    memcpy(result->reserved + sizeof *result - sizeof handle, &handle, sizeof handle); /* all must arrive */
    counts.exports++;
    return CUDA_SUCCESS;
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *pointer, CUipcMemHandle given, unsigned flags)
{
    ENTER_CONTEXT;
    struct handle handle;
    memcpy(&handle, given.reserved + sizeof given - sizeof handle, sizeof handle);
    if (handle.pid == getpid())
        return CUDA_ERROR_INVALID_CONTEXT;
    if (flags != CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS || getenv("STAND_IN_NO_IPC"))
        return CUDA_ERROR_INVALID_VALUE;
    int file = file_of_process(handle.pid, handle.file);
    struct stat status;
    if (fstat(file, &status) || status.st_ino != handle.inode) {
        close(file);
        return CUDA_ERROR_INVALID_HANDLE;
    }
    return create(pointer, (size_t) status.st_size, file);
}

CUresult cuIpcCloseMemHandle(CUdeviceptr pointer)
{
    ENTER_CONTEXT;
    return destroy(pointer, true);
}
