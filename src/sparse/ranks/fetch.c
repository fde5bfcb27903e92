/* A rank's rows, followed by copies of its ghosts' rows. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(fetch)

WEFT_KERNEL(copy_offsets, (weft_csr, csr), (weft_csr, all)) {
    WEFT_FOR(row)
        new_offsets(all)[row] = weft_csr_start(csr, row);
}

WEFT_KERNEL(renumber_ghosts, (weft_csr, csr), (int64_t, owned), (const int32_t *, map),
            (weft_csr, all)) {
    WEFT_FOR(k) {
        const int32_t column = weft_csr_column(csr, k);
        new_columns(all)[k] = column < owned ? column : map[column - owned];
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"
#include "sparse/ranks/rows.h"

#include <stdlib.h>

/* Numbers the fetched rows' columns for this rank. A row's order changes with that, as each rank
 * puts its own columns first. */
static void localise(const weft_space *cols, const weft_named_rows *rows, int64_t start,
                     const weft_csr *host) {
    const size_t size = weft_scalar_size(rows->scalar);
    for (int64_t i = 0, first = 0; i < rows->rows; first += rows->lengths[i++]) {
        int64_t *keys = rows->names + first;
        for (int64_t j = 0; j < rows->lengths[i]; ++j)
            keys[j] = (int64_t)weft_local_index(cols, keys[j]) << 32 | j;
        weft_sort_distinct(keys, rows->lengths[i]);
        for (int64_t j = 0; j < rows->lengths[i]; ++j) {
            new_columns(*host)[first + j] = (int32_t)(keys[j] >> 32);
            memcpy((char *)host->values + (first + j) * size,
                   (char *)rows->values + (first + (keys[j] & INT32_MAX)) * size, size);
        }
        new_offsets(*host)[i] = start + first;
    }
    new_offsets(*host)[rows->rows] = start + rows->entries;
}

static weft_status write_fetched(const weft_space *cols, const weft_csr *csr,
                                 const weft_named_rows *fetched, const weft_csr *all,
                                 weft_csr *host) {
    weft_queue *queue = cols->queue;
    const size_t size = weft_scalar_size(fetched->scalar);
    WEFT_TRY(weft_host_alloc(fetched->rows + 1, sizeof(int64_t), &host->offsets));
    WEFT_TRY(weft_new_host(&host->columns, fetched->entries));
    WEFT_TRY(weft_host_alloc(fetched->entries, size, &host->values));
    localise(cols, fetched, csr->entries, host);
    WEFT_TRY(weft_copy(queue, new_offsets(*all) + csr->rows, host->offsets,
                       (fetched->rows + 1) * sizeof(int64_t)));
    WEFT_TRY(weft_copy(queue, new_columns(*all) + csr->entries, host->columns,
                       fetched->entries * sizeof(int32_t)));
    return weft_copy(queue, (char *)all->values + csr->entries * size, host->values,
                     fetched->entries * size);
}

static weft_status write_own(const weft_space *cols, const weft_space *wider, weft_scalar scalar,
                             const weft_csr *csr, const weft_csr *all) {
    weft_queue *queue = cols->queue;
    WEFT_TRY(copy_offsets(queue, weft_range(csr->rows), *csr, *all));
    WEFT_TRY(
        weft_copy_async(queue, all->values, csr->values, csr->entries * weft_scalar_size(scalar)));
    int32_t *map = NULL;
    weft_status status = weft_map_ghosts(cols, wider, &map);
    if (!status)
        status = renumber_ghosts(queue, weft_range(csr->entries), *csr, cols->owned, map, *all);
    weft_free(queue, map);
    return status;
}

static weft_status join(const weft_space *cols, const weft_space *wider, const weft_csr *csr,
                        const weft_named_rows *fetched, weft_csr *all) {
    *all = (weft_csr){.rows = csr->rows + fetched->rows,
                      .cols = wider->owned + wider->ghosts,
                      .entries = csr->entries + fetched->entries};
    WEFT_TRY(weft_csr_alloc(cols->queue, fetched->scalar, all));
    WEFT_TRY(write_own(cols, wider, fetched->scalar, csr, all));
    weft_csr host = {0};
    const weft_status status = write_fetched(wider, csr, fetched, all, &host);
    free((void *)host.offsets);
    free((void *)host.columns);
    free(host.values);
    return status;
}

weft_status weft_fetch_rows(weft_space *rows, weft_space *cols, weft_scalar scalar,
                            const weft_csr *csr, weft_csr *all, weft_space **wider) {
    *all = (weft_csr){0};
    *wider = NULL;
    weft_named_rows shared = {scalar, .rows = rows->shared}, fetched = {0};
    weft_status status = weft_take_rows(cols, csr, rows->sent, 0, &shared);
    status = status ? status : weft_swap_rows(rows, false, &shared, &fetched);
    status = status ? status : weft_space_for_rows(cols, NULL, &fetched, wider);
    status = status ? status : join(cols, *wider, csr, &fetched, all);
    weft_named_rows_free(&shared);
    weft_named_rows_free(&fetched);
    if (status) {
        weft_csr_free(rows->queue, all);
        weft_space_release(*wider);
        *wider = NULL;
    }
    return status;
}

weft_status weft_append_ghost_rows(weft_space *rows, weft_scalar scalar, weft_csr *csr,
                                   weft_space **cols) {
    if (!rows)
        return WEFT_OK;
    weft_csr all;
    weft_space *wider;
    WEFT_TRY(weft_fetch_rows(rows, *cols, scalar, csr, &all, &wider));
    weft_csr_free(rows->queue, csr);
    weft_space_release(*cols);
    *csr = all;
    *cols = wider;
    return WEFT_OK;
}
