/* The solver's public face: checks, memory, columns, and saying how a solve ended. */
#include "solvers/solver.h"
#include "support/array.h"

#include <stdlib.h>

static const struct {
    const char *name, *advice;
} endings[] = {
    [WEFT_CONVERGED] = {"converged", ""},
    [WEFT_ITERATION_LIMIT] = {"iteration limit", "raise max-iter"},
    [WEFT_STAGNATED] = {"stagnated", "the matrix is singular with b outside its range, or needs a "
                                     "stronger preconditioner"},
    [WEFT_BREAKDOWN] = {"breakdown", "the matrix is singular with b outside its range, or does not "
                                     "suit the method"},
    [WEFT_PRECISION_LIMIT] = {"precision limit", "rounding allows no better: raise tol"},
};

const char *weft_ending_name(weft_ending ending) {
    return (size_t)ending < sizeof endings / sizeof *endings ? endings[ending].name : "unknown";
}

weft_status weft_need_vector(weft_solver *solver, void **vector) {
    return *vector ? WEFT_OK
                   : weft_alloc(solver->queue, WEFT_MEMORY_DEVICE, solver->matrix->csr.cols,
                                weft_scalar_size(solver->matrix->scalar), vector);
}

static weft_status allocate(weft_solver *solver) {
    krylov_vectors *v = &solver->vectors;
    void **const vectors[] = {&solver->x, &solver->inverse_diagonal, &v->d, &v->kept, &v->r, &v->p,
                              &v->q};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; ++i)
        WEFT_TRY(weft_need_vector(solver, vectors[i]));
    return weft_new(solver->queue, &solver->state, 1);
}

static weft_status check_problem(const weft_matrix *matrix, const weft_options *options) {
    WEFT_TRY(weft_check_matrix(matrix));
    WEFT_TRY(weft_check_options(options));
    if (matrix->csr.rows != matrix->csr.cols && !matrix->neighbours.exchange)
        return weft_fail(WEFT_INVALID_VALUE, "the matrix is %" PRId64 " x %" PRId64 ", not square",
                         matrix->csr.rows, matrix->csr.cols);
    if (options->precond == WEFT_PRECOND_JACOBI && !weft_has_diagonal(matrix))
        return weft_fail(WEFT_INVALID_VALUE, "Jacobi needs the operator's diagonal");
    return WEFT_OK;
}

weft_status weft_solver_create(weft_matrix *matrix, const weft_options *options,
                               weft_solver **solver) {
    if (!solver)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the solver is NULL");
    *solver = NULL;
    const weft_options asked = options ? *options : (weft_options){0};
    WEFT_TRY(check_problem(matrix, &asked));
    weft_solver *made = malloc(sizeof *made);
    if (!made)
        return weft_no_host_memory();
    *made = (weft_solver){.matrix = matrix, .queue = matrix->queue, .asked = asked};
    weft_status status = allocate(made);
    status = status ? status : weft_set_up(made);
    if (status)
        weft_solver_destroy(made);
    else
        *solver = made;
    return status;
}

void weft_solver_destroy(weft_solver *solver) {
    if (!solver)
        return;
    const krylov_vectors *v = &solver->vectors;
    const void *const arrays[] = {solver->state, solver->x,   solver->inverse_diagonal,
                                  v->d,          v->kept,     v->r,
                                  v->p,          v->q,        v->shadow,
                                  v->t,          v->scaled_p, v->scaled_s};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; ++i)
        weft_free(solver->queue, arrays[i]);
    free(solver);
}

/* `staged` takes a b that is in host memory. */
static weft_status solve_one(weft_solver *solver, const void *b, void *x, void **staged,
                             weft_report *report) {
    const size_t bytes = weft_owned_bytes(solver);
    if (!weft_reaches(solver->queue, b)) {
        WEFT_TRY(weft_need_vector(solver, staged));
        WEFT_TRY(weft_copy(solver->queue, *staged, b, bytes));
        b = *staged;
    }
    if (solver->chosen.warm_start)
        WEFT_TRY(weft_copy(solver->queue, solver->x, x, bytes));
    WEFT_TRY(weft_solve_column(solver, b, report));
    WEFT_TRY(weft_copy(solver->queue, x, solver->x, bytes));
    return weft_wait(solver->queue);
}

static weft_status explain(const weft_report *report, int64_t column, int64_t columns) {
    char which[48] = "";
    if (columns > 1)
        snprintf(which, sizeof which, "column %" PRId64 ": ", column);
    return weft_fail(WEFT_NOT_CONVERGED,
                     "%s%s after %" PRId64
                     " iterations, at a residual of %.3g against tol %.3g: %s",
                     which, endings[report->ending].name, report->iterations, report->residual,
                     report->chosen.tol, endings[report->ending].advice);
}

static weft_status solve_columns(weft_solver *solver, weft_vector b, weft_vector x,
                                 weft_report *reports, void **staged) {
    weft_report first_failure = {.ending = WEFT_CONVERGED};
    int64_t failed_column = 0;
    for (int64_t j = 0; j < b.cols; ++j) {
        weft_report report;
        WEFT_TRY(solve_one(solver, weft_vector_column(b, j).values, weft_vector_column(x, j).values,
                           staged, &report));
        if (reports)
            reports[j] = report;
        if (report.ending && !first_failure.ending) {
            first_failure = report;
            failed_column = j;
        }
    }
    return first_failure.ending ? explain(&first_failure, failed_column, b.cols) : WEFT_OK;
}

weft_status weft_solver_solve(weft_solver *solver, weft_vector b, weft_vector x,
                              weft_report *reports) {
    if (!solver)
        return weft_fail(WEFT_INVALID_VALUE, "the solver is NULL");
    const weft_matrix *matrix = solver->matrix;
    WEFT_TRY(weft_check_vector("b", b, matrix->scalar, matrix->csr.rows, b.cols));
    WEFT_TRY(weft_check_vector("x", x, matrix->scalar, matrix->csr.rows, b.cols));
    if (weft_vectors_overlap(b, x))
        return weft_fail(WEFT_INVALID_VALUE, "b and x overlap");
    /* The caller may have changed the matrix's form as well, which must not be rebuilt mid-way. */
    WEFT_TRY(solver->ready && solver->version == matrix->version
                 ? weft_matrix_analyse(solver->matrix)
                 : weft_set_up(solver));
    void *staged = NULL;
    const weft_status status = solve_columns(solver, b, x, reports, &staged);
    weft_free(solver->queue, staged);
    return status;
}
