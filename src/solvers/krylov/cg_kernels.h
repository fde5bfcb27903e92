#include "solvers/krylov/state.h"
WEFT_MODULE(cg)
WEFT_FORWARD(SCALAR)

WEFT_KERNEL(T(cg_descend), (const krylov_state *, state), (krylov_scaling, scaling), (void *, r),
            (const void *, q), SUM_RESULTS) {
    const scalar_t alpha = s_narrow(state->lanes[0].alpha);
    WEFT_FOR_SIMD(i) {
        const scalar_t next = s_sub(AT(r), s_mul(alpha, AT(q))), z = s_mul(SCALE_AT(scaling), next);
        AT(r) = next;
        ADD_SUMS(next, z, next);
    }
}

/* The real parts of (r, z) and (q, z). */
WEFT_KERNEL(T(cg_project), (const void *, r), (const void *, q), (const void *, z), SUM_RESULTS) {
    WEFT_FOR_SIMD(i) {
        weft_reduce_sum(re, s_inner(AT(r), AT(z)).re);
        weft_reduce_sum(im, s_inner(AT(q), AT(z)).re);
    }
}

/* d is updated here, where p is read anyway. For a diagonal M, z is computed rather than stored. */
WEFT_KERNEL(T(cg_direction), (const krylov_state *, state), (krylov_scaling, scaling),
            (const void *, z), (void *, p), (void *, d), (void *, kept)) {
    const scalar_t owed = s_narrow(state->lanes[0].owed), beta = s_narrow(state->lanes[0].beta);
    const bool keep = kept && state->lanes[0].keep;
    WEFT_FOR_SIMD(i) {
        const scalar_t old = AT(p), next = s_madd(owed, old, AT(d));
        AT(p) = s_madd(beta, old, s_mul(SCALE_AT(scaling), AT(z)));
        AT(d) = next;
        if (keep)
            AT(kept) = next;
    }
}
