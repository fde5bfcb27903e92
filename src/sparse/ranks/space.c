/* Making spaces, and the sums and agreements over their ranks. */
#include "sparse/ranks/space.h"

#include <stdlib.h>

weft_space *weft_space_hold(weft_space *space) {
    if (space)
        ++space->holders;
    return space;
}

void weft_space_release(weft_space *space) {
    if (!space || --space->holders)
        return;
    weft_free_all(space->queue, space->sent, space->returns, space->buffer, space->staged,
                  space->sums);
    free(space->names);
    free(space->peers.items);
    free(space);
}

/* Tells each owner which of its elements are wanted here, and learns the same of the others. */
static weft_status ask_owners(weft_space *space, int32_t **wanted, int32_t **sent) {
    weft_peers *peers = &space->peers;
    WEFT_TRY(weft_new_host(wanted, space->ghosts));
    for (int64_t i = 0; i < space->ghosts; ++i) {
        const int rank = weft_name_rank(space->names[i]);
        const bool met = peers->count && peers->items[peers->count - 1].rank == rank;
        if (!met && !weft_push(peers, (weft_peer){.rank = rank}))
            return weft_no_host_memory();
        ++peers->items[peers->count - 1].out;
        (*wanted)[i] = weft_name_index(space->names[i]);
    }
    WEFT_TRY(space->transport->introduce(space->transport, peers));
    /* Elements travel against the requests for them. */
    for (size_t i = 0; i < peers->count; ++i) {
        weft_peer *peer = &peers->items[i];
        *peer = (weft_peer){peer->rank, .out = peer->in, .in = peer->out};
        space->shared += peer->out;
    }
    if (space->owned + space->ghosts > INT32_MAX || space->shared > INT32_MAX)
        return weft_fail(WEFT_UNSUPPORTED, "a rank's rows and ghosts must number less than 2^31");
    WEFT_TRY(weft_new_host(sent, space->shared));
    return weft_swap(space->transport, peers, true, *wanted, *sent, sizeof **sent);
}

static weft_status plan_returns(weft_space *space, const int32_t *sent) {
    for (int64_t i = 0; i < space->shared; ++i)
        if (sent[i] >= space->owned)
            return weft_fail(
                WEFT_INVALID_VALUE,
                "another rank's ghost has the source %d, but the length here is %" PRId64, sent[i],
                space->owned);
    int64_t *returns;
    WEFT_TRY(weft_new_host(&returns, space->shared));
    for (int64_t i = 0; i < space->shared; ++i)
        returns[i] = (int64_t)sent[i] << 32 | i;
    weft_sort_distinct(returns, space->shared);
    const weft_status status = weft_new_copy(space->queue, &space->returns, returns, space->shared);
    free(returns);
    return status;
}

static weft_status connect(weft_space *space, const weft_name *names) {
    WEFT_TRY(weft_new_host(&space->names, space->ghosts));
    if (space->ghosts)
        memcpy(space->names, names, space->ghosts * sizeof *names);
    int32_t *wanted = NULL, *sent = NULL;
    weft_status status = ask_owners(space, &wanted, &sent);
    if (!status)
        status = weft_new_copy(space->queue, &space->sent, sent, space->shared);
    status = status ? status : plan_returns(space, sent);
    free(wanted);
    free(sent);
    return status ? status : weft_space_reserve(space, sizeof(weft_c128));
}

static weft_status without_ghosts(const weft_space *base, weft_space **space) {
    *space = malloc(sizeof **space);
    if (!*space)
        return weft_no_host_memory();
    **space = (weft_space){.transport = base->transport,
                           .queue = base->transport->queue,
                           .holders = 1,
                           .busy_ranks = base->busy_ranks,
                           .owned = base->owned,
                           .first = base->first,
                           .total = base->total};
    return WEFT_OK;
}

weft_status weft_space_with_ghosts(const weft_space *base, const weft_name *names, int64_t ghosts,
                                   weft_space **space) {
    WEFT_TRY(without_ghosts(base, space));
    (*space)->ghosts = ghosts;
    const weft_status status = connect(*space, names);
    if (status) {
        weft_space_release(*space);
        *space = NULL;
    }
    return status;
}

weft_status weft_space_create(weft_transport *transport, int64_t owned, weft_space **space) {
    *space = NULL;
    weft_space base = {.transport = transport, .owned = owned};
    double sums[] = {(double)owned, owned > 0};
    WEFT_TRY(weft_transport_sum(transport, sums, 2));
    WEFT_TRY(transport->sum_before(transport, owned, &base.first));
    base.total = (int64_t)sums[0];
    base.busy_ranks = (int)sums[1];
    return without_ghosts(&base, space);
}

weft_status weft_space_like(const weft_space *model, int64_t owned, weft_space **space) {
    *space = NULL;
    return model ? weft_space_create(model->transport, owned, space) : WEFT_OK;
}

int64_t weft_ghost_count(const weft_space *space) {
    return space ? space->ghosts : 0;
}

int64_t weft_first_index(const weft_space *space) {
    return space ? space->first : 0;
}

int64_t weft_total_indices(const weft_space *space, int64_t owned) {
    return space ? space->total : owned;
}

int weft_busy_ranks(const weft_space *space) {
    return space ? space->busy_ranks : 1;
}

weft_status weft_ranks_enter(const weft_space *space) {
    return weft_ranks_sum(space, NULL, 0);
}

weft_status weft_ranks_agree(const weft_space *space, weft_status status) {
    return space ? space->transport->agree(space->transport, status) : status;
}

weft_status weft_ranks_sum(const weft_space *space, double *values, int count) {
    return space ? weft_transport_sum(space->transport, values, count) : WEFT_OK;
}

weft_status weft_ranks_max(const weft_space *space, double *values, int count) {
    return space ? space->transport->max(space->transport, values, count) : WEFT_OK;
}

weft_status weft_ranks_norm(const weft_space *space, double *norm) {
    return space ? weft_transport_norm(space->transport, norm) : WEFT_OK;
}

weft_status weft_ranks_sum_begin(weft_space *space, double *values, int count) {
    if (!space)
        return WEFT_OK;
    if (count > space->sum_room) {
        weft_free(space->queue, space->sums);
        space->sum_room = 0;
        const int room = count < 64 ? 128 : 2 * count;
        WEFT_TRY(weft_new_pinned(space->queue, &space->sums, room));
        space->sum_room = room;
    }
    WEFT_TRY(weft_copy_async(space->queue, space->sums, values, count * sizeof *values));
    WEFT_TRY(weft_wait(space->queue));
    return space->transport->sum_begin(space->transport, space->sums, count);
}

weft_status weft_ranks_sum_end(weft_space *space, double *values, int count) {
    if (!space)
        return WEFT_OK;
    WEFT_TRY(space->transport->sum_end(space->transport, space->sums, count));
    return weft_copy_async(space->queue, values, space->sums, count * sizeof *values);
}

weft_status weft_sum_over_ranks(const weft_matrix *matrix, double *values, int count) {
    WEFT_TRY(weft_ranks_sum_begin(matrix->space, values, count));
    return weft_ranks_sum_end(matrix->space, values, count);
}

void weft_matrix_distribute(weft_matrix *matrix, weft_space *space) {
    matrix->space = weft_space_hold(space);
}
