/* Allocating, copying and filling: the checks in front of the pool and the back ends. */
#include "runtime/runtime.h"

#include <weft/arrays.h>

#include <inttypes.h>
#include <string.h>

/* All ones is a NaN in every floating type, and -1 as an index. */
static weft_status poison(weft_queue *queue, weft_memory_kind kind, void *base, size_t bytes) {
    if (kind == WEFT_MEMORY_DEVICE)
        return queue->recording ? WEFT_OK : weft_memset(queue, base, 0xff, bytes);
    memset(base, 0xff, bytes);
    return WEFT_OK;
}

weft_status weft_alloc(weft_queue *queue, weft_memory_kind kind, int64_t count, size_t size,
                       void *pointer) {
    if (!pointer)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the allocation is NULL");
    void *base = NULL;
    memcpy(pointer, &base, sizeof base);
    WEFT_TRY(weft_check_queue(queue));
    if (count < 0)
        return weft_fail(WEFT_INVALID_VALUE, "cannot allocate %" PRId64 " elements", count);
    if ((unsigned)kind > WEFT_MEMORY_SHARED)
        return weft_fail(WEFT_INVALID_VALUE, "%d is not a kind of memory", (int)kind);
    size_t bytes;
    if (__builtin_mul_overflow((size_t)count, size, &bytes) ||
        bytes > queue->device->info.memory_bytes)
        return weft_fail(WEFT_OUT_OF_MEMORY,
                         "%" PRId64 " elements of %zu bytes are more than the %zu bytes of %s",
                         count, size, queue->device->info.memory_bytes, queue->device->info.id);

    const weft_status status = weft_pool_take(queue, kind, bytes, &base);
    if (status)
        return weft_fail(status, "cannot allocate %zu bytes on %s, with %zu in use: %s", bytes,
                         queue->device->info.id, weft_memory_usage(queue->device).used,
                         weft_message());
    memcpy(pointer, &base, sizeof base);
    return weft_get_settings()->debug ? poison(queue, kind, base, bytes) : WEFT_OK;
}

weft_status weft_alloc_filled(weft_queue *queue, int64_t count, size_t size, const void *from,
                              void *pointer) {
    WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_DEVICE, count, size, pointer));
    void *base;
    memcpy(&base, pointer, sizeof base);
    const weft_status status = from ? weft_copy(queue, base, from, count * size)
                                    : weft_memset(queue, base, 0, count * size);
    if (status) {
        weft_free(queue, base);
        memset(pointer, 0, sizeof base);
    }
    return status;
}

weft_status weft_free(weft_queue *queue, const void *pointer) {
    if (!pointer)
        return WEFT_OK;
    WEFT_TRY(weft_check_queue(queue));
    return weft_pool_give(queue, pointer);
}

bool weft_reaches(weft_queue *queue, const void *pointer) {
    weft_device *device = queue->device;
    weft_block block;
    return !device->info.wide || weft_lookup_block(device, pointer, &block) ||
           (device->backend->reaches && device->backend->reaches(device, pointer));
}

/* Checks one side of a transfer, and clears `*on_device` unless it is Weft's device memory. */
static weft_status check_span(weft_queue *queue, const char *side, const void *pointer,
                              size_t bytes, bool *on_device) {
    if (!pointer)
        return weft_fail(WEFT_INVALID_VALUE, "the %s is NULL", side);
    pthread_mutex_lock(&queue->device->lock);
    const weft_block *found = weft_find_block(queue->device, pointer);
    const bool ours = found && (const char *)pointer < found->base + found->capacity;
    const weft_block block = ours ? *found : (weft_block){0};
    pthread_mutex_unlock(&queue->device->lock);
    if (ours && !block.live)
        return weft_fail(WEFT_INVALID_VALUE, "the %s has been freed", side);
    *on_device &= ours && block.kind == WEFT_MEMORY_DEVICE;
    const size_t offset = ours ? (size_t)((const char *)pointer - block.base) : 0;
    if (ours && (offset > block.bytes || bytes > block.bytes - offset))
        return weft_fail(WEFT_INVALID_VALUE,
                         "the %s, %zu bytes from offset %zu, overruns its allocation of %zu", side,
                         bytes, offset, block.bytes);
    return WEFT_OK;
}

static weft_status copy(weft_queue *queue, void *to, const void *from, size_t bytes, bool waits) {
    WEFT_TRY(weft_check_queue(queue));
    if (!bytes)
        return WEFT_OK;
    bool on_device = true;
    WEFT_TRY(check_span(queue, "destination", to, bytes, &on_device));
    WEFT_TRY(check_span(queue, "source", from, bytes, &on_device));
    const uintptr_t a = (uintptr_t)to, b = (uintptr_t)from;
    if (a != b && (a < b ? b - a : a - b) < bytes)
        return weft_fail(WEFT_INVALID_VALUE, "the source and destination of a copy overlap");
    waits &= !on_device;
    if (waits)
        WEFT_TRY(weft_may_wait(queue, "a copy that waits"));
    const weft_command command = {WEFT_COPY, .memory = {.to = to, .from = from, .bytes = bytes}};
    if (a != b)
        WEFT_TRY(weft_submit(queue, &command));
    return waits ? weft_wait(queue) : WEFT_OK;
}

weft_status weft_copy(weft_queue *queue, void *to, const void *from, size_t bytes) {
    return copy(queue, to, from, bytes, true);
}

weft_status weft_copy_async(weft_queue *queue, void *to, const void *from, size_t bytes) {
    return copy(queue, to, from, bytes, false);
}

weft_status weft_memset(weft_queue *queue, void *to, int byte, size_t bytes) {
    WEFT_TRY(weft_check_queue(queue));
    if (!bytes)
        return WEFT_OK;
    bool on_device = true;
    WEFT_TRY(check_span(queue, "destination", to, bytes, &on_device));
    if (!on_device && !weft_reaches(queue, to))
        return weft_fail(WEFT_INVALID_VALUE, "weft_memset: %p is not memory of %s", to,
                         queue->device->info.id);
    const weft_command command = {WEFT_FILL, .memory = {.to = to, .byte = byte, .bytes = bytes}};
    return weft_submit(queue, &command);
}
