/* The host's side of a kernel heap. */
#ifndef WEFT_RUNTIME_HEAP_H
#define WEFT_RUNTIME_HEAP_H

#include "runtime/runtime.h"

#include <weft/heap.h>
#include <weft/kernel/heap_blocks.h>

/* Blocks of one word of a page's bits. The heap counts them as handed out. */
typedef struct {
    uint64_t bits;
    char *first; /* the address that bit 0 stands for */
    weft_heap_spot_ spot;
} weft_heap_batch;

/* What one core holds during a launch, so that most of its calls need no atomic operation. */
typedef struct {
    _Alignas(128) uint64_t classes; /* a bit for each that it has used */
    struct weft_heap_shelf {
        weft_heap_batch ready, freed;
        uint32_t promised;             /* further blocks of the ready batch's page */
        uint32_t block_bytes, inverse; /* the second is 2^32 over the first, rounded up */
    } shelves[WEFT_HEAP_CLASSES_];
} weft_heap_cache;

typedef struct {
    size_t begin, end;
} weft_heap_span;

struct weft_heap_host {
    weft_heap heap;
    weft_queue *queue;
    struct weft_heap_host *next; /* of the queue's */
    size_t control_bytes;

    weft_heap_cache *caches; /* one for each shard, or NULL */
    bool running;            /* the CPU queue is inside a launch */

    bool acquired;
    weft_heap own; /* with control words that the host can use, once it needs them */
    bool *lent;    /* for each chunk, whether the host has it */
    WEFT_ARRAY(weft_heap_span) loans; /* as the back end lent them */
    size_t moved;
};

void weft_heap_start_cache(weft_heap_cache *cache);

/* Readies `own` for an acquired heap. */
weft_status weft_heap_open_control(struct weft_heap_host *host);
/* Gives the host the chunks that these bytes of the heap lie in, unless it has them. */
weft_status weft_heap_lend(struct weft_heap_host *host, size_t begin, size_t end);

#endif
