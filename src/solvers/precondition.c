/* A solver's preconditioner. Jacobi and none are a scaling, which the methods' kernels apply. */
#define WEFT_SINGLE_ISA 1
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(scaled_values)

WEFT_KERNEL(convert_values, (value_type, type), (const void *, from), (double, factor),
            (value_type, to_type), (void *, to)) {
    WEFT_FOR(i)
        store_value(to_type, to, i, weft_cscale(factor, load_value(type, from, i)));
}
WEFT_END_MODULE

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

weft_status weft_scale_values(weft_queue *queue, double factor, weft_vector from, weft_vector to) {
    return convert_values(queue, weft_range(from.rows), VALUE_TYPE(from.scalar), from.values,
                          factor, VALUE_TYPE(to.scalar), to.values);
}

/* A preconditioner may work in single precision, so it gets an r of about length 1,
 * as in a solve. */
static weft_status apply_in_range(weft_solver *solver, weft_vector r, weft_vector z) {
    double norm;
    WEFT_TRY(weft_norm_of(solver, r.values, &norm));
    if (norm > 0x1p-16 && norm < 0x1p16)
        return weft_precond_apply(solver->preconditioner, r.values, z.values);
    const double unit = unit_near(norm);
    WEFT_TRY(weft_scale_values(solver->queue, 1 / unit, r, r));
    WEFT_TRY(weft_precond_apply(solver->preconditioner, r.values, z.values));
    return weft_scale_values(solver->queue, unit, z, z);
}

weft_status weft_apply_preconditioner(weft_solver *solver, void *r, void *z) {
    const weft_matrix *matrix = solver->matrix;
    if (solver->preconditioner)
        return apply_in_range(solver, weft_rows_of(matrix, r), weft_rows_of(matrix, z));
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
        scaling.factor = 1 / unit_near(solver->norm);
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
