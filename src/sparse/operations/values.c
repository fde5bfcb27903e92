/* Changing a matrix's values in place, and reading its diagonal. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(absent_diagonal)

WEFT_KERNEL(find_absent_diagonal, (weft_csr, csr), WEFT_MIN(int64_t, first)) {
    WEFT_FOR(row)
        weft_reduce_min(first, weft_csr_find(csr, row, row) < 0 ? row : INT64_MAX);
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

#define KERNELS "sparse/operations/values_kernels.h"
#include "sparse/each_scalar.h"

static int64_t diagonal_size(const weft_matrix *matrix) {
    return weft_min(matrix->csr.rows, matrix->csr.cols);
}

weft_status weft_find_absent_diagonal(const weft_matrix *matrix, int64_t *row) {
    return find_absent_diagonal(matrix->queue, weft_with_cost(weft_range(diagonal_size(matrix)), 8),
                                matrix->csr, row);
}

static weft_status change(weft_matrix *matrix, weft_part part, bool adds, weft_c128 number) {
    if ((unsigned)part > WEFT_OFF_DIAGONAL)
        return weft_fail(WEFT_INVALID_VALUE, "%d is not a part of a matrix", (int)part);
    WEFT_TRY(weft_check_coefficient(matrix, adds ? "the shift" : "the factor", number));
    weft_csr trial;
    WEFT_TRY(weft_start_values(matrix, &trial));
    const weft_csr *csr = &matrix->csr;
    const weft_status status =
        part == WEFT_ALL_ENTRIES
            ? FOR_SCALAR(matrix->scalar, change_all)(matrix->queue, weft_range(csr->entries),
                                                     csr->entries ? csr->values : NULL, adds,
                                                     number, trial.values)
            : FOR_SCALAR(matrix->scalar, change_part)(OVER_ENTRIES(matrix->queue, csr),
                                                      part == WEFT_DIAGONAL, adds, number,
                                                      trial.values);
    return weft_finish_values(status, matrix, &trial);
}

weft_status weft_matrix_scale(weft_matrix *matrix, weft_part part, weft_c128 factor) {
    WEFT_TRY(weft_need_entries(matrix, "scaling"));
    return change(matrix, part, false, factor);
}

weft_status weft_matrix_shift(weft_matrix *matrix, weft_part part, weft_c128 shift) {
    WEFT_TRY(weft_need_entries(matrix, "a shift"));
    int64_t absent = INT64_MAX;
    if (part == WEFT_DIAGONAL)
        WEFT_TRY(weft_find_absent_diagonal(matrix, &absent));
    if (absent == INT64_MAX)
        return change(matrix, part, true, shift);
    return weft_fail(WEFT_INVALID_VALUE,
                     "row %" PRId64 " stores no diagonal entry to shift in place; "
                     "weft_matrix_add_identity makes a shifted copy that has one",
                     absent + matrix->csr.base);
}

weft_status weft_matrix_scale_by(weft_matrix *matrix, const weft_vector *left,
                                 const weft_vector *right) {
    WEFT_TRY(weft_need_entries(matrix, "scaling"));
    if (left)
        WEFT_TRY(weft_check_column(matrix, "the left scaling", *left, matrix->csr.rows));
    if (right)
        WEFT_TRY(weft_check_column(matrix, "the right scaling", *right, matrix->csr.cols));
    weft_csr trial;
    WEFT_TRY(weft_start_values(matrix, &trial));
    const weft_status status = FOR_SCALAR(matrix->scalar, scale_sides)(
        OVER_ENTRIES(matrix->queue, &matrix->csr), left ? left->values : NULL,
        right ? right->values : NULL, trial.values);
    return weft_finish_values(status, matrix, &trial);
}

/* With a place for the first bad row, it gives the reciprocals. */
static weft_status extract(const weft_matrix *matrix, weft_vector diagonal, int64_t *bad) {
    WEFT_TRY(weft_need_entries(matrix, "the diagonal"));
    WEFT_TRY(weft_check_column(matrix, "the diagonal", diagonal, diagonal_size(matrix)));
    return FOR_SCALAR(matrix->scalar, read_diagonal)(
        matrix->queue, weft_range(diagonal.rows), matrix->csr, bad != NULL, diagonal.values, bad);
}

weft_status weft_matrix_diagonal(const weft_matrix *matrix, weft_vector diagonal) {
    return extract(matrix, diagonal, NULL);
}

weft_status weft_matrix_inverse_diagonal(const weft_matrix *matrix, weft_vector inverse) {
    int64_t bad = INT64_MAX;
    WEFT_TRY(extract(matrix, inverse, &bad));
    if (bad == INT64_MAX)
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE,
                     "the diagonal entry of row %" PRId64 " is absent, 0 or too small to invert",
                     bad + matrix->csr.base);
}
