/* The values of a sum of two matrices. */
#include "sparse/operations/entries.h"
WEFT_MODULE(add_values)
WEFT_FORWARD(SCALAR)

/* A matrix without values has 1 at each of its entries. */
WEFT_INLINE scalar_t T(term_of)(weft_c128 factor, weft_csr csr, int64_t row, int64_t column) {
    const int64_t entry = weft_csr_find(csr, row, column);
    if (entry < 0)
        return s_zero();
    return csr.values ? s_mul(s_narrow(factor), ((const scalar_t *)csr.values)[entry])
                      : s_narrow(factor);
}

WEFT_KERNEL(T(add_values), (weft_csr, csr), (weft_c128, alpha), (weft_csr, a), (weft_c128, beta),
            (weft_csr, b)) {
    FOR_ENTRIES(csr, row, k) {
        const int64_t column = weft_csr_column(csr, k);
        ((scalar_t *)csr.values)[k] =
            s_add(T(term_of)(alpha, a, row, column), T(term_of)(beta, b, row, column));
    }
}
