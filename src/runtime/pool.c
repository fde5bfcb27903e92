/* A device's blocks of memory. Asking a driver for memory is slow and stalls the device, so freed
 * blocks are kept, and reused in the order of their queue. */
#include "runtime/runtime.h"

#include <string.h>

/* Sizes go up in steps of an eighth to a quarter, and at most 2 MiB, so that blocks match often. */
static size_t capacity_for(size_t bytes) {
    size_t step = 256;
    while (step * 8 < bytes && step < (size_t)2 << 20)
        step *= 2;
    return bytes ? (bytes + step - 1) / step * step : step;
}

/* The number of blocks that start at or below `pointer`. */
static size_t blocks_up_to(const weft_device *device, const void *pointer) {
    size_t low = 0, high = device->blocks.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if ((uintptr_t)device->blocks.items[middle].base <= (uintptr_t)pointer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

weft_block *weft_find_block(weft_device *device, const void *pointer) {
    const size_t count = blocks_up_to(device, pointer);
    weft_block *block = count ? &device->blocks.items[count - 1] : NULL;
    return block && (uintptr_t)pointer - (uintptr_t)block->base <= block->capacity ? block : NULL;
}

bool weft_lookup_block(weft_device *device, const void *pointer, weft_block *block) {
    pthread_mutex_lock(&device->lock);
    const weft_block *found = weft_find_block(device, pointer);
    const bool live = found && found->live;
    if (live)
        *block = *found;
    pthread_mutex_unlock(&device->lock);
    return live;
}

/* Whether no queue can still be using a freed block. */
static bool is_idle(const weft_block *block) {
    return !block->live && (!block->owner || !block->owner->device->info.wide ||
                            atomic_load_explicit(&block->owner->completed, memory_order_acquire) >=
                                block->freed_at);
}

static weft_block *best_fit(weft_queue *queue, weft_memory_kind kind, size_t capacity) {
    weft_block *best = NULL;
    for (size_t i = 0; i < queue->device->blocks.count; ++i) {
        weft_block *block = &queue->device->blocks.items[i];
        if (block->live || block->kind != kind || block->capacity < capacity ||
            block->capacity - capacity > capacity / 4 ||
            (best && best->capacity <= block->capacity))
            continue;
        /* The host may touch the other kinds at once, ahead of the queue. */
        if (is_idle(block) || (block->owner == queue && kind == WEFT_MEMORY_DEVICE))
            best = block;
    }
    return best;
}

/* Hands idle blocks back until at most `keep` bytes are pooled. */
static void release_idle(weft_device *device, size_t keep) {
    size_t kept = 0;
    for (size_t i = 0; i < device->blocks.count; ++i) {
        const weft_block *block = &device->blocks.items[i];
        if (device->use.pooled > keep && is_idle(block)) {
            device->backend->release(device, block);
            device->use.pooled -= block->capacity;
            ++device->block_changes;
        } else
            device->blocks.items[kept++] = *block;
    }
    device->blocks.count = kept;
}

static weft_status add_block(weft_device *device, weft_memory_kind kind, size_t capacity,
                             weft_block **added) {
    /* A driver's pool may hold as much again as was ever in use, so that a repeated job finds its
     * blocks. The host's memory is cheap to get back and is shared with the whole program, so there
     * the pool never adds to the peak. */
    const size_t needed = device->use.used + capacity, peak = device->use.peak;
    const size_t ceiling = device->memory_limit ? device->memory_limit
                           : device->info.wide  ? needed + peak
                                                : peak;
    release_idle(device, ceiling > needed ? ceiling - needed : 0);
    if (!weft_reserve(&device->blocks.items, &device->blocks.capacity, device->blocks.count + 1,
                      sizeof(weft_block)))
        return weft_no_host_memory();
    void *base;
    WEFT_TRY(device->backend->alloc(device, kind, capacity, &base));
    const size_t place = blocks_up_to(device, base);
    *added = &device->blocks.items[place];
    memmove(*added + 1, *added, (device->blocks.count++ - place) * sizeof **added);
    **added = (weft_block){.base = base, .capacity = capacity, .kind = kind};
    device->use.pooled += capacity;
    ++device->block_changes;
    return WEFT_OK;
}

static weft_status take(weft_queue *queue, weft_memory_kind kind, size_t bytes, void **base) {
    weft_device *device = queue->device;
    const size_t capacity = capacity_for(bytes);
    pthread_mutex_lock(&device->lock);
    const size_t limit = device->memory_limit;
    const bool allowed = !limit || device->use.used + capacity <= limit;
    weft_block *block = allowed ? best_fit(queue, kind, capacity) : NULL;
    const weft_status status = block ? WEFT_OK
                               : allowed
                                   ? add_block(device, kind, capacity, &block)
                                   : weft_fail(WEFT_OUT_OF_MEMORY, "the limit is %zu bytes", limit);
    if (block) {
        block->live = true;
        block->bytes = bytes;
        block->owner = queue;
        device->use.pooled -= block->capacity;
        device->use.used += block->capacity;
        device->use.peak =
            device->use.used > device->use.peak ? device->use.used : device->use.peak;
        *base = block->base;
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

weft_status weft_pool_take(weft_queue *queue, weft_memory_kind kind, size_t bytes, void **base) {
    const weft_status status = take(queue, kind, bytes, base);
    if (status != WEFT_OUT_OF_MEMORY)
        return status;
    WEFT_TRY(weft_drain(queue));
    weft_pool_trim(queue->device);
    return take(queue, kind, bytes, base);
}

static void give(weft_queue *queue, weft_block *block) {
    block->keeper = queue->recording;
    if (block->keeper)
        return;
    block->live = false;
    block->owner = queue;
    block->freed_at = queue->submitted;
    queue->device->use.used -= block->capacity;
    queue->device->use.pooled += block->capacity;
}

weft_status weft_pool_give(weft_queue *queue, const void *base) {
    weft_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    weft_block *block = weft_find_block(device, base);
    const bool valid = block && block->live && !block->keeper && block->base == base;
    if (valid)
        give(queue, block);
    pthread_mutex_unlock(&device->lock);
    return valid ? WEFT_OK
                 : weft_fail(WEFT_INVALID_VALUE, "weft_free: %p is not a live allocation on %s",
                             base, device->info.id);
}

void weft_pool_give_kept(weft_queue *queue, const weft_graph *graph) {
    weft_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; i < device->blocks.count; ++i)
        if (device->blocks.items[i].keeper == graph)
            give(queue, &device->blocks.items[i]);
    pthread_mutex_unlock(&device->lock);
}

void weft_pool_trim(weft_device *device) {
    pthread_mutex_lock(&device->lock);
    release_idle(device, 0);
    pthread_mutex_unlock(&device->lock);
}

void weft_pool_join(weft_queue *queue) {
    pthread_mutex_lock(&queue->device->lock);
    ++queue->device->queues;
    pthread_mutex_unlock(&queue->device->lock);
}

void weft_pool_leave(weft_queue *queue) {
    weft_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; i < device->blocks.count; ++i)
        if (device->blocks.items[i].owner == queue)
            device->blocks.items[i].owner = NULL;
    if (!--device->queues)
        release_idle(device, 0);
    pthread_mutex_unlock(&device->lock);
}

weft_memory_use weft_memory_usage(weft_device *device) {
    pthread_mutex_lock(&device->lock);
    const weft_memory_use use = device->use;
    pthread_mutex_unlock(&device->lock);
    return use;
}

void weft_memory_limit(weft_device *device, size_t bytes) {
    pthread_mutex_lock(&device->lock);
    device->memory_limit = bytes;
    pthread_mutex_unlock(&device->lock);
}

weft_status weft_memory_trim(weft_queue *queue) {
    WEFT_TRY(weft_wait(queue));
    weft_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    release_idle(device, 0);
    device->use.peak = device->use.used;
    pthread_mutex_unlock(&device->lock);
    return WEFT_OK;
}
