/* Products with interleaved columns on a CPU: a vector across the columns of each row. */
#include "sparse/product/columns.h"

#define KERNELS "sparse/product/columns_cpu_kernels.h"
#include "sparse/each_scalar.h"

#define LAUNCH(name, domain, ...) \
    FOR_SCALAR(matrix->scalar, name)(matrix->queue, domain, __VA_ARGS__, dots)

weft_status weft_columns_multiply_cpu(const weft_matrix *matrix, weft_product product,
                                      int64_t stride, column_dots *dots) {
    const weft_csr *csr = &matrix->csr;
    if (!stride && matrix->kind == &weft_patterns_form) {
        const patterns_form *form = matrix->form;
        weft_csr by_node = *csr;
        by_node.rows /= form->block;
        return LAUNCH(patterns_columns_cpu, weft_row_blocks(&by_node), *form, product);
    }
    /* CSR is as quick as slices, so they serve only a narrowed matrix,
     * which has no other values. */
    if (matrix->kind == &weft_sliced_form && matrix->narrowed.factor != 0)
        return (matrix->scalar == WEFT_F32 ? sliced_columns_cpu_f32 : sliced_columns_cpu_c64)(
            matrix->queue, weft_row_blocks(csr), *(const sliced_form *)matrix->form, product);
    return LAUNCH(csr_columns_cpu, weft_column_items(matrix, weft_row_cost(csr) / 2),
                  weft_csr_form_of(matrix), product, stride);
}
