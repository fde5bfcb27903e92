/* Conjugate gradients, for definite Hermitian matrices. With z = M^-1 r:
 *
 *     q = A p,  alpha = rho / (p, q),  r -= alpha q,  rho' = (r, z),
 *     d += alpha p,  p = z + (rho' / rho) p */
#include "solvers/solver.h"

#define KERNELS "solvers/cg_kernels.h"
#include "sparse/each_scalar.h"

static weft_status start(weft_solver *solver, int attempt) {
    (void)attempt;
    WEFT_TRY(SUM_OVER_ROWS(solver, cg_start, solver->vectors));
    return ON_STATE(solver, cg_rho, solver->state);
}

static weft_status iterate(weft_solver *solver) {
    const krylov_vectors v = solver->vectors;
    WEFT_TRY(weft_multiply_and_sum(solver, v.p, v.q, v.p));
    WEFT_TRY(ON_STATE(solver, cg_alpha, solver->state));
    WEFT_TRY(SUM_OVER_ROWS(solver, cg_residual, v, solver->state));
    WEFT_TRY(ON_STATE(solver, cg_beta, solver->state));
    return OVER_ROWS(solver, cg_direction, v, solver->state);
}

const weft_krylov_method weft_cg_method = {start, iterate, .can_stall = false};
