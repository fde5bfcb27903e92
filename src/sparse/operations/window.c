/* Triangles and blocks: the parts of a matrix that take one stretch of each row. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(window)

/* Row i of the part is row `first_row` + i, from column `low` + `slope` i up to `high` + `slope` i.
 * Its columns count from `first_col`. */
typedef struct {
    int64_t first_row, first_col, low, high, slope;
} row_window;

WEFT_INLINE int64_t edge_of(weft_csr a, row_window window, int64_t row, int64_t column) {
    const int64_t own = window.first_row + row, edge = column + window.slope * row;
    if (edge <= 0 || edge >= a.cols)
        return weft_csr_start(a, own + (edge > 0));
    return weft_csr_lower_bound(a, own, edge);
}

WEFT_KERNEL(measure_window, (weft_csr, a), (row_window, window), (weft_csr, c)) {
    WEFT_FOR(row)
        new_offsets(c)[row] =
            edge_of(a, window, row, window.high) - edge_of(a, window, row, window.low);
}

WEFT_KERNEL(copy_window, (weft_csr, c), (weft_csr, a), (row_window, window), (value_type, type)) {
    int64_t measured = -1, shift = 0; /* a row, and how much later A has its entries than C */
    FOR_ENTRIES(c, row, k) {
        if (row != measured)
            measured = row, shift = edge_of(a, window, row, window.low) - weft_csr_start(c, row);
        const int64_t entry = k + shift;
        new_columns(c)[k] = (int32_t)(weft_csr_column(a, entry) - window.first_col);
        move_value(type, c.values, k, a.values, entry);
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

static weft_status cut(const weft_matrix *a, row_window window, int64_t rows, int64_t cols,
                       weft_csr *c) {
    WEFT_TRY(weft_start_csr(a->queue, rows, cols, c));
    WEFT_TRY(measure_window(a->queue, weft_range(rows), a->csr, window, *c));
    WEFT_TRY(weft_sum_lengths(a->queue, a->scalar, c));
    return copy_window(OVER_ENTRIES(a->queue, c), a->csr, window, VALUE_TYPE(a->scalar));
}

static int64_t near_diagonal(int64_t diagonal) {
    return weft_max(weft_min(diagonal, INT32_MAX), -INT32_MAX);
}

static weft_status band(const weft_matrix *a, int64_t lowest, int64_t highest, weft_matrix **c) {
    WEFT_TRY(weft_check_operation("a triangle", a, c));
    const row_window window = {0, 0, near_diagonal(lowest), near_diagonal(highest) + 1, 1};
    weft_csr part = {0};
    return weft_finish_matrix(cut(a, window, a->csr.rows, a->csr.cols, &part), a, &part, c);
}

weft_status weft_matrix_lower(const weft_matrix *a, int64_t diagonal, weft_matrix **c) {
    return band(a, INT64_MIN, diagonal, c);
}

weft_status weft_matrix_upper(const weft_matrix *a, int64_t diagonal, weft_matrix **c) {
    return band(a, diagonal, INT64_MAX, c);
}

static bool lies_within(int64_t first, int64_t count, int64_t size) {
    return first >= 0 && count >= 0 && count <= size - first;
}

weft_status weft_matrix_block(const weft_matrix *a, int64_t first_row, int64_t first_col,
                              int64_t rows, int64_t cols, weft_matrix **c) {
    WEFT_TRY(weft_check_operation("a block", a, c));
    if (!lies_within(first_row, rows, a->csr.rows) || !lies_within(first_col, cols, a->csr.cols))
        return weft_fail(WEFT_INVALID_VALUE,
                         "a %" PRId64 " x %" PRId64 " block at (%" PRId64 ", %" PRId64
                         ") is not within the %" PRId64 " x %" PRId64 " matrix",
                         rows, cols, first_row, first_col, a->csr.rows, a->csr.cols);
    const row_window window = {first_row, first_col, first_col, first_col + cols, 0};
    weft_csr part = {0};
    return weft_finish_matrix(cut(a, window, rows, cols, &part), a, &part, c);
}
