/* Moving a small matrix onto fewer ranks: each row is folded into its new owner's empty one. */
#include "sparse/ranks/rows.h"

#include <stdlib.h>

/* Where a rank's rows go. */
typedef struct {
    int leader;
    int64_t offset; /* among the leader's rows */
    int64_t owned;  /* how many this rank will have */
} destination;

/* Ranks with rows find their group's first by meeting at the rank that has the group's number. */
static weft_status find_leader(const weft_space *space, int group, weft_peers *members,
                               int64_t **replies, destination *to) {
    weft_transport *transport = space->transport;
    int64_t place;
    WEFT_TRY(transport->sum_before(transport, space->owned > 0, &place));
    if (space->owned && !weft_push(members, (weft_peer){(int)(place / group), space->owned, 0}))
        return weft_no_host_memory();
    WEFT_TRY(transport->introduce(transport, members));
    WEFT_TRY(weft_new_host(replies, 3 * members->count));
    int64_t *reply = *replies, answer[3] = {0};
    for (size_t i = 0; i < members->count; ++i) {
        weft_peer *peer = &members->items[i];
        if (peer->in) {
            reply[0] = reply == *replies ? peer->rank : (*replies)[0];
            reply[1] = (*replies)[2];
            (*replies)[2] += peer->in;
            reply += 3;
        }
        *peer = (weft_peer){peer->rank, .out = peer->in > 0, .in = peer->out > 0};
    }
    WEFT_TRY(weft_swap(transport, members, false, *replies, answer, sizeof answer));
    *to = (destination){(int)answer[0], answer[1], answer[2]};
    return WEFT_OK;
}

static weft_status find_route(const weft_space *space, int group, weft_name *names,
                              weft_space **route) {
    weft_peers members = {0};
    int64_t *replies = NULL;
    destination to = {0};
    weft_status status = find_leader(space, group, &members, &replies, &to);
    free(members.items);
    free(replies);
    WEFT_TRY(status);
    for (int64_t i = 0; i < space->owned; ++i)
        names[i] = weft_name_of(to.leader, to.offset + i);
    weft_space *bare;
    WEFT_TRY(weft_space_like(space, to.owned, &bare));
    status = weft_space_with_ghosts(bare, names, space->owned, route);
    weft_space_release(bare);
    return status;
}

/* Completes `names`, which has the own indices' new names, with the ghosts'. */
static weft_status rename_ghosts(weft_space *space, weft_name *names) {
    const int64_t count = space->owned + space->ghosts;
    weft_name *shared = NULL;
    weft_status status = weft_new_copy(space->queue, &shared, names, count);
    status = status ? status : weft_exchange(space, shared, sizeof *shared);
    status = status ? status : weft_copy(space->queue, names, shared, count * sizeof *names);
    weft_free(space->queue, shared);
    return status;
}

static weft_status move_rows(const weft_matrix *matrix, weft_name *names, const weft_space *route,
                             weft_matrix **gathered) {
    weft_named_rows own = {matrix->scalar, .rows = matrix->csr.rows}, arrived = {0};
    weft_status status = weft_take_rows(matrix->space, &matrix->csr, NULL, 0, &own);
    for (int64_t k = 0; !status && k < own.entries; ++k)
        own.names[k] = names[weft_local_index(matrix->space, own.names[k])];
    status = status ? status : weft_swap_rows(route, true, &own, &arrived);
    weft_space bare = *route, *space = NULL;
    bare.ghosts = 0;
    status = status ? status : weft_space_for_rows(&bare, NULL, &arrived, &space);
    status = status ? status : weft_sum_returned_rows(route, space, &arrived, gathered);
    if (!status)
        weft_matrix_distribute(*gathered, space);
    weft_space_release(space);
    weft_named_rows_free(&own);
    weft_named_rows_free(&arrived);
    return status;
}

weft_status weft_gather_matrix(const weft_matrix *matrix, int group, weft_matrix **gathered,
                               weft_space **route) {
    *gathered = NULL;
    *route = NULL;
    weft_name *names;
    WEFT_TRY(weft_new_host(&names, matrix->csr.cols));
    weft_status status = find_route(matrix->space, group, names, route);
    status = status ? status : rename_ghosts(matrix->space, names);
    status = status ? status : move_rows(matrix, names, *route, gathered);
    free(names);
    if (status) {
        weft_space_release(*route);
        *route = NULL;
    }
    return status;
}
