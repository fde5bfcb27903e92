/* How a kernel heap is laid out. Programs include weft/heap.h instead.
 *
 * The heap is cut into pages. A page holds blocks of one size class, or is part of one large block.
 * All bookkeeping lies apart from the pages, in control words that are zero for an empty heap. */
#ifndef WEFT_KERNEL_HEAP_LAYOUT_H
#define WEFT_KERNEL_HEAP_LAYOUT_H

#include <weft/kernel.h>
#include <weft/kernel/bits.h>

/* A handle, passed by value. Its members are private. */
typedef struct {
    char *bytes;
    uint64_t *control;
    struct weft_heap_host *host;
    uint32_t pages;
    uint16_t page_bits, shards;
} weft_heap;

enum {
    WEFT_HEAP_CLASSES_ = 40, /* 16 to 128 bytes in steps of 16, then four to each doubling */
    WEFT_HEAP_MAX_PAGES_ = (1 << 26) - 1,
    WEFT_HEAP_NO_PAGE_ = WEFT_HEAP_MAX_PAGES_,

    /* Places among the control words. The busy ones have a cache line each. */
    WEFT_HEAP_EXTENT_ = 0,       /* low half: pages taken; high half: where unused pages begin */
    WEFT_HEAP_ROVER_ = 16,       /* where to start looking for freed pages */
    WEFT_HEAP_REACH_ = 32,       /* no page from here on has been taken */
    WEFT_HEAP_STOCKED_ = 33,     /* a bit for each class whose cursors may hold blocks */
    WEFT_HEAP_LIST_COUNTS_ = 48, /* two lists to a class */
    WEFT_HEAP_CURSORS_ = WEFT_HEAP_LIST_COUNTS_ + 2 * WEFT_HEAP_CLASSES_,

    WEFT_HEAP_RECORD_HEAD_ = 4 /* words of a page's record before its bits */
};

/* Orders a thread's accesses around a hand-over, for less than weft_fence() costs. */
#if WEFT_HOST
#define WEFT_HEAP_ORDER_() __atomic_thread_fence(__ATOMIC_ACQ_REL)
#elif WEFT_CUDA
#define WEFT_HEAP_ORDER_() asm volatile("fence.acq_rel.gpu;" ::: "memory")
#else
#define WEFT_HEAP_ORDER_() weft_fence()
#endif

/* The same between two atomic operations, when the second depends on the result of the first. On
 * CUDA both then pass in order through the one cache that all threads share. */
#if WEFT_CUDA
#define WEFT_HEAP_ORDER_DEPENDENT_() ((void)0)
#else
#define WEFT_HEAP_ORDER_DEPENDENT_() WEFT_HEAP_ORDER_()
#endif

/* ---- Bits ---- */

#define weft_lowest_bit_(word) ((uint32_t)weft_countr_zero(word))
#define weft_bit_count_(word) ((uint32_t)weft_popcount(word))

WEFT_INLINE uint64_t weft_bit_(uint32_t place) {
    return (uint64_t)1 << place % 64;
}

WEFT_INLINE uint64_t weft_bits_below_(uint32_t count) {
    return count < 64 ? weft_bit_(count) - 1 : ~(uint64_t)0;
}

/* The first set bit from `place` on, going round. Threads that start apart seldom collide. */
WEFT_INLINE uint32_t weft_bit_near_(uint64_t word, uint32_t place) {
    const uint64_t above = word & ~weft_bits_below_(place % 64);
    return weft_lowest_bit_(above ? above : word);
}

/* ---- Size classes ---- */

WEFT_INLINE bool weft_heap_is_large_(const weft_heap *heap, uint64_t bytes) {
    return bytes > weft_bit_(heap->page_bits - 1);
}

WEFT_INLINE uint32_t weft_heap_class_of_(uint64_t bytes) {
    const uint32_t unit = bytes ? (uint32_t)(bytes - 1) / 16 : 0;
    const uint32_t shift = (uint32_t)weft_bit_width(unit | 4) - 3;
    return 4 * shift + (unit >> shift);
}

WEFT_INLINE uint32_t weft_heap_block_bytes_(uint32_t size_class) {
    const uint32_t doublings = size_class / 4 - (size_class >= 4);
    return (size_class + 1 - 4 * doublings) << (doublings + 4);
}

WEFT_INLINE uint32_t weft_heap_page_blocks_(const weft_heap *heap, uint32_t size_class) {
    return (1U << heap->page_bits) / weft_heap_block_bytes_(size_class);
}

/* ---- The control words after the fixed ones ---- */

/* Each shard has a cursor for each class, and beside it a count of its failures to get a page. */
WEFT_INLINE uint64_t *weft_heap_cursor_(const weft_heap *heap, uint32_t shard,
                                        uint32_t size_class) {
    return heap->control + WEFT_HEAP_CURSORS_ + 2 * (shard * WEFT_HEAP_CLASSES_ + size_class);
}

/* Maps have a bit for each page. The first shows those that are taken. */
WEFT_INLINE uint64_t *weft_heap_taken_(const weft_heap *heap) {
    return weft_heap_cursor_(heap, heap->shards, 0);
}

/* List 2c has the pages of class c with many spare blocks, and 2c + 1 those with any. */
WEFT_INLINE uint64_t *weft_heap_list_(const weft_heap *heap, uint32_t list) {
    return weft_heap_taken_(heap) + (uint64_t)(list + 1) * ((heap->pages + 63) / 64);
}

/* A page's record is its state, then a bit for each block, set while the block is handed out. */
WEFT_INLINE uint64_t *weft_heap_state_(const weft_heap *heap, uint32_t page) {
    return weft_heap_list_(heap, 2 * WEFT_HEAP_CLASSES_) +
           page * (WEFT_HEAP_RECORD_HEAD_ + weft_bit_(heap->page_bits - 10));
}

WEFT_INLINE uint64_t *weft_heap_live_(const weft_heap *heap, uint32_t page) {
    return weft_heap_state_(heap, page) + WEFT_HEAP_RECORD_HEAD_;
}

/* A state is a kind and a count. Kind c + 1 is a page of class c, and counts the blocks that are
 * neither handed out nor promised. The first page of a large block counts its pages. */
enum { WEFT_HEAP_LARGE_ = WEFT_HEAP_CLASSES_ + 1 };

WEFT_INLINE uint64_t weft_heap_make_state_(uint32_t kind, uint32_t count) {
    return (uint64_t)kind << 32 | count;
}

WEFT_INLINE uint32_t weft_heap_kind_(uint64_t state) {
    return (uint32_t)(state >> 32);
}

/* A cursor is a page, the number of blocks promised from it, and the next ticket for them. */
WEFT_INLINE uint64_t weft_heap_make_cursor_(uint32_t page, uint32_t promised) {
    return (uint64_t)page << 38 | (uint64_t)promised << 25;
}

WEFT_INLINE uint32_t weft_heap_cursor_page_(uint64_t cursor) {
    return (uint32_t)(cursor >> 38);
}

WEFT_INLINE uint32_t weft_heap_promised_(uint64_t cursor) {
    return (uint32_t)(cursor >> 25) % (1 << 13);
}

WEFT_INLINE uint32_t weft_heap_ticket_(uint64_t cursor) {
    return (uint32_t)cursor % (1 << 25);
}

/* Tickets that are left. Below 0, some thread is finding the cursor another page. */
WEFT_INLINE int32_t weft_heap_tickets_left_(uint64_t cursor) {
    return (int32_t)weft_heap_promised_(cursor) - (int32_t)weft_heap_ticket_(cursor);
}

WEFT_INLINE char *weft_heap_page_address_(const weft_heap *heap, uint32_t page) {
    return heap->bytes + ((uint64_t)page << heap->page_bits);
}

#endif
