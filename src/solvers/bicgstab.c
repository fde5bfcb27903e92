/* BiCGStab, for any square matrix, preconditioned on the right so that r is the true residual:
 *
 *     q = A M^-1 p,  alpha = rho / (shadow, q),  s = r - alpha q,
 *     t = A M^-1 s,  omega = (t, s) / (t, t),    r = s - omega t,
 *     d += M^-1 (alpha p + omega s),  rho' = (shadow, r),
 *     p = r + (rho' / rho) (alpha / omega) (p - omega q) */
#include "solvers/solver.h"

#define KERNELS "solvers/bicgstab_kernels.h"
#include "sparse/each_scalar.h"

static weft_status start(weft_solver *solver, int attempt) {
    krylov_vectors *v = &solver->vectors;
    void **const own[] = {&v->shadow, &v->t, &v->scaled_p, &v->scaled_s};
    for (size_t i = 0; i < sizeof own / sizeof *own; ++i)
        WEFT_TRY(weft_need_vector(solver, own[i]));
    WEFT_TRY(SUM_OVER_ROWS(solver, bicgstab_start, *v, attempt));
    return ON_STATE(solver, bicgstab_rho, solver->state);
}

static weft_status iterate(weft_solver *solver) {
    const krylov_vectors v = solver->vectors;
    WEFT_TRY(weft_multiply_and_sum(solver, v.scaled_p, v.q, v.shadow));
    WEFT_TRY(ON_STATE(solver, bicgstab_alpha, solver->state));
    WEFT_TRY(OVER_ROWS(solver, bicgstab_half, v, solver->state));
    WEFT_TRY(weft_multiply_and_sum(solver, v.scaled_s, v.t, v.r));
    WEFT_TRY(ON_STATE(solver, bicgstab_omega, solver->state));
    WEFT_TRY(SUM_OVER_ROWS(solver, bicgstab_residual, v, solver->state));
    WEFT_TRY(ON_STATE(solver, bicgstab_beta, solver->state));
    return OVER_ROWS(solver, bicgstab_direction, v, solver->state);
}

const weft_krylov_method weft_bicgstab_method = {start, iterate, .can_stall = true};
