#include "solvers/krylov/state.h"
WEFT_MODULE(refine)
WEFT_FORWARD(SCALAR)

/* Sums squares in three ranges, each scaled so that none overflows or vanishes. */
WEFT_KERNEL(T(sum_squares), (const void *, x), WEFT_SUM(double, tiny), WEFT_SUM(double, usual),
            WEFT_SUM(double, huge)) {
    WEFT_FOR(i) {
        const double size = s_size(AT(x));
        const bool is_tiny = size < 0x1p-400;
        const bool is_huge = size > 0x1p400;
        const double scale = is_tiny ? 0x1p600 : is_huge ? 0x1p-600 : 1;
        const double square = weft_cnorm(weft_cscale(scale, s_widen(AT(x))));
        weft_reduce_sum(tiny, is_tiny ? square : 0);
        weft_reduce_sum(usual, is_tiny || is_huge ? 0 : square);
        weft_reduce_sum(huge, is_huge ? square : 0);
    }
}

/* r = residual / norm, and d = 0. */
WEFT_KERNEL(T(normalise_residual), (const void *, residual), (double, norm), (void *, r),
            (void *, d)) {
    WEFT_FOR_SIMD(i) {
        const weft_c128 value = s_widen(AT(residual));
        AT(r) = s_narrow(weft_complex(value.re / norm, value.im / norm));
        AT(d) = s_zero();
    }
}

/* candidate = x + norm (d + owed p), where x = NULL is 0.
 * Counts the entries that are not finite. */
WEFT_KERNEL(T(make_candidate), (const void *, x), (const void *, d), (weft_c128, owed),
            (const void *, p), (double, norm), (void *, candidate), WEFT_SUM(double, not_finite)) {
    const bool owes = is_usable(owed);
    WEFT_FOR_SIMD(i) {
        const scalar_t whole = owes ? s_madd(s_narrow(owed), AT(p), AT(d)) : AT(d);
        const scalar_t value =
            s_add(x ? AT(x) : s_zero(), s_narrow(weft_cscale(norm, s_widen(whole))));
        AT(candidate) = value;
        weft_reduce_sum(not_finite, s_finite(value) ? 0 : 1);
    }
}
