/* Allocating inside kernels. A kernel takes its heap by value, as `(weft_heap, heap)`. The host
 * uses the same calls between weft_heap_acquire and weft_heap_release.
 *
 * Blocks are aligned to 16 bytes. If the heap is full the result is NULL, and the queue's next wait
 * returns WEFT_OUT_OF_MEMORY with the size. */
#ifndef WEFT_KERNEL_HEAP_H
#define WEFT_KERNEL_HEAP_H

#include <weft/kernel/heap_layout.h>
#include <weft/kernel/site.h>

/* `bytes` uninitialised bytes, as a void pointer. */
#define weft_heap_alloc(heap, bytes) weft_heap_alloc_(WEFT_SITE_, heap, bytes, false)

/* `count` elements of a type, uninitialised or zero-filled. */
#define weft_heap_new(heap, type, count) \
    ((type *)weft_heap_alloc_(WEFT_SITE_, heap, weft_heap_bytes_(count, sizeof(type)), false))
#define weft_heap_new_zeroed(heap, type, count) \
    ((type *)weft_heap_alloc_(WEFT_SITE_, heap, weft_heap_bytes_(count, sizeof(type)), true))

/* Frees a block, whichever work-item or launch allocated it. NULL is accepted. */
#define weft_heap_free(heap, block) weft_heap_free_(WEFT_SITE_, heap, block)

/* ---- The rest serves the macros above. ---- */

#define WEFT_HEAP_BAD_SIZE_ "the size is negative or overflows"
#define WEFT_HEAP_FULL_ "the heap has no room for"
#define WEFT_HEAP_NOT_LIVE_ "a block was freed twice, or is not from this heap"

#if WEFT_HOST
/* A core keeps some blocks to itself during a launch, unless every free must be checked. */
#ifdef WEFT_CHECKED
#define WEFT_HEAP_CACHES_ false
#else
#define WEFT_HEAP_CACHES_ true
#endif

/* `launch` is the control block of the running launch, or NULL for code without WEFT_CONTEXT. */
WEFT_BEGIN_API
void *weft_heap_host_take(const weft_heap *heap, const weft_control *launch, bool caches,
                          uint64_t bytes);
bool weft_heap_host_give(const weft_heap *heap, const weft_control *launch, bool caches,
                         const void *block);
/* Records a failure of the host's own code. False if the caller is part of a kernel after all. */
bool weft_heap_host_fail(const weft_heap *heap, weft_status status, uint64_t bytes);
WEFT_END_API

WEFT_INLINE void *weft_heap_take_(const weft_context *context, weft_heap heap, uint64_t bytes,
                                  bool zeroed) {
    void *block = weft_heap_host_take(&heap, context ? context->plan.control : NULL,
                                      WEFT_HEAP_CACHES_, bytes);
    return block && zeroed && bytes <= INT64_MAX ? memset(block, 0, bytes) : block;
}
#define weft_heap_give_(context, heap, block)                                                   \
    weft_heap_host_give(&(heap), (context) ? (context)->plan.control : NULL, WEFT_HEAP_CACHES_, \
                        block)
#define WEFT_HOST_FAILS_(status, bytes) (!context && weft_heap_host_fail(&heap, status, bytes))
#else
#include <weft/kernel/heap_blocks.h>

#if WEFT_CUDA
#define WEFT_IS_GLOBAL_(pointer) __builtin_assume(__isGlobal(pointer))
#define WEFT_ZERO_16_(place) asm volatile("st.v2.u64 [%0], {0, 0};" ::"l"(place) : "memory")
#else
#define WEFT_IS_GLOBAL_(pointer) ((void)0)
#define WEFT_ZERO_16_(place) memset((ulong2 *)(place), 0, 16)
#endif

WEFT_NOINLINE void *weft_heap_device_take_(weft_heap heap, uint64_t bytes, bool zeroed) {
    WEFT_IS_GLOBAL_(heap.control);
    char *block = weft_heap_take_block_(&heap, WEFT_GROUP_ % heap.shards, bytes);
    for (uint64_t at = 0; block && zeroed && at < bytes; at += 16)
        WEFT_ZERO_16_(block + at);
    return block;
}

WEFT_NOINLINE bool weft_heap_device_give_(weft_heap heap, const void *block) {
    WEFT_IS_GLOBAL_(heap.control);
    return weft_heap_give_block_(&heap, weft_heap_locate_(&heap, block));
}
#define weft_heap_take_(context, heap, bytes, zeroed) weft_heap_device_take_(heap, bytes, zeroed)
#define weft_heap_give_(context, heap, block) weft_heap_device_give_(heap, block)
#define WEFT_HOST_FAILS_(status, bytes) false
#endif

/* A product that is negative or overflows becomes a size that no heap has room for. */
WEFT_INLINE uint64_t weft_heap_bytes_(int64_t count, uint64_t size) {
    const bool fits = count >= 0 && (!size || (uint64_t)count <= INT64_MAX / size);
    return fits ? (uint64_t)count * size : UINT64_MAX;
}

WEFT_INLINE void *weft_heap_alloc_(WEFT_AT_SITE_, weft_heap heap, uint64_t bytes, bool zeroed) {
    void *block = weft_heap_take_(context, heap, bytes, zeroed);
    if (block || WEFT_HOST_FAILS_(WEFT_OUT_OF_MEMORY, bytes))
        return block;
    WEFT_RAISE_AT_SITE_(WEFT_OUT_OF_MEMORY,
                        bytes <= INT64_MAX ? (WEFT_TEXT)WEFT_HEAP_FULL_ " {} bytes"
                                           : (WEFT_TEXT)WEFT_HEAP_BAD_SIZE_,
                        (int64_t)bytes, 0);
    return NULL;
}

WEFT_INLINE void weft_heap_free_(WEFT_AT_SITE_, weft_heap heap, const void *block) {
    if (block && !weft_heap_give_(context, heap, block) && !WEFT_HOST_FAILS_(WEFT_INVALID_VALUE, 0))
        WEFT_RAISE_AT_SITE_(WEFT_KERNEL_ERROR, WEFT_HEAP_NOT_LIVE_, 0, 0);
}

#endif
