/* Own elements to the ranks that keep them as ghosts, and ghosts back to their owners. */
#define WEFT_SINGLE_ISA 1
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(exchange)

/* `unit` is 8, 4 or 1 bytes, and an element has `units` of them. */
WEFT_KERNEL(move_elements, (void *, out), (const int32_t *, places), (const void *, in),
            (const int32_t *, sources), (int32_t, unit), (int64_t, units)) {
    WEFT_FOR(i) {
        const int64_t to = (places ? places[i] : i) * units, from = sources[i] * units;
        for (int64_t j = 0; j < units; ++j)
            if (unit == 8)
                ((uint64_t *)out)[to + j] = ((const uint64_t *)in)[from + j];
            else if (unit == 4)
                ((uint32_t *)out)[to + j] = ((const uint32_t *)in)[from + j];
            else
                ((uint8_t *)out)[to + j] = ((const uint8_t *)in)[from + j];
    }
}

/* The first return to an element adds them all, so that no two items write one place. */
WEFT_KERNEL(add_returns, (const int64_t *, returns), (int64_t, count), (value_type, type),
            (const void *, returned), (void *, own)) {
    WEFT_FOR(i) {
        const int64_t index = returns[i] >> 32;
        if (i && returns[i - 1] >> 32 == index)
            continue;
        weft_c128 sum = load_value(type, own, index);
        for (int64_t k = i; k < count && returns[k] >> 32 == index; ++k)
            sum = weft_cadd(sum, load_value(type, returned, returns[k] & 0x7FFFFFFF));
        store_value(type, own, index, sum);
    }
}
WEFT_END_MODULE

#include "sparse/ranks/space.h"

#include <stdlib.h>

weft_status weft_move_elements(weft_queue *queue, void *to, const int32_t *places, const void *from,
                               const int32_t *sources, int64_t count, size_t size) {
    const size_t alignment = size | (uintptr_t)to | (uintptr_t)from;
    const int32_t unit = alignment % 8 == 0 ? 8 : alignment % 4 == 0 ? 4 : 1;
    if (!count)
        return WEFT_OK;
    return move_elements(queue, weft_range(count), to, places, from, sources, unit,
                         (int64_t)size / unit);
}

static weft_status swap_begin(weft_transport *transport, const weft_peers *peers, bool reverse,
                              const void *out, void *in, size_t size) {
    enum { FEW = 64 };
    weft_parcel few[FEW], *parcels = few;
    if (peers->count > FEW)
        WEFT_TRY(weft_new_host(&parcels, peers->count));
    for (size_t i = 0, sent = 0, received = 0; i < peers->count; ++i) {
        const weft_peer *peer = &peers->items[i];
        parcels[i] = (weft_parcel){peer->rank, (const char *)out + sent, (char *)in + received,
                                   (reverse ? peer->in : peer->out) * size,
                                   (reverse ? peer->out : peer->in) * size};
        sent += parcels[i].out_bytes;
        received += parcels[i].in_bytes;
    }
    const weft_status status = transport->swap_begin(transport, parcels, peers->count);
    if (parcels != few)
        free(parcels);
    return status;
}

weft_status weft_swap(weft_transport *transport, const weft_peers *peers, bool reverse,
                      const void *out, void *in, size_t size) {
    WEFT_TRY(swap_begin(transport, peers, reverse, out, in, size));
    return transport->swap_end(transport);
}

weft_status weft_space_reserve(weft_space *space, size_t size) {
    if (size <= space->element_room)
        return WEFT_OK;
    weft_queue *queue = space->queue;
    weft_free(queue, space->buffer);
    weft_free(queue, space->staged);
    space->staged = NULL;
    space->element_room = 0;
    const int64_t count = space->shared + space->ghosts;
    WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_DEVICE, count, size, &space->buffer));
    if (weft_is_wide(queue) && !space->transport->takes_device_memory)
        WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_PINNED, count, size, &space->staged));
    space->element_room = size;
    return WEFT_OK;
}

static size_t bytes_out(const weft_transfer *transfer) {
    return (transfer->reverse ? transfer->space->ghosts : transfer->space->shared) * transfer->size;
}

static size_t bytes_in(const weft_transfer *transfer) {
    return (transfer->reverse ? transfer->space->shared : transfer->space->ghosts) * transfer->size;
}

static weft_status post(const weft_transfer *transfer) {
    const weft_space *space = transfer->space;
    return swap_begin(space->transport, &space->peers, transfer->reverse,
                      space->staged ? space->staged : transfer->out,
                      space->staged ? space->staged + bytes_out(transfer) : transfer->in,
                      transfer->size);
}

/* A device sends only once its later work is queued, so that it has that to do meanwhile. */
static weft_status start(weft_transfer *transfer) {
    const weft_space *space = transfer->space;
    if (!weft_is_wide(space->queue))
        return post(transfer);
    if (space->staged)
        WEFT_TRY(weft_copy_async(space->queue, space->staged, transfer->out, bytes_out(transfer)));
    return weft_event_record(space->queue, &transfer->ready);
}

weft_status weft_exchange_end(weft_transfer *transfer) {
    const weft_space *space = transfer->space;
    if (!space->peers.count)
        return WEFT_OK;
    if (transfer->ready) {
        const weft_status status = weft_event_wait(transfer->ready);
        weft_event_destroy(transfer->ready);
        WEFT_TRY(status ? status : post(transfer));
    }
    WEFT_TRY(space->transport->swap_end(space->transport));
    if (!space->staged)
        return WEFT_OK;
    return weft_copy_async(space->queue, transfer->in, space->staged + bytes_out(transfer),
                           bytes_in(transfer));
}

void weft_exchange_abandon(weft_transfer *transfer) {
    if (transfer->ready)
        weft_event_destroy(transfer->ready);
    else
        transfer->space->transport->swap_end(transfer->space->transport);
}

weft_status weft_exchange_begin(weft_space *space, const void *own, void *ghosts, size_t size,
                                weft_transfer *transfer) {
    *transfer = (weft_transfer){.space = space, .size = size, .in = ghosts};
    if (!space->peers.count)
        return WEFT_OK;
    WEFT_TRY(weft_space_reserve(space, size));
    WEFT_TRY(weft_move_elements(space->queue, space->buffer, NULL, own, space->sent, space->shared,
                                size));
    transfer->out = space->buffer;
    return start(transfer);
}

static weft_status exchange(weft_space *space, const void *own, void *ghosts, size_t size) {
    weft_transfer transfer;
    WEFT_TRY(weft_exchange_begin(space, own, ghosts, size, &transfer));
    return weft_exchange_end(&transfer);
}

/* Sends the ghosts to their owners, where they arrive in the order of `sent`. */
static weft_status send_back(weft_space *space, size_t size, const void *ghosts, void *arrived) {
    if (!space->peers.count)
        return WEFT_OK;
    weft_transfer transfer = {space, size, true, ghosts, arrived, NULL};
    WEFT_TRY(start(&transfer));
    return weft_exchange_end(&transfer);
}

weft_status weft_exchange(weft_space *space, void *array, size_t size) {
    return space ? exchange(space, array, (char *)array + space->owned * size, size) : WEFT_OK;
}

weft_status weft_accumulate(weft_space *space, weft_scalar scalar, void *array) {
    if (!space)
        return WEFT_OK;
    const size_t size = weft_scalar_size(scalar);
    WEFT_TRY(send_back(space, size, (char *)array + space->owned * size, space->buffer));
    if (!space->shared)
        return WEFT_OK;
    return add_returns(space->queue, weft_range(space->shared), space->returns, space->shared,
                       VALUE_TYPE(scalar), space->buffer, array);
}

/* A route's own indices are the gathered rows, in order, and its ghosts the rows as they were. */
weft_status weft_gather_vector(weft_space *route, size_t size, const void *spread, void *gathered) {
    return send_back(route, size, spread, gathered);
}

weft_status weft_spread_vector(weft_space *route, size_t size, const void *gathered, void *spread) {
    return exchange(route, gathered, spread, size);
}
