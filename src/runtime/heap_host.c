/* Allocating on the host's cores: in a CPU kernel, or in the program's code on an acquired heap.
 * A core takes and frees a word of blocks at a time, and gives all back when its launch ends. */
#include "runtime/heap.h"

#include <inttypes.h>
#include <omp.h>

enum { BATCH_BYTES = 16 << 10 };

/* ---- A core's cache ---- */

void weft_heap_start_cache(weft_heap_cache *cache) {
    cache->classes = 0;
    for (uint32_t size_class = 0; size_class < WEFT_HEAP_CLASSES_; ++size_class) {
        const uint32_t bytes = weft_heap_block_bytes_(size_class);
        cache->shelves[size_class] =
            (struct weft_heap_shelf){.block_bytes = bytes, .inverse = UINT32_MAX / bytes + 1};
    }
}

static void give_batch(const weft_heap *heap, weft_heap_batch *batch) {
    if (batch->bits)
        weft_heap_give_bits_(heap, batch->spot, batch->bits);
    batch->bits = 0;
}

static void give_promises(const weft_heap *heap, struct weft_heap_shelf *shelf) {
    const weft_heap_spot_ *spot = &shelf->ready.spot;
    if (shelf->promised)
        weft_heap_add_spare_(heap, spot->page, spot->kind - 1, shelf->promised);
    shelf->promised = 0;
}

static void empty_cache(const weft_heap *heap, weft_heap_cache *cache) {
    for (; cache->classes; cache->classes &= cache->classes - 1) {
        struct weft_heap_shelf *shelf = &cache->shelves[weft_lowest_bit_(cache->classes)];
        give_batch(heap, &shelf->ready);
        give_batch(heap, &shelf->freed);
        give_promises(heap, shelf);
        shelf->ready.first = shelf->freed.first = NULL;
    }
}

void weft_heap_mark_launch(weft_queue *queue, bool running) {
    for (struct weft_heap_host *host = queue->heaps; host; host = host->next) {
        host->running = running;
        for (int shard = 0; !running && host->caches && shard < host->heap.shards; ++shard)
            empty_cache(&host->heap, &host->caches[shard]);
    }
}

static bool draw_promises(const weft_heap *heap, uint32_t shard, uint32_t size_class,
                          struct weft_heap_shelf *shelf) {
    const uint32_t wanted =
        (uint32_t)weft_least_(64, (BATCH_BYTES - 1) / weft_heap_block_bytes_(size_class) + 1);
    const uint64_t drawn = weft_heap_draw_(heap, shard, size_class, wanted);
    if (!drawn)
        return false;
    shelf->promised = (uint32_t)weft_least_(wanted, weft_heap_tickets_left_(drawn));
    shelf->ready.spot =
        (weft_heap_spot_){size_class + 1, weft_heap_cursor_page_(drawn),
                          weft_heap_first_guess_(drawn, weft_heap_page_blocks_(heap, size_class))};
    return true;
}

/* Fills the ready batch, from the core's own frees if it can. */
static __attribute__((noinline)) bool refill(const weft_heap *heap, uint32_t shard,
                                             uint32_t size_class) {
    weft_heap_cache *cache = &heap->host->caches[shard];
    struct weft_heap_shelf *shelf = &cache->shelves[size_class];
    weft_heap_batch *ready = &shelf->ready;
    if (!shelf->promised && shelf->freed.bits) {
        *ready = shelf->freed;
        shelf->freed = (weft_heap_batch){0};
        return true;
    }
    if (!shelf->promised && !draw_promises(heap, shard, size_class, shelf))
        return false;
    cache->classes |= weft_bit_(size_class);
    ready->bits = weft_heap_claim_(weft_heap_live_(heap, ready->spot.page),
                                   weft_heap_page_blocks_(heap, size_class), &ready->spot.place,
                                   shelf->promised);
    shelf->promised -= weft_bit_count_(ready->bits);
    ready->first = weft_heap_page_address_(heap, ready->spot.page) +
                   (size_t)ready->spot.place * weft_heap_block_bytes_(size_class);
    return true;
}

static char *take_ready(struct weft_heap_shelf *shelf) {
    const size_t bit = weft_lowest_bit_(shelf->ready.bits), size = shelf->block_bytes;
    shelf->ready.bits &= shelf->ready.bits - 1;
    char *block = shelf->ready.first + bit * size;
    __builtin_prefetch(block + 2 * size, 1); /* the next blocks are likely to be written soon */
    return block;
}

static __attribute__((noinline)) bool start_freed_batch(const weft_heap *heap,
                                                        weft_heap_cache *cache,
                                                        weft_heap_spot_ spot, char *first) {
    weft_heap_batch *freed = &cache->shelves[spot.kind - 1].freed;
    give_batch(heap, freed);
    cache->classes |= weft_bit_(spot.kind - 1);
    *freed = (weft_heap_batch){weft_bit_(spot.place), first, spot};
    return true;
}

/* Shelves a small block that is handed out. False for anything else. */
static bool shelve(const weft_heap *heap, weft_heap_cache *cache, const char *block) {
    const uint64_t offset = (uintptr_t)block - (uintptr_t)heap->bytes;
    const uint64_t page = offset >> heap->page_bits, within = offset - (page << heap->page_bits);
    if (page >= heap->pages)
        return false;
    const uint64_t *record = weft_heap_state_(heap, (uint32_t)page);
    const uint32_t kind = weft_heap_kind_(weft_atomic_load(record));
    if (kind - 1 >= WEFT_HEAP_CLASSES_)
        return false;
    struct weft_heap_shelf *shelf = &cache->shelves[kind - 1];
    const uint32_t place = (uint32_t)(within * shelf->inverse >> 32);
    const uint64_t bit = weft_bit_(place);
    if ((uint64_t)place * shelf->block_bytes != within ||
        !(weft_atomic_load(record + WEFT_HEAP_RECORD_HEAD_ + place / 64) & bit))
        return false;
    char *first = (char *)block - (size_t)(place % 64) * shelf->block_bytes;
    weft_heap_batch *batch = shelf->ready.first == first ? &shelf->ready : &shelf->freed;
    if (batch->first != first)
        return start_freed_batch(heap, cache, (weft_heap_spot_){kind, (uint32_t)page, place},
                                 first);
    const bool fresh = !(batch->bits & bit);
    batch->bits |= bit;
    return fresh;
}

/* The calling core's cache, if the launch is on the heap's own queue. */
static weft_heap_cache *cache_for(const weft_heap *heap, const weft_control *launch) {
    const struct weft_heap_host *host = heap->host;
    if (!host || !host->caches || launch != host->queue->control)
        return NULL;
    const int thread = omp_get_thread_num();
    return thread < heap->shards ? &host->caches[thread] : NULL;
}

/* ---- Without a cache ---- */

static __attribute__((noinline)) char *take_shared(const weft_heap *heap, uint32_t thread,
                                                   uint64_t bytes) {
    return weft_heap_take_block_(heap, thread % heap->shards, bytes);
}

static __attribute__((noinline)) bool give_shared(const weft_heap *heap, const void *block) {
    return weft_heap_give_block_(heap, weft_heap_locate_(heap, block));
}

/* ---- The program's own code ---- */

static bool is_program(const weft_heap *heap, const weft_control *launch) {
    return !launch && (!heap->host || !heap->host->running);
}

static bool open_for_program(struct weft_heap_host *host) {
    return host && host->acquired &&
           !weft_remember_refusal(host->queue, weft_heap_open_control(host));
}

static char *take_for_program(struct weft_heap_host *host, uint64_t bytes) {
    char *block = open_for_program(host) ? take_shared(&host->own, 0, bytes) : NULL;
    if (!block)
        return NULL;
    const size_t offset = (size_t)(block - host->heap.bytes);
    if (!weft_remember_refusal(host->queue, weft_heap_lend(host, offset, offset + bytes)))
        return block;
    give_shared(&host->own, block);
    return NULL;
}

bool weft_heap_host_fail(const weft_heap *heap, weft_status status, uint64_t bytes) {
    if (!is_program(heap, NULL))
        return false;
    if (!heap->host || !heap->host->acquired)
        status = weft_fail(WEFT_INVALID_VALUE,
                           "the host can allocate and free only after weft_heap_acquire");
    else if (status != WEFT_OUT_OF_MEMORY)
        weft_fail(status, WEFT_HEAP_NOT_LIVE_);
    else if (bytes > INT64_MAX)
        weft_fail(status, WEFT_HEAP_BAD_SIZE_);
    else
        weft_fail(status, WEFT_HEAP_FULL_ " %" PRIu64 " bytes", bytes);
    if (heap->host)
        weft_remember_refusal(heap->host->queue, status);
    return true;
}

/* ---- Entry points. Each tries the cache, and leaves all else to a slower function. ---- */

static __attribute__((noinline)) char *take_slowly(const weft_heap *heap,
                                                   const weft_control *launch,
                                                   weft_heap_cache *cache, uint64_t bytes) {
    if (is_program(heap, launch) || !heap->pages)
        return take_for_program(heap->host, bytes);
    const uint32_t thread = (uint32_t)omp_get_thread_num();
    if (cache && !weft_heap_is_large_(heap, bytes) &&
        refill(heap, thread, weft_heap_class_of_(bytes)))
        return take_ready(&cache->shelves[weft_heap_class_of_(bytes)]);
    char *block = take_shared(heap, thread, bytes);
    if (block || !cache || !cache->classes)
        return block;
    empty_cache(heap, cache);
    return take_shared(heap, thread, bytes);
}

void *weft_heap_host_take(const weft_heap *heap, const weft_control *launch, bool caches,
                          uint64_t bytes) {
    weft_heap_cache *cache = caches ? cache_for(heap, launch) : NULL;
    if (cache && !weft_heap_is_large_(heap, bytes)) {
        struct weft_heap_shelf *shelf = &cache->shelves[weft_heap_class_of_(bytes)];
        if (shelf->ready.bits)
            return take_ready(shelf);
    }
    return take_slowly(heap, launch, cache, bytes);
}

static __attribute__((noinline)) bool give_slowly(const weft_heap *heap, const weft_control *launch,
                                                  weft_heap_cache *cache, const void *block) {
    if (is_program(heap, launch))
        return open_for_program(heap->host) && give_shared(&heap->host->own, block);
    if (cache && weft_heap_locate_(heap, block).kind != WEFT_HEAP_LARGE_)
        return false;
    return give_shared(heap, block);
}

bool weft_heap_host_give(const weft_heap *heap, const weft_control *launch, bool caches,
                         const void *block) {
    weft_heap_cache *cache = caches ? cache_for(heap, launch) : NULL;
    return (cache && shelve(heap, cache, block)) || give_slowly(heap, launch, cache, block);
}
