/* A solver's numeric set-up: the Jacobi preconditioner, and the choice of a method. */
#define WEFT_SINGLE_ISA 1 /* these kernels run once */
#include "solvers/solver.h"

#include <stdlib.h>

#define KERNELS "solvers/setup_kernels.h"
#include "sparse/each_scalar.h"

/* A is Hermitian if (u, A v) is the conjugate of (v, A u) for two unrelated vectors. That takes two
 * products, needs no transpose, and works across ranks. A near miss only means a poorer start: if
 * CG then breaks down, BiCGStab takes over. */
static weft_status is_hermitian(weft_solver *solver, void *const scratch[4], bool *hermitian) {
    void *u = scratch[1], *v = scratch[2];
    double uv[3], vu[3];
    WEFT_TRY(OVER_ROWS(solver, make_probes, scratch[0], u, v));
    WEFT_TRY(weft_multiply_and_sum(solver, v, scratch[3], u));
    WEFT_TRY(weft_read_sums(solver, uv));
    WEFT_TRY(weft_multiply_and_sum(solver, u, scratch[3], v));
    WEFT_TRY(weft_read_sums(solver, vu));
    const double rounding = weft_is_single(solver->matrix->scalar) ? 1e-5 : 1e-12;
    const double size = sqrt(solver->all_rows) + hypot(uv[0], uv[1]);
    *hermitian = hypot(uv[0] - vu[0], uv[1] + vu[1]) <= rounding * size;
    return WEFT_OK;
}

static void fill_in_defaults(weft_solver *solver) {
    weft_options *chosen = &solver->chosen;
    *chosen = solver->asked;
    if (chosen->tol == 0)
        chosen->tol = weft_is_single(solver->matrix->scalar) ? 1e-5 : 1e-8;
    if (!chosen->max_iter)
        chosen->max_iter = (int64_t)fmax(10 * solver->all_rows, 10000);
    if (chosen->precond == WEFT_PRECOND_AUTO)
        chosen->precond =
            weft_has_diagonal(solver->matrix) ? WEFT_PRECOND_JACOBI : WEFT_PRECOND_NONE;
}

static weft_status look_at_matrix(weft_solver *solver, void *scratch[4]) {
    const weft_matrix *matrix = solver->matrix;
    for (int i = 0; i < 4; ++i)
        WEFT_TRY(weft_need_vector(solver, &scratch[i]));
    double signs[3];
    WEFT_TRY(SUM_OVER_ROWS(solver, invert_diagonal, matrix->csr, matrix->diagonal, scratch[0]));
    WEFT_TRY(weft_read_sums(solver, signs));
    solver->all_rows = signs[2];
    solver->hermitian = signs[0] == solver->all_rows || signs[1] == solver->all_rows;
    return solver->hermitian ? is_hermitian(solver, scratch, &solver->hermitian) : WEFT_OK;
}

weft_status weft_set_up(weft_solver *solver) {
    void *scratch[4] = {0};
    const weft_status status = look_at_matrix(solver, scratch);
    for (int i = 0; i < 4; ++i)
        weft_free(solver->queue, scratch[i]);
    WEFT_TRY(status);
    fill_in_defaults(solver);
    WEFT_TRY(weft_use_preconditioner(solver));
    const weft_preconditioner *built = solver->preconditioner;
    if (solver->chosen.solver == WEFT_METHOD_AUTO)
        solver->chosen.solver = !solver->hermitian ? WEFT_METHOD_BICGSTAB
                                : built && (built->varies || !built->keeps_symmetry)
                                    ? WEFT_METHOD_FCG
                                    : WEFT_METHOD_CG;
    return WEFT_OK;
}

weft_status weft_plan_round(weft_solver *solver, weft_round *round) {
    const bool failed = round->stop == STALLED || round->stop == BROKE_DOWN;
    if (failed && !round->converged && solver->asked.solver == WEFT_METHOD_AUTO &&
        solver->chosen.solver != WEFT_METHOD_BICGSTAB) {
        solver->chosen.solver = WEFT_METHOD_BICGSTAB;
        round->go_on = true;
    }
    return WEFT_OK;
}

void weft_release_choice(weft_solver *solver) {
    free(solver->choice);
}
