/* Memory, copies, and mirrors of arrays that the program already owns. */
#ifndef WEFT_MEMORY_H
#define WEFT_MEMORY_H

#include <weft/queue.h>

WEFT_BEGIN_API

typedef enum {
    WEFT_MEMORY_DEVICE, /* for kernels only; the fastest */
    WEFT_MEMORY_PINNED, /* on the host, for copies that overlap with other work */
    WEFT_MEMORY_SHARED  /* kernels use it, and so may the host once it has waited for them */
} weft_memory_kind;

/* Allocates `count` uninitialised elements, aligned to 128 bytes, and stores their address in the
 * pointer that `pointer` points to. It is NULL on failure, and never on success. */
weft_status weft_alloc(weft_queue *queue, weft_memory_kind kind, int64_t count, size_t size,
                       void *pointer);

/* The same with the size from the type: `double *x; weft_new(queue, &x, n);` */
#define weft_new(queue, pointer, count) \
    weft_alloc(queue, WEFT_MEMORY_DEVICE, count, sizeof **(pointer), pointer)
#define weft_new_pinned(queue, pointer, count) \
    weft_alloc(queue, WEFT_MEMORY_PINNED, count, sizeof **(pointer), pointer)
#define weft_new_shared(queue, pointer, count) \
    weft_alloc(queue, WEFT_MEMORY_SHARED, count, sizeof **(pointer), pointer)

/* Returns memory to the device's pool, without waiting: work already in this queue may still use
 * it. NULL is accepted. Anything else that is not a live allocation is refused. */
weft_status weft_free(weft_queue *queue, const void *pointer);

/* Copies in any direction. If either side is not device memory, it waits as weft_wait does. */
weft_status weft_copy(weft_queue *queue, void *to, const void *from, size_t bytes);

/* Copies without waiting. Host memory must stay untouched until a wait; pinned memory overlaps. */
weft_status weft_copy_async(weft_queue *queue, void *to, const void *from, size_t bytes);

/* Sets each byte of device memory to `byte`, without waiting. */
weft_status weft_memset(weft_queue *queue, void *to, int byte, size_t bytes);

/* Whether the queue's kernels can use this pointer as it is. Always true on the CPU. */
bool weft_reaches(weft_queue *queue, const void *pointer);

typedef struct {
    size_t used;   /* bytes in live allocations */
    size_t peak;   /* the most that were, since the start or the last trim */
    size_t pooled; /* freed, and kept for reuse */
} weft_memory_use;

/* Of the device's pool, for all its queues. */
weft_memory_use weft_memory_usage(weft_device *device);

/* From now on an allocation fails if it would take the bytes in use past this, as on a full device.
 * It is for sharing a device with other programs. 0 lifts the limit. */
void weft_memory_limit(weft_device *device, size_t bytes);

/* Waits, hands pooled memory back to the system, and resets the peak. */
weft_status weft_memory_trim(weft_queue *queue);

/* ---- Mirrors: porting one loop at a time. On the CPU they allocate and copy nothing. ---- */

/* Gives a host array a copy on the device. From then on a launch may be given any host pointer into
 * the array, and its kernel gets the same place in the copy. */
weft_status weft_map(weft_queue *queue, const void *host, size_t bytes);

/* Copy all or part of a mapped array one way, and wait. */
weft_status weft_update_device(weft_queue *queue, const void *host, size_t bytes);
weft_status weft_update_host(weft_queue *queue, void *host, size_t bytes);

/* `member` is the address of a pointer inside a mapped struct, and points into a mapped array.
 * The device's copy of it is made to point into that array's copy. Updates leave it alone. */
weft_status weft_attach(weft_queue *queue, const void *member);

/* Stores the device's address for a mapped host address in the pointer that `pointer` points to. */
weft_status weft_mirror_of(weft_queue *queue, const void *host, void *pointer);

/* Drops the copy, without updating the host. `host` is what weft_map was given. */
weft_status weft_unmap(weft_queue *queue, const void *host);

WEFT_END_API

#endif
