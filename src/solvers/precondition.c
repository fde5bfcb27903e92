/* A solver's preconditioner. Jacobi and none are a scaling, which the methods' kernels apply. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/state.h"
#include "sparse/vector/any_scalar.h"

#include <weft/kernel/csr.h>
WEFT_MODULE(solver_scaling)

/* A row without a diagonal entry is scaled by its largest one instead. */
WEFT_INLINE weft_c128 pivot_of(value_type type, weft_csr csr, int64_t row) {
    const int64_t entry = weft_csr_find(csr, row, row);
    if (entry >= 0 && is_usable(load_value(type, csr.values, entry)))
        return load_value(type, csr.values, entry);
    double largest = 0;
    for (int64_t k = weft_csr_start(csr, row); k < weft_csr_start(csr, row + 1); ++k)
        largest = weft_max(largest, s_size_c128(load_value(type, csr.values, k)));
    return real_number(largest);
}

WEFT_KERNEL(invert_pivots, (value_type, type), (weft_csr, csr), (const void *, given),
            (void *, inverse)) {
    WEFT_FOR(i) {
        const weft_c128 pivot = given ? load_value(type, given, i) : pivot_of(type, csr, i);
        store_value(type, inverse, i,
                    pivot.im != 0 ? weft_cdiv(real_number(1), pivot) : real_number(1 / pivot.re));
        if (!is_usable(load_value(type, inverse, i)))
            store_value(type, inverse, i, real_number(1));
    }
}
WEFT_END_MODULE

#include "solvers/solver.h"

static weft_status use_jacobi(weft_solver *solver) {
    const weft_matrix *matrix = solver->matrix;
    WEFT_TRY(weft_need_vector(solver, (void **)&solver->scaling.diagonal));
    return invert_pivots(solver->queue, weft_with_cost(weft_owned_rows(solver), 8),
                         VALUE_TYPE(matrix->scalar), matrix->csr, matrix->diagonal,
                         (void *)solver->scaling.diagonal);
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
    const weft_status status = build_or_update(solver);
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
