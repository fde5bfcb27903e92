/* The values of a sum of two matrices. */
#include "sparse/operations/merge.h"
WEFT_MODULE(add_values)
WEFT_FORWARD(SCALAR)

/* Entry -1 is 0. A matrix without values has 1 at each of its entries. */
WEFT_INLINE scalar_t T(term_of)(weft_c128 factor, weft_csr csr, int64_t entry) {
    if (entry < 0)
        return s_zero();
    return csr.values ? s_mul(s_narrow(factor), ((const scalar_t *)csr.values)[entry])
                      : s_narrow(factor);
}

WEFT_KERNEL(T(add_values), (weft_csr, csr), (weft_c128, alpha), (weft_csr, a), (weft_c128, beta),
            (weft_csr, b)) {
    FOR_ENTRIES(csr, row, k) {
        const int64_t column = weft_csr_column(csr, k);
        ((scalar_t *)csr.values)[k] = s_add(T(term_of)(alpha, a, weft_csr_find(a, row, column)),
                                            T(term_of)(beta, b, weft_csr_find(b, row, column)));
    }
}

/* Writes the sum's columns, and its values if it has room for them. */
WEFT_KERNEL(T(merge_rows), (weft_csr, c), (weft_c128, alpha), (weft_csr, a), (weft_c128, beta),
            (weft_csr, b)) {
    WEFT_FOR(row) {
        int64_t k = new_offsets(c)[row];
        for (row_pair pair = start_pair(a, b, row); next_column(a, b, &pair); ++k) {
            new_columns(c)[k] = pair.column;
            if (c.values)
                ((scalar_t *)c.values)[k] =
                    s_add(T(term_of)(alpha, a, pair.in_a), T(term_of)(beta, b, pair.in_b));
        }
    }
}
