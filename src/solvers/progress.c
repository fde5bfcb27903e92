/* The residual histories, and the caller's function that hears of them and may cancel. */
#include "solvers/refine.h"
#include "sparse/ranks.h"

#include <stdlib.h>

enum { POLL_PERIOD = 16 }; /* iterations between the ranks' agreements on cancelling */

/* Whether `*flag` is set on any rank. */
static weft_status on_any_rank(weft_solver *solver, bool *flag) {
    double count = *flag;
    WEFT_TRY(weft_ranks_sum(solver->matrix->space, &count, 1));
    *flag = count > 0;
    return WEFT_OK;
}

void weft_forget_histories(weft_solver *solver) {
    while (solver->histories.count)
        free(solver->histories.items[--solver->histories.count].items);
}

weft_status weft_begin_progress(weft_solver *solver, int64_t columns) {
    weft_forget_histories(solver);
    for (int64_t j = 0; j < columns; ++j)
        if (!weft_push(&solver->histories, (weft_history){0}))
            return weft_no_host_memory();
    solver->cancelled = solver->wants_to_cancel = false;
    solver->polls = solver->matrix->space && solver->asked.progress;
    return on_any_rank(solver, &solver->polls);
}

static void tell(const refinement *solve) {
    weft_solver *solver = solve->solver;
    const weft_history *history = &solver->histories.items[solve->column];
    const size_t last = history->count - 1;
    if (solver->asked.progress && !solver->wants_to_cancel)
        solver->wants_to_cancel = solver->asked.progress(solver->asked.progress_user, solve->column,
                                                         (int64_t)last, history->items[last]);
}

static weft_status hear_lane(refinement *solve, const krylov_state *state, int lane) {
    for (; solve->heard < state->lanes[lane].iterations; ++solve->heard) {
        weft_history *history = &solve->solver->histories.items[solve->column];
        const double norm2 = state->history[solve->heard % HISTORY * state->width + lane];
        if (!solve->is_probe && !weft_push(history, solve->r_norm / solve->b_norm * sqrt(norm2)))
            return weft_no_host_memory();
        tell(solve);
    }
    return WEFT_OK;
}

weft_status weft_hear_progress(void *solves, const krylov_state *state, bool *cancel) {
    refinement *each = solves;
    weft_solver *solver = each->solver;
    for (int lane = 0; lane < state->width; ++lane)
        WEFT_TRY(hear_lane(each + lane, state, lane));
    if (solver->polls && !state->done && each->heard % POLL_PERIOD)
        return WEFT_OK;
    if (solver->polls)
        WEFT_TRY(on_any_rank(solver, &solver->wants_to_cancel));
    *cancel = solver->cancelled = solver->wants_to_cancel;
    return WEFT_OK;
}

const double *weft_solver_history(const weft_solver *solver, int64_t column, int64_t *count) {
    const bool known = solver && (size_t)column < solver->histories.count;
    if (count)
        *count = known ? (int64_t)solver->histories.items[column].count : 0;
    return known ? solver->histories.items[column].items : NULL;
}
