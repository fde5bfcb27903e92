/* Device copies of host arrays. The CPU keeps the same books, so that a program's mistakes show
 * there too, but its copy is the array itself. */
#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

/* The mirror that holds all of the span. One that only ends at an empty span is second choice. */
static weft_mirror *find(weft_device *device, const void *host, size_t bytes) {
    weft_mirror *found = NULL;
    for (size_t i = 0; i < device->mirrors.count; ++i) {
        weft_mirror *mirror = &device->mirrors.items[i];
        const size_t offset = (uintptr_t)host - (uintptr_t)mirror->host;
        if (offset <= mirror->bytes && bytes <= mirror->bytes - offset &&
            (!found || offset < mirror->bytes))
            found = mirror;
    }
    return found;
}

static weft_status not_mapped(const char *what, const void *host, size_t bytes) {
    return weft_fail(WEFT_INVALID_VALUE, "%s: the %zu bytes at %p are not within a mapped array",
                     what, bytes, host);
}

/* Copies out the mirror's record. Its list of attachments stays the device's. */
static weft_status lookup(weft_queue *queue, const char *what, const void *host, size_t bytes,
                          weft_mirror *mirror) {
    WEFT_TRY(weft_may_wait(queue, what));
    pthread_mutex_lock(&queue->device->lock);
    const weft_mirror *found = find(queue->device, host, bytes);
    *mirror = found ? *found : (weft_mirror){0};
    pthread_mutex_unlock(&queue->device->lock);
    return found ? WEFT_OK : not_mapped(what, host, bytes);
}

void *weft_mirrored(weft_device *device, const void *host) {
    pthread_mutex_lock(&device->lock);
    const weft_mirror *mirror = find(device, host, 0);
    void *address = mirror ? mirror->device + ((const char *)host - mirror->host) : NULL;
    pthread_mutex_unlock(&device->lock);
    return address;
}

static weft_status add(weft_device *device, weft_mirror mirror) {
    for (size_t i = 0; i < device->mirrors.count; ++i) {
        const weft_mirror *other = &device->mirrors.items[i];
        if ((uintptr_t)mirror.host - (uintptr_t)other->host < other->bytes ||
            (uintptr_t)other->host - (uintptr_t)mirror.host < mirror.bytes)
            return weft_fail(WEFT_INVALID_VALUE, "weft_map: %p overlaps the array mapped at %p",
                             (void *)mirror.host, (void *)other->host);
    }
    return weft_push(&device->mirrors, mirror) ? WEFT_OK : weft_no_host_memory();
}

weft_status weft_map(weft_queue *queue, const void *host, size_t bytes) {
    WEFT_TRY(weft_may_wait(queue, "weft_map"));
    if (!host)
        return weft_fail(WEFT_INVALID_VALUE, "weft_map: the array is NULL");
    weft_device *device = queue->device;
    weft_mirror mirror = {.host = (char *)host, .device = (char *)host, .bytes = bytes};
    if (device->info.wide)
        WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_DEVICE, 1, bytes, &mirror.device));
    weft_status status = weft_copy(queue, mirror.device, host, bytes);
    if (!status) {
        pthread_mutex_lock(&device->lock);
        status = add(device, mirror);
        pthread_mutex_unlock(&device->lock);
    }
    if (status && device->info.wide)
        weft_free(queue, mirror.device);
    return status;
}

/* Copies the span, around the attached pointers in it. */
static weft_status update(weft_queue *queue, const void *host, size_t bytes, bool to_device) {
    weft_mirror mirror;
    WEFT_TRY(
        lookup(queue, to_device ? "weft_update_device" : "weft_update_host", host, bytes, &mirror));
    char *to = to_device ? mirror.device : mirror.host;
    const char *from = to_device ? mirror.host : mirror.device;
    size_t at = (const char *)host - mirror.host;
    const size_t end = at + bytes;
    for (size_t i = 0; at < end; ++i) {
        const size_t gap = i < mirror.attached.count ? mirror.attached.items[i] : end;
        if (gap > at)
            WEFT_TRY(weft_copy_async(queue, to + at, from + at, (gap < end ? gap : end) - at));
        at = gap + sizeof(void *) > at ? gap + sizeof(void *) : at;
    }
    return weft_wait(queue);
}

weft_status weft_update_device(weft_queue *queue, const void *host, size_t bytes) {
    return update(queue, host, bytes, true);
}

weft_status weft_update_host(weft_queue *queue, void *host, size_t bytes) {
    return update(queue, host, bytes, false);
}

static bool note_attachment(weft_mirror *mirror, size_t offset) {
    size_t place = mirror->attached.count;
    while (place && mirror->attached.items[place - 1] >= offset)
        if (mirror->attached.items[--place] == offset)
            return true;
    if (!weft_push(&mirror->attached, offset))
        return false;
    size_t *items = mirror->attached.items;
    memmove(items + place + 1, items + place, (mirror->attached.count - 1 - place) * sizeof *items);
    items[place] = offset;
    return true;
}

weft_status weft_attach(weft_queue *queue, const void *member) {
    weft_mirror holder;
    WEFT_TRY(lookup(queue, "weft_attach", member, sizeof(void *), &holder));
    const size_t offset = (const char *)member - holder.host;
    void *target;
    memcpy(&target, member, sizeof target);
    void *address = weft_mirrored(queue->device, target);
    if (target && !address)
        return weft_fail(WEFT_INVALID_VALUE,
                         "weft_attach: the member points to %p, which is not mapped", target);

    pthread_mutex_lock(&queue->device->lock);
    const bool noted = note_attachment(find(queue->device, member, sizeof(void *)), offset);
    pthread_mutex_unlock(&queue->device->lock);
    if (!noted)
        return weft_no_host_memory();
    return queue->device->info.wide
               ? weft_copy(queue, holder.device + offset, &address, sizeof address)
               : WEFT_OK;
}

weft_status weft_mirror_of(weft_queue *queue, const void *host, void *pointer) {
    WEFT_TRY(weft_check_queue(queue));
    if (!pointer)
        return weft_fail(WEFT_INVALID_VALUE, "weft_mirror_of: the place for the address is NULL");
    void *address = weft_mirrored(queue->device, host);
    memcpy(pointer, &address, sizeof address);
    return address ? WEFT_OK : not_mapped("weft_mirror_of", host, 1);
}

weft_status weft_unmap(weft_queue *queue, const void *host) {
    WEFT_TRY(weft_check_queue(queue));
    weft_device *device = queue->device;
    weft_mirror dropped = {0};
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; i < device->mirrors.count && !dropped.host; ++i)
        if (device->mirrors.items[i].host == host) {
            dropped = device->mirrors.items[i];
            device->mirrors.items[i] = device->mirrors.items[--device->mirrors.count];
        }
    pthread_mutex_unlock(&device->lock);
    if (!dropped.host)
        return weft_fail(WEFT_INVALID_VALUE, "weft_unmap: no mapped array starts at %p", host);
    free(dropped.attached.items);
    return device->info.wide ? weft_free(queue, dropped.device) : WEFT_OK;
}
