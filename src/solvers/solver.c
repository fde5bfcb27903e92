/* The solver's public face: checks, memory, columns, and saying how a solve ended. */
#include "solvers/solver.h"
#include "sparse/ranks.h"
#include "support/array.h"

#include <weft/arrays.h>

#include <stdlib.h>

static const struct {
    const char *name, *advice;
} endings[] = {
    [WEFT_CONVERGED] = {"converged", ""},
    [WEFT_ITERATION_LIMIT] = {"iteration limit",
                              "raise max-iter, or try a stronger preconditioner"},
    [WEFT_STAGNATED] = {"stagnated", "try a stronger preconditioner, such as ilut or direct, and "
                                     "check that the matrix is not singular"},
    [WEFT_BREAKDOWN] = {"breakdown", "the method or its preconditioner does not suit the matrix, "
                                     "or that is singular: try gmres"},
    [WEFT_PRECISION_LIMIT] = {"precision limit", "rounding allows no better: raise tol"},
    [WEFT_SINGULAR] = {"singular", "the matrix is singular and b is outside its range, so there is "
                                   "no solution: check b and the boundary conditions"},
    [WEFT_CANCELLED] = {"cancelled", "go on from this x with warm-start"},
};

const char *weft_ending_name(weft_ending ending) {
    return (size_t)ending < sizeof endings / sizeof *endings ? endings[ending].name : "unknown";
}

weft_status weft_need_vector(weft_solver *solver, void **vector) {
    return *vector ? WEFT_OK : weft_new_values(solver->matrix, solver->matrix->csr.cols, vector);
}

/* The caller may have changed the matrix's form as well, which must not be rebuilt mid-way. */
weft_status weft_follow_matrix(weft_solver *solver) {
    if (!solver->ready || solver->version != solver->matrix->version) {
        solver->ready = false;
        solver->norm = 0;
        WEFT_TRY(weft_set_up(solver));
        solver->version = solver->matrix->version;
        solver->ready = true;
    }
    if (!solver->matrix->kind) {
        weft_krylov_drop_graphs(&solver->work);
        weft_krylov_drop_graphs(&solver->together);
    }
    return weft_matrix_analyse(solver->matrix);
}

static weft_status check_problem(const weft_matrix *matrix, const weft_options *options) {
    WEFT_TRY(weft_check_options(options));
    WEFT_TRY(weft_match_options(matrix, options));
    if (matrix->csr.rows != matrix->csr.cols && !matrix->space)
        return weft_fail(WEFT_INVALID_VALUE, "the matrix is %" PRId64 " x %" PRId64 ", not square",
                         matrix->csr.rows, matrix->csr.cols);
    if (options->eig_max != 0 && options->eig_min > options->eig_max)
        return weft_fail(WEFT_INVALID_VALUE, "eig-min is above eig-max");
    if (options->precond == WEFT_PRECOND_JACOBI && !weft_has_diagonal(matrix))
        return weft_fail(WEFT_INVALID_VALUE, "Jacobi needs the operator's diagonal");
    return WEFT_OK;
}

static weft_status create(weft_matrix *matrix, const weft_options *options, weft_solver **solver) {
    if (!solver)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the solver is NULL");
    const weft_options asked = options ? *options : (weft_options){0};
    WEFT_TRY(check_problem(matrix, &asked));
    weft_solver *made = *solver = malloc(sizeof *made);
    if (!made)
        return weft_no_host_memory();
    *made = (weft_solver){.matrix = matrix, .queue = matrix->queue, .asked = asked};
    weft_status status = weft_new_zeroed(made->queue, &made->state, 1);
    made->work =
        (krylov_work){.matrix = matrix, .options = &made->chosen, .width = 1, .state = made->state};
    return status ? status : weft_follow_matrix(made);
}

weft_status weft_solver_create(weft_matrix *matrix, const weft_options *options,
                               weft_solver **solver) {
    if (solver)
        *solver = NULL;
    WEFT_TRY(weft_check_matrix(matrix));
    WEFT_TRY(weft_ranks_enter(matrix->space));
    weft_expect_solve(matrix, options ? options->precond : WEFT_PRECOND_AUTO);
    const weft_status status = weft_ranks_agree(matrix->space, create(matrix, options, solver));
    if (status && solver) {
        weft_solver_destroy(*solver);
        *solver = NULL;
    }
    return status;
}

void weft_solver_destroy(weft_solver *solver) {
    if (!solver)
        return;
    weft_krylov_release(&solver->work);
    weft_krylov_release(&solver->together);
    weft_precond_destroy(solver->preconditioner);
    weft_release_choice(solver);
    weft_free_all(solver->queue, solver->state, solver->together.state, solver->scaling.diagonal,
                  solver->d, solver->kept, solver->b, solver->x);
    weft_forget_guesses(solver);
    weft_forget_histories(solver);
    free(solver->histories.items);
    free(solver);
}

static weft_status explain(const weft_report *report, int64_t column, int64_t columns) {
    char which[48] = "", backward[48] = "";
    if (columns > 1)
        snprintf(which, sizeof which, "column %" PRId64 ": ", column);
    if (report->ending == WEFT_PRECISION_LIMIT)
        snprintf(backward, sizeof backward, " (backward error %.1e)", report->backward_error);
    return weft_fail(WEFT_NOT_CONVERGED,
                     "%s%s after %" PRId64
                     " iterations, at a residual of %.3g%s against tol %.3g: %s",
                     which, endings[report->ending].name, report->iterations, report->residual,
                     backward, report->chosen.tol, endings[report->ending].advice);
}

static weft_status solve_columns(weft_solver *solver, weft_vector b, weft_vector x,
                                 weft_report *given) {
    weft_report *reports = given ? given : calloc(b.cols + 1, sizeof *reports);
    weft_status status =
        reports ? weft_solve_columns(solver, b, x, reports) : weft_no_host_memory();
    for (int64_t j = 0; j < b.cols && !status; ++j)
        if (reports[j].ending)
            status = explain(&reports[j], j, b.cols);
    if (!given)
        free(reports);
    return status;
}

static weft_status enter(const weft_solver *solver) {
    return solver ? weft_ranks_enter(solver->matrix->space)
                  : weft_fail(WEFT_INVALID_VALUE, "the solver is NULL");
}

static weft_status begin_call(weft_solver *solver, const char *from_name, weft_vector from,
                              const char *to_name, weft_vector to) {
    const weft_matrix *matrix = solver->matrix;
    WEFT_TRY(weft_check_vector(from_name, from, matrix->scalar, matrix->csr.rows, from.cols));
    WEFT_TRY(weft_check_vector(to_name, to, matrix->scalar, matrix->csr.rows, from.cols));
    if (weft_vectors_overlap(from, to))
        return weft_fail(WEFT_INVALID_VALUE, "%s and %s overlap", from_name, to_name);
    WEFT_TRY(weft_match_call(solver, from.cols));
    return weft_follow_matrix(solver);
}

static weft_status solve(weft_solver *solver, weft_vector b, weft_vector x, weft_report *reports) {
    WEFT_TRY(begin_call(solver, "b", b, "x", x));
    return solve_columns(solver, b, x, reports);
}

weft_status weft_solver_solve(weft_solver *solver, weft_vector b, weft_vector x,
                              weft_report *reports) {
    WEFT_TRY(enter(solver));
    return weft_ranks_agree(solver->matrix->space, solve(solver, b, x, reports));
}

static weft_status precondition(weft_solver *solver, weft_vector r, weft_vector z) {
    WEFT_TRY(begin_call(solver, "r", r, "z", z));
    WEFT_TRY(weft_krylov_need_vectors(&solver->work, 2));
    void *const *room = solver->work.vectors.items;
    const size_t bytes = weft_owned_bytes(solver);
    for (int64_t j = 0; j < r.cols; ++j) {
        WEFT_TRY(weft_copy(solver->queue, room[0], weft_vector_column(r, j).values, bytes));
        WEFT_TRY(weft_apply_preconditioner(solver, room[0], room[1]));
        WEFT_TRY(weft_copy(solver->queue, weft_vector_column(z, j).values, room[1], bytes));
    }
    return weft_wait(solver->queue);
}

weft_status weft_solver_precondition(weft_solver *solver, weft_vector r, weft_vector z) {
    WEFT_TRY(enter(solver));
    return weft_ranks_agree(solver->matrix->space, precondition(solver, r, z));
}

weft_status weft_solver_describe(const weft_solver *solver, char *text, size_t capacity) {
    if (!solver || !text || !capacity)
        return weft_fail(WEFT_INVALID_VALUE, "the solver or the place for the text is missing");
    const weft_preconditioner *built = solver->preconditioner;
    *text = 0;
    if (built && built->kind->describe)
        built->kind->describe(built, text, capacity);
    return WEFT_OK;
}
