#include "solvers/krylov.h"
WEFT_MODULE(cg)
WEFT_FORWARD(SCALAR)

WEFT_KERNEL(T(cg_start), (krylov_vectors, v), SUM_RESULTS) {
    WEFT_FOR_SIMD(i) {
        const scalar_t r = AT(v.r), z = PRECONDITIONED(v, r);
        AT(v.p) = z;
        ADD_SUMS(r, z, r);
    }
}

WEFT_KERNEL(T(cg_residual), (krylov_vectors, v), (const krylov_state *, state), SUM_RESULTS) {
    const scalar_t alpha = s_narrow(state->alpha);
    WEFT_FOR_SIMD(i) {
        const scalar_t r = s_sub(AT(v.r), s_mul(alpha, AT(v.q))), z = PRECONDITIONED(v, r);
        AT(v.r) = r;
        ADD_SUMS(r, z, r);
    }
}

/* d is updated here, where p is read anyway. z is computed again rather than stored. */
WEFT_KERNEL(T(cg_direction), (krylov_vectors, v), (const krylov_state *, state)) {
    const scalar_t alpha = s_narrow(state->alpha), beta = s_narrow(state->beta);
    const bool keep = state->keep;
    WEFT_FOR_SIMD(i) {
        const scalar_t p = AT(v.p), r = AT(v.r), d = s_madd(alpha, p, AT(v.d));
        AT(v.p) = s_madd(beta, p, PRECONDITIONED(v, r));
        AT(v.d) = d;
        if (keep)
            AT(v.kept) = d;
    }
}

WEFT_KERNEL(T(cg_rho), (krylov_state *, state)) {
    WEFT_FOR(i)
        state->rho = weft_complex(state->sums[0], 0);
}

/* In a definite matrix all steps have one sign. */
WEFT_KERNEL(T(cg_alpha), (krylov_state *, state)) {
    WEFT_FOR(i) {
        const double before = state->alpha.re;
        state->alpha = weft_complex(state->rho.re / state->sums[0], 0);
        if (!is_usable(state->alpha) || (before != 0 && (before < 0) != (state->alpha.re < 0)))
            state->stop = BROKE_DOWN;
    }
}

WEFT_KERNEL(T(cg_beta), (krylov_state *, state)) {
    WEFT_FOR(i) {
        state->beta = weft_complex(state->sums[0] / state->rho.re, 0);
        state->rho.re = state->sums[0];
        end_iteration(state, is_usable(state->beta));
        if (state->stop)
            state->owed = state->alpha;
    }
}
