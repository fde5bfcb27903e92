/* A kernel heap's blocks. Allocating takes two atomic operations as a rule: a ticket from the
 * shard's cursor promises a block of its page, and a bit in the page's record then says which.
 * Freeing takes two as well: it clears the bit, and counts the block as spare. */
#ifndef WEFT_KERNEL_HEAP_BLOCKS_H
#define WEFT_KERNEL_HEAP_BLOCKS_H

#include <weft/kernel/heap_pages.h>

#if WEFT_HOST
#include <sched.h>
#define WEFT_HEAP_PAUSE_() sched_yield()
#elif WEFT_CUDA
#define WEFT_HEAP_PAUSE_() asm volatile("nanosleep.u32 200;")
#else
#define WEFT_HEAP_PAUSE_() ((void)0)
#endif

/* ---- Cursors ---- */

WEFT_INLINE void weft_heap_recall_class_(const weft_heap *heap, uint32_t size_class) {
    for (uint32_t shard = 0; shard < heap->shards; ++shard) {
        uint64_t *cursor = weft_heap_cursor_(heap, shard, size_class);
        const uint64_t seen = weft_atomic_load(cursor);
        if (weft_heap_tickets_left_(seen) > 0 &&
            weft_atomic_compare_exchange(cursor, seen, (uint64_t)0) == seen)
            weft_heap_add_spare_(heap, weft_heap_cursor_page_(seen), size_class,
                                 (uint32_t)weft_heap_tickets_left_(seen));
    }
}

/* When memory is short, takes back the blocks that cursors hold. A class is swept before its mark
 * is cleared, so that no thread gives up too soon, and after, so that no new cursor is missed. */
WEFT_INLINE void weft_heap_recall_(const weft_heap *heap) {
    uint64_t *stocked = heap->control + WEFT_HEAP_STOCKED_;
    const uint64_t classes = weft_atomic_load(stocked);
    for (int sweep = 0; sweep < 2 && classes; ++sweep) {
        if (sweep)
            weft_atomic_and(stocked, ~classes);
        weft_fence();
        for (uint64_t rest = classes; rest; rest &= rest - 1)
            weft_heap_recall_class_(heap, weft_lowest_bit_(rest));
    }
}

/* A cursor over a page with room, or 0. Nearly full pages are worth it only in a full heap. */
WEFT_INLINE uint64_t weft_heap_find_page_(const weft_heap *heap, uint32_t size_class,
                                          uint32_t near) {
    for (uint32_t attempt = 0; attempt < 3; ++attempt) {
        if (attempt == 2)
            weft_heap_recall_(heap);
        const uint64_t adopted = weft_heap_adopt_(heap, 2 * size_class + (attempt > 0), near);
        if (adopted)
            return adopted;
        const uint32_t page = weft_heap_take_pages_(heap, 1);
        if (page != WEFT_HEAP_NO_PAGE_) {
            weft_atomic_store(weft_heap_state_(heap, page),
                              weft_heap_make_state_(size_class + 1, 0));
            return weft_heap_make_cursor_(page, weft_heap_page_blocks_(heap, size_class));
        }
    }
    return 0;
}

/* For the thread whose `count` tickets from `seen` ran over the cursor's end. It keeps those that
 * were left or, if none were, the first of a new page. */
WEFT_INLINE uint64_t weft_heap_restock_(const weft_heap *heap, uint32_t shard, uint32_t size_class,
                                        uint64_t seen, uint32_t count) {
    uint64_t *cursor = weft_heap_cursor_(heap, shard, size_class);
    const uint32_t last_page = weft_heap_cursor_page_(seen);
    if (weft_heap_tickets_left_(seen)) {
        weft_atomic_exchange(cursor, weft_heap_make_cursor_(last_page, 0));
        return seen;
    }
    const uint64_t found =
        weft_heap_find_page_(heap, size_class, last_page ? last_page : 61 * shard);
    if (!found)
        weft_atomic_add(cursor + 1, (uint64_t)1);
    WEFT_HEAP_ORDER_();
    weft_atomic_exchange(cursor, found + (uint64_t)weft_least_(count, weft_heap_promised_(found)));
    WEFT_HEAP_ORDER_();
    if (found)
        weft_atomic_or(heap->control + WEFT_HEAP_STOCKED_, weft_bit_(size_class));
    return found;
}

/* Draws `count` tickets. Gives the cursor as it was, which may have had fewer left, or 0 if the
 * heap is full. Each trip of the loop ends what it begins, which lanes in lockstep need. */
WEFT_INLINE uint64_t weft_heap_draw_(const weft_heap *heap, uint32_t shard, uint32_t size_class,
                                     uint32_t count) {
    uint64_t *cursor = weft_heap_cursor_(heap, shard, size_class);
    uint64_t drawn = 0, failures = 0;
    for (bool done = false, waiting = false; !done;) {
        if (waiting) {
            WEFT_HEAP_PAUSE_();
            waiting = weft_heap_tickets_left_(weft_atomic_load(cursor)) < 0;
            done = weft_atomic_load(cursor + 1) != failures;
        } else {
            const uint64_t seen = weft_atomic_add(cursor, (uint64_t)count);
            const int32_t left = weft_heap_tickets_left_(seen);
            if (left < 0)
                failures = weft_atomic_load(cursor + 1);
            else if (left < (int32_t)count)
                drawn = weft_heap_restock_(heap, shard, size_class, seen, count);
            else
                drawn = seen;
            waiting = left < 0;
            done = !waiting;
        }
    }
    return drawn;
}

/* ---- Blocks ---- */

/* Where a ticket starts to look. Tickets spread evenly over the page: on a new one, each hits. */
WEFT_INLINE uint32_t weft_heap_first_guess_(uint64_t cursor, uint32_t blocks) {
    return weft_heap_ticket_(cursor) * blocks / weft_heap_promised_(cursor);
}

WEFT_INLINE uint64_t weft_heap_choose_(uint64_t open, uint32_t near, uint32_t count) {
    if (count == 1)
        return weft_bit_(weft_bit_near_(open, near));
    uint64_t rest = count < 64 ? open : 0;
    for (; count && rest; --count)
        rest &= rest - 1;
    return open ^ rest;
}

/* Turns from 1 to `count` promises into blocks of one word of the page's bits, and gives their
 * bits. `*place` is the block to start from, and becomes the first block of that word. */
WEFT_INLINE uint64_t weft_heap_claim_(uint64_t *live, uint32_t blocks, uint32_t *place,
                                      uint32_t count) {
    uint32_t first = *place / 64 * 64, near = *place;
    uint64_t seen = 0, won = 0;
    while (!won) {
        const uint64_t open = ~seen & weft_bits_below_(blocks - first);
        if (open) {
            const uint64_t chosen = weft_heap_choose_(open, near, count);
            seen = weft_atomic_or(live + first / 64, chosen);
            won = chosen & ~seen;
            seen |= chosen;
            near += near - *place + *place % 61;
        } else {
            first = first + 64 < blocks ? first + 64 : 0;
            seen = weft_atomic_load(live + first / 64);
        }
    }
    WEFT_HEAP_ORDER_();
    *place = first;
    return won;
}

/* One ticket. The lanes of a warp that want the same class draw theirs together. */
WEFT_INLINE uint64_t weft_heap_draw_one_(const weft_heap *heap, uint32_t shard,
                                         uint32_t size_class) {
#if WEFT_CUDA
    for (;;) {
        const uint32_t peers =
            __match_any_sync(__activemask(), (uint64_t)weft_heap_cursor_(heap, shard, size_class));
        const int32_t rank = __popc(peers & ((1U << WEFT_THREAD_ % 32) - 1));
        uint64_t drawn = rank ? 0 : weft_heap_draw_(heap, shard, size_class, __popc(peers));
        drawn = __shfl_sync(peers, drawn, __ffs(peers) - 1);
        if (!drawn || rank < weft_heap_tickets_left_(drawn))
            return drawn ? drawn + rank : 0;
    }
#else
    return weft_heap_draw_(heap, shard, size_class, 1);
#endif
}

WEFT_INLINE char *weft_heap_take_large_(const weft_heap *heap, uint64_t bytes) {
    const uint64_t count = ((bytes - 1) >> heap->page_bits) + 1;
    for (int attempt = 0; attempt < 2 && count <= heap->pages; ++attempt) {
        if (attempt)
            weft_heap_recall_(heap);
        const uint32_t page = weft_heap_take_pages_(heap, (uint32_t)count);
        if (page != WEFT_HEAP_NO_PAGE_) {
            weft_atomic_store(weft_heap_state_(heap, page),
                              weft_heap_make_state_(WEFT_HEAP_LARGE_, (uint32_t)count));
            WEFT_HEAP_ORDER_();
            return weft_heap_page_address_(heap, page);
        }
    }
    return NULL;
}

WEFT_INLINE char *weft_heap_take_block_(const weft_heap *heap, uint32_t shard, uint64_t bytes) {
    if (weft_heap_is_large_(heap, bytes))
        return weft_heap_take_large_(heap, bytes);
    const uint32_t size_class = weft_heap_class_of_(bytes);
    const uint64_t drawn = weft_heap_draw_one_(heap, shard, size_class);
    if (!drawn)
        return NULL;
    const uint32_t page = weft_heap_cursor_page_(drawn);
    const uint32_t blocks = weft_heap_page_blocks_(heap, size_class);
    uint32_t place = weft_heap_first_guess_(drawn, blocks);
    const uint64_t bit = weft_heap_claim_(weft_heap_live_(heap, page), blocks, &place, 1);
    return weft_heap_page_address_(heap, page) +
           (place + weft_lowest_bit_(bit)) * weft_heap_block_bytes_(size_class);
}

/* Where a block lies. `kind` is its page's, or 0 if no block can start at that address. */
typedef struct {
    uint32_t kind, page, place;
} weft_heap_spot_;

WEFT_INLINE weft_heap_spot_ weft_heap_locate_(const weft_heap *heap, const void *block) {
    const uint64_t offset = (uintptr_t)block - (uintptr_t)heap->bytes;
    weft_heap_spot_ spot = {0, (uint32_t)(offset >> heap->page_bits), 0};
    if (offset >> heap->page_bits >= heap->pages)
        return spot;
    const uint32_t page_bytes = 1U << heap->page_bits, within = (uint32_t)offset & (page_bytes - 1);
    const uint32_t kind = weft_heap_kind_(weft_atomic_load(weft_heap_state_(heap, spot.page)));
    const uint32_t size =
        kind && kind != WEFT_HEAP_LARGE_ ? weft_heap_block_bytes_(kind - 1) : page_bytes;
    spot.place = within / size;
    spot.kind = within % size ? 0 : kind;
    return spot;
}

/* Frees the blocks with these bits in the word of `spot`. False unless all were handed out. */
WEFT_INLINE bool weft_heap_give_bits_(const weft_heap *heap, weft_heap_spot_ spot, uint64_t bits) {
    WEFT_HEAP_ORDER_();
    const uint64_t freed =
        weft_atomic_and(weft_heap_live_(heap, spot.page) + spot.place / 64, ~bits) & bits;
    WEFT_HEAP_ORDER_DEPENDENT_();
    if (freed)
        weft_heap_add_spare_(heap, spot.page, spot.kind - 1, weft_bit_count_(freed));
    return freed == bits;
}

/* False, with the heap unchanged, unless a block is handed out at that spot. */
WEFT_INLINE bool weft_heap_give_block_(const weft_heap *heap, weft_heap_spot_ spot) {
    if (spot.kind != WEFT_HEAP_LARGE_)
        return spot.kind && weft_heap_give_bits_(heap, spot, weft_bit_(spot.place));
    uint64_t *state = weft_heap_state_(heap, spot.page);
    const uint64_t seen = weft_atomic_load(state);
    if (weft_heap_kind_(seen) != WEFT_HEAP_LARGE_ ||
        weft_atomic_compare_exchange(state, seen, (uint64_t)0) != seen)
        return false;
    weft_heap_give_pages_(heap, spot.page, (uint32_t)seen);
    return true;
}

#endif
