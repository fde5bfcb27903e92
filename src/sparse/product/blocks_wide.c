/* The patterns product with dense blocks on a wide device: a thread for each node. */
#define WEFT_WIDE_ONLY 1
#include "sparse/product/patterns.h"

#define KERNELS "sparse/product/blocks_wide_kernels.h"
#include "sparse/product/each_stored.h"

weft_status weft_blocks_multiply_wide(weft_matrix *matrix, const weft_product *product,
                                      double *dots) {
    const patterns_form *form = matrix->form;
    const weft_domain nodes = weft_with_cost(weft_range(matrix->csr.rows / form->block), 64);
    return LAUNCH_EITHER(matrix, blocks_wide, nodes, *form, product, dots);
}
