/* The patterns product on a CPU: vectors across the rows of a run that shares one pattern. */
#include "sparse/product/patterns.h"

#define KERNELS "sparse/product/patterns_cpu_kernels.h"
#include "sparse/each_scalar.h"

weft_status weft_patterns_multiply_cpu(weft_matrix *matrix, const weft_product *product,
                                       double *dots) {
    const patterns_form *form = matrix->form;
    weft_csr by_node = matrix->csr;
    by_node.rows /= form->block;
    return LAUNCH_FUSED(matrix, patterns_cpu, weft_row_blocks(&by_node), *form, product, dots);
}
