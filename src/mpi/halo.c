/* Halos for users' arrays, whose ghosts may lie anywhere. Each source travels once to a rank. */
#include "mpi/context.h"

#include <stdlib.h>

struct weft_mpi_halo {
    weft_mpi *mpi;
    weft_space *space;
    int64_t count;
    int32_t *places, *slots; /* of each ghost: in the user's array, and among what arrives */
    weft_transfer transfer;
    void *array;
    bool begun;
};

static weft_status check_ghosts(const weft_mpi *mpi, int64_t length, const weft_mpi_ghost *ghosts,
                                int64_t count, int64_t *places) {
    for (int64_t i = 0; i < count; ++i) {
        const weft_mpi_ghost *ghost = &ghosts[i];
        if (ghost->place < 0 || ghost->place >= length || ghost->source < 0 ||
            ghost->source >= INT32_MAX || ghost->rank < 0 || ghost->rank >= mpi->transport.ranks)
            return weft_fail(WEFT_INVALID_VALUE,
                             "ghost %" PRId64 " is out of range: it has place %" PRId64
                             " of %" PRId64 ", and source %" PRId64 " on rank %d of %d",
                             i, ghost->place, length, ghost->source, ghost->rank,
                             mpi->transport.ranks);
        places[i] = ghost->place;
    }
    if (weft_sort_distinct(places, count) < count)
        return weft_fail(WEFT_INVALID_VALUE, "two ghosts have the same place");
    return WEFT_OK;
}

static weft_status plan(weft_mpi_halo *halo, int64_t length, const weft_mpi_ghost *ghosts,
                        weft_name *names, int32_t *lists) {
    const int64_t count = halo->count;
    WEFT_TRY(check_ghosts(halo->mpi, length, ghosts, count, names));
    for (int64_t i = 0; i < count; ++i)
        names[i] = weft_name_of(ghosts[i].rank, ghosts[i].source);
    const int64_t distinct = weft_sort_distinct(names, count);
    const weft_space bare = {.transport = &halo->mpi->transport, .owned = length};
    WEFT_TRY(weft_space_with_ghosts(&bare, names, distinct, &halo->space));
    for (int64_t i = 0; i < count; ++i) {
        lists[i] = (int32_t)ghosts[i].place;
        lists[count + i] = (int32_t)weft_place_among(
            names, distinct, weft_name_of(ghosts[i].rank, ghosts[i].source));
    }
    WEFT_TRY(weft_new_copy(halo->space->queue, &halo->places, lists, 2 * count));
    halo->slots = halo->places + count;
    return WEFT_OK;
}

static weft_status create(weft_mpi *mpi, int64_t length, const weft_mpi_ghost *ghosts,
                          int64_t count, weft_mpi_halo **halo) {
    if (!halo || count < 0 || (count && !ghosts) || length < 0 || length > INT32_MAX)
        return weft_fail(WEFT_INVALID_VALUE,
                         "a halo needs a place, its ghosts, and a length from 0 to 2^31 - 1");
    WEFT_TRY(weft_new_host(halo, 1));
    **halo = (weft_mpi_halo){.mpi = mpi, .count = count};
    weft_name *names;
    WEFT_TRY(weft_new_host(&names, count));
    int32_t *lists = NULL;
    weft_status status = weft_new_host(&lists, 2 * count);
    status = status ? status : plan(*halo, length, ghosts, names, lists);
    free(names);
    free(lists);
    return status;
}

weft_status weft_mpi_halo_create(weft_mpi *mpi, int64_t length, const weft_mpi_ghost *ghosts,
                                 int64_t count, weft_mpi_halo **halo) {
    if (halo)
        *halo = NULL;
    WEFT_TRY(weft_mpi_enter(mpi));
    const weft_status status = weft_mpi_agree(mpi, create(mpi, length, ghosts, count, halo));
    if (status && halo) {
        weft_mpi_halo_destroy(*halo);
        *halo = NULL;
    }
    return status;
}

weft_status weft_mpi_halo_begin(weft_mpi_halo *halo, void *array, size_t size) {
    if (!halo || !size || (!array && halo->space->owned))
        return weft_fail(WEFT_INVALID_VALUE, "an exchange needs a halo, an array and a size");
    if (halo->mpi->in_halo)
        return weft_fail(WEFT_INVALID_VALUE, "another exchange has begun and not ended");
    weft_space *space = halo->space;
    WEFT_TRY(weft_space_reserve(space, size));
    WEFT_TRY(weft_exchange_begin(space, array, space->buffer + space->shared * size, size,
                                 &halo->transfer));
    halo->array = array;
    halo->begun = halo->mpi->in_halo = true;
    return WEFT_OK;
}

static weft_status finish(weft_mpi_halo *halo) {
    halo->begun = halo->mpi->in_halo = false;
    return weft_exchange_end(&halo->transfer);
}

weft_status weft_mpi_halo_end(weft_mpi_halo *halo) {
    if (!halo || !halo->begun)
        return weft_fail(WEFT_INVALID_VALUE, "the halo's exchange has not begun");
    WEFT_TRY(finish(halo));
    return weft_move_elements(halo->space->queue, halo->array, halo->places, halo->transfer.in,
                              halo->slots, halo->count, halo->transfer.size);
}

weft_status weft_mpi_halo_exchange(weft_mpi_halo *halo, void *array, size_t size) {
    WEFT_TRY(weft_mpi_halo_begin(halo, array, size));
    return weft_mpi_halo_end(halo);
}

void weft_mpi_halo_destroy(weft_mpi_halo *halo) {
    if (!halo)
        return;
    if (halo->begun)
        weft_exchange_abandon(&halo->transfer);
    halo->mpi->in_halo &= !halo->begun;
    weft_free(halo->mpi->transport.queue, halo->places);
    weft_space_release(halo->space);
    free(halo);
}
