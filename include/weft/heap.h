/* Heaps, in which kernels build linked structures that the host can then walk, and the reverse.
 * The calls that allocate are in weft/kernel/heap.h and weft/kernel/jagged.h. */
#ifndef WEFT_HEAP_H
#define WEFT_HEAP_H

#include <weft/kernel/jagged.h>

#if WEFT_HOST
WEFT_BEGIN_API

/* Makes an empty heap for the queue's kernels. Its capacity is fixed, and is `bytes` rounded up to
 * whole pages. On failure `*heap` is zeroed. */
weft_status weft_heap_create(weft_queue *queue, size_t bytes, weft_heap *heap);

/* Frees the heap and all that is in it, without waiting. A zeroed handle is accepted. */
void weft_heap_destroy(weft_heap heap);

/* Frees every block at once, in the queue's order. */
weft_status weft_heap_reset(weft_heap heap);

/* Waits as weft_wait does, and hands the heap to the host, which may then follow its pointers,
 * allocate and free. Only the parts in use move. If it fails, the heap is not acquired; a kernel's
 * error is returned once, so a second call gives access to what that kernel left. */
weft_status weft_heap_acquire(weft_heap heap);

/* Hands the heap back to the kernels. Until then, launches that are given it are refused. */
weft_status weft_heap_release(weft_heap heap);

typedef struct {
    size_t capacity;
    size_t blocks; /* that are allocated */
    size_t used;   /* bytes in those, each rounded up to its size class */
    size_t reach;  /* bytes from the heap's start that it has drawn on since the last reset */
    size_t moved;  /* bytes handed to the host since the latest acquire began */
} weft_heap_use;

/* Waits, and counts. Kernels' errors are left for the next wait. */
weft_status weft_heap_usage(weft_heap heap, weft_heap_use *use);

WEFT_END_API
#endif

#endif
