/* Dot products, sums and norms of one column. */
#include "sparse/scalar.h"
WEFT_MODULE(vector_reductions)
WEFT_FORWARD(SCALAR)

WEFT_KERNEL(T(dot_column), (const void *, x), (const void *, y), (int, conjugate),
            WEFT_SUM(double, re), WEFT_SUM(double, im)) {
    WEFT_FOR(i) {
        const scalar_t left = ((const scalar_t *)x)[i];
        const weft_c128 term = s_inner(conjugate ? left : s_conj(left), ((const scalar_t *)y)[i]);
        weft_reduce_sum(re, term.re);
        if (IS_COMPLEX)
            weft_reduce_sum(im, term.im);
    }
}

WEFT_KERNEL(T(sum_column), (const void *, x), WEFT_SUM(double, re), WEFT_SUM(double, im)) {
    WEFT_FOR(i) {
        weft_reduce_sum(re, s_widen(((const scalar_t *)x)[i]).re);
        if (IS_COMPLEX)
            weft_reduce_sum(im, s_widen(((const scalar_t *)x)[i]).im);
    }
}

WEFT_INLINE double T(modulus)(const void *x, int64_t i) {
    const weft_c128 value = s_widen(((const scalar_t *)x)[i]);
    return IS_COMPLEX && !isnan(value.re + value.im) ? weft_cabs(value)
                                                     : fabs(value.re) + fabs(value.im);
}

WEFT_KERNEL(T(sum_moduli), (const void *, x), WEFT_SUM(double, total)) {
    WEFT_FOR(i)
        weft_reduce_sum(total, T(modulus)(x, i));
}

/* As integers, moduli keep their order and NaN comes above them all. */
WEFT_KERNEL(T(largest_modulus), (const void *, x), WEFT_MAX(uint64_t, bits)) {
    WEFT_FOR(i)
        weft_reduce_max(bits, bits_of(T(modulus)(x, i)));
}
