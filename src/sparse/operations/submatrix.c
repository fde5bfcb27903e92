/* Submatrices by lists of indices, and permutations. On a wide device the chosen rows' entries get
 * keys from their new coordinates and are sorted; then each fetches its value. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/submatrix.h"
WEFT_MODULE(submatrix)

WEFT_KERNEL(invert_choice, (index_choice, choice)) {
    WEFT_FOR(i)
        if ((uint64_t)chosen(choice, i) < (uint64_t)choice.size)
            weft_atomic_min(choice.places + chosen(choice, i), (int32_t)i);
}

WEFT_KERNEL(find_bad_index, (index_choice, choice), WEFT_MIN(int64_t, first)) {
    WEFT_FOR(i) {
        const int64_t index = chosen(choice, i);
        if ((uint64_t)index >= (uint64_t)choice.size || choice.places[index] != i)
            weft_reduce_min(first, i);
    }
}

WEFT_KERNEL(measure_rows, (weft_csr, a), (index_choice, rows), (weft_csr, whole)) {
    WEFT_FOR(row)
        new_offsets(whole)[row] = row_entries(a, chosen(rows, row));
}

/* An entry whose column is left out sorts after all the rows. */
WEFT_KERNEL(make_keys, (weft_csr, whole), (weft_csr, a), (index_choice, rows), (index_choice, cols),
            (int, col_bits), (int64_t *, keys), WEFT_SUM(int64_t, kept)) {
    FOR_ENTRIES(whole, row, k) {
        const int64_t entry = weft_csr_start(a, chosen(rows, row)) + k - weft_csr_start(whole, row);
        const int64_t column = cols.places[weft_csr_column(a, entry)];
        keys[k] = column < cols.count ? row << col_bits | column : rows.count << col_bits;
        weft_reduce_sum(kept, column < cols.count);
    }
}

WEFT_KERNEL(read_keys, (const int64_t *, keys), (int, col_bits), (weft_csr, a),
            (index_choice, rows), (index_choice, cols), (value_type, type), (weft_csr, c)) {
    WEFT_FOR(k) {
        const int64_t row = k < c.entries ? keys[k] >> col_bits : c.rows;
        for (int64_t started = k ? (keys[k - 1] >> col_bits) + 1 : 0; started <= row; ++started)
            new_offsets(c)[started] = k;
        if (k == c.entries)
            continue;
        const int64_t column = keys[k] - (row << col_bits);
        new_columns(c)[k] = (int32_t)column;
        move_value(type, c.values, k, a.values,
                   weft_csr_find(a, chosen(rows, row), chosen(cols, column)));
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

#include <weft/kernel/bits.h>

typedef struct {
    index_choice rows, cols;
    weft_csr whole; /* the offsets of the chosen rows with all their columns */
    int64_t *keys;
} selection;

static weft_status prepare(weft_queue *queue, const char *name, index_choice *choice) {
    if (choice->count < 0 || choice->count > choice->size)
        return weft_fail(WEFT_INVALID_VALUE, "%s cannot choose %" PRId64 " of %" PRId64, name,
                         choice->count, choice->size);
    if (choice->list && choice->count)
        WEFT_TRY(weft_check_reachable(queue, name, choice->list));
    const int32_t nowhere = (int32_t)choice->count;
    int64_t bad;
    WEFT_TRY(weft_new(queue, &choice->places, choice->size));
    WEFT_TRY(weft_fill(queue, choice->places, &nowhere, sizeof nowhere, choice->size));
    WEFT_TRY(invert_choice(queue, weft_range(choice->count), *choice));
    WEFT_TRY(find_bad_index(queue, weft_range(choice->count), *choice, &bad));
    if (bad == INT64_MAX)
        return WEFT_OK;
    int32_t index;
    WEFT_TRY(weft_copy(queue, &index, choice->list + bad, sizeof index));
    return weft_fail(WEFT_INVALID_VALUE, "element %" PRId64 " of %s is %d, which %s", bad, name,
                     index, index < 0 || index >= choice->size ? "is out of range" : "is a repeat");
}

static weft_status select_entries(const weft_matrix *a, selection *s, weft_csr *c) {
    weft_queue *queue = a->queue;
    WEFT_TRY(prepare(queue, "the list of rows", &s->rows));
    WEFT_TRY(prepare(queue, "the list of columns", &s->cols));
    if (!weft_is_wide(queue))
        return weft_submatrix_cpu(a, s->rows, s->cols, c);
    WEFT_TRY(weft_start_csr(queue, s->rows.count, a->csr.cols, &s->whole));
    WEFT_TRY(measure_rows(queue, weft_range(s->rows.count), a->csr, s->rows, s->whole));
    WEFT_TRY(weft_sum_lengths(queue, WEFT_PATTERN_ONLY, &s->whole));

    const int col_bits = weft_bit_width(s->cols.count | 1);
    int64_t kept;
    WEFT_TRY(weft_new(queue, &s->keys, s->whole.entries));
    WEFT_TRY(make_keys(OVER_ENTRIES(queue, &s->whole), a->csr, s->rows, s->cols, col_bits, s->keys,
                       &kept));
    WEFT_TRY(weft_sort_by_key_bits(queue, WEFT_UINT64, s->keys, NULL, 0, s->whole.entries,
                                   col_bits + weft_bit_width(s->rows.count)));

    WEFT_TRY(weft_start_csr(queue, s->rows.count, s->cols.count, c));
    WEFT_TRY(weft_size_csr(queue, a->scalar, kept, c));
    return read_keys(queue, weft_with_cost(weft_range(kept + 1), 8), s->keys, col_bits, a->csr,
                     s->rows, s->cols, VALUE_TYPE(a->scalar), *c);
}

weft_status weft_matrix_submatrix(const weft_matrix *a, const int32_t *row_list, int64_t rows,
                                  const int32_t *col_list, int64_t cols, weft_matrix **c) {
    WEFT_TRY(weft_check_operation("a submatrix", a, c));
    selection s = {.rows = {row_list, NULL, rows, a->csr.rows},
                   .cols = {col_list, NULL, cols, a->csr.cols}};
    weft_csr part = {0};
    const weft_status status = select_entries(a, &s, &part);
    weft_free_all(a->queue, s.rows.places, s.cols.places, s.keys);
    weft_csr_free(a->queue, &s.whole);
    return weft_finish_matrix(status, a, &part, c);
}

weft_status weft_matrix_permute(const weft_matrix *a, const int32_t *order, weft_matrix **c) {
    WEFT_TRY(weft_check_operation("a permutation", a, c));
    WEFT_TRY(weft_check_square("a permutation", a));
    if (a->csr.rows)
        WEFT_TRY(weft_check_reachable(a->queue, "the order", order));
    return weft_matrix_submatrix(a, order, a->csr.rows, order, a->csr.rows, c);
}
