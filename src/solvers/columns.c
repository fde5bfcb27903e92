/* Solving for each column. Where the method allows, up to eight share their first round,
 * interleaved, so that the matrix is read once for all. Each then ends by itself, as any column
 * does. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/state.h"
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(solver_columns)

typedef struct {
    const void *r[TOGETHER]; /* NULL for a lane with nothing to do */
    double norm[TOGETHER];
} lane_residuals;

WEFT_KERNEL(pack_lanes, (value_type, type), (lane_residuals, from), (void *, packed)) {
    WEFT_FOR(i) {
        WEFT_UNROLL for (int lane = 0; lane < TOGETHER; ++lane) {
            const weft_c128 value = from.r[lane] ? load_value(type, from.r[lane], i) : weft_czero();
            store_value(type, packed, i * TOGETHER + lane,
                        weft_complex(value.re / from.norm[lane], value.im / from.norm[lane]));
        }
    }
}

/* Each lane of d + owed p becomes a column of `rows` entries. */
WEFT_KERNEL(unpack_lanes, (value_type, type), (const krylov_state *, state), (const void *, d),
            (const void *, p), (int64_t, rows), (void *, columns)) {
    uint32_t owing = 0;
    for (int lane = 0; lane < TOGETHER; ++lane)
        owing |= (uint32_t)is_usable(state->lanes[lane].owed) << lane;
    WEFT_FOR(i)
        for (int lane = 0; lane < TOGETHER; ++lane) {
            const int64_t at = i * TOGETHER + lane;
            weft_c128 value = load_value(type, d, at);
            if (owing >> lane & 1)
                value =
                    weft_cadd(value, weft_cmul(state->lanes[lane].owed, load_value(type, p, at)));
            store_value(type, columns, lane * rows + i, value);
        }
}
WEFT_END_MODULE

#include "solvers/refine.h"

#include <weft/arrays.h>

enum { FEWEST_TOGETHER = 4, CACHED_ENTRIES = 1 << 19, VECTOR_PASSES = 10 };
enum { LARGE_ENTRIES = 1 << 21, TRIAL_ITERATIONS = 200 };
enum { REVIEW_PERIOD = 1 + 4 * TOGETHER }; /* many solves may earn another preconditioner */

typedef struct {
    weft_solver *solver;
    weft_vector b, x;
    weft_report *reports;
} problem;

/* Points the solve at its b and x, or at copies if they cannot be used where they lie. */
static weft_status fetch(const problem *all, refinement *solve) {
    weft_solver *solver = all->solver;
    const weft_csr *csr = &solver->matrix->csr;
    const void *b = weft_vector_column(all->b, solve->column).values;
    void *x = weft_vector_column(all->x, solve->column).values;
    solve->b = b;
    solve->x = x;
    if (!weft_reaches(solver->queue, b)) {
        WEFT_TRY(weft_need_vector(solver, &solver->b));
        WEFT_TRY(weft_copy(solver->queue, solver->b, b, weft_owned_bytes(solver)));
        solve->b = solver->b;
    }
    if (csr->cols == csr->rows && csr->rows && weft_reaches(solver->queue, x))
        return WEFT_OK;
    WEFT_TRY(weft_need_vector(solver, &solver->x));
    solve->x = solver->x;
    return solver->chosen.warm_start
               ? weft_copy(solver->queue, solver->x, x, weft_owned_bytes(solver))
               : WEFT_OK;
}

static weft_status begin(const problem *all, int64_t column, refinement *solve) {
    *solve = (refinement){.solver = all->solver, .column = column};
    WEFT_TRY(fetch(all, solve));
    return weft_begin_column(solve);
}

static weft_status end(const problem *all, refinement *solve) {
    void *x = weft_vector_column(all->x, solve->column).values;
    WEFT_TRY(weft_end_column(solve, &all->reports[solve->column]));
    return solve->x == x
               ? WEFT_OK
               : weft_copy(all->solver->queue, x, solve->x, weft_owned_bytes(all->solver));
}

/* Columns that come in one call are no sequence, so only a lone one has a past. */
static weft_status solve_alone(const problem *all, int64_t column) {
    const bool has_past = all->b.cols == 1;
    refinement solve;
    WEFT_TRY(begin(all, column, &solve));
    if (has_past)
        WEFT_TRY(weft_improve_guess(&solve));
    WEFT_TRY(end(all, &solve));
    return has_past ? weft_remember_solution(&solve, all->reports) : WEFT_OK;
}

/* Before and after the iterations, the method's second vector has room for all the columns. */
static void *room_for_lane(const weft_solver *solver, int lane) {
    return (char *)solver->together.vectors.items[1] + lane * weft_owned_bytes(solver);
}

static weft_domain rows_of_lanes(const weft_solver *solver) {
    return weft_with_cost(weft_owned_rows(solver), TOGETHER);
}

/* Only the caller's own b stays where it is while the next columns begin. */
static weft_status hold_residual(const refinement *solve, int lane, lane_residuals *held) {
    weft_solver *solver = solve->solver;
    const void *r = weft_residual_of(solve);
    const bool stays = r == solve->b && r != solver->b;
    held->r[lane] = stays ? r : room_for_lane(solver, lane);
    held->norm[lane] = solve->r_norm;
    return stays
               ? WEFT_OK
               : weft_copy(solver->queue, room_for_lane(solver, lane), r, weft_owned_bytes(solver));
}

/* A lane with nothing to do gets no target, and stands still on zeros. */
static weft_status fill_lanes(const problem *all, int64_t first, int count, int64_t budget,
                              refinement *solves) {
    weft_solver *solver = all->solver;
    krylov_work *work = &solver->together;
    lane_residuals held = {0};
    for (int lane = 0; lane < TOGETHER; ++lane) {
        refinement *solve = &solves[lane];
        if (lane < count)
            WEFT_TRY(begin(all, first + lane, solve));
        if (lane >= count || solve->first <= solve->enough) {
            held.norm[lane] = 1;
            WEFT_TRY(weft_krylov_aim(work, lane, 1, 0, 0));
            continue;
        }
        WEFT_TRY(hold_residual(solve, lane, &held));
        solve->round =
            (weft_round){.residual = solve->first, .target = solve->enough, .budget = budget};
        WEFT_TRY(weft_aim_round(solve, work, lane));
    }
    WEFT_TRY(weft_memset(solver->queue, work->now.d, 0, TOGETHER * weft_owned_bytes(solver)));
    return pack_lanes(solver->queue, rows_of_lanes(solver), VALUE_TYPE(solver->matrix->scalar),
                      held, work->vectors.items[0]);
}

static weft_status solve_together(const problem *all, int64_t first, int count, int64_t budget) {
    weft_solver *solver = all->solver;
    krylov_work *work = &solver->together;
    refinement solves[TOGETHER] = {{0}};
    krylov_state state;
    WEFT_TRY(fill_lanes(all, first, count, budget, solves));
    WEFT_TRY(weft_krylov_run(work, (krylov_listener){weft_hear_progress, solves}, &state));
    WEFT_TRY(unpack_lanes(solver->queue, rows_of_lanes(solver), VALUE_TYPE(solver->matrix->scalar),
                          work->state, work->now.d,
                          work->vectors.items[work->now.method->direction],
                          solver->matrix->csr.rows, room_for_lane(solver, 0)));
    for (int lane = 0; lane < count; ++lane) {
        refinement *solve = &solves[lane];
        WEFT_TRY(fetch(all, solve));
        WEFT_TRY(weft_offer_correction(solve, room_for_lane(solver, lane)));
        solve->round = (weft_round){.all_iterations = state.lanes[lane].iterations};
        WEFT_TRY(end(all, solve));
    }
    return WEFT_OK;
}

/* With a diagonal M, lanes gain only if the patterns hold more than an iteration's vectors do, as
 * those of blocks do, or while everything stays in cache. */
static bool is_light_stencil(const weft_matrix *matrix) {
    return matrix->kind == &weft_patterns_form && matrix->csr.entries > CACHED_ENTRIES &&
           matrix->form_bytes < VECTOR_PASSES * matrix->csr.rows * weft_scalar_size(matrix->scalar);
}

static bool gains_together(const weft_solver *solver) {
    const weft_matrix *matrix = solver->matrix;
    const weft_preconditioner *preconditioner = solver->preconditioner;
    return (preconditioner ? preconditioner->widen != NULL : !is_light_stencil(matrix)) &&
           weft_krylov_method(solver->chosen.solver)->together && weft_suits_columns(matrix) &&
           matrix->csr.rows && !solver->cancelled;
}

/* What a column needs to end by itself comes first, so that the lanes cannot take its room. */
static weft_status take_memory(const problem *all) {
    weft_solver *solver = all->solver;
    krylov_work *work = &solver->together;
    WEFT_TRY(weft_ready_work(solver, &solver->work, NULL, NULL));
    WEFT_TRY(weft_need_vector(solver, &solver->d));
    if (!weft_reaches(solver->queue, all->b.values))
        WEFT_TRY(weft_need_vector(solver, &solver->b));
    if (!weft_reaches(solver->queue, all->x.values))
        WEFT_TRY(weft_need_vector(solver, &solver->x));
    if (!work->state)
        WEFT_TRY(weft_new_zeroed(solver->queue, &work->state, 1));
    WEFT_TRY(weft_ready_work(solver, work, NULL, NULL));
    WEFT_TRY(weft_krylov_need_vectors(work, work->needs.vectors + 1));
    work->now.d = work->vectors.items[work->needs.vectors];
    return solver->preconditioner ? solver->preconditioner->widen(solver->preconditioner) : WEFT_OK;
}

/* Without the memory for it, or if the preconditioner refuses, the columns go one at a time. */
static weft_status ready_together(const problem *all, bool *ready) {
    weft_solver *solver = all->solver;
    krylov_work *work = &solver->together;
    if (!work->matrix)
        *work =
            (krylov_work){.matrix = solver->matrix, .options = &solver->chosen, .width = TOGETHER};
    const weft_status status = take_memory(all);
    *ready = !status;
    if (status)
        weft_krylov_release(work);
    return status == WEFT_OUT_OF_MEMORY || status == WEFT_UNSUPPORTED ? WEFT_OK : status;
}

/* An open choice is settled on a column that goes alone, which also shows how long the others may
 * take. On a large matrix multigrid gets a long trial anyway, so the lanes take that together. */
static int64_t budget_together(const problem *all, int64_t first) {
    const weft_solver *solver = all->solver;
    if (solver->asked.solver != WEFT_METHOD_AUTO || solver->asked.precond != WEFT_PRECOND_AUTO)
        return INT64_MAX;
    const bool trusted = solver->preconditioner && solver->matrix->csr.entries > LARGE_ENTRIES;
    if (!trusted && first % REVIEW_PERIOD == 0)
        return 0;
    return first ? 20 + 2 * all->reports[first - 1].iterations : TRIAL_ITERATIONS;
}

weft_status weft_solve_columns(weft_solver *solver, weft_vector b, weft_vector x,
                               weft_report *reports) {
    const problem all = {solver, b, x, reports};
    WEFT_TRY(weft_begin_progress(solver, b.cols));
    for (int64_t first = 0; first < b.cols;) {
        const int count = (int)weft_min(TOGETHER, b.cols - first);
        const int64_t budget = budget_together(&all, first);
        bool together = count >= FEWEST_TOGETHER && budget && gains_together(solver);
        if (together)
            WEFT_TRY(ready_together(&all, &together));
        if (together)
            WEFT_TRY(solve_together(&all, first, count, budget));
        else
            WEFT_TRY(solve_alone(&all, first));
        first += together ? count : 1;
    }
    return weft_wait(solver->queue);
}
