/* The patterns product on a wide device: a thread for each row. */
#define WEFT_WIDE_ONLY 1
#include "sparse/product/patterns.h"

#define KERNELS "sparse/product/patterns_wide_kernels.h"
#include "sparse/product/each_stored.h"

weft_status weft_patterns_multiply_wide(weft_matrix *matrix, const weft_product *product,
                                        double *dots) {
    patterns_form form = *(const patterns_form *)matrix->form;
    const int64_t blocks = (matrix->csr.rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    /* Only if that still leaves the device plenty of tiles to balance. */
    form.rows_each = blocks < 8192 ? 1 : form.slots ? 2 : 4;

    const int64_t items = (blocks + form.rows_each - 1) / form.rows_each * BLOCK_ROWS;
    const weft_domain threads = weft_with_cost(weft_range(items), 16);
    if (form.slots)
        return LAUNCH_EITHER(matrix, patterns_wide, threads, form, product, dots);
    return form.commons_in_threes
               ? LAUNCH_EITHER(matrix, box_wide, threads, form, product, dots)
               : LAUNCH_EITHER(matrix, constants_wide, threads, form, product, dots);
}
