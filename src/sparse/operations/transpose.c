/* The transpose, by a stable sort of the entries by column, and the products with it. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(transpose)

WEFT_KERNEL(list_coordinates, (weft_csr, csr), (int32_t *, rows), (int32_t *, columns)) {
    FOR_ENTRIES(csr, row, k) {
        rows[k] = (int32_t)row;
        columns[k] = weft_csr_column(csr, k);
    }
}

/* Each entry starts the rows that lie between the entry before it and itself. */
WEFT_KERNEL(find_starts, (const int32_t *, rows), (weft_csr, t)) {
    WEFT_FOR(k) {
        const int64_t last = k < t.entries ? rows[k] : t.rows;
        for (int64_t row = k ? rows[k - 1] + 1 : 0; row <= last; ++row)
            new_offsets(t)[row] = k;
    }
}

WEFT_KERNEL(gather_transposed, (weft_csr, t), (weft_csr, a), (value_type, type),
            (bool, conjugate)) {
    FOR_ENTRIES(t, row, k) {
        const weft_c128 value =
            load_value(type, a.values, weft_csr_find(a, weft_csr_column(t, k), row));
        store_value(type, t.values, k, conjugate ? weft_conj(value) : value);
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

#include <weft/kernel/bits.h>

weft_status weft_group_by_row(weft_queue *queue, int32_t *rows, int64_t highest,
                              const weft_csr *csr) {
    WEFT_TRY(weft_sort_by_key_bits(queue, WEFT_UINT32, rows, new_columns(*csr), sizeof(int32_t),
                                   csr->entries, weft_bit_width(weft_max(highest, 1))));
    return find_starts(queue, weft_range(csr->entries + 1), rows, *csr);
}

weft_status weft_csr_transpose_pattern(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                       weft_csr *t) {
    if (!weft_is_wide(queue))
        return weft_csr_transpose_cpu(queue, scalar, a, false, false, t);
    WEFT_TRY(weft_start_csr(queue, a->cols, a->rows, t));
    WEFT_TRY(weft_size_csr(queue, scalar, a->entries, t));
    int32_t *keys;
    WEFT_TRY(weft_new(queue, &keys, a->entries));
    weft_status status = list_coordinates(OVER_ENTRIES(queue, a), new_columns(*t), keys);
    status = status ? status : weft_group_by_row(queue, keys, a->cols - 1, t);
    weft_free(queue, keys);
    return status;
}

weft_status weft_csr_transpose_values(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                      bool conjugate, const weft_csr *t) {
    return gather_transposed(OVER_ENTRIES(queue, t), *a, VALUE_TYPE(scalar), conjugate);
}

static weft_status transpose(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                             bool conjugate, weft_csr *t) {
    if (!weft_is_wide(queue))
        return weft_csr_transpose_cpu(queue, scalar, a, true, conjugate, t);
    WEFT_TRY(weft_csr_transpose_pattern(queue, scalar, a, t));
    return weft_csr_transpose_values(queue, scalar, a, conjugate, t);
}

weft_status weft_transpose_like(const weft_matrix *model, const weft_csr *a, bool conjugate,
                                weft_matrix **transposed) {
    weft_csr t = {0};
    return weft_finish_matrix(transpose(model->queue, model->scalar, a, conjugate, &t), model, &t,
                              transposed);
}

static weft_status check_transposition(weft_transposition how) {
    return (unsigned)how <= WEFT_CONJUGATE_TRANSPOSE
               ? WEFT_OK
               : weft_fail(WEFT_INVALID_VALUE, "%d is not a transposition", (int)how);
}

weft_status weft_matrix_transpose(const weft_matrix *a, weft_transposition how, weft_matrix **c) {
    WEFT_TRY(weft_check_operation("a transpose", a, c));
    WEFT_TRY(check_transposition(how));
    return weft_transpose_like(a, &a->csr, how == WEFT_CONJUGATE_TRANSPOSE, c);
}

static weft_status update_kept(weft_matrix *matrix, weft_transposition how) {
    weft_matrix **kept = &matrix->transposes[how].matrix;
    if (!*kept)
        WEFT_TRY(weft_matrix_transpose(matrix, how, kept));
    else if (matrix->transposes[how].version != matrix->version) {
        WEFT_TRY(weft_csr_transpose_values(matrix->queue, matrix->scalar, &matrix->csr,
                                           how == WEFT_CONJUGATE_TRANSPOSE, &(*kept)->csr));
        WEFT_TRY(weft_matrix_values_changed(*kept));
    }
    matrix->transposes[how].version = matrix->version;
    return WEFT_OK;
}

weft_status weft_matrix_apply_transposed(weft_matrix *matrix, weft_transposition how,
                                         weft_c128 alpha, weft_vector x, weft_c128 beta,
                                         weft_vector y) {
    WEFT_TRY(weft_need_entries(matrix, "a product with the transpose"));
    WEFT_TRY(check_transposition(how));
    if (matrix->space)
        return weft_fail(WEFT_UNSUPPORTED,
                         "a distributed matrix has no product with its transpose");
    if (!weft_is_complex(matrix->scalar))
        how = WEFT_TRANSPOSE;
    WEFT_TRY(update_kept(matrix, how));
    return weft_matrix_apply_add(matrix->transposes[how].matrix, alpha, x, beta, y);
}
