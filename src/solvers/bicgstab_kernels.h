#include "solvers/krylov.h"
WEFT_MODULE(bicgstab)
WEFT_FORWARD(SCALAR)

/* After a breakdown the residual has failed as a shadow, so a restart takes a scrambled one. */
WEFT_KERNEL(T(bicgstab_start), (krylov_vectors, v), (int, attempt), SUM_RESULTS) {
    WEFT_FOR(i) {
        const scalar_t r = AT(v.r), shadow = attempt ? s_noise(i, attempt) : r;
        AT(v.shadow) = shadow;
        AT(v.p) = r;
        AT(v.scaled_p) = PRECONDITIONED(v, r);
        ADD_SUMS(shadow, r, r);
    }
}

/* s takes the place of r. */
WEFT_KERNEL(T(bicgstab_half), (krylov_vectors, v), (const krylov_state *, state)) {
    const scalar_t alpha = s_narrow(state->alpha);
    WEFT_FOR_SIMD(i) {
        const scalar_t s = s_sub(AT(v.r), s_mul(alpha, AT(v.q))), scaled = PRECONDITIONED(v, s);
        AT(v.r) = s;
        AT(v.scaled_s) = scaled;
    }
}

WEFT_KERNEL(T(bicgstab_residual), (krylov_vectors, v), (const krylov_state *, state), SUM_RESULTS) {
    const scalar_t alpha = s_narrow(state->alpha), omega = s_narrow(state->omega);
    WEFT_FOR_SIMD(i) {
        const scalar_t r = s_sub(AT(v.r), s_mul(omega, AT(v.t))), shadow = AT(v.shadow);
        AT(v.d) = s_madd(omega, AT(v.scaled_s), s_madd(alpha, AT(v.scaled_p), AT(v.d)));
        AT(v.r) = r;
        ADD_SUMS(shadow, r, r);
    }
}

WEFT_KERNEL(T(bicgstab_direction), (krylov_vectors, v), (const krylov_state *, state)) {
    const scalar_t beta = s_narrow(state->beta), omega = s_narrow(state->omega);
    const bool keep = state->keep;
    WEFT_FOR_SIMD(i) {
        const scalar_t p = s_madd(beta, s_sub(AT(v.p), s_mul(omega, AT(v.q))), AT(v.r));
        AT(v.scaled_p) = PRECONDITIONED(v, p);
        AT(v.p) = p;
        if (keep)
            AT(v.kept) = AT(v.d);
    }
}

WEFT_KERNEL(T(bicgstab_rho), (krylov_state *, state)) {
    WEFT_FOR(i)
        state->rho = summed(state);
}

WEFT_KERNEL(T(bicgstab_alpha), (krylov_state *, state)) {
    WEFT_FOR(i) {
        state->alpha = weft_cdiv(state->rho, summed(state));
        if (!is_usable(state->alpha))
            state->stop = BROKE_DOWN;
    }
}

/* If the half step was exact, t is 0, and so is omega. */
WEFT_KERNEL(T(bicgstab_omega), (krylov_state *, state)) {
    WEFT_FOR(i) {
        const weft_c128 omega =
            weft_cdiv(weft_conj(summed(state)), weft_complex(state->sums[2], 0));
        state->omega = is_usable(omega) ? omega : weft_czero();
    }
}

WEFT_KERNEL(T(bicgstab_beta), (krylov_state *, state)) {
    WEFT_FOR(i) {
        state->beta =
            weft_cmul(weft_cdiv(summed(state), state->rho), weft_cdiv(state->alpha, state->omega));
        state->rho = summed(state);
        end_iteration(state, is_usable(state->beta));
    }
}
