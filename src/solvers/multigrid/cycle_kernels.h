#include "sparse/vector/any_scalar.h"

#include <weft/kernel/csr.h>
WEFT_MODULE(multigrid_cycle)
WEFT_FORWARD(SCALAR)

#define AT(vector, i) ((scalar_t *)(vector))[i]
/* An element of one of the caller's vectors, which are in double precision. */
#define OUTER(vector, i) load_value(T(outer_type)(), vector, i)

WEFT_INLINE value_type T(outer_type)(void) {
    const value_type type = {1 + IS_COMPLEX, 0};
    return type;
}

/* The first sweep, from x = 0. With an `outer` it also rounds that into b. */
WEFT_KERNEL(T(first_sweep), (const void *, outer), (void *, b), (const void *, weights),
            (double, damping), (void *, x)) {
    const scalar_t factor = s_narrow(weft_complex(damping, 0));
    if (outer) {
        WEFT_FOR_SIMD(i) {
            const scalar_t value = s_narrow(OUTER(outer, i));
            AT(x, i) = s_mul(s_mul(factor, AT(weights, i)), value);
            AT(b, i) = value;
        }
    } else
        WEFT_FOR_SIMD(i)
            AT(x, i) = s_mul(s_mul(factor, AT(weights, i)), AT(b, i));
}

WEFT_KERNEL(T(widen_result), (const void *, x), (double, factor), (void *, outer)) {
    WEFT_FOR_SIMD(i)
        store_value(T(outer_type)(), outer, i, weft_cscale(factor, s_widen(AT(x, i))));
}

WEFT_KERNEL(T(sum_members), (weft_csr, members), (const void *, fine), (void *, coarse)) {
    const int64_t *starts = (const int64_t *)members.offsets;
    WEFT_FOR(group) {
        scalar_t sum = s_zero();
        for (int64_t k = starts[group], end = starts[group + 1]; k < end; ++k)
            sum = s_add(sum, AT(fine, members.columns[k]));
        AT(coarse, group) = sum;
    }
}

/* Without a map, the two vectors are of one level. */
WEFT_KERNEL(T(add_correction), (const int32_t *, map), (const void *, correction), (double, weight),
            (void *, x)) {
    const scalar_t factor = s_narrow(weft_complex(weight, 0));
    if (map) {
        WEFT_FOR_SIMD(i) {
            const int32_t group = map[i];
            AT(x, i) =
                s_madd(group < 0 ? s_zero() : factor, AT(correction, weft_max(group, 0)), AT(x, i));
        }
    } else
        WEFT_FOR_SIMD(i)
            AT(x, i) = s_madd(factor, AT(correction, i), AT(x, i));
}

/* ---- The K-cycle: two steps of a flexible Krylov method. After each visit, `dots` has the inner
 * products of its test vector with the residual, the visit's image, and the first image. ---- */

WEFT_KERNEL(T(k_dots), (const void *, test), (const void *, r), (const void *, image),
            (const void *, first_image), WEFT_SUM(double, r_re), WEFT_SUM(double, r_im),
            WEFT_SUM(double, own_re), WEFT_SUM(double, own_im), WEFT_SUM(double, first_re),
            WEFT_SUM(double, first_im)) {
    WEFT_FOR_SIMD(i) {
        const weft_c128 with_r = s_inner(AT(test, i), AT(r, i)),
                        own = s_inner(AT(test, i), AT(image, i));
        const weft_c128 first = s_inner(AT(test, i), AT(first_image, i));
        weft_reduce_sum(r_re, with_r.re);
        weft_reduce_sum(own_re, own.re);
        weft_reduce_sum(first_re, first.re);
        if (IS_COMPLEX) {
            weft_reduce_sum(r_im, with_r.im);
            weft_reduce_sum(own_im, own.im);
            weft_reduce_sum(first_im, first.im);
        }
    }
}

/* 0 where there is nothing to gain, as after an exact first visit. */
WEFT_INLINE weft_c128 T(quotient)(weft_c128 a, weft_c128 b) {
    const weft_c128 result = IS_COMPLEX ? weft_cdiv(a, b) : weft_complex(a.re / b.re, 0);
    return s_finite(s_narrow(result)) ? result : weft_czero();
}

WEFT_KERNEL(T(k_residual), (const weft_c128 *, dots), (const void *, image), (void *, r)) {
    const scalar_t factor = s_narrow(T(quotient)(dots[0], dots[1]));
    WEFT_FOR_SIMD(i)
        AT(r, i) = s_sub(AT(r, i), s_mul(factor, AT(image, i)));
}

WEFT_KERNEL(T(k_combine), (const weft_c128 *, dots), (const void *, second), (void *, x)) {
    const weft_c128 along = T(quotient)(weft_conj(dots[5]), dots[1]);
    const weft_c128 across = weft_csub(dots[4], weft_cmul(dots[5], along));
    const bool independent = s_size_c128(across) > 1e-5 * s_size_c128(dots[4]);
    const weft_c128 of_second = independent ? T(quotient)(dots[3], across) : weft_czero();
    const scalar_t first_factor =
        s_narrow(weft_csub(T(quotient)(dots[0], dots[1]), weft_cmul(along, of_second)));
    const scalar_t second_factor = s_narrow(of_second);
    WEFT_FOR_SIMD(i)
        AT(x, i) = s_madd(first_factor, AT(x, i), s_mul(second_factor, AT(second, i)));
}
