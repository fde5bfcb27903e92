/* The outer loop of a solve. Each round recomputes r = b - A x, lets a Krylov method solve for a
 * correction, and takes that only if it lowers the true residual. So x is always finite and the
 * best seen, the scale of b cannot matter, and drift in a method's own residual is made good. */
#include "solvers/solver.h"

#define KERNELS "solvers/refine_kernels.h"
#include "sparse/each_scalar.h"

enum { MAX_FRUITLESS_ROUNDS = 3 };

typedef struct {
    weft_solver *solver;
    const void *b;
    double b_norm, r_norm; /* the second is that of solver->x */
    bool r_is_current;     /* vectors.r belongs to solver->x */
    int breakdowns;
    weft_report *report;
} refinement;

static weft_status norm_of(weft_solver *solver, const void *x, double *norm) {
    double sums[3];
    WEFT_TRY(SUM_OVER_ROWS(solver, sum_squares, x));
    WEFT_TRY(weft_read_sums(solver, sums));
    *norm = hypot(hypot(sqrt(sums[0]) * 0x1p-600, sqrt(sums[1])), sqrt(sums[2]) * 0x1p600);
    return WEFT_OK;
}

static weft_status residual_of(const refinement *solve, const void *x, double *norm) {
    weft_solver *solver = solve->solver;
    const weft_product product = {
        .x = x, .z = solve->b, .y = solver->vectors.r, .alpha = {-1, 0}, .beta = {1, 0}};
    WEFT_TRY(weft_multiply(solver->matrix, &product, NULL));
    return norm_of(solver, solver->vectors.r, norm);
}

/* Leaves x + scale (correction + owed p) in q. Its residual is infinite if it is not finite. */
static weft_status try_candidate(refinement *solve, const void *correction, weft_c128 owed,
                                 double scale, double *norm) {
    weft_solver *solver = solve->solver;
    double not_finite[3];
    WEFT_TRY(
        SUM_OVER_ROWS(solver, make_candidate, solver->vectors, solver->x, correction, owed, scale));
    WEFT_TRY(weft_read_sums(solver, not_finite));
    *norm = INFINITY;
    return not_finite[0] != 0 ? WEFT_OK : residual_of(solve, solver->vectors.q, norm);
}

static weft_status take_best(refinement *solve, const krylov_state *state) {
    weft_solver *solver = solve->solver;
    const double scale = solve->r_norm;
    double norm;
    WEFT_TRY(try_candidate(solve, solver->vectors.d, state->owed, scale, &norm));
    /* The last iteration is stopped before it can copy d, so there is nothing newer to try then. */
    const bool kept_is_better = state->kept_at && state->kept_at < state->iterations &&
                                state->stop != REACHED_TARGET &&
                                !(norm <= scale * sqrt(state->kept2));
    if (kept_is_better)
        WEFT_TRY(try_candidate(solve, solver->vectors.kept, weft_czero(), scale, &norm));
    solve->r_is_current = norm < solve->r_norm;
    if (!solve->r_is_current)
        return WEFT_OK;
    solve->r_norm = norm;
    return weft_copy(solver->queue, solver->x, solver->vectors.q, weft_owned_bytes(solver));
}

static weft_status run_round(refinement *solve, krylov_stop *stop) {
    weft_solver *solver = solve->solver;
    weft_report *report = solve->report;
    if (!solve->r_is_current)
        WEFT_TRY(residual_of(solve, solver->x, &solve->r_norm));
    WEFT_TRY(OVER_ROWS(solver, normalise_residual, solver->vectors, solve->r_norm));
    /* A later round aims lower than it must, as rounding has already taken some back. No round
     * aims below what one can resolve. */
    const bool single = weft_is_single(solver->matrix->scalar);
    const double needed = report->chosen.tol * (solve->b_norm / solve->r_norm);
    const double target =
        fmax(report->iterations ? needed / 2 : needed, single ? FLT_EPSILON : DBL_EPSILON);
    krylov_state state = {.target2 = target * target,
                          .kept2 = 1,
                          .limit = report->chosen.max_iter - report->iterations};
    WEFT_TRY(weft_run_krylov(solver, report->chosen.solver, solve->breakdowns, &state));
    report->iterations += state.iterations;
    *stop = (krylov_stop)state.stop;
    return take_best(solve, &state);
}

static weft_status refine(refinement *solve) {
    weft_report *report = solve->report;
    for (int fruitless = 0; !(solve->r_norm / solve->b_norm <= report->chosen.tol);) {
        if (report->iterations >= report->chosen.max_iter)
            report->ending = WEFT_ITERATION_LIMIT;
        if (report->ending == WEFT_ITERATION_LIMIT || fruitless >= MAX_FRUITLESS_ROUNDS)
            return WEFT_OK;
        const double before = solve->r_norm;
        krylov_stop stop = RUNNING;
        WEFT_TRY(run_round(solve, &stop));
        report->ending = stop == REACHED_TARGET ? WEFT_PRECISION_LIMIT
                         : stop == BROKE_DOWN   ? WEFT_BREAKDOWN
                                                : WEFT_STAGNATED;
        fruitless = solve->r_norm < before / 2 ? 0 : fruitless + 1;
        if (stop == REACHED_TARGET || stop == OUT_OF_ITERATIONS)
            continue;
        if (report->chosen.solver == WEFT_METHOD_BICGSTAB)
            ++solve->breakdowns;
        else if (solve->solver->asked.solver == WEFT_METHOD_AUTO) {
            report->chosen.solver = WEFT_METHOD_BICGSTAB;
            fruitless = 0;
        }
    }
    report->ending = WEFT_CONVERGED;
    return WEFT_OK;
}

static weft_status start_from_zero(refinement *solve) {
    weft_solver *solver = solve->solver;
    solve->r_norm = solve->b_norm;
    WEFT_TRY(weft_memset(solver->queue, solver->x, 0, weft_owned_bytes(solver)));
    return weft_copy(solver->queue, solver->vectors.r, solve->b, weft_owned_bytes(solver));
}

/* b = 0 has the answer 0, whatever the guess. */
static weft_status start_from_guess(refinement *solve) {
    double size;
    WEFT_TRY(norm_of(solve->solver, solve->solver->x, &size));
    if (!isfinite(size))
        return weft_fail(WEFT_INVALID_VALUE, "the first guess holds NaN or infinity");
    WEFT_TRY(residual_of(solve, solve->solver->x, &solve->r_norm));
    return solve->b_norm > 0 && isfinite(solve->r_norm) ? WEFT_OK : start_from_zero(solve);
}

weft_status weft_solve_column(weft_solver *solver, const void *b, weft_report *report) {
    *report = (weft_report){.ending = WEFT_CONVERGED, .chosen = solver->chosen};
    refinement solve = {.solver = solver, .b = b, .r_is_current = true, .report = report};
    WEFT_TRY(norm_of(solver, b, &solve.b_norm));
    if (!isfinite(solve.b_norm))
        return weft_fail(WEFT_INVALID_VALUE, "b holds NaN or infinity, or its norm overflows");
    WEFT_TRY(solver->chosen.warm_start ? start_from_guess(&solve) : start_from_zero(&solve));
    if (solve.b_norm == 0)
        return WEFT_OK;
    WEFT_TRY(refine(&solve));
    report->residual = solve.r_norm / solve.b_norm;
    return WEFT_OK;
}
