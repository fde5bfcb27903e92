/* A solver's numeric set-up: the Jacobi preconditioner, and the choice of a method. */
#define WEFT_SINGLE_ISA 1 /* these kernels run once */
#include "solvers/solver.h"

#define KERNELS "solvers/setup_kernels.h"
#include "sparse/each_scalar.h"

/* A is Hermitian if (u, A v) is the conjugate of (v, A u) for two unrelated vectors. That takes two
 * products, needs no transpose, and works across ranks. A near miss only means a poorer start: if
 * CG then breaks down, BiCGStab takes over. */
static weft_status is_hermitian(weft_solver *solver, bool *hermitian) {
    void *u = solver->vectors.p, *v = solver->vectors.d;
    double uv[3], vu[3];
    WEFT_TRY(OVER_ROWS(solver, make_probes, solver->inverse_diagonal, u, v));
    WEFT_TRY(weft_multiply_and_sum(solver, v, solver->vectors.q, u));
    WEFT_TRY(weft_read_sums(solver, uv));
    WEFT_TRY(weft_multiply_and_sum(solver, u, solver->vectors.q, v));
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

weft_status weft_set_up(weft_solver *solver) {
    weft_matrix *matrix = solver->matrix;
    solver->ready = false;
    WEFT_TRY(weft_matrix_analyse(matrix));
    double signs[3];
    WEFT_TRY(SUM_OVER_ROWS(solver, invert_diagonal, matrix->csr, matrix->diagonal,
                           solver->inverse_diagonal));
    WEFT_TRY(weft_read_sums(solver, signs));
    solver->all_rows = signs[2];
    fill_in_defaults(solver);
    const bool jacobi = solver->chosen.precond == WEFT_PRECOND_JACOBI;
    solver->vectors.inverse_diagonal = jacobi ? solver->inverse_diagonal : NULL;

    if (solver->chosen.solver == WEFT_METHOD_AUTO) {
        bool definite = signs[0] == solver->all_rows || signs[1] == solver->all_rows;
        if (definite)
            WEFT_TRY(is_hermitian(solver, &definite));
        solver->chosen.solver = definite ? WEFT_METHOD_CG : WEFT_METHOD_BICGSTAB;
    }
    solver->version = matrix->version;
    solver->ready = true;
    return WEFT_OK;
}
