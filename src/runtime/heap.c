/* A kernel heap's life, and its moves between device and host. The control words stay in device
 * memory, where atomic operations are fast. The host copies them only if it allocates or frees. */
#include "runtime/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_PAGE_BITS = 12,
    MOST_PAGE_BITS = 16,
    PAGES_PER_SHARD = 64, /* so that the pages that shards have begun are a small part of all */
    MOST_WIDE_SHARDS = 128,
    CHUNK = 2 << 20 /* the unit in which the heap moves */
};

static size_t capacity_of(const weft_heap *heap) {
    return (size_t)heap->pages << heap->page_bits;
}

static size_t chunks_of(const weft_heap *heap) {
    return (capacity_of(heap) + CHUNK - 1) / CHUNK;
}

/* The bytes of control words before a page's record. */
static size_t control_bytes_below(const weft_heap *heap, uint32_t page) {
    const size_t maps = (2 * WEFT_HEAP_CLASSES_ + 1) * (((size_t)heap->pages + 63) / 64);
    const size_t records = page * (WEFT_HEAP_RECORD_HEAD_ + weft_bit_(heap->page_bits - 10));
    return 8 *
           (WEFT_HEAP_CURSORS_ + 2 * WEFT_HEAP_CLASSES_ * (size_t)heap->shards + maps + records);
}

static size_t control_bytes_in_use(const weft_heap *heap) {
    return control_bytes_below(heap, (uint32_t)heap->control[WEFT_HEAP_REACH_]);
}

static bool is_wide(const struct weft_heap_host *host) {
    return host->queue->device->info.wide;
}

/* ---- Creating and destroying ---- */

/* The largest pages that still give each compute unit a shard. */
static void choose_shape(const weft_device_info *device, size_t bytes, weft_heap *heap) {
    const int64_t wanted =
        weft_least_(device->compute_units, device->wide ? MOST_WIDE_SHARDS : UINT16_MAX);
    const size_t pages_wanted = PAGES_PER_SHARD * (wanted < 4 ? 4 : wanted);
    heap->page_bits = MOST_PAGE_BITS;
    while (heap->page_bits > LEAST_PAGE_BITS && bytes >> heap->page_bits < pages_wanted)
        --heap->page_bits;
    heap->pages = (uint32_t)((bytes - 1) >> heap->page_bits) + 1;
    heap->shards = (uint16_t)weft_least_(wanted, (heap->pages - 1) / PAGES_PER_SHARD + 1);
}

static weft_status allocate(struct weft_heap_host *host) {
    weft_heap *heap = &host->heap;
    weft_queue *queue = host->queue;
    const weft_backend *backend = queue->device->backend;
    host->control_bytes = control_bytes_below(heap, heap->pages);
    host->lent = calloc(chunks_of(heap), sizeof *host->lent);
    if (!host->lent)
        return weft_no_host_memory();
    if (!is_wide(host) && heap->pages >= PAGES_PER_SHARD) {
        host->caches = aligned_alloc(128, heap->shards * sizeof *host->caches);
        if (!host->caches)
            return weft_no_host_memory();
        for (int shard = 0; shard < heap->shards; ++shard)
            weft_heap_start_cache(&host->caches[shard]);
    }
    WEFT_TRY(weft_alloc(queue, backend->heap_memory, 1, capacity_of(heap), &heap->bytes));
    WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_DEVICE, 1, host->control_bytes, &heap->control));
    /* Shared memory starts nowhere, and a kernel would fault it in page by page. */
    if (backend->heap_memory == WEFT_MEMORY_SHARED)
        WEFT_TRY(backend->lend(queue, heap->bytes, capacity_of(heap), false));
    return weft_memset(queue, heap->control, 0, host->control_bytes);
}

weft_status weft_heap_create(weft_queue *queue, size_t bytes, weft_heap *heap) {
    if (!heap)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the heap is NULL");
    *heap = (weft_heap){0};
    WEFT_TRY(weft_may_wait(queue, "creating a heap"));
    if (!bytes)
        return weft_fail(WEFT_INVALID_VALUE, "a heap cannot have 0 bytes");
    if (bytes > (size_t)WEFT_HEAP_MAX_PAGES_ << MOST_PAGE_BITS)
        return weft_fail(WEFT_OUT_OF_MEMORY, "a heap cannot have %zu bytes", bytes);
    struct weft_heap_host *host = calloc(1, sizeof *host);
    if (!host)
        return weft_no_host_memory();
    host->heap.host = host;
    host->queue = queue;
    host->next = queue->heaps;
    queue->heaps = host;
    choose_shape(&queue->device->info, bytes, &host->heap);
    const weft_status status = allocate(host);
    if (status)
        weft_heap_destroy(host->heap);
    else
        *heap = host->heap;
    return status;
}

void weft_heap_destroy(weft_heap heap) {
    struct weft_heap_host *host = heap.host;
    if (!host)
        return;
    if (host->acquired)
        weft_heap_release(heap);
    struct weft_heap_host **link = &host->queue->heaps;
    while (*link != host)
        link = &(*link)->next;
    *link = host->next;
    weft_free(host->queue, heap.bytes);
    weft_free(host->queue, heap.control);
    free(host->caches);
    free(host->lent);
    free(host->loans.items);
    free(host);
}

/* ---- Control words on the host ---- */

static weft_status check_handle(const weft_heap *heap) {
    if (heap->host)
        return WEFT_OK;
    weft_fail(WEFT_INVALID_VALUE, "the heap has not been created");
    return WEFT_INVALID_VALUE;
}

/* Copies and waits, and leaves kernels' errors where they are. */
static weft_status copy_now(weft_queue *queue, void *to, const void *from, size_t bytes) {
    WEFT_TRY(weft_copy_async(queue, to, from, bytes));
    return weft_drain(queue);
}

static void close_control(const struct weft_heap_host *host, weft_heap *view) {
    if (view->control != host->heap.control)
        free(view->control);
    view->control = NULL;
}

/* Makes a view whose control words the host can read: with or without the pages' records. */
static weft_status fetch_control(const struct weft_heap_host *host, bool records, weft_heap *view) {
    *view = host->heap;
    if (!is_wide(host))
        return WEFT_OK;
    const size_t head = control_bytes_below(view, 0);
    view->control = calloc(records ? host->control_bytes : head, 1);
    if (!view->control)
        return weft_no_host_memory();
    weft_status status = copy_now(host->queue, view->control, host->heap.control, head);
    if (!status && records)
        status = copy_now(host->queue, weft_heap_state_(view, 0), weft_heap_state_(&host->heap, 0),
                          control_bytes_in_use(view) - head);
    if (status)
        close_control(host, view);
    return status;
}

weft_status weft_heap_open_control(struct weft_heap_host *host) {
    return host->own.control ? WEFT_OK : fetch_control(host, true, &host->own);
}

weft_status weft_heap_reset(weft_heap heap) {
    WEFT_TRY(check_handle(&heap));
    close_control(heap.host, &heap.host->own);
    return weft_memset(heap.host->queue, heap.control, 0, heap.host->control_bytes);
}

static void count_blocks(const weft_heap *view, weft_heap_use *use) {
    const uint32_t reach = (uint32_t)view->control[WEFT_HEAP_REACH_];
    use->reach = (size_t)reach << view->page_bits;
    for (uint32_t page = 0; page < reach; ++page) {
        const uint64_t state = *weft_heap_state_(view, page);
        const uint32_t kind = weft_heap_kind_(state);
        if (kind == WEFT_HEAP_LARGE_) {
            ++use->blocks;
            use->used += (size_t)(uint32_t)state << view->page_bits;
        } else if (kind)
            for (uint32_t place = 0; place < weft_heap_page_blocks_(view, kind - 1); place += 64) {
                const size_t live = weft_bit_count_(weft_heap_live_(view, page)[place / 64]);
                use->blocks += live;
                use->used += live * weft_heap_block_bytes_(kind - 1);
            }
    }
}

weft_status weft_heap_usage(weft_heap heap, weft_heap_use *use) {
    if (!use)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the heap's usage is NULL");
    WEFT_TRY(check_handle(&heap));
    const struct weft_heap_host *host = heap.host;
    WEFT_TRY(weft_may_wait(host->queue, "asking for a heap's usage"));
    *use = (weft_heap_use){.capacity = capacity_of(&heap), .moved = host->moved};
    weft_heap view = host->own;
    if (!host->own.control)
        WEFT_TRY(fetch_control(host, true, &view));
    count_blocks(&view, use);
    if (!host->own.control)
        close_control(host, &view);
    return WEFT_OK;
}

/* ---- Acquiring and releasing ---- */

static weft_status lend_chunks(struct weft_heap_host *host, size_t first, size_t end) {
    const weft_heap_span span = {
        first * CHUNK, (size_t)weft_least_((int64_t)end * CHUNK, capacity_of(&host->heap))};
    if (!weft_push(&host->loans, span))
        return weft_no_host_memory();
    const weft_backend *backend = host->queue->device->backend;
    const weft_status status =
        backend->lend
            ? backend->lend(host->queue, host->heap.bytes + span.begin, span.end - span.begin, true)
            : WEFT_OK;
    if (status) {
        --host->loans.count;
        return status;
    }
    memset(host->lent + first, true, end - first);
    host->moved += span.end - span.begin;
    return WEFT_OK;
}

weft_status weft_heap_lend(struct weft_heap_host *host, size_t begin, size_t end) {
    for (size_t chunk = begin / CHUNK; chunk * CHUNK < end; ++chunk) {
        const size_t first = chunk;
        while (chunk * CHUNK < end && !host->lent[chunk])
            ++chunk;
        if (first < chunk)
            WEFT_TRY(lend_chunks(host, first, chunk));
    }
    return WEFT_OK;
}

static bool is_taken(const weft_heap *view, size_t page) {
    return page < view->control[WEFT_HEAP_REACH_] &&
           weft_heap_taken_(view)[page / 64] & weft_bit_((uint32_t)page);
}

/* Lends each run of taken pages. Gaps of less than a chunk do not end a run. */
static weft_status lend_taken(struct weft_heap_host *host, const weft_heap *view) {
    const size_t gap = CHUNK >> view->page_bits;
    for (size_t page = 0; page < view->control[WEFT_HEAP_REACH_]; ++page) {
        if (!is_taken(view, page))
            continue;
        size_t first = page, last = page;
        for (; page < last + gap; ++page)
            last = is_taken(view, page) ? page : last;
        WEFT_TRY(weft_heap_lend(host, first << view->page_bits, (last + 1) << view->page_bits));
        page = last;
    }
    return WEFT_OK;
}

weft_status weft_heap_acquire(weft_heap heap) {
    WEFT_TRY(check_handle(&heap));
    struct weft_heap_host *host = heap.host;
    if (host->acquired)
        return weft_fail(WEFT_INVALID_VALUE, "the heap is already acquired");
    WEFT_TRY(weft_wait(host->queue));
    weft_heap view;
    WEFT_TRY(fetch_control(host, false, &view));
    host->acquired = true;
    host->moved = 0;
    const weft_status status = lend_taken(host, &view);
    close_control(host, &view);
    if (status)
        weft_heap_release(heap);
    return status;
}

weft_status weft_heap_release(weft_heap heap) {
    WEFT_TRY(check_handle(&heap));
    struct weft_heap_host *host = heap.host;
    if (!host->acquired)
        return weft_fail(WEFT_INVALID_VALUE, "the heap is not acquired");
    WEFT_TRY(weft_may_wait(host->queue, "releasing a heap"));
    if (host->own.control && is_wide(host))
        WEFT_TRY(copy_now(host->queue, heap.control, host->own.control,
                          control_bytes_in_use(&host->own)));
    close_control(host, &host->own);
    const weft_backend *backend = host->queue->device->backend;
    for (; host->loans.count; --host->loans.count) {
        const weft_heap_span span = host->loans.items[host->loans.count - 1];
        if (backend->lend)
            WEFT_TRY(
                backend->lend(host->queue, heap.bytes + span.begin, span.end - span.begin, false));
    }
    memset(host->lent, false, chunks_of(&heap));
    host->acquired = false;
    return WEFT_OK;
}

/* A heap's handle holds its address too. */
static bool points_into(const weft_heap *heap, const char *argument, size_t size) {
    for (size_t at = 0; at + sizeof(uintptr_t) <= size; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, argument + at, sizeof word);
        if (word - (uintptr_t)heap->bytes < capacity_of(heap))
            return true;
    }
    return false;
}

weft_status weft_heap_check_launch(const weft_queue *queue, const weft_launch_command *launch) {
    for (const struct weft_heap_host *host = queue->heaps; host; host = host->next)
        for (const weft_parameter *p = launch->kernel->parameters; host->acquired && p->name; ++p)
            if ((p->role == WEFT_ROLE_POINTER || p->size > sizeof(void *)) &&
                points_into(&host->heap, (const char *)launch->arguments + p->offset, p->size))
                return weft_fail(WEFT_INVALID_VALUE,
                                 "argument '%s' leads into a heap that the host has acquired: "
                                 "call weft_heap_release first",
                                 p->name);
    return WEFT_OK;
}
