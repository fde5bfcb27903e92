/* What carries bytes between ranks. libweft_mpi provides it, so that the core needs no MPI. */
#ifndef WEFT_SPARSE_RANKS_TRANSPORT_H
#define WEFT_SPARSE_RANKS_TRANSPORT_H

#include "support/array.h"

#include <weft/queue.h>

#include <math.h>

/* What this rank and another swap. Each lists the other, even if it has nothing to send. */
typedef struct {
    int rank;
    const void *out;
    void *in;
    size_t out_bytes, in_bytes;
} weft_parcel;

/* Another rank, and how many things this one has to send to it and to receive from it. */
typedef struct {
    int rank;
    int64_t out, in;
} weft_peer;

typedef WEFT_ARRAY(weft_peer) weft_peers;

/* Once a rank is in `agree` with a failure, every call of another that needs it fails too. */
typedef struct weft_transport weft_transport;
struct weft_transport {
    weft_queue *queue;
    int rank, ranks;
    bool takes_device_memory;

    /* One swap and one sum may be under way at a time. Each `end` follows a `begin` that worked. */
    weft_status (*swap_begin)(weft_transport *self, const weft_parcel *parcels, size_t count);
    weft_status (*swap_end)(weft_transport *self);
    weft_status (*sum_begin)(weft_transport *self, const double *values, int count);
    weft_status (*sum_end)(weft_transport *self, double *values, int count);

    weft_status (*max)(weft_transport *self, double *values, int count);
    /* The sum of `value` over the lower ranks. */
    weft_status (*sum_before)(weft_transport *self, int64_t value, int64_t *sum);
    /* Given the ranks that this one has something for, adds those that have something for it, fills
     * in `in`, and sorts the list by rank. */
    weft_status (*introduce)(weft_transport *self, weft_peers *peers);
    weft_status (*agree)(weft_transport *self, weft_status status);
};

static inline weft_status weft_transport_sum(weft_transport *transport, double *values, int count) {
    WEFT_TRY(transport->sum_begin(transport, values, count));
    return transport->sum_end(transport, values, count);
}

/* Turns this rank's part of a 2-norm into the whole. Parts are scaled by the largest, so that their
 * squares cannot overflow. */
static inline weft_status weft_transport_norm(weft_transport *transport, double *norm) {
    double scale = isfinite(*norm) ? *norm : 0;
    WEFT_TRY(transport->max(transport, &scale, 1));
    scale = scale > 0 ? scale : 1;
    *norm = (*norm / scale) * (*norm / scale);
    WEFT_TRY(weft_transport_sum(transport, norm, 1));
    *norm = scale * sqrt(*norm);
    return WEFT_OK;
}

#endif
