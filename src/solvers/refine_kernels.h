#include "solvers/krylov.h"
WEFT_MODULE(refine)
WEFT_FORWARD(SCALAR)

/* Sums squares in three ranges, each scaled so that none overflows or vanishes. */
WEFT_KERNEL(T(sum_squares), (const void *, x), WEFT_SUM(double, tiny), WEFT_SUM(double, usual),
            WEFT_SUM(double, huge)) {
    WEFT_FOR(i) {
        const double size = s_size(AT(x));
        const bool is_tiny = size<0x1p-400, is_huge = size> 0x1p400;
        const double scale = is_tiny ? 0x1p600 : is_huge ? 0x1p-600 : 1;
        const double square = weft_cnorm(weft_cscale(scale, s_widen(AT(x))));
        weft_reduce_sum(tiny, is_tiny ? square : 0);
        weft_reduce_sum(usual, is_tiny || is_huge ? 0 : square);
        weft_reduce_sum(huge, is_huge ? square : 0);
    }
}

WEFT_KERNEL(T(normalise_residual), (krylov_vectors, v), (double, norm)) {
    WEFT_FOR_SIMD(i) {
        const weft_c128 r = s_widen(AT(v.r));
        AT(v.r) = s_narrow(weft_complex(r.re / norm, r.im / norm));
        AT(v.d) = s_zero();
    }
}

/* q = x + norm (correction + owed p) */
WEFT_KERNEL(T(make_candidate), (krylov_vectors, v), (const void *, x), (const void *, correction),
            (weft_c128, owed), (double, norm), SUM_RESULTS) {
    const bool owes = is_usable(owed);
    WEFT_FOR_SIMD(i) {
        const scalar_t d = owes ? s_madd(s_narrow(owed), AT(v.p), AT(correction)) : AT(correction);
        const scalar_t candidate = s_add(AT(x), s_narrow(weft_cscale(norm, s_widen(d))));
        AT(v.q) = candidate;
        weft_reduce_sum(re, s_finite(candidate) ? 0 : 1);
    }
}
