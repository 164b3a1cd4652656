/*
 * A stand-in for libcuda.so.1. It takes every liberty that the driver's documentation allows: a copy to a device is
 * not finished until the stream is synchronised, and a handle cannot be opened by its own process. It is stricter in
 * two ways: a copy must be made in the context that owns its device memory, and an asynchronous one needs pinned memory.
 * STAND_IN_NO_IPC makes opening fail.
 */
#include "device.h"

#include <cuda.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STACK_DEPTH 16
#define ENTER LOCKED; if (!initialised) return CUDA_ERROR_NOT_INITIALIZED
#define ENTER_CONTEXT ENTER; if (!depth) return CUDA_ERROR_INVALID_CONTEXT

/* A context from one reset to the next. */
struct life {
    bool destroyed;
};

struct CUctx_st {
    int device;
    struct life *life;
};

struct CUstream_st {
    struct life *life;
    uint64_t after; /* the last copy of the default stream that it waits for */
};

/* The copies of a stream up to a number. */
struct CUevent_st {
    struct life *life;
    CUstream stream;
    uint64_t last;
};

struct pin {
    uintptr_t base;
    size_t size;
    CUcontext context;
};

struct handle {
    int pid, file;
    ino_t inode;
};

static bool initialised;
static uint64_t last_copy;
static struct pin pins[256];
static CUcontext primary[DEVICE_COUNT];
static _Thread_local CUcontext stack[STACK_DEPTH];
static _Thread_local int depth;

static CUcontext new_context(int device)
{
    CUcontext context = malloc(sizeof *context);
    *context = (struct CUctx_st) {device, calloc(1, sizeof(struct life))};
    counts.contexts++;
    return context;
}

static struct block *owned(CUdeviceptr pointer, size_t size)
{
    struct block *block = block_find(pointer, size);
    return block && block->context == stack[depth - 1] ? block : NULL;
}

static struct pin *pinned(uintptr_t address, size_t size)
{
    for (struct pin *pin = pins; pin < pins + sizeof pins / sizeof *pins; pin++)
        if (address - pin->base < pin->size && size <= pin->size - (address - pin->base))
            return pin;
    return NULL;
}

/* The real driver would follow a dangling pointer. */
static bool is_current(struct life *life)
{
    if (life->destroyed)
        abort();
    return life == stack[depth - 1]->life;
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

/* As with a reset of the primary context, its address stays in use, while its streams and pins are gone. */
CUresult stand_in_reset_context(void)
{
    ENTER_CONTEXT;
    device_finish();
    stack[depth - 1]->life->destroyed = true;
    stack[depth - 1]->life = calloc(1, sizeof(struct life));
    for (struct pin *pin = pins; pin < pins + sizeof pins / sizeof *pins; pin++) {
        if (pin->size && pin->context == stack[depth - 1]) {
            pin->size = 0;
            counts.pins--;
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *text, int room, CUdevice device)
{
    ENTER;
    snprintf(text, (size_t) room, device ? "0000:A0:1D.0" : "0000:10:1C.0");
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
    unsigned host = pinned(pointer, 1) ? CU_MEMORYTYPE_HOST : 0;
    for (unsigned i = 0; i < count; i++) {
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(unsigned *) data[i] = block->size ? CU_MEMORYTYPE_DEVICE : host; break;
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

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr pointer)
{
    ENTER;
    struct block *block = block_find(pointer, 1);
    if (!block || attribute != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)
        return CUDA_ERROR_INVALID_VALUE;
    block->sync_memops = *(const unsigned *) value;
    return CUDA_SUCCESS;
}

CUresult cuMemGetHandleForAddressRange(void *result, CUdeviceptr pointer, size_t size, CUmemRangeHandleType type,
                                       unsigned long long flags)
{
    ENTER_CONTEXT;
    struct block *block = owned(pointer, 1);
    size_t page = (size_t) getpagesize();
    if (!block || pointer != block->base + (pointer - block->base) / page * page || size % page ||
        pointer - block->base + size >= block->size + page ||
        type != CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD)
        return CUDA_ERROR_INVALID_VALUE;
    if (flags)
        return CUDA_ERROR_NOT_SUPPORTED;
    *(int *) result = file_of_process(getpid(), block->file);
    lseek(*(int *) result, (off_t) (pointer - block->base), SEEK_SET); /* which the emulator takes for the start */
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void *source, size_t size)
{
    ENTER_CONTEXT;
    struct block *block = owned(target, size);
    if (!block)
        return CUDA_ERROR_INVALID_VALUE;
    last_copy = copy_late(NULL, block_bytes(block, target), source, size, true);
    if (block->sync_memops)
        stream_finish(NULL, last_copy);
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
    last_copy = copy_late(NULL, block_bytes(to, target), block_bytes(from, source), size, false);
    counts.copies_across++;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    ENTER_CONTEXT;
    if (stream && stream != CU_STREAM_LEGACY)
        return CUDA_ERROR_INVALID_HANDLE;
    stream_finish(NULL, last_copy);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    ENTER_CONTEXT;
    *stream = calloc(1, sizeof **stream);
    (*stream)->life = stack[depth - 1]->life;
    return flags == CU_STREAM_NON_BLOCKING ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    ENTER_CONTEXT;
    *event = calloc(1, sizeof **event);
    (*event)->life = stack[depth - 1]->life;
    return flags == CU_EVENT_DISABLE_TIMING ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuStreamDestroy(CUstream stream)
{
    ENTER_CONTEXT;
    return is_current(stream->life) ? (free(stream), CUDA_SUCCESS) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventDestroy(CUevent event)
{
    ENTER_CONTEXT;
    return is_current(event->life) ? (free(event), CUDA_SUCCESS) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    ENTER_CONTEXT;
    if (!is_current(event->life) || (stream && !is_current(stream->life)))
        return CUDA_ERROR_INVALID_HANDLE;
    event->stream = stream;
    event->last = last_copy;
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    ENTER_CONTEXT;
    if (!is_current(stream->life) || event->stream || flags)
        return CUDA_ERROR_INVALID_HANDLE;
    stream->after = event->last;
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event)
{
    ENTER_CONTEXT;
    if (!is_current(event->life))
        return CUDA_ERROR_INVALID_HANDLE;
    if (event->stream)
        stream_finish(NULL, event->stream->after);
    stream_finish(event->stream, event->last);
    return CUDA_SUCCESS;
}

static CUresult copy_async(CUdeviceptr pointer, char *host, size_t size, CUstream stream, bool inward)
{
    ENTER_CONTEXT;
    struct block *block = owned(pointer, size);
    if (!block || !pinned((uintptr_t) host, size) || !is_current(stream->life))
        return CUDA_ERROR_INVALID_VALUE;
    char *bytes = block_bytes(block, pointer);
    last_copy = copy_late(stream, inward ? bytes : host, inward ? host : bytes, size, false);
    ++*(inward ? &counts.copies_in : &counts.copies_out);
    counts.async_copies++;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void *source, size_t size, CUstream stream)
{
    return copy_async(target, (char *) source, size, stream, true);
}

CUresult cuMemcpyDtoHAsync(void *target, CUdeviceptr source, size_t size, CUstream stream)
{
    return copy_async(source, target, size, stream, false);
}

CUresult cuMemHostRegister(void *address, size_t size, unsigned flags)
{
    ENTER_CONTEXT;
    if (!address || !size || flags & ~CU_MEMHOSTREGISTER_PORTABLE)
        return CUDA_ERROR_INVALID_VALUE;
    if (pinned((uintptr_t) address, 1))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    for (struct pin *pin = pins; pin < pins + sizeof pins / sizeof *pins; pin++) {
        if (!pin->size) {
            *pin = (struct pin) {(uintptr_t) address, size, stack[depth - 1]};
            counts.pins++;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemHostUnregister(void *address)
{
    ENTER_CONTEXT;
    struct pin *pin = pinned((uintptr_t) address, 1);
    if (!pin || pin->base != (uintptr_t) address)
        return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    pin->size = 0;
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
