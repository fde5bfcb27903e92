/* Products with interleaved columns on a wide device: a thread for each 16 bytes of a row. */
#define WEFT_WIDE_ONLY 1
#include "sparse/product/columns.h"

#define KERNELS "sparse/product/columns_wide_kernels.h"
#include "sparse/product/each_stored.h"

_Static_assert(MAX_BLOCK <= BATCH, "a batch must hold a row of a block");

#define LAUNCH(name, domain, form, dots)                                                  \
    ((dots) ? FOR_STORED(matrix, name##_dots)(matrix->queue, domain, form, product, dots) \
            : FOR_STORED(matrix, name)(matrix->queue, domain, form, product))

static int packs_of(const weft_matrix *matrix) {
    return COLUMNS * (int)weft_scalar_size(matrix->scalar) / PACK_BYTES;
}

static weft_domain threads_for(const weft_matrix *matrix, int64_t rows) {
    return weft_with_cost(weft_range(rows * packs_of(matrix)), 16);
}

/* Up to four batches for each thread, and one if the matrix is too small to fill the device. */
static int share_bits_for(const weft_csr *csr) {
    int bits = 0;
    while (bits < 5 && (csr->rows << bits < 65536 ? 1 : 4) * BATCH << bits < weft_row_cost(csr))
        ++bits;
    return bits;
}

static weft_status multiply_csr(const weft_matrix *matrix, weft_product product, int64_t stride,
                                column_dots *dots) {
    strided_csr form = {weft_csr_form_of(matrix), stride};
    form.matrix.lane_bits = share_bits_for(&matrix->csr);
    const int team_rows = BLOCK_ROWS / packs_of(matrix) >> form.matrix.lane_bits;
    const weft_domain teams = weft_teams((matrix->csr.rows + team_rows - 1) / team_rows, BLOCK_ROWS,
                                         BLOCK_ROWS * PACK_BYTES);
    return LAUNCH(csr_columns, teams, form, dots);
}

/* Each panel adds to the y of the one before. */
static weft_status multiply_panels(const weft_matrix *matrix, weft_product product,
                                   column_dots *dots) {
    const int64_t places = (matrix->csr.rows + BLOCK_ROWS - 1) / BLOCK_ROWS * BLOCK_ROWS;
    const sliced_form *panel = matrix->form;
    for (; panel->end_column < matrix->csr.cols; ++panel) {
        WEFT_TRY(FOR_STORED(matrix, sliced_columns)(matrix->queue, threads_for(matrix, places),
                                                    *panel, product));
        product.z = product.weights ? NULL : product.y;
        product.base = product.y;
        product.beta = weft_complex(1, 0);
    }
    return LAUNCH(sliced_columns, threads_for(matrix, places), *panel, dots);
}

weft_status weft_columns_multiply_wide(const weft_matrix *matrix, weft_product product,
                                       int64_t stride, column_dots *dots) {
    if (!stride && matrix->kind == &weft_patterns_form)
        return LAUNCH(patterns_columns, threads_for(matrix, matrix->csr.rows),
                      *(const patterns_form *)matrix->form, dots);
    if (!stride && matrix->kind == &weft_sliced_form)
        return multiply_panels(matrix, product, dots);
    return multiply_csr(matrix, product, stride, dots);
}
