/* The outer loop of a solve. Each round recomputes r = b - A x, lets a Krylov method solve for a
 * correction, and takes that only if it lowers the true residual. So x is always finite and the
 * best seen, the scale of b cannot matter, and drift in a method's own residual is made good. */
#include "solvers/refine.h"

#define KERNELS "solvers/refine_kernels.h"
#include "sparse/each_scalar.h"

enum { MAX_FRUITLESS_ROUNDS = 3 };

weft_status weft_multiply_and_sum(weft_solver *solver, const void *x, void *y, const void *w) {
    return weft_krylov_multiply(&solver->work, x, y, w);
}

weft_status weft_read_sums(weft_solver *solver, double sums[3]) {
    return weft_copy(solver->queue, sums, solver->state->sums, 3 * sizeof *sums);
}

weft_status weft_sum_squares(const weft_matrix *matrix, const void *x, double *sums) {
    WEFT_TRY(FOR_SCALAR(matrix->scalar, sum_squares)(matrix->queue, weft_range(matrix->csr.rows), x,
                                                     sums, sums + 1, sums + 2));
    return weft_sum_over_ranks(matrix, sums, 3);
}

weft_status weft_norm_of(weft_solver *solver, const void *x, double *norm) {
    double sums[3];
    WEFT_TRY(weft_sum_squares(solver->matrix, x, solver->state->sums));
    WEFT_TRY(weft_read_sums(solver, sums));
    *norm = norm_from_sums(sums);
    return WEFT_OK;
}

/* Leaves b - A x in r. The fourth sum counts x's entries that are not finite. */
static weft_status residual_of(const refinement *solve, const void *x, bool counted, double *norm) {
    weft_solver *solver = solve->solver;
    void *r = solver->work.vectors.items[0];
    const weft_product product = {
        .x = x, .z = solve->b, .w = solve->b, .y = r, .alpha = {-1, 0}, .beta = {1, 0}};
    double sums[4];
    WEFT_TRY(weft_multiply_with_dots(solver->matrix, product, solver->state->sums));
    WEFT_TRY(weft_sum_over_ranks(solver->matrix, solver->state->sums, 3 + counted));
    WEFT_TRY(weft_copy(solver->queue, sums, solver->state->sums, sizeof sums));
    *norm = counted && sums[3] != 0 ? INFINITY : sqrt(sums[2]);
    return (counted && sums[3] != 0) || (sums[2] > 0x1p-800 && sums[2] < 0x1p800)
               ? WEFT_OK
               : weft_norm_of(solver, r, norm);
}

weft_status weft_find_residual(refinement *solve) {
    return residual_of(solve, solve->x, false, &solve->r_norm);
}

const void *weft_residual_of(const refinement *solve) {
    return solve->from_zero ? solve->b : solve->solver->work.vectors.items[0];
}

static weft_status start_from_zero(refinement *solve) {
    solve->from_zero = true;
    solve->r_norm = solve->b_norm;
    return weft_memset(solve->solver->queue, solve->x, 0, weft_owned_bytes(solve->solver));
}

static void *place_for_candidate(const refinement *solve) {
    return solve->from_zero ? solve->x : solve->solver->work.vectors.items[1];
}

static weft_status try_candidate(refinement *solve, const void *d, weft_c128 owed,
                                 const void *direction, double *norm) {
    weft_solver *solver = solve->solver;
    WEFT_TRY(OVER_ROWS(solver, make_candidate, solve->from_zero ? NULL : solve->x, d, owed,
                       direction, solve->r_norm, place_for_candidate(solve),
                       solver->state->sums + 3));
    return residual_of(solve, place_for_candidate(solve), true, norm);
}

static weft_status take_if_better(refinement *solve, double norm) {
    weft_solver *solver = solve->solver;
    if (!(norm < solve->r_norm || norm / solve->b_norm <= solve->enough))
        return solve->from_zero ? start_from_zero(solve) : weft_find_residual(solve);
    if (!solve->from_zero)
        WEFT_TRY(weft_copy(solver->queue, solve->x, place_for_candidate(solve),
                           weft_owned_bytes(solver)));
    solve->r_norm = norm;
    solve->from_zero = false;
    return WEFT_OK;
}

weft_status weft_offer_correction(refinement *solve, const void *d) {
    double norm;
    WEFT_TRY(try_candidate(solve, d, weft_czero(), NULL, &norm));
    return take_if_better(solve, norm);
}

static weft_status take_best(refinement *solve, const krylov_lane *lane) {
    const krylov_work *work = &solve->solver->work;
    double norm;
    WEFT_TRY(try_candidate(solve, work->now.d, lane->owed,
                           work->vectors.items[work->now.method->direction], &norm));
    /* The last iteration is stopped before it can copy d, so there is nothing newer to try then. */
    const bool kept_is_better = work->now.kept && lane->kept_at &&
                                lane->kept_at < lane->iterations && lane->stop != REACHED_TARGET &&
                                !(norm <= solve->r_norm * sqrt(lane->kept2));
    return kept_is_better ? weft_offer_correction(solve, work->now.kept)
                          : take_if_better(solve, norm);
}

/* Multigrid and a factorisation converge steadily, and memory is dear where they are used. */
static bool wants_kept(const refinement *solve) {
    const weft_precond precond = solve->solver->chosen.precond;
    if (weft_krylov_method(solve->solver->chosen.solver)->monotone)
        return false;
    return solve->failures || (precond != WEFT_PRECOND_AMG && precond != WEFT_PRECOND_DIRECT);
}

weft_status weft_aim_round(const refinement *solve, krylov_work *work, int lane) {
    const weft_solver *solver = solve->solver;
    const weft_round *round = &solve->round;
    /* A later round aims lower than it must, as rounding has already taken some back. No round
     * aims below what one can resolve. */
    const double needed =
        fmin(round->target / round->residual, 0.99) / (round->all_iterations ? 2 : 1);
    /* A mesh's residual can stand still for about as many iterations as the mesh is wide. */
    const int64_t patience =
        work->now.method->can_stall ? 1000 + (int64_t)(10 * sqrt(solver->all_rows)) : INT64_MAX;
    const int64_t limit = weft_min(round->budget, solver->chosen.max_iter - round->all_iterations);
    return weft_krylov_aim(work, lane, fmax(needed, weft_epsilon_of(solver)), limit, patience);
}

static weft_status start_round(refinement *solve) {
    weft_solver *solver = solve->solver;
    krylov_work *work = &solver->work;
    const bool keeps = wants_kept(solve);
    if (!solve->from_zero)
        WEFT_TRY(weft_need_vector(solver, &solver->d));
    if (keeps)
        WEFT_TRY(weft_need_vector(solver, &solver->kept));
    WEFT_TRY(weft_ready_work(solver, work, solve->from_zero ? solve->x : solver->d,
                             keeps ? solver->kept : NULL));
    work->attempt = solve->failures;
    WEFT_TRY(OVER_ROWS(solver, normalise_residual, weft_residual_of(solve), solve->r_norm,
                       work->vectors.items[0], work->now.d));
    return weft_aim_round(solve, work, 0);
}

weft_status weft_run_round(refinement *solve) {
    weft_round *round = &solve->round;
    krylov_state state;
    solve->heard = 0;
    WEFT_TRY(start_round(solve));
    WEFT_TRY(weft_krylov_run(&solve->solver->work, (krylov_listener){weft_hear_progress, solve},
                             &state));
    WEFT_TRY(take_best(solve, &state.lanes[0]));
    ++round->rounds;
    round->stop = (krylov_stop)state.lanes[0].stop;
    round->iterations = state.lanes[0].iterations;
    round->all_iterations += round->iterations;
    round->before = round->residual;
    solve->failures += round->stop == STALLED || round->stop == BROKE_DOWN;
    solve->fruitless = solve->r_norm / solve->b_norm < round->before / 2 ? 0 : solve->fruitless + 1;
    solve->misled |= solve->fruitless && state.lanes[0].kept_at;
    return WEFT_OK;
}

static weft_status plan(refinement *solve) {
    weft_solver *solver = solve->solver;
    weft_round *round = &solve->round;
    round->b = solve->b;
    round->x = solve->x;
    round->r = weft_residual_of(solve);
    round->residual = solve->r_norm / solve->b_norm;
    round->converged = round->residual <= solve->enough;
    round->target = solve->enough;
    round->budget = solver->chosen.max_iter - round->all_iterations;
    round->ending = solver->cancelled               ? WEFT_CANCELLED
                    : round->budget <= 0            ? WEFT_ITERATION_LIMIT
                    : round->stop == REACHED_TARGET ? WEFT_PRECISION_LIMIT
                    : round->stop == BROKE_DOWN     ? WEFT_BREAKDOWN
                                                    : WEFT_STAGNATED;
    round->go_on = false;
    if (solver->cancelled || round->budget <= 0 || solve->r_norm == 0)
        return WEFT_OK;
    round->go_on = !round->converged && solve->fruitless < MAX_FRUITLESS_ROUNDS;
    const weft_method method = solver->chosen.solver;
    const uint64_t preconditioner = solver->preconditioner_version;
    const weft_status status = weft_plan_round(solver, round);
    solver->ready &= !status;
    if (solver->chosen.solver != method || solver->preconditioner_version != preconditioner)
        solve->fruitless = 0;
    return status;
}

/* b = 0 has the answer 0, whatever the guess. */
static weft_status start_from_guess(refinement *solve) {
    double size;
    WEFT_TRY(weft_norm_of(solve->solver, solve->x, &size));
    if (!isfinite(size))
        return weft_fail(WEFT_INVALID_VALUE, "the first guess holds NaN or infinity");
    WEFT_TRY(weft_find_residual(solve));
    return size > 0 && solve->b_norm > 0 && isfinite(solve->r_norm) ? WEFT_OK
                                                                    : start_from_zero(solve);
}

weft_status weft_begin_column(refinement *solve) {
    weft_solver *solver = solve->solver;
    const weft_options *chosen = &solver->chosen;
    WEFT_TRY(weft_krylov_need_vectors(&solver->work, 2));
    WEFT_TRY(weft_norm_of(solver, solve->b, &solve->b_norm));
    if (!isfinite(solve->b_norm))
        return weft_fail(WEFT_INVALID_VALUE, "b holds NaN or infinity, or its norm overflows");
    WEFT_TRY(chosen->warm_start ? start_from_guess(solve) : start_from_zero(solve));
    if (solve->b_norm > 0) {
        solve->start = solve->first = solve->r_norm / solve->b_norm;
        solve->enough = fmax(
            chosen->tol, fmax(chosen->abs_tol / solve->b_norm, chosen->initial_tol * solve->first));
    }
    return weft_push(&solver->histories.items[solve->column], solve->first) ? WEFT_OK
                                                                            : weft_no_host_memory();
}

/* With no solution to find, a method's own residual may go on falling after the true one has turned
 * back, and hide the good iterates. Rounds that stop at the first halving get those again. */
static weft_status salvage(refinement *solve) {
    const weft_solver *solver = solve->solver;
    weft_round *round = &solve->round;
    for (solve->fruitless = 0; !solve->fruitless && !solver->cancelled &&
                               round->all_iterations < solver->chosen.max_iter &&
                               round->residual > sqrt(weft_epsilon_of(solver)) &&
                               !round->converged;) {
        round->target = 0.9 * round->residual; /* which a later round halves */
        round->budget = 100;
        WEFT_TRY(weft_run_round(solve));
        round->residual = solve->r_norm / solve->b_norm;
        round->converged = round->residual <= solve->enough;
    }
    return WEFT_OK;
}

weft_status weft_end_column(refinement *solve, weft_report *report) {
    weft_solver *solver = solve->solver;
    const weft_round *round = &solve->round;
    *report = (weft_report){.ending = WEFT_CONVERGED, .chosen = solver->chosen};
    if (solve->b_norm == 0)
        return WEFT_OK;
    WEFT_TRY(plan(solve));
    while (round->go_on) {
        WEFT_TRY(weft_run_round(solve));
        WEFT_TRY(plan(solve));
    }
    if (solve->misled)
        WEFT_TRY(salvage(solve));
    weft_note_column(solver, round, round->residual / solve->start);
    if (solver->preconditioner)
        weft_precond_observe(solver->preconditioner, round->all_iterations,
                             round->residual / solve->start);
    *report =
        (weft_report){round->converged ? WEFT_CONVERGED : round->ending, round->all_iterations,
                      round->residual, round->residual, solver->chosen};
    return round->converged ? WEFT_OK : weft_diagnose(solve, report);
}
