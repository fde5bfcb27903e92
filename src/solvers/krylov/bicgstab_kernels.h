#include "solvers/krylov/state.h"
WEFT_MODULE(bicgstab)
WEFT_FORWARD(SCALAR)

/* `scaled` is M^-1 times the vector just made, and NULL unless M is diagonal. */

/* After a breakdown the residual has failed as a shadow, so a restart takes a scrambled one. */
WEFT_KERNEL(T(bicgstab_start), (krylov_scaling, scaling), (int, attempt), (const void *, r),
            (void *, shadow), (void *, p), (void *, scaled), SUM_RESULTS) {
    WEFT_FOR(i) {
        const scalar_t first = AT(r), other = attempt ? s_noise(i, attempt) : first;
        AT(shadow) = other;
        AT(p) = first;
        if (scaled)
            AT(scaled) = s_mul(SCALE_AT(scaling), first);
        ADD_SUMS(other, first, first);
    }
}

/* s takes the place of r. */
WEFT_KERNEL(T(bicgstab_half), (const krylov_state *, state), (krylov_scaling, scaling), (void *, r),
            (const void *, q), (void *, scaled)) {
    const scalar_t alpha = s_narrow(state->lanes[0].alpha);
    WEFT_FOR_SIMD(i) {
        const scalar_t s = s_sub(AT(r), s_mul(alpha, AT(q)));
        AT(r) = s;
        AT(scaled) = s_mul(SCALE_AT(scaling), s);
    }
}

WEFT_KERNEL(T(bicgstab_residual), (const krylov_state *, state), (void *, r), (const void *, t),
            (const void *, shadow), (const void *, scaled_p), (const void *, scaled_s), (void *, d),
            SUM_RESULTS) {
    const scalar_t alpha = s_narrow(state->lanes[0].alpha), omega = s_narrow(state->lanes[0].omega);
    WEFT_FOR_SIMD(i) {
        const scalar_t next = s_sub(AT(r), s_mul(omega, AT(t))), other = AT(shadow);
        AT(d) = s_madd(omega, AT(scaled_s), s_madd(alpha, AT(scaled_p), AT(d)));
        AT(r) = next;
        ADD_SUMS(other, next, next);
    }
}

WEFT_KERNEL(T(bicgstab_direction), (const krylov_state *, state), (krylov_scaling, scaling),
            (const void *, r), (const void *, q), (void *, p), (void *, scaled), (const void *, d),
            (void *, kept)) {
    const scalar_t beta = s_narrow(state->lanes[0].beta), omega = s_narrow(state->lanes[0].omega);
    const bool keep = kept && state->lanes[0].keep;
    WEFT_FOR_SIMD(i) {
        const scalar_t next = s_madd(beta, s_sub(AT(p), s_mul(omega, AT(q))), AT(r));
        AT(p) = next;
        if (scaled)
            AT(scaled) = s_mul(SCALE_AT(scaling), next);
        if (keep)
            AT(kept) = AT(d);
    }
}
