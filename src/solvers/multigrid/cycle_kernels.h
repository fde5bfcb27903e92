#include "solvers/krylov/lanes.h"

#include <weft/kernel/csr.h>
WEFT_MODULE(multigrid_cycle)
WEFT_FORWARD(SCALAR, WIDTH)

/* That of the caller's vectors, which are in double precision. */
WEFT_INLINE value_type L(outer_type)(void) {
    const value_type type = {1 + IS_COMPLEX, 0};
    return type;
}

/* The first sweep, from x = 0. With an `outer` it also rounds that into b. */
WEFT_KERNEL(L(first_sweep), (const void *, outer), (void *, b), (const void *, weights),
            (double, damping), (void *, x)) {
    const scalar_t factor = s_narrow(weft_complex(damping, 0)), *of_row = (const scalar_t *)weights;
    if (outer) {
        FOR_LANE_ENTRIES {
            const scalar_t value = s_narrow(load_value(L(outer_type)(), outer, BY_WIDTH(ENTRY)));
            ENTRY(x) = s_mul(s_mul(factor, of_row[ROW]), value);
            ENTRY(b) = value;
        }
    } else
        FOR_LANE_ENTRIES {
            ENTRY(x) = s_mul(s_mul(factor, of_row[ROW]), ENTRY(b));
        }
}

WEFT_KERNEL(L(widen_result), (const void *, x), (double, factor), (void *, outer)) {
    FOR_LANE_ENTRIES {
        store_value(L(outer_type)(), outer, BY_WIDTH(ENTRY),
                    weft_cscale(factor, s_widen(ENTRY(x))));
    }
}

WEFT_KERNEL(L(sum_members), (weft_csr, members), (const void *, fine), (void *, coarse)) {
    enum { EACH = WIDTH == 1 ? 1 : COLUMNS_EACH };
    const int64_t *starts = (const int64_t *)members.offsets;
    WEFT_FOR(item) {
        const int64_t group = item * EACH / WIDTH;
        const scalar_t *lanes = (const scalar_t *)fine + item * EACH % WIDTH;
        scalar_t sums[EACH];
        for (int c = 0; c < EACH; ++c)
            sums[c] = s_zero();
        for (int64_t k = starts[group], end = starts[group + 1]; k < end; ++k) {
            const scalar_t *terms = lanes + (int64_t)members.columns[k] * WIDTH;
            ACROSS_COLUMNS for (int c = 0; c < EACH; ++c) sums[c] = s_add(sums[c], terms[c]);
        }
        for (int c = 0; c < EACH; ++c)
            ((scalar_t *)coarse)[item * EACH + c] = sums[c];
    }
}

/* Without a map, the two vectors are of one level. */
WEFT_KERNEL(L(add_correction), (const int32_t *, map), (const void *, correction), (double, weight),
            (void *, x)) {
    const scalar_t factor = s_narrow(weft_complex(weight, 0));
    if (map) {
        FOR_LANE_ENTRIES {
            const int32_t group = map[ROW];
            ENTRY(x) = s_madd(group < 0 ? s_zero() : factor,
                              ENTRY_IN(correction, weft_max(group, 0)), ENTRY(x));
        }
    } else
        FOR_LANE_ENTRIES {
            ENTRY(x) = s_madd(factor, ENTRY(correction), ENTRY(x));
        }
}

#if WIDTH == 1
/* ---- The K-cycle: two steps of a flexible Krylov method. After each visit, `dots` has the inner
 * products of its test vector with the residual, the visit's image, and the first image. ---- */

WEFT_KERNEL(T(k_dots), (const void *, test), (const void *, r), (const void *, image),
            (const void *, first_image), WEFT_SUM(double, r_re), WEFT_SUM(double, r_im),
            WEFT_SUM(double, own_re), WEFT_SUM(double, own_im), WEFT_SUM(double, first_re),
            WEFT_SUM(double, first_im)) {
    WEFT_FOR_SIMD(i) {
        const weft_c128 with_r = s_inner(AT(test), AT(r)), own = s_inner(AT(test), AT(image));
        const weft_c128 first = s_inner(AT(test), AT(first_image));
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
        AT(r) = s_sub(AT(r), s_mul(factor, AT(image)));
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
        AT(x) = s_madd(first_factor, AT(x), s_mul(second_factor, AT(second)));
}
#endif
