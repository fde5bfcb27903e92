/* Rows on their way between ranks. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(travelling_rows)

WEFT_KERNEL(measure_taken, (weft_csr, csr), (const int32_t *, list), (int64_t, first),
            (weft_csr, taken)) {
    WEFT_FOR(i)
        new_offsets(taken)[i] = row_entries(csr, list ? list[i] : first + i);
}

WEFT_KERNEL(copy_taken, (weft_csr, csr), (const int32_t *, list), (int64_t, first),
            (value_type, type), (weft_csr, taken)) {
    WEFT_FOR(i) {
        int64_t from = weft_csr_start(csr, list ? list[i] : first + i);
        for (int64_t to = new_offsets(taken)[i]; to < new_offsets(taken)[i + 1]; ++to, ++from) {
            new_columns(taken)[to] = weft_csr_column(csr, from);
            move_value(type, taken.values, to, csr.values, from);
        }
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"
#include "sparse/ranks/rows.h"

#include <stdlib.h>
#include <weft/assembly.h>

void weft_named_rows_free(weft_named_rows *rows) {
    free(rows->lengths);
    free(rows->names);
    free(rows->values);
}

static weft_status make_room(weft_named_rows *rows) {
    WEFT_TRY(weft_new_host(&rows->names, rows->entries));
    return weft_host_alloc(rows->entries, weft_scalar_size(rows->scalar), &rows->values);
}

static weft_status download(const weft_space *cols, const weft_csr *csr, int32_t **columns,
                            weft_named_rows *taken) {
    weft_queue *queue = cols->queue;
    taken->entries = csr->entries;
    WEFT_TRY(weft_new_host(&taken->lengths, csr->rows + 1));
    WEFT_TRY(weft_new_host(columns, csr->entries));
    WEFT_TRY(make_room(taken));
    WEFT_TRY(weft_copy(queue, taken->lengths, csr->offsets, (csr->rows + 1) * sizeof(int64_t)));
    WEFT_TRY(weft_copy(queue, *columns, csr->columns, csr->entries * sizeof **columns));
    WEFT_TRY(weft_copy(queue, taken->values, csr->values,
                       csr->entries * weft_scalar_size(taken->scalar)));
    for (int64_t i = 0; i < csr->rows; ++i)
        taken->lengths[i] = taken->lengths[i + 1] - taken->lengths[i];
    for (int64_t k = 0; k < csr->entries; ++k) {
        const int32_t column = (*columns)[k];
        taken->names[k] = column < cols->owned ? weft_name_of(cols->transport->rank, column)
                                               : cols->names[column - cols->owned];
    }
    return WEFT_OK;
}

static weft_status pick(weft_queue *queue, const weft_csr *csr, const int32_t *list, int64_t first,
                        const weft_named_rows *taken, weft_csr *picked) {
    const weft_domain rows = weft_with_cost(weft_range(taken->rows), weft_row_cost(csr));
    WEFT_TRY(weft_start_csr(queue, taken->rows, csr->cols, picked));
    WEFT_TRY(measure_taken(queue, rows, *csr, list, first, *picked));
    WEFT_TRY(weft_sum_lengths(queue, taken->scalar, picked));
    return copy_taken(queue, rows, *csr, list, first, VALUE_TYPE(taken->scalar), *picked);
}

weft_status weft_take_rows(const weft_space *cols, const weft_csr *csr, const int32_t *list,
                           int64_t first, weft_named_rows *taken) {
    weft_csr picked = {0};
    int32_t *columns = NULL;
    weft_status status = pick(cols->queue, csr, list, first, taken, &picked);
    status = status ? status : download(cols, &picked, &columns, taken);
    free(columns);
    weft_csr_free(cols->queue, &picked);
    return status;
}

static int64_t sum_and_pass(const int64_t **lengths, int64_t count) {
    int64_t sum = 0;
    for (int64_t i = 0; i < count; ++i)
        sum += *(*lengths)++;
    return sum;
}

static weft_status swap_entries(const weft_space *space, bool reverse, const weft_named_rows *out,
                                weft_named_rows *in, weft_peers *entries) {
    const int64_t *sent = out->lengths, *received = in->lengths;
    for (size_t i = 0; i < space->peers.count; ++i) {
        const weft_peer *peer = &space->peers.items[i];
        const weft_peer counts = {peer->rank, sum_and_pass(&sent, reverse ? peer->in : peer->out),
                                  sum_and_pass(&received, reverse ? peer->out : peer->in)};
        if (!weft_push(entries, counts))
            return weft_no_host_memory();
        in->entries += counts.in;
    }
    WEFT_TRY(make_room(in));
    WEFT_TRY(weft_swap(space->transport, entries, false, out->names, in->names, sizeof(weft_name)));
    return weft_swap(space->transport, entries, false, out->values, in->values,
                     weft_scalar_size(in->scalar));
}

weft_status weft_swap_rows(const weft_space *space, bool reverse, const weft_named_rows *out,
                           weft_named_rows *in) {
    *in = (weft_named_rows){out->scalar, .rows = reverse ? space->shared : space->ghosts};
    WEFT_TRY(weft_new_host(&in->lengths, in->rows));
    WEFT_TRY(weft_swap(space->transport, &space->peers, reverse, out->lengths, in->lengths,
                       sizeof *in->lengths));
    weft_peers entries = {0};
    const weft_status status = swap_entries(space, reverse, out, in, &entries);
    free(entries.items);
    return status;
}

weft_status weft_space_for_rows(const weft_space *cols, const uint8_t *kept,
                                const weft_named_rows *rows, weft_space **space) {
    weft_name *names;
    WEFT_TRY(weft_new_host(&names, cols->ghosts + rows->entries));
    int64_t count = 0;
    for (int64_t i = 0; i < cols->ghosts; ++i)
        if (!kept || kept[i])
            names[count++] = cols->names[i];
    /* Rows that are near share most columns, and this spares the sort their repeats. */
    enum { RECENT = 4096 };
    weft_name recent[RECENT];
    memset(recent, -1, sizeof recent);
    for (int64_t k = 0; k < rows->entries; ++k) {
        const weft_name name = rows->names[k];
        if (weft_name_rank(name) != cols->transport->rank && recent[name % RECENT] != name)
            names[count++] = recent[name % RECENT] = name;
    }
    const weft_status status =
        weft_space_with_ghosts(cols, names, weft_sort_distinct(names, count), space);
    free(names);
    return status;
}

int32_t weft_local_index(const weft_space *space, weft_name name) {
    if (weft_name_rank(name) == space->transport->rank)
        return weft_name_index(name);
    return (int32_t)(space->owned + weft_place_among(space->names, space->ghosts, name));
}

weft_status weft_map_ghosts(const weft_space *from, const weft_space *to, int32_t **map) {
    int32_t *host;
    WEFT_TRY(weft_new_host(&host, from->ghosts));
    for (int64_t i = 0; i < from->ghosts; ++i)
        host[i] = weft_local_index(to, from->names[i]);
    const weft_status status = weft_new_copy(from->queue, map, host, from->ghosts);
    free(host);
    return status;
}

weft_status weft_sum_returned_rows(const weft_space *rows, const weft_space *cols,
                                   const weft_named_rows *returned, weft_matrix **sums) {
    const int64_t count = returned->entries;
    int32_t *indices;
    WEFT_TRY(weft_new_host(&indices, 2 * count + returned->rows));
    int32_t *columns = indices + count, *sent = columns + count;
    weft_status status = weft_copy(rows->queue, sent, rows->sent, returned->rows * sizeof *sent);
    for (int64_t i = 0, k = 0; i < returned->rows; ++i)
        for (const int64_t end = k + returned->lengths[i]; k < end; ++k) {
            indices[k] = sent[i];
            columns[k] = weft_local_index(cols, returned->names[k]);
        }
    const weft_entries entries = {.rows = rows->owned,
                                  .cols = cols->owned + cols->ghosts,
                                  .count = count,
                                  .scalar = returned->scalar,
                                  .row_indices = indices,
                                  .columns = columns,
                                  .values = returned->values,
                                  .index_bytes = sizeof *indices};
    status = status ? status : weft_matrix_assemble(rows->queue, &entries, sums, NULL);
    free(indices);
    return status;
}
