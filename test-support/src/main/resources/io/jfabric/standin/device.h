/*
 * The memory of a pretended GPU, which both stand-in drivers are built on.
 *
 * A device pointer is an address with no access rights, so the host faults if it touches one. The bytes are in a
 * memory file, mapped elsewhere. Addresses are reused as soon as they are free. Callers hold the lock.
 */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DEVICE_COUNT 2

struct block {
    uintptr_t base;
    size_t size;
    char *bytes;
    int file;
    uint64_t id;
    void *context;
    int device;
    bool imported;
    bool sync_memops;
    struct block *next;
};

/* What stand_in_count reports, by the names of the fields. "imports" and "pins" go down again. */
extern struct counts {
    long contexts, copies_in, copies_out, copies_across, exports, opens, imports, pins, async_copies, most_in_flight;
} counts;

/* Holds the lock until the end of the enclosing braces. */
#define LOCKED __attribute__((cleanup(device_unlock), unused)) int locked = device_lock()
int device_lock(void);
void device_unlock(int *unused);

/* Makes a block, from a file that it then owns or, with -1, from a new one. Returns NULL if there is no room. */
struct block *block_create(void *context, int device, size_t size, int file);
void block_destroy(struct block *block);

/* Returns the block that holds the whole of a range, or NULL. */
struct block *block_find(uintptr_t pointer, size_t size);
char *block_bytes(struct block *block, uintptr_t pointer);

/* Opens another process's descriptor, or returns -1. */
int file_of_process(int pid, int file);

/* A late copy happens when its stream is finished. With "staged", its source is read now. Returns its number. */
uint64_t copy_late(void *stream, char *target, const char *source, size_t size, bool staged);

/* Finishes a stream's copies up to a number, or those of all streams. */
void stream_finish(void *stream, uint64_t last);
void device_finish(void);

#endif
