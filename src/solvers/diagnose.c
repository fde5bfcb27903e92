/* Why a solve failed. A small backward error shows that the precision is to blame. A singular
 * matrix is shown by a vector v with A v = 0 to rounding: the solver is run on A v = 0 from noise,
 * which always has a solution, and leaves of the noise what lies in the null space. */
#include "solvers/refine.h"

enum { ZEROS, V, MIXED, PRODUCT, SCRATCH, PROBE_ROUNDS = 4 };

/* ||A u|| and ||u|| for u = noise, times `weights` if there are any. */
static weft_status apply_to_noise(weft_solver *solver, const void *weights, void **scratch,
                                  double norms[2]) {
    WEFT_TRY(weft_need_vector(solver, &scratch[MIXED]));
    WEFT_TRY(weft_need_vector(solver, &scratch[PRODUCT]));
    WEFT_TRY(weft_fill_with_noise(solver->matrix, weights, 1, scratch[MIXED]));
    WEFT_TRY(weft_multiply_and_sum(solver, scratch[MIXED], scratch[PRODUCT], NULL));
    WEFT_TRY(weft_norm_of(solver, scratch[PRODUCT], &norms[0]));
    return weft_norm_of(solver, scratch[MIXED], &norms[1]);
}

static weft_status free_scratch(weft_solver *solver, void **scratch, weft_status status) {
    for (int i = 0; i < SCRATCH; ++i)
        weft_free(solver->queue, scratch[i]);
    return status;
}

weft_status weft_estimate_norm(weft_solver *solver) {
    if (solver->norm != 0)
        return WEFT_OK;
    void *scratch[SCRATCH] = {0};
    double norms[2] = {0, 0};
    WEFT_TRY(free_scratch(solver, scratch, apply_to_noise(solver, NULL, scratch, norms)));
    solver->norm = norms[0] > 0 && isfinite(norms[0]) ? norms[0] / norms[1] : 0;
    return WEFT_OK;
}

/* A v is measured against the size of its terms, so that a badly scaled matrix does not pass for a
 * singular one. An empty column has no terms, and shows by a far smaller A v. */
static weft_status judge_probe(const refinement *probe, void **scratch, double *rounding,
                               bool *is_null, bool *has_vanished) {
    weft_solver *solver = probe->solver;
    const double epsilon = weft_epsilon_of(solver);
    double norms[2];
    WEFT_TRY(apply_to_noise(solver, probe->x, scratch, norms));
    *rounding = epsilon * norms[0];
    *has_vanished = norms[1] < 1e-4;
    *is_null = !*has_vanished && (probe->r_norm <= 64 * *rounding ||
                                  probe->r_norm <= epsilon * epsilon * solver->norm * norms[1]);
    return WEFT_OK;
}

static weft_status seek_null_vector(const refinement *solve, int64_t budget, void **scratch,
                                    bool *found) {
    weft_solver *solver = solve->solver;
    WEFT_TRY(weft_need_vector(solver, &scratch[ZEROS]));
    WEFT_TRY(weft_need_vector(solver, &scratch[V]));
    WEFT_TRY(weft_memset(solver->queue, scratch[ZEROS], 0, weft_owned_bytes(solver)));
    WEFT_TRY(weft_fill_with_noise(solver->matrix, NULL, 2, scratch[V]));
    refinement probe = {.solver = solver,
                        .column = solve->column,
                        .b = scratch[ZEROS],
                        .x = scratch[V],
                        .b_norm = 1,
                        .is_probe = true,
                        .failures = 1};
    WEFT_TRY(weft_find_residual(&probe));
    for (weft_round *round = &probe.round;;) {
        bool has_vanished;
        double rounding;
        WEFT_TRY(judge_probe(&probe, scratch, &rounding, found, &has_vanished));
        if (*found || has_vanished || probe.fruitless || round->rounds == PROBE_ROUNDS ||
            round->all_iterations >= budget || solver->cancelled)
            return WEFT_OK;
        /* Rounding puts part of each residual outside the range, so no round aims that low. */
        round->residual = probe.r_norm;
        round->target = fmax(probe.r_norm * pow(weft_epsilon_of(solver), 0.6), 32 * rounding);
        round->budget = budget - round->all_iterations;
        WEFT_TRY(weft_run_round(&probe));
    }
}

/* The search may take a few times as long as the solve did, within a limit that the caller set. */
static int64_t probe_budget(const weft_solver *solver, const weft_report *report) {
    const int64_t wanted = 200 + 3 * report->iterations;
    return weft_min(wanted,
                    solver->chosen.max_iter - (solver->asked.max_iter ? report->iterations : 0));
}

weft_status weft_diagnose(const refinement *solve, weft_report *report) {
    weft_solver *solver = solve->solver;
    const double epsilon = weft_epsilon_of(solver);
    double x_norm;
    WEFT_TRY(weft_estimate_norm(solver));
    WEFT_TRY(weft_norm_of(solver, solve->x, &x_norm));
    report->backward_error = solve->r_norm / (solver->norm * x_norm + solve->b_norm);
    if (report->ending == WEFT_CANCELLED || report->ending == WEFT_SINGULAR)
        return WEFT_OK;
    if (report->ending != WEFT_ITERATION_LIMIT && report->backward_error <= 4 * epsilon)
        report->ending = WEFT_PRECISION_LIMIT;
    else if (report->ending == WEFT_PRECISION_LIMIT && report->backward_error > 1000 * epsilon)
        report->ending = WEFT_STAGNATED;
    const int64_t budget = probe_budget(solver, report);
    if (report->residual <= sqrt(epsilon) || budget <= 0)
        return WEFT_OK;
    void *scratch[SCRATCH] = {0};
    bool singular = false;
    WEFT_TRY(free_scratch(solver, scratch, seek_null_vector(solve, budget, scratch, &singular)));
    report->ending = singular ? WEFT_SINGULAR : report->ending;
    return WEFT_OK;
}
