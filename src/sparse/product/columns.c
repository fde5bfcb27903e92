/* Products with several columns at once, from the form that one column uses. An entry of the matrix
 * then meets one cache line of x for all the columns. */
#include "sparse/product/columns.h"

#define KERNELS "sparse/product/columns_kernels.h"
#include "sparse/each_scalar.h"

/* On a wide device a long row would hold up the few threads that take it. */
bool weft_suits_columns(const weft_matrix *matrix) {
    return !matrix->wanted && !matrix->space &&
           (!weft_is_wide(matrix->queue) ||
            (double)matrix->long_rows.longest <= fmax(1024, 16 * weft_row_cost(&matrix->csr)));
}

static weft_status multiply(const weft_matrix *matrix, weft_product product, int64_t stride,
                            column_dots *dots) {
    return weft_is_wide(matrix->queue) ? weft_columns_multiply_wide(matrix, product, stride, dots)
                                       : weft_columns_multiply_cpu(matrix, product, stride, dots);
}

weft_status weft_multiply_interleaved(const weft_matrix *matrix, const weft_product *product,
                                      column_dots *dots) {
    return multiply(matrix, *product, 0, dots);
}

static weft_status multiply_block(const weft_matrix *matrix, weft_product product, int64_t x_stride,
                                  int64_t y_stride, void *packed) {
    weft_queue *queue = matrix->queue;
    const weft_domain entries = weft_range(matrix->csr.cols * (weft_is_wide(queue) ? COLUMNS : 1));
    WEFT_TRY(FOR_SCALAR(matrix->scalar, interleave)(queue, entries, product.x, x_stride, packed));
    product.x = packed;
    return multiply(matrix, product, y_stride, NULL);
}

weft_status weft_multiply_columns(weft_matrix *matrix, weft_c128 alpha, weft_vector x,
                                  weft_c128 beta, weft_vector y, int64_t *done) {
    *done = 0;
    if (x.cols < COLUMNS)
        return WEFT_OK;
    WEFT_TRY(weft_matrix_analyse(matrix));
    /* Short rows do not repay the interleaving, and patterns cost less to read than a vector. */
    if (!weft_suits_columns(matrix) || matrix->kind == &weft_patterns_form ||
        matrix->narrowed.factor != 0 || weft_row_cost(&matrix->csr) < 8)
        return WEFT_OK;
    void *packed;
    weft_status status = weft_alloc(matrix->queue, WEFT_MEMORY_DEVICE, x.rows * COLUMNS,
                                    weft_scalar_size(x.scalar), &packed);
    if (status == WEFT_OUT_OF_MEMORY) /* one column at a time needs none */
        return WEFT_OK;
    for (; !status && *done + COLUMNS <= x.cols; *done += COLUMNS) {
        weft_product product = {.x = weft_vector_column(x, *done).values,
                                .y = weft_vector_column(y, *done).values,
                                .alpha = alpha,
                                .beta = beta};
        product.z = beta.re != 0 || beta.im != 0 ? product.y : NULL;
        status = multiply_block(matrix, product, x.stride, y.stride, packed);
    }
    weft_free(matrix->queue, packed);
    return status;
}
