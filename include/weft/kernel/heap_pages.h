/* A kernel heap's pages: taking and returning runs of them, and listing those with spare blocks.
 * A thread owns a page by having set its bit in the map of taken pages. All else is a hint. */
#ifndef WEFT_KERNEL_HEAP_PAGES_H
#define WEFT_KERNEL_HEAP_PAGES_H

#include <weft/kernel/heap_layout.h>

enum { WEFT_HEAP_STRIDE_ = 8 };

/* The first word of a map, from `at` up to `end`, that is not `dull`. A load takes a GPU so long
 * that it pays to have several under way. */
WEFT_INLINE uint32_t weft_heap_skip_(const uint64_t *map, uint32_t at, uint32_t end,
                                     uint64_t dull) {
    for (; at < end; at += WEFT_HEAP_STRIDE_) {
        uint32_t found = 0;
        WEFT_UNROLL for (uint32_t i = 0; i < WEFT_HEAP_STRIDE_; ++i) found |=
            (uint32_t)(weft_atomic_load(map + (at + i < end ? at + i : at)) != dull) << i;
        if (found)
            return (uint32_t)weft_least_(at + weft_lowest_bit_(found), end);
    }
    return end;
}

/* ---- Runs of pages ---- */

/* The bits of the pages from `page` to `end` that share its word. */
WEFT_INLINE uint64_t weft_heap_run_bits_(uint32_t page, uint32_t end) {
    return weft_bits_below_(end - page) << page % 64;
}

WEFT_INLINE void weft_heap_unmark_(const weft_heap *heap, uint32_t first, uint32_t end) {
    for (uint32_t page = first; page < end; page = (page | 63) + 1)
        weft_atomic_and(weft_heap_taken_(heap) + page / 64, ~weft_heap_run_bits_(page, end));
}

/* Takes all of the pages, or none. */
WEFT_INLINE bool weft_heap_mark_(const weft_heap *heap, uint32_t first, uint32_t end) {
    for (uint32_t page = first; page < end; page = (page | 63) + 1) {
        uint64_t *word = weft_heap_taken_(heap) + page / 64;
        const uint64_t bits = weft_heap_run_bits_(page, end), before = weft_atomic_or(word, bits);
        if (before & bits) {
            if (bits & ~before)
                weft_atomic_and(word, before | ~bits);
            weft_heap_unmark_(heap, first, page);
            return false;
        }
    }
    return true;
}

/* The first run of `count` free pages between `from` and `end`. */
WEFT_INLINE uint32_t weft_heap_find_run_(const weft_heap *heap, uint32_t from, uint32_t end,
                                         uint32_t count) {
    for (uint32_t page = from; from + count <= end;) {
        if (page - from >= count)
            return from;
        const uint64_t word = weft_atomic_load(weft_heap_taken_(heap) + page / 64) >> page % 64;
        if (!~word)
            from = page =
                64 * weft_heap_skip_(weft_heap_taken_(heap), page / 64 + 1, (end + 63) / 64, word);
        else if (word & 1)
            from = page += weft_lowest_bit_(~word);
        else
            page += word ? weft_lowest_bit_(word) : 64 - page % 64;
    }
    return WEFT_HEAP_NO_PAGE_;
}

/* Takes a run below `end`, the lowest as a rule. Threads that lose a race scatter, to
 * multiples of their count, so that equal runs leave no gaps. */
WEFT_INLINE uint32_t weft_heap_search_(const weft_heap *heap, uint32_t end, uint32_t count) {
    uint64_t *rover = heap->control + WEFT_HEAP_ROVER_;
    const uint32_t start = (uint32_t)weft_atomic_add(rover, (uint64_t)count);
    for (uint32_t from = start % end, dice = start;;) {
        const uint32_t first = weft_heap_find_run_(heap, from - from % count, end, count);
        if (first == WEFT_HEAP_NO_PAGE_) {
            if (!from)
                return first;
            from = 0;
        } else if (weft_heap_mark_(heap, first, first + count)) {
            if (dice == start && first > start)
                weft_atomic_max(rover, (uint64_t)first + count);
            return first;
        } else {
            dice = dice * 2654435761U + 1;
            from = (uint32_t)((uint64_t)dice * end >> 32);
        }
    }
}

/* Takes the next pages that have never been used. */
WEFT_INLINE uint32_t weft_heap_extend_(const weft_heap *heap, uint32_t count) {
    const uint64_t first =
        weft_atomic_add(heap->control + WEFT_HEAP_EXTENT_, (uint64_t)count << 32) >> 32;
    if (first + count > heap->pages ||
        !weft_heap_mark_(heap, (uint32_t)first, (uint32_t)first + count))
        return WEFT_HEAP_NO_PAGE_;
    return (uint32_t)first;
}

/* Prefers freed pages, then unused ones, and at last looks for a run of both. */
WEFT_INLINE uint32_t weft_heap_take_pages_(const weft_heap *heap, uint32_t count) {
    uint64_t *extent = heap->control + WEFT_HEAP_EXTENT_;
    if (count > 1 && (uint64_t)(uint32_t)weft_atomic_load(extent) + count > heap->pages)
        return WEFT_HEAP_NO_PAGE_; /* without making the heap look full to others */
    const uint64_t before = weft_atomic_add(extent, (uint64_t)count);
    const uint64_t taken = (uint64_t)(uint32_t)before + count;
    const uint32_t top = (uint32_t)weft_least_((int64_t)(before >> 32), heap->pages);
    uint32_t first = WEFT_HEAP_NO_PAGE_;
    for (int pass = 0; pass < 2 && first == WEFT_HEAP_NO_PAGE_ && taken <= heap->pages; ++pass) {
        if (pass ? top < heap->pages : taken <= top)
            first = weft_heap_search_(heap, pass ? heap->pages : top, count);
        if (!pass && first == WEFT_HEAP_NO_PAGE_ && top + count <= heap->pages)
            first = weft_heap_extend_(heap, count);
    }
    if (first == WEFT_HEAP_NO_PAGE_)
        weft_atomic_add(extent, -(uint64_t)count);
    else
        weft_atomic_max(heap->control + WEFT_HEAP_REACH_, (uint64_t)first + count);
    WEFT_HEAP_ORDER_DEPENDENT_();
    return first;
}

WEFT_INLINE void weft_heap_give_pages_(const weft_heap *heap, uint32_t first, uint32_t count) {
    WEFT_HEAP_ORDER_();
    weft_heap_unmark_(heap, first, first + count);
    weft_atomic_min(heap->control + WEFT_HEAP_ROVER_, (uint64_t)first);
    weft_atomic_add(heap->control + WEFT_HEAP_EXTENT_, -(uint64_t)count);
}

/* ---- Pages with spare blocks. A list may name pages that have none any more. ---- */

WEFT_INLINE void weft_heap_enlist_(const weft_heap *heap, uint32_t list, uint32_t page) {
    WEFT_HEAP_ORDER_();
    if (!(weft_atomic_or(weft_heap_list_(heap, list) + page / 64, weft_bit_(page)) &
          weft_bit_(page)))
        weft_atomic_add(heap->control + WEFT_HEAP_LIST_COUNTS_ + list, (uint64_t)1);
}

/* Whether the page was on the list. */
WEFT_INLINE bool weft_heap_unlist_(const weft_heap *heap, uint32_t list, uint32_t page) {
    if (!(weft_atomic_and(weft_heap_list_(heap, list) + page / 64, ~weft_bit_(page)) &
          weft_bit_(page)))
        return false;
    weft_atomic_add(heap->control + WEFT_HEAP_LIST_COUNTS_ + list, ~(uint64_t)0);
    return true;
}

/* Counts blocks of a page as spare again. A page that has nothing else goes back to the heap. */
WEFT_INLINE void weft_heap_add_spare_(const weft_heap *heap, uint32_t page, uint32_t size_class,
                                      uint32_t count) {
    uint64_t *state = weft_heap_state_(heap, page);
    const uint64_t before = weft_atomic_add(state, (uint64_t)count), after = before + count;
    const uint32_t blocks = weft_heap_page_blocks_(heap, size_class), many = (blocks + 7) / 8;
    if ((uint32_t)after < blocks) {
        if (!(uint32_t)before)
            weft_heap_enlist_(heap, 2 * size_class + 1, page);
        if ((uint32_t)before < many && (uint32_t)after >= many)
            weft_heap_enlist_(heap, 2 * size_class, page);
    } else if (weft_atomic_compare_exchange(state, after, (uint64_t)0) == after) {
        weft_heap_unlist_(heap, 2 * size_class, page);
        weft_heap_unlist_(heap, 2 * size_class + 1, page);
        weft_heap_give_pages_(heap, page, 1);
    }
}

/* Takes the page off the list and, if it is still of that class,
 * takes and counts its spare blocks. */
WEFT_INLINE uint32_t weft_heap_take_spare_(const weft_heap *heap, uint32_t list, uint32_t page) {
    if (!weft_heap_unlist_(heap, list, page))
        return 0;
    uint64_t *state = weft_heap_state_(heap, page);
    const uint32_t kind = list / 2 + 1;
    WEFT_HEAP_ORDER_DEPENDENT_();
    for (uint64_t seen = weft_atomic_load(state); weft_heap_kind_(seen) == kind;) {
        const uint64_t found =
            weft_atomic_compare_exchange(state, seen, weft_heap_make_state_(kind, 0));
        if (found == seen)
            return (uint32_t)seen;
        seen = found;
    }
    return 0;
}

/* A cursor over the spare blocks of a listed page, or 0. It tries page `near`, then the others of
 * its word, and searches further only if the heap would otherwise have to grow. */
WEFT_INLINE uint64_t weft_heap_adopt_(const weft_heap *heap, uint32_t list, uint32_t near) {
    const uint64_t *count = heap->control + WEFT_HEAP_LIST_COUNTS_ + list;
    const uint64_t *map = weft_heap_list_(heap, list);
    uint32_t at = near / 64;
    uint64_t listed = weft_atomic_load(map + at);
    const uint64_t extent = weft_atomic_load(heap->control + WEFT_HEAP_EXTENT_);
    const uint32_t words = (uint32_t)(weft_atomic_load(heap->control + WEFT_HEAP_REACH_) + 63) / 64;
    const bool has_freed_pages =
        (uint32_t)extent < weft_least_((int64_t)(extent >> 32), heap->pages);
    for (bool last_lap = false;; listed = weft_atomic_load(map + at)) {
        const uint32_t page = 64 * at + weft_bit_near_(listed, near);
        const uint32_t spare = listed ? weft_heap_take_spare_(heap, list, page) : 0;
        if (spare)
            return weft_heap_make_cursor_(page, spare);
        if ((has_freed_pages && list % 2 == 0) || (int64_t)weft_atomic_load(count) <= 0)
            return 0;
        at = weft_heap_skip_(map, at, words, 0);
        if (at == words && last_lap)
            return 0;
        if (at == words)
            at = 0, last_lap = true;
    }
}

#endif
