/* What the kernels of classical coarsening share.
 *
 * They work on weights: CSR matrices of positive floats with 64-bit offsets and base 0, whatever
 * the matrix's type. Weights only set the proportions within a row of P. The row's sum is found
 * apart, in double precision, so that P reproduces a constant null vector to the last digits. */
#ifndef WEFT_CLASSICAL_WEIGHTS_H
#define WEFT_CLASSICAL_WEIGHTS_H

#include "sparse/operations/entries.h"

#include <weft/kernel/bits.h>
WEFT_EMBED("solvers/multigrid/classical/weights.h")

/* A row's place among the coarse points, if it is not one. */
enum { FINE = -1 };

typedef struct {
    weft_csr couplings; /* the strong ones, as shares of their row's largest */
    float *excess;      /* of each diagonal over all its row's couplings, in the same unit */
} weft_strength;

#define FOR_WEIGHTS(csr, row, k) \
    for (int64_t k = new_offsets(csr)[row], k##_end = new_offsets(csr)[(row) + 1]; k < k##_end; ++k)

WEFT_INLINE float *weights_of(weft_csr csr) {
    return (float *)csr.values;
}

WEFT_INLINE int64_t weights_in_row(weft_csr csr, int64_t row) {
    return new_offsets(csr)[row + 1] - new_offsets(csr)[row];
}

/* The sum of a row of P, whose weak couplings have been added to the diagonal. The limit keeps an
 * indefinite row from dividing by zero. */
WEFT_INLINE double row_sum_for(double strong, double excess) {
    return strong / weft_max(strong + excess, 0.25 * strong + DBL_MIN);
}

#endif
