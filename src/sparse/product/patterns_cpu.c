/* The patterns product on a CPU: vectors across the rows of a run that shares one pattern. */
#include "sparse/product/patterns.h"

#define KERNELS "sparse/product/patterns_cpu_kernels.h"
#include "sparse/each_scalar.h"

weft_status weft_patterns_multiply_cpu(weft_matrix *matrix, const weft_product *product,
                                       double *dots) {
    return LAUNCH_FUSED(matrix, patterns_cpu, weft_row_blocks(&matrix->csr),
                        *(const patterns_form *)matrix->form, product, dots);
}
