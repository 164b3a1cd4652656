/*
 * A stand-in for libze_loader.so.1. Memory is known only to its own context, and only a synchronous list finishes its
 * copies. A handle starts with a descriptor that the importer must have made its own, as with Intel's driver; under
 * STAND_IN_OPAQUE_IPC it names its process instead, as with that driver's newer releases. STAND_IN_NO_IPC makes
 * opening fail.
 *
 * Small allocations are slots of a pool, as with that driver. They all have the pool's id and descriptor, each export
 * counts as a use of that descriptor, and each free of any slot ends one.
 */
#include "device.h"

#include <fcntl.h>
#include <level_zero/ze_api.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SLOT ((size_t) 32 << 10)
#define SLOTS 256
#define ENTER LOCKED; if (!initialised) return ZE_RESULT_ERROR_UNINITIALIZED
#define REQUIRE(condition) if (!(condition)) return ZE_RESULT_ERROR_INVALID_ARGUMENT

struct _ze_driver_handle_t { char unused; };
struct _ze_device_handle_t { char unused; };
struct _ze_context_handle_t { char unused; };

struct _ze_command_list_handle_t {
    ze_context_handle_t context;
    int device;
    bool synchronous;
};

struct handle {
    int file, unused;
    uint64_t pool_offset;
    int pid;
};

struct pool {
    struct block *block;
    size_t sizes[SLOTS]; /* 0 where free */
    int file, uses;
    struct pool *next;
};

static bool initialised;
static struct pool *pools;
static struct _ze_driver_handle_t the_driver;
static struct _ze_device_handle_t devices[DEVICE_COUNT];

static struct block *owned(ze_context_handle_t context, const void *pointer)
{
    struct block *block = block_find((uintptr_t) pointer, 1);
    return block && block->context == context ? block : NULL;
}

static struct pool *pool_of(struct block *block)
{
    struct pool *pool = pools;
    while (pool && pool->block != block)
        pool = pool->next;
    return pool;
}

static size_t slot_of(struct pool *pool, const void *pointer)
{
    return ((uintptr_t) pointer - pool->block->base) / SLOT;
}

static ze_result_t take_slot(ze_context_handle_t context, int device, size_t size, void **pointer)
{
    for (struct pool *pool = pools; pool; pool = pool->next) {
        for (size_t i = 0; i < SLOTS && pool->block->context == context && pool->block->device == device; i++) {
            if (!pool->sizes[i]) {
                pool->sizes[i] = size;
                *pointer = (void *) (pool->block->base + i * SLOT);
                return ZE_RESULT_SUCCESS;
            }
        }
    }
    struct pool *pool = malloc(sizeof *pool);
    *pool = (struct pool) {.block = block_create(context, device, SLOTS * SLOT, -1), .next = pools};
    pools = pool;
    return take_slot(context, device, size, pointer);
}

static int exported_file(struct block *block)
{
    struct pool *pool = pool_of(block);
    if (pool && !pool->uses++)
        pool->file = fcntl(block->file, F_DUPFD_CLOEXEC, 0);
    return pool ? pool->file : block->file;
}

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device, size_t size, int file, void **pointer)
{
    struct block *block = block_create(context, (int) (device - devices), size, file);
    if (!block)
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    *pointer = (void *) block->base;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy(ze_context_handle_t context, const void *pointer, bool imported)
{
    struct block *block = owned(context, pointer);
    REQUIRE(block && block->imported == imported);
    struct pool *pool = pool_of(block);
    if (!pool) {
        REQUIRE(imported || block->base == (uintptr_t) pointer);
        block_destroy(block);
        return ZE_RESULT_SUCCESS;
    }
    REQUIRE(pool->sizes[slot_of(pool, pointer)]);
    pool->sizes[slot_of(pool, pointer)] = 0;
    if (pool->uses && !--pool->uses)
        close(pool->file);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeInit(ze_init_flags_t flags)
{
    LOCKED;
    initialised = !flags || flags & ZE_INIT_FLAG_GPU_ONLY;
    return initialised ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers)
{
    ENTER;
    if (*count && drivers)
        drivers[0] = &the_driver;
    *count = 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t pin(ze_driver_handle_t driver, void *address, size_t size)
{
    ENTER;
    REQUIRE(driver == &the_driver && address && size);
    counts.pins++;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t unpin(ze_driver_handle_t driver, void *address)
{
    ENTER;
    REQUIRE(driver == &the_driver && address && counts.pins);
    counts.pins--;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetExtensionFunctionAddress(ze_driver_handle_t driver, const char *name, void **function)
{
    *function = !strcmp(name, "zexDriverImportExternalPointer")    ? (void *) pin
                : !strcmp(name, "zexDriverReleaseImportedPointer") ? (void *) unpin
                                                                   : NULL;
    REQUIRE(driver == &the_driver && *function);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *result)
{
    ENTER;
    REQUIRE(driver == &the_driver);
    if (!*count || *count > DEVICE_COUNT)
        *count = DEVICE_COUNT;
    for (uint32_t i = 0; result && i < *count; i++)
        result[i] = &devices[i];
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDevicePciGetPropertiesExt(ze_device_handle_t device, ze_pci_ext_properties_t *properties)
{
    ENTER;
    REQUIRE(properties->stype == ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES && !properties->pNext);
    properties->address = device == devices ? (ze_pci_address_ext_t) {0, 0x10, 0x1c, 0}
                                            : (ze_pci_address_ext_t) {0, 0xa0, 0x1d, 0};
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *wanted, ze_context_handle_t *context)
{
    ENTER;
    REQUIRE(driver == &the_driver && wanted->stype == ZE_STRUCTURE_TYPE_CONTEXT_DESC && !wanted->pNext);
    *context = malloc(sizeof **context);
    counts.contexts++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t *wanted, ze_command_list_handle_t *list)
{
    ENTER;
    REQUIRE(context && wanted->stype == ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC && !wanted->pNext && !wanted->ordinal);
    *list = malloc(sizeof **list);
    **list = (struct _ze_command_list_handle_t) {
        context, (int) (device - devices), wanted->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t list)
{
    free(list);
    return ZE_RESULT_SUCCESS;
}

static bool reaches(ze_command_list_handle_t list, struct block *block)
{
    return !block || (block->context == list->context && block->device == list->device);
}

/* What is not a whole range of a block is taken for host memory, and faults if it is not. */
ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void *target, const void *source, size_t size,
                                          ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits)
{
    ENTER;
    struct block *to = block_find((uintptr_t) target, size), *from = block_find((uintptr_t) source, size);
    REQUIRE(!signal && !wait_count && !waits && reaches(list, to) && reaches(list, from));
    copy_late(NULL, to ? block_bytes(to, (uintptr_t) target) : target,
              from ? block_bytes(from, (uintptr_t) source) : source, size, false);
    ++*(to && from ? &counts.copies_across : to ? &counts.copies_in : &counts.copies_out);
    if (list->synchronous)
        device_finish();
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *wanted, size_t size,
                             size_t alignment, ze_device_handle_t device, void **pointer)
{
    ENTER;
    REQUIRE(context && wanted->stype == ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC && !wanted->pNext);
    REQUIRE(size && !(alignment & (alignment - 1)));
    return size <= SLOT ? take_slot(context, (int) (device - devices), size, pointer)
                        : create(context, device, size, -1, pointer);
}

ze_result_t zeMemFree(ze_context_handle_t context, void *pointer)
{
    ENTER;
    return destroy(context, pointer, false);
}

ze_result_t zeMemGetAllocProperties(ze_context_handle_t context, const void *pointer,
                                    ze_memory_allocation_properties_t *properties, ze_device_handle_t *device)
{
    ENTER;
    REQUIRE(properties->stype == ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
    struct block *block = owned(context, pointer);
    properties->type = block ? ZE_MEMORY_TYPE_DEVICE : ZE_MEMORY_TYPE_UNKNOWN;
    if (block) {
        properties->id = block->id;
        *device = &devices[block->device];
    }
    ze_external_memory_export_fd_t *export = properties->pNext;
    if (block && export) {
        REQUIRE(export->stype == ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD &&
                export->flags == ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF);
        export->fd = exported_file(block);
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemGetAddressRange(ze_context_handle_t context, const void *pointer, void **base, size_t *size)
{
    ENTER;
    struct block *block = owned(context, pointer);
    REQUIRE(block);
    struct pool *pool = pool_of(block);
    *base = (void *) (block->base + (pool ? slot_of(pool, pointer) * SLOT : 0));
    *size = pool ? pool->sizes[slot_of(pool, pointer)] : block->size;
    REQUIRE((uintptr_t) pointer - (uintptr_t) *base < *size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemGetIpcHandle(ze_context_handle_t context, const void *pointer, ze_ipc_mem_handle_t *result)
{
    ENTER;
    struct block *block = owned(context, pointer);
    REQUIRE(block && (pool_of(block) || block->base == (uintptr_t) pointer) && !block->imported);
    struct handle handle = {exported_file(block), 0, (uintptr_t) pointer - block->base,
                            getenv("STAND_IN_OPAQUE_IPC") ? getpid() : 0};
    memset(result, 0, sizeof *result);
    memcpy(result->data, &handle, sizeof handle);
    counts.exports++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemOpenIpcHandle(ze_context_handle_t context, ze_device_handle_t device, ze_ipc_mem_handle_t given,
                               ze_ipc_memory_flags_t flags, void **pointer)
{
    ENTER;
    REQUIRE(!flags && !getenv("STAND_IN_NO_IPC"));
    struct handle handle;
    memcpy(&handle, given.data, sizeof handle);
    int file = handle.pid ? file_of_process(handle.pid, handle.file) : fcntl(handle.file, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    REQUIRE(!fstat(file, &status));
    ze_result_t result = create(context, device, (size_t) status.st_size, file, pointer);
    *pointer = (char *) *pointer + handle.pool_offset;
    return result;
}

ze_result_t zeMemCloseIpcHandle(ze_context_handle_t context, const void *pointer)
{
    ENTER;
    return destroy(context, pointer, true);
}
