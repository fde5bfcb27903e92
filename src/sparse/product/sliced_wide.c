/* The sliced product on a wide device: a thread for each row. */
#define WEFT_WIDE_ONLY 1
#include "sparse/product/sliced.h"

#define KERNELS "sparse/product/sliced_wide_kernels.h"
#include "sparse/product/each_stored.h"

weft_status weft_sliced_multiply_wide(weft_matrix *matrix, const sliced_form *panel,
                                      const weft_product *product, double *dots) {
    const int64_t rows_each_tile = (int64_t)panel->blocks_each * BLOCK_ROWS;
    const int64_t items = (matrix->csr.rows + rows_each_tile - 1) / rows_each_tile * BLOCK_ROWS;
    return LAUNCH_EITHER(matrix, sliced_wide, weft_with_cost(weft_range(items), 16), *panel,
                         product, dots);
}
