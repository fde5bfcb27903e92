/* Adding ghost rows to their owners' rows. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(fold)

/* A rank's own rows, whose ghost columns `map` renumbers, and what the others sent for them. */
typedef struct {
    weft_csr own, sent;
    const int32_t *map;
    value_type type;
} fold_terms;

WEFT_INLINE int32_t own_column(fold_terms terms, int64_t k) {
    const int32_t column = weft_csr_column(terms.own, k);
    return column < terms.sent.rows ? column : terms.map[column - terms.sent.rows];
}

/* Returns the length of the row's sum, and writes that if `sum` has columns. */
WEFT_INLINE int64_t merge_row(fold_terms terms, int64_t row, weft_csr sum) {
    int64_t a = weft_csr_start(terms.own, row), b = weft_csr_start(terms.sent, row), count = 0;
    const int64_t a_end = weft_csr_start(terms.own, row + 1);
    const int64_t b_end = weft_csr_start(terms.sent, row + 1);
    if (b == b_end && !sum.columns)
        return a_end - a;
    const int64_t start = sum.columns ? weft_csr_start(sum, row) : 0;
    for (; a < a_end || b < b_end; ++count) {
        const int32_t in_a = a < a_end ? own_column(terms, a) : INT32_MAX;
        const int32_t in_b = b < b_end ? terms.sent.columns[b] : INT32_MAX;
        weft_c128 value = weft_czero();
        if (in_a <= in_b)
            value = load_value(terms.type, terms.own.values, a++);
        if (in_b <= in_a)
            value = weft_cadd(value, load_value(terms.type, terms.sent.values, b++));
        if (sum.columns) {
            new_columns(sum)[start + count] = weft_min(in_a, in_b);
            store_value(terms.type, sum.values, start + count, value);
        }
    }
    return count;
}

WEFT_KERNEL(merge_rows, (fold_terms, terms), (weft_csr, sum)) {
    WEFT_FOR(row) {
        const int64_t count = merge_row(terms, row, sum);
        if (!sum.columns)
            new_offsets(sum)[row] = count;
    }
}

WEFT_KERNEL(mark_used_ghosts, (weft_csr, csr), (int64_t, owned), (uint8_t *, used)) {
    WEFT_FOR(row)
        for (int64_t k = weft_csr_start(csr, row + 1) - 1;
             k >= weft_csr_start(csr, row) && weft_csr_column(csr, k) >= owned; --k)
            used[weft_csr_column(csr, k) - owned] = 1;
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"
#include "sparse/ranks/rows.h"

#include <stdlib.h>

static weft_status return_ghost_rows(const weft_space *rows, const weft_space *cols,
                                     weft_scalar scalar, const weft_csr *csr,
                                     weft_named_rows *returned) {
    weft_named_rows ghosts = {scalar, .rows = rows->ghosts};
    weft_status status = weft_take_rows(cols, csr, NULL, rows->owned, &ghosts);
    status = status ? status : weft_swap_rows(rows, true, &ghosts, returned);
    weft_named_rows_free(&ghosts);
    return status;
}

static weft_status find_space(const weft_space *cols, const weft_csr *csr,
                              const weft_named_rows *returned, weft_space **space) {
    weft_queue *queue = cols->queue;
    uint8_t *used, *marks = NULL;
    WEFT_TRY(weft_new_host(&used, cols->ghosts));
    weft_status status = weft_new_copy(queue, &marks, used, cols->ghosts);
    if (!status)
        status = mark_used_ghosts(queue, weft_range(cols->owned), *csr, cols->owned, marks);
    status = status ? status : weft_copy(queue, used, marks, cols->ghosts);
    status = status ? status : weft_space_for_rows(cols, used, returned, space);
    weft_free(queue, marks);
    free(used);
    return status;
}

static weft_status write_sum(const weft_space *space, weft_scalar scalar, fold_terms terms,
                             weft_csr *sum) {
    weft_queue *queue = space->queue;
    const weft_domain rows = weft_with_cost(weft_range(space->owned), weft_row_cost(&terms.own));
    if (!sum->offsets) {
        WEFT_TRY(weft_start_csr(queue, space->owned, space->owned + space->ghosts, sum));
        WEFT_TRY(merge_rows(queue, rows, terms, *sum));
        WEFT_TRY(weft_sum_lengths(queue, scalar, sum));
    }
    return merge_rows(queue, rows, terms, *sum);
}

/* Builds `sum` with its columns in `space`, or refills it if it has arrays. */
static weft_status add_returned(const weft_space *rows, const weft_space *cols, const weft_csr *csr,
                                const weft_named_rows *returned, const weft_space *space,
                                weft_csr *sum) {
    weft_matrix *sent = NULL;
    int32_t *map = NULL;
    weft_status status = weft_sum_returned_rows(rows, space, returned, &sent);
    status = status ? status : weft_map_ghosts(cols, space, &map);
    if (!status)
        status = write_sum(space, sent->scalar,
                           (fold_terms){*csr, sent->csr, map, VALUE_TYPE(sent->scalar)}, sum);
    weft_free(rows->queue, map);
    weft_matrix_destroy(sent);
    return status;
}

weft_status weft_fold_rows(weft_space *rows, weft_space *cols, weft_scalar scalar,
                           const weft_csr *csr, weft_matrix **matrix) {
    *matrix = NULL;
    weft_named_rows returned = {0};
    weft_space *space = NULL;
    weft_csr sum = {0};
    weft_status status = return_ghost_rows(rows, cols, scalar, csr, &returned);
    status = status ? status : find_space(cols, csr, &returned, &space);
    status = status ? status : add_returned(rows, cols, csr, &returned, space, &sum);
    weft_named_rows_free(&returned);
    const weft_matrix model = {.queue = rows->queue, .scalar = scalar};
    status = weft_finish_matrix(status, &model, &sum, matrix);
    if (!status)
        weft_matrix_distribute(*matrix, space);
    weft_space_release(space);
    return status;
}

weft_status weft_fold_values(weft_space *rows, weft_space *cols, const weft_csr *csr,
                             weft_matrix *matrix) {
    if (!rows)
        return weft_copy_async(matrix->queue, matrix->csr.values, csr->values,
                               csr->entries * weft_scalar_size(matrix->scalar));
    weft_named_rows returned = {0};
    weft_status status = return_ghost_rows(rows, cols, matrix->scalar, csr, &returned);
    if (!status)
        status = add_returned(rows, cols, csr, &returned, matrix->space, &matrix->csr);
    weft_named_rows_free(&returned);
    return status;
}
