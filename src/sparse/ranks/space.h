/* What a space holds, for the code that moves data between ranks. */
#ifndef WEFT_SPARSE_RANKS_SPACE_H
#define WEFT_SPARSE_RANKS_SPACE_H

#include "sparse/ranks.h"
#include "sparse/ranks/transport.h"
#include "support/lists.h"

/* An index as any rank can name it: its owner, and its number there. Names sort as global numbers
 * do, and need no table to say whose they are. */
typedef int64_t weft_name;

static inline weft_name weft_name_of(int owner, int64_t index) {
    return (int64_t)owner << 32 | index;
}

static inline int weft_name_rank(weft_name name) {
    return (int)(name >> 32);
}

static inline int32_t weft_name_index(weft_name name) {
    return (int32_t)(name & INT32_MAX);
}

struct weft_space {
    weft_transport *transport;
    weft_queue *queue;
    int holders, busy_ranks;
    int64_t owned, first, total;

    int64_t ghosts;
    weft_name *names; /* of the ghosts, ascending, on the host */
    weft_peers peers; /* `out` own elements go to each, and `in` ghosts come from it */
    int64_t shared;   /* all that go out */
    int32_t *sent;    /* their indices, peer after peer */
    int64_t *returns; /* index << 32 | place in `sent`, ascending */

    /* Room for the shared elements and then the ghosts, of `element_room` bytes each. `staged` is
     * its twin on the host, if the transport cannot take the device's memory. */
    char *buffer, *staged;
    size_t element_room;
    double *sums; /* pinned */
    int sum_room;
};

/* An exchange or its reverse, while it is under way. */
typedef struct {
    weft_space *space;
    size_t size;
    bool reverse;
    const void *out;
    void *in;
    weft_event *ready; /* if the device was still making `out`, nothing has been sent yet */
} weft_transfer;

WEFT_BEGIN_API

weft_status weft_space_create(weft_transport *transport, int64_t owned, weft_space **space);

/* The own indices of `base` with other ghosts, whose names are ascending and distinct. */
weft_status weft_space_with_ghosts(const weft_space *base, const weft_name *names, int64_t ghosts,
                                   weft_space **space);

/* Makes room for elements of this size, so that exchanging them allocates nothing. */
weft_status weft_space_reserve(weft_space *space, size_t size);

/* An exchange in two halves, which takes the own elements at the first. If that worked, the second
 * must follow. */
weft_status weft_exchange_begin(weft_space *space, const void *own, void *ghosts, size_t size,
                                weft_transfer *transfer);
weft_status weft_exchange_end(weft_transfer *transfer);
/* In place of the second half, on a rank that has failed. */
void weft_exchange_abandon(weft_transfer *transfer);

/* to[places[i]] = from[sources[i]] on the device. NULL places count from 0. */
weft_status weft_move_elements(weft_queue *queue, void *to, const int32_t *places, const void *from,
                               const int32_t *sources, int64_t count, size_t size);

/* Swaps host arrays that hold the peers' `out` and `in` elements one peer after another; or, in
 * `reverse`, their `in` and `out`. */
weft_status weft_swap(weft_transport *transport, const weft_peers *peers, bool reverse,
                      const void *out, void *in, size_t size);

WEFT_END_API

/* The number of a name that the space has. */
int32_t weft_local_index(const weft_space *space, weft_name name);

#endif
