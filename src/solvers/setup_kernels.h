#include "solvers/krylov/state.h"

#include <weft/kernel/csr.h>
WEFT_MODULE(solver_setup)
WEFT_FORWARD(SCALAR)

/* A row without a diagonal entry is scaled by its largest one instead. */
WEFT_INLINE weft_c128 T(pivot_of)(weft_csr csr, int64_t row) {
    double largest = 0;
    for (int64_t k = weft_csr_start(csr, row); k < weft_csr_start(csr, row + 1); ++k)
        largest = weft_max(largest, s_size(((const scalar_t *)csr.values)[k]));
    return weft_complex(largest, 0);
}

/* The diagonal is `given`, or else the CSR's, or else unknown. Counts its signs. */
WEFT_KERNEL(T(invert_diagonal), (weft_csr, csr), (const void *, given), (void *, inverse),
            WEFT_SUM(double, positive), WEFT_SUM(double, negative), WEFT_SUM(double, rows)) {
    WEFT_FOR(i) {
        const int64_t entry = csr.offsets ? weft_csr_find(csr, i, i) : -1;
        weft_c128 diagonal = given         ? s_widen(AT(given))
                             : entry >= 0  ? s_widen(((const scalar_t *)csr.values)[entry])
                             : csr.offsets ? weft_czero()
                                           : weft_complex(1, 0);
        weft_reduce_sum(positive, diagonal.re > 0);
        weft_reduce_sum(negative, diagonal.re < 0);
        weft_reduce_sum(rows, 1);
        if (csr.offsets && !is_usable(diagonal))
            diagonal = T(pivot_of)(csr, i);
        const scalar_t reciprocal = s_narrow(IS_COMPLEX ? weft_cdiv(weft_complex(1, 0), diagonal)
                                                        : weft_complex(1 / diagonal.re, 0));
        AT(inverse) = is_usable(s_widen(reciprocal)) ? reciprocal : s_narrow(weft_complex(1, 0));
    }
}

/* Two unrelated vectors, scaled so that every row of the matrix weighs the same between them. */
WEFT_KERNEL(T(make_probes), (const void *, inverse), (void *, u), (void *, v)) {
    WEFT_FOR(i) {
        const scalar_t scale = s_narrow(weft_complex(sqrt(s_size(AT(inverse))), 0));
        AT(u) = s_mul(scale, s_noise(i, 1));
        AT(v) = s_mul(scale, s_noise(i, 2));
    }
}
