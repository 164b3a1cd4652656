#define _GNU_SOURCE
#include "device.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SPACE ((size_t) 16 << 30)
#define GRANULE 4096

struct late_copy {
    void *stream;
    uint64_t number;
    char *target;
    const char *source;
    char *staging;
    size_t size;
    struct late_copy *next;
};

struct counts counts;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uintptr_t space;
static struct block *blocks; /* by address */
static struct late_copy *late, **late_end = &late;
static uint64_t last_id, last_copy;

int device_lock(void)
{
    return pthread_mutex_lock(&lock);
}

void device_unlock(int *unused)
{
    (void) unused;
    pthread_mutex_unlock(&lock);
}

long stand_in_count(const char *name)
{
    LOCKED;
#define COUNT(field) if (!strcmp(name, #field)) return counts.field
    COUNT(contexts);
    COUNT(copies_in);
    COUNT(copies_out);
    COUNT(copies_across);
    COUNT(exports);
    COUNT(opens);
    COUNT(imports);
    COUNT(pins);
    COUNT(async_copies);
    COUNT(most_in_flight);
    return -1;
}

struct block *block_create(void *context, int device, size_t size, int file)
{
    if (!space)
        space = (uintptr_t) mmap(NULL, SPACE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    uintptr_t base = space;
    struct block **link = &blocks;
    for (; *link && (*link)->base - base < size; link = &(*link)->next)
        base = (*link)->base + ((*link)->size + GRANULE - 1) / GRANULE * GRANULE;

    bool imported = file >= 0;
    if (!imported)
        file = memfd_create("stand-in-gpu", MFD_CLOEXEC);
    char *bytes = MAP_FAILED;
    if (size <= space + SPACE - base && (imported || !ftruncate(file, (off_t) size)))
        bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED) {
        close(file);
        return NULL;
    }
    struct block *block = malloc(sizeof *block);
    *block = (struct block) {base, size, bytes, file, ++last_id, context, device, imported, false, *link};
    counts.opens += imported;
    counts.imports += imported;
    return *link = block;
}

void block_destroy(struct block *block)
{
    device_finish();
    struct block **link = &blocks;
    while (*link != block)
        link = &(*link)->next;
    *link = block->next;
    counts.imports -= block->imported;
    munmap(block->bytes, block->size);
    close(block->file);
    free(block);
}

struct block *block_find(uintptr_t pointer, size_t size)
{
    for (struct block *block = blocks; block; block = block->next)
        if (pointer - block->base < block->size)
            return size <= block->size - (pointer - block->base) ? block : NULL;
    return NULL;
}

char *block_bytes(struct block *block, uintptr_t pointer)
{
    return block->bytes + (pointer - block->base);
}

int file_of_process(int pid, int file)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, file);
    return open(path, O_RDWR | O_CLOEXEC);
}

uint64_t copy_late(void *stream, char *target, const char *source, size_t size, bool staged)
{
    char *staging = staged ? memcpy(malloc(size), source, size) : NULL;
    struct late_copy *copy = malloc(sizeof *copy);
    *copy = (struct late_copy) {stream, ++last_copy, target, staged ? staging : source, staging, size, NULL};
    *late_end = copy;
    late_end = &copy->next;
    long in_flight = 0;
    for (copy = late; copy; copy = copy->next)
        in_flight += copy->stream == stream;
    if (in_flight > counts.most_in_flight)
        counts.most_in_flight = in_flight;
    return last_copy;
}

void stream_finish(void *stream, uint64_t last)
{
    for (late_end = &late; *late_end;) {
        struct late_copy *copy = *late_end;
        if (copy->stream != stream || copy->number > last) {
            late_end = &copy->next;
            continue;
        }
        *late_end = copy->next;
        memmove(copy->target, copy->source, copy->size);
        free(copy->staging);
        free(copy);
    }
}

void device_finish(void)
{
    while (late)
        stream_finish(late->stream, late->number);
}
