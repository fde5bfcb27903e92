/* A distributed product that hides its exchange. While the ghosts travel, the matrix's usual form
 * multiplies with zeros in their place. The rows that have ghost columns then add those terms. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(overlapped)

WEFT_KERNEL(mark_boundary, (weft_csr, csr), (uint8_t *, marks)) {
    WEFT_FOR(row)
        marks[row] = row_entries(csr, row) &&
                     weft_csr_column(csr, weft_csr_start(csr, row + 1) - 1) >= csr.rows;
}

WEFT_KERNEL(add_ghost_terms, (weft_csr, csr), (const int32_t *, boundary), (value_type, type),
            (weft_c128, alpha), (const void *, ghosts), (void *, y)) {
    WEFT_FOR(i) {
        const int32_t row = boundary[i];
        const int64_t start = weft_csr_start(csr, row);
        weft_c128 sum = weft_czero();
        for (int64_t k = weft_csr_start(csr, row + 1) - 1;
             k >= start && weft_csr_column(csr, k) >= csr.rows; --k) {
            const weft_c128 x = load_value(type, ghosts, weft_csr_column(csr, k) - csr.rows);
            sum = weft_cadd(sum, weft_cmul(load_value(type, csr.values, k), x));
        }
        store_value(type, y, row, weft_cadd(load_value(type, y, row), weft_cmul(alpha, sum)));
    }
}
WEFT_END_MODULE

#include "sparse/ranks/space.h"

#include <weft/algorithms.h>

weft_status weft_find_boundary(weft_matrix *matrix) {
    if (!weft_ghost_count(matrix->space) || matrix->boundary.rows)
        return WEFT_OK;
    weft_queue *queue = matrix->queue;
    const int64_t rows = matrix->csr.rows;
    uint8_t *marks;
    WEFT_TRY(weft_new(queue, &marks, rows));
    int32_t *list = NULL;
    weft_status status = weft_new(queue, &list, weft_min(rows, matrix->csr.entries));
    status = status ? status : mark_boundary(queue, weft_range(rows), matrix->csr, marks);
    if (!status)
        status = weft_select_indices(queue, WEFT_INT32, marks, list, rows, &matrix->boundary.count);
    status = status ? status : weft_new(queue, &matrix->boundary.rows, matrix->boundary.count);
    if (!status)
        status = weft_copy_async(queue, matrix->boundary.rows, list,
                                 matrix->boundary.count * sizeof *list);
    weft_free(queue, marks);
    weft_free(queue, list);
    return status;
}

weft_status weft_multiply_overlapped(weft_matrix *matrix, const weft_product *product) {
    weft_space *space = matrix->space;
    const size_t size = weft_scalar_size(matrix->scalar), bytes = space->ghosts * size;
    char *in_x = (char *)product->x + space->owned * size;
    char *arrived = space->buffer + space->shared * size;
    weft_transfer transfer;
    WEFT_TRY(weft_exchange_begin(space, product->x, arrived, size, &transfer));
    weft_status status = weft_memset(matrix->queue, in_x, 0, bytes);
    status = status ? status : matrix->kind->multiply(matrix, product, NULL);
    const weft_status ended = weft_exchange_end(&transfer);
    WEFT_TRY(status ? status : ended);
    WEFT_TRY(weft_copy_async(matrix->queue, in_x, arrived, bytes));
    return add_ghost_terms(matrix->queue, weft_with_cost(weft_range(matrix->boundary.count), 16),
                           matrix->csr, matrix->boundary.rows, VALUE_TYPE(matrix->scalar),
                           product->alpha, arrived, product->y);
}
