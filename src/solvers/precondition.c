/* A solver's preconditioner. Jacobi and none are a scaling, which the methods' kernels apply. */
#include "solvers/precond/kinds.h"
#include "solvers/solver.h"
#include "sparse/ranks.h"

static weft_status use_jacobi(weft_solver *solver) {
    WEFT_TRY(weft_need_vector(solver, (void **)&solver->scaling.diagonal));
    return weft_invert_diagonal(solver->matrix, (void *)solver->scaling.diagonal, NULL);
}

static void drop_preconditioner(weft_solver *solver) {
    weft_precond_destroy(solver->preconditioner);
    weft_free(solver->queue, solver->scaling.diagonal);
    solver->preconditioner = NULL;
    solver->scaling = (krylov_scaling){.factor = 1};
}

/* Defect correction is fixed-point iteration on an inner solver, which gets the preconditioner. */
static weft_options wanted_of(const weft_solver *solver) {
    weft_options wanted = solver->chosen;
    if (wanted.solver == WEFT_METHOD_DEFECT_CORRECTION && wanted.precond != WEFT_PRECOND_SOLVER) {
        wanted.inner_precond = wanted.inner_precond ? wanted.inner_precond : wanted.precond;
        wanted.precond = WEFT_PRECOND_SOLVER;
    }
    return wanted;
}

static weft_status build_or_update(weft_solver *solver) {
    const weft_options wanted = wanted_of(solver);
    const weft_preconditioner *old = solver->preconditioner;
    if (old && old->asked.precond == wanted.precond &&
        old->asked.inner_precond == wanted.inner_precond)
        return weft_precond_update(solver->preconditioner, solver->hermitian);
    drop_preconditioner(solver);
    if (wanted.precond == WEFT_PRECOND_NONE)
        return WEFT_OK;
    if (wanted.precond == WEFT_PRECOND_JACOBI)
        return use_jacobi(solver);
    return weft_precond_create(solver->matrix, &wanted, solver->hermitian, &solver->preconditioner);
}

weft_status weft_use_preconditioner(weft_solver *solver) {
    weft_krylov_drop_graphs(&solver->work);
    ++solver->preconditioner_version;
    WEFT_TRY(weft_ranks_enter(solver->matrix->space));
    const weft_status status = weft_ranks_agree(solver->matrix->space, build_or_update(solver));
    if (status)
        drop_preconditioner(solver);
    else if (solver->preconditioner) {
        const weft_options before = solver->chosen;
        solver->chosen = solver->preconditioner->options;
        solver->chosen.solver = before.solver;
        solver->chosen.precond = before.precond;
        solver->chosen.restart = before.restart;
    }
    return status;
}

weft_status weft_apply_preconditioner(weft_solver *solver, const void *r, void *z) {
    const weft_matrix *matrix = solver->matrix;
    if (solver->preconditioner)
        return weft_precond_apply(solver->preconditioner, r, z);
    if (!solver->scaling.diagonal)
        return weft_copy(solver->queue, z, r, weft_owned_bytes(solver));
    return weft_vector_pointwise(solver->queue, weft_rows_of(matrix, solver->scaling.diagonal),
                                 weft_rows_of(matrix, r), weft_rows_of(matrix, z));
}

weft_status weft_ready_work(weft_solver *solver, krylov_work *work, void *d, void *kept) {
    const krylov_method *method = weft_krylov_method(solver->chosen.solver);
    krylov_scaling scaling = solver->scaling;
    /* A power of two in place of no preconditioner changes no digit, and keeps squares in range. */
    if (!solver->preconditioner && !scaling.diagonal && !method->literal) {
        WEFT_TRY(weft_estimate_norm(solver));
        scaling.factor = isnormal(solver->norm) ? ldexp(1, -ilogb(solver->norm)) : 1;
    }
    work->preconditioner = solver->preconditioner;
    work->now = (krylov_setting){.method = method,
                                 .preconditioner_version = solver->preconditioner_version,
                                 .restart = solver->chosen.restart,
                                 .d = d,
                                 .kept = kept,
                                 .scaling = scaling};
    return weft_krylov_allocate(work);
}
