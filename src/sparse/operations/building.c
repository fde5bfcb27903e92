/* The steps and checks that the matrix operations share. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(building)

WEFT_KERNEL(find_longest_row, (weft_csr, csr), WEFT_MAX(int64_t, longest)) {
    WEFT_FOR(row)
        weft_reduce_max(longest, row_entries(csr, row));
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

weft_status weft_longest_row(weft_queue *queue, const weft_csr *csr, int64_t *longest) {
    *longest = 0;
    return csr->rows ? find_longest_row(queue, weft_range(csr->rows), *csr, longest) : WEFT_OK;
}

weft_status weft_sum_lengths(weft_queue *queue, weft_scalar scalar, weft_csr *csr) {
    int64_t *offsets = new_offsets(*csr), entries;
    WEFT_TRY(weft_memset(queue, offsets + csr->rows, 0, sizeof *offsets));
    WEFT_TRY(weft_exclusive_scan(queue, WEFT_INT64, offsets, offsets, csr->rows + 1));
    WEFT_TRY(weft_copy(queue, &entries, offsets + csr->rows, sizeof entries));
    return weft_size_csr(queue, scalar, entries, csr);
}

weft_status weft_finish_matrix(weft_status status, const weft_matrix *model, weft_csr *csr,
                               weft_matrix **matrix) {
    if (!status)
        return weft_matrix_adopt(model->queue, model->scalar, csr, matrix);
    weft_csr_free(model->queue, csr);
    return status;
}

weft_status weft_start_values(const weft_matrix *matrix, weft_csr *trial) {
    *trial = matrix->csr;
    return weft_new_values(matrix, trial->entries, &trial->values);
}

static weft_status take_values(weft_matrix *matrix, const weft_csr *trial) {
    WEFT_TRY(weft_check_values(matrix->queue, matrix->scalar, trial));
    if (trial->entries)
        WEFT_TRY(weft_copy_async(matrix->queue, matrix->csr.values, trial->values,
                                 trial->entries * weft_scalar_size(matrix->scalar)));
    return weft_matrix_values_changed(matrix);
}

weft_status weft_finish_values(weft_status status, weft_matrix *matrix, const weft_csr *trial) {
    status = status ? status : take_values(matrix, trial);
    weft_free(matrix->queue, trial->values);
    return status;
}

weft_status weft_check_operation(const char *what, const weft_matrix *a, weft_matrix **result) {
    if (!result)
        return weft_fail(WEFT_INVALID_VALUE, "%s needs a place for its result, not NULL", what);
    *result = NULL;
    return weft_need_entries(a, what);
}

weft_status weft_check_alike(const char *what, const weft_matrix *a, const weft_matrix *b) {
    WEFT_TRY(weft_need_entries(a, what));
    WEFT_TRY(weft_need_entries(b, what));
    if (a->queue != b->queue)
        return weft_fail(WEFT_INVALID_VALUE, "%s needs matrices on one queue", what);
    if (a->scalar != b->scalar)
        return weft_fail(WEFT_INVALID_VALUE, "%s needs matrices of one scalar type", what);
    return WEFT_OK;
}

weft_status weft_check_square(const char *what, const weft_matrix *a) {
    WEFT_TRY(weft_need_entries(a, what));
    if (a->csr.rows == a->csr.cols)
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE, "%s needs a square matrix, not %" PRId64 " x %" PRId64,
                     what, a->csr.rows, a->csr.cols);
}

weft_status weft_check_coefficient(const weft_matrix *matrix, const char *name, weft_c128 number) {
    if (!s_finite_c128(number))
        return weft_fail(WEFT_INVALID_VALUE, "%s is NaN or infinite", name);
    if (number.im != 0 && !weft_is_complex(matrix->scalar))
        return weft_fail(WEFT_INVALID_VALUE, "the matrix is real, but %s is not", name);
    return WEFT_OK;
}

weft_status weft_check_column(const weft_matrix *matrix, const char *name, weft_vector vector,
                              int64_t rows) {
    WEFT_TRY(weft_check_vector(name, vector, matrix->scalar, rows, 1));
    return rows ? weft_check_reachable(matrix->queue, name, vector.values) : WEFT_OK;
}
