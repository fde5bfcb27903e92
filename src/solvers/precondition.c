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

static weft_status build_or_update(weft_solver *solver) {
    const weft_precond name = solver->chosen.precond;
    if (solver->preconditioner && solver->preconditioner->asked.precond == name)
        return weft_precond_update(solver->preconditioner, solver->hermitian);
    drop_preconditioner(solver);
    if (name == WEFT_PRECOND_NONE)
        return WEFT_OK;
    if (name == WEFT_PRECOND_JACOBI)
        return use_jacobi(solver);
    return weft_precond_create(solver->matrix, &solver->chosen, solver->hermitian,
                               &solver->preconditioner);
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
    const int64_t rows = matrix->csr.rows;
    return weft_vector_pointwise(
        solver->queue, weft_vector_wrap(matrix->scalar, solver->scaling.diagonal, rows, 1),
        weft_vector_wrap(matrix->scalar, r, rows, 1), weft_vector_wrap(matrix->scalar, z, rows, 1));
}

weft_status weft_ready_work(weft_solver *solver, krylov_work *work, void *d, void *kept) {
    const weft_matrix *matrix = solver->matrix;
    const krylov_method *method = weft_krylov_method(solver->chosen.solver);
    if (!method)
        return weft_fail(WEFT_UNSUPPORTED, "this build lacks the method");
    work->preconditioner = solver->preconditioner;
    work->now = (krylov_setting){method,
                                 matrix->kind,
                                 matrix->form,
                                 matrix->version,
                                 solver->preconditioner_version,
                                 solver->chosen.restart,
                                 d,
                                 kept,
                                 solver->scaling};
    return weft_krylov_allocate(work);
}
