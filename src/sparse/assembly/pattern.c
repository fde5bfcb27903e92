/* The pattern of a list of entries: a stable sort by (row, column), and one entry for each run. */
#define WEFT_SINGLE_ISA 1
#include "sparse/assembly/chunks.h"
WEFT_MODULE(assembly_pattern)

typedef struct {
    weft_csr shape; /* the sizes and base, and the offsets if it has any */
    const void *row_indices, *columns;
    int32_t index_bytes;
    int32_t column_bits; /* a key is the row, above this many bits of column */
} index_list;

WEFT_INLINE int64_t index_at(index_list list, const void *indices, int64_t k) {
    return list.index_bytes == 8 ? ((const int64_t *)indices)[k] : ((const int32_t *)indices)[k];
}

WEFT_KERNEL(make_keys, (index_list, list), (uint64_t *, keys), WEFT_MIN(int64_t, first_outside)) {
    FOR_CHUNKS(chunk, reached) {
        const int64_t end = weft_min((chunk + 1) * CHUNK_ENTRIES, list.shape.entries);
        for (int64_t k = chunk * CHUNK_ENTRIES; k < end; ++k) {
            if (list.shape.offsets)
                reached = advance_row(list.shape, reached, k);
            const uint64_t row =
                list.shape.offsets
                    ? (uint64_t)reached
                    : (uint64_t)index_at(list, list.row_indices, k) - list.shape.base;
            const uint64_t column = (uint64_t)index_at(list, list.columns, k) - list.shape.base;
            if (row >= (uint64_t)list.shape.rows || column >= (uint64_t)list.shape.cols)
                weft_reduce_min(first_outside, k);
            keys[k] = row << list.column_bits | column;
        }
    }
}

WEFT_KERNEL(read_indices, (index_list, list), WEFT_MAX(int64_t, row), WEFT_MAX(int64_t, column)) {
    WEFT_FOR(k) {
        weft_reduce_max(row, list.shape.offsets ? weft_csr_row_of(list.shape, k) + list.shape.base
                                                : index_at(list, list.row_indices, k));
        weft_reduce_max(column, index_at(list, list.columns, k));
    }
}

WEFT_KERNEL(test_order, (const uint64_t *, keys), WEFT_ALL(ordered)) {
    WEFT_FOR(k)
        weft_reduce_all(ordered, k == 0 || keys[k - 1] <= keys[k]);
}

WEFT_KERNEL(number_entries, (int64_t *, order)) {
    WEFT_FOR(k)
        order[k] = k;
}

WEFT_KERNEL(count_runs, (const uint64_t *, keys), (int64_t, count), (int64_t *, runs),
            WEFT_SUM(int64_t, total)) {
    WEFT_FOR(chunk) {
        int64_t found = 0;
        for (int64_t k = chunk * CHUNK_ENTRIES; k < weft_min((chunk + 1) * CHUNK_ENTRIES, count);
             ++k)
            found += k == 0 || keys[k - 1] != keys[k];
        runs[chunk] = found;
        weft_reduce_sum(total, found);
    }
}

WEFT_KERNEL(list_runs, (index_list, list), (const uint64_t *, keys), (const int64_t *, runs_before),
            (int32_t *, columns), (int64_t *, starts)) {
    WEFT_FOR(chunk) {
        const int64_t end = weft_min((chunk + 1) * CHUNK_ENTRIES, list.shape.entries);
        int64_t entry = runs_before[chunk];
        for (int64_t k = chunk * CHUNK_ENTRIES; k < end; ++k) {
            if (k && keys[k - 1] == keys[k])
                continue;
            if (starts)
                starts[entry] = k;
            columns[entry++] = (int32_t)(keys[k] & (((uint64_t)1 << list.column_bits) - 1));
        }
        if (starts && end == list.shape.entries)
            starts[entry] = end;
    }
}

WEFT_KERNEL(find_offsets, (index_list, list), (const uint64_t *, keys), (const int64_t *, starts),
            (int64_t, entries), (int64_t *, offsets)) {
    WEFT_FOR(row) {
        int64_t before = 0;
        for (int64_t left = entries; left > 0;) {
            const int64_t entry = before + left / 2;
            const bool above =
                keys[starts ? starts[entry] : entry] >> list.column_bits < (uint64_t)row;
            before = above ? entry + 1 : before;
            left = (left - above) / 2;
        }
        offsets[row] = before;
    }
}

WEFT_KERNEL(find_unsorted_row, (weft_csr, csr), WEFT_MIN(int64_t, first)) {
    FOR_CHUNKS(chunk, row)
        FOR_CHUNK(csr, chunk, row, k)
    if (k > weft_csr_start(csr, row) && csr.columns[k] <= csr.columns[k - 1])
        weft_reduce_min(first, row);
}
WEFT_END_MODULE

#include "sparse/assembly/assembly.h"

#include <weft/algorithms.h>
#include <weft/kernel/bits.h>

weft_status weft_refuse_unsorted(weft_queue *queue, const weft_csr *csr) {
    int64_t row;
    WEFT_TRY(find_unsorted_row(queue, ENTRY_CHUNKS(csr->entries), *csr, &row));
    return weft_fail(WEFT_INVALID_VALUE,
                     "the columns of row %" PRId64 " are out of order or repeated, so the arrays "
                     "cannot be borrowed: weft_matrix_assemble makes a sorted copy",
                     row + csr->base);
}

static int bits_for(int64_t count) {
    return count > 1 ? weft_bit_width((uint64_t)(count - 1)) : 0;
}

static weft_status make_checked_keys(weft_queue *queue, index_list list, uint64_t *keys) {
    const weft_csr shape = list.shape;
    int64_t first, row, column;
    if (shape.offsets)
        WEFT_TRY(weft_check_offsets(queue, &shape, NULL));
    WEFT_TRY(make_keys(queue, ENTRY_CHUNKS(shape.entries), list, keys, &first));
    if (first == INT64_MAX)
        return WEFT_OK;
    WEFT_TRY(read_indices(queue, weft_span(first, first + 1), list, &row, &column));
    return weft_fail(WEFT_INVALID_VALUE,
                     "entry %" PRId64 ", at row %" PRId64 " and column %" PRId64
                     ", is outside the %" PRId64 " x %" PRId64 " matrix (counting from %d)",
                     first + shape.base, row, column, shape.rows, shape.cols, shape.base);
}

static weft_status sort_keys(weft_assembly *assembly, index_list list, uint64_t *keys) {
    weft_queue *queue = assembly->queue;
    const int64_t count = assembly->count;
    int ordered;
    WEFT_TRY(test_order(queue, weft_range(count), keys, &ordered));
    if (ordered)
        return WEFT_OK;
    WEFT_TRY(weft_new(queue, &assembly->order, count));
    WEFT_TRY(number_entries(queue, weft_range(count), assembly->order));
    return weft_sort_by_key_bits(queue, WEFT_UINT64, keys, assembly->order, sizeof(int64_t), count,
                                 bits_for(list.shape.rows) + list.column_bits);
}

static weft_status merge_runs(weft_assembly *assembly, index_list list, weft_scalar scalar,
                              const uint64_t *keys, int64_t *runs) {
    weft_queue *queue = assembly->queue;
    const int64_t count = assembly->count;
    weft_csr csr = {.rows = list.shape.rows, .cols = list.shape.cols};
    WEFT_TRY(count_runs(queue, ENTRY_CHUNKS(count), keys, count, runs, &csr.entries));
    WEFT_TRY(weft_exclusive_scan(queue, WEFT_INT64, runs, runs, CHUNK_COUNT(count)));
    if (csr.entries < count)
        WEFT_TRY(weft_new(queue, &assembly->starts, csr.entries + 1));
    WEFT_TRY(weft_csr_alloc(queue, scalar, &csr));
    WEFT_TRY(weft_matrix_adopt(queue, scalar, &csr, &assembly->matrix));
    WEFT_TRY(list_runs(queue, ENTRY_CHUNKS(count), list, keys, runs, (int32_t *)csr.columns,
                       assembly->starts));
    return find_offsets(queue, weft_with_cost(weft_range(csr.rows + 1), 32), list, keys,
                        assembly->starts, csr.entries, (int64_t *)csr.offsets);
}

weft_status weft_assemble_pattern(weft_assembly *assembly, const weft_entries *entries) {
    weft_queue *queue = assembly->queue;
    const index_list list = {{entries->rows, entries->cols, entries->count, entries->offsets,
                              .offset_bytes = entries->offset_bytes, .base = entries->base},
                             entries->row_indices,
                             entries->columns,
                             entries->index_bytes,
                             bits_for(entries->cols)};
    uint64_t *keys;
    int64_t *runs = NULL;
    WEFT_TRY(weft_new(queue, &keys, entries->count));
    weft_status status = make_checked_keys(queue, list, keys);
    status = status ? status : sort_keys(assembly, list, keys);
    status = status ? status : weft_new(queue, &runs, CHUNK_COUNT(entries->count));
    status = status ? status : merge_runs(assembly, list, entries->scalar, keys, runs);
    weft_free(queue, keys);
    weft_free(queue, runs);
    return status;
}
