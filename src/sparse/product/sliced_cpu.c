/* The sliced product on a CPU: eight rows side by side. */
#include "sparse/product/sliced.h"

#define KERNELS "sparse/product/sliced_cpu_kernels.h"
#include "sparse/each_scalar.h"

weft_status weft_sliced_multiply_cpu(weft_matrix *matrix, const sliced_form *panel,
                                     const weft_product *product, double *dots) {
    return LAUNCH_FUSED(matrix, sliced_cpu, weft_row_blocks(&matrix->csr), *panel, product, dots);
}
