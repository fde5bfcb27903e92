/* Solving for each column. Where the method allows, up to eight share their first round,
 * interleaved, so that the matrix is read once for all. Each then ends by itself, as any column
 * does. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/state.h"
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(solver_columns)

WEFT_KERNEL(pack_lane, (value_type, type), (const void *, r), (double, norm), (int, lane),
            (void *, packed)) {
    WEFT_FOR(i) {
        const weft_c128 value = load_value(type, r, i);
        store_value(type, packed, i * TOGETHER + lane,
                    weft_complex(value.re / norm, value.im / norm));
    }
}

/* d = the lane of packed + owed p */
WEFT_KERNEL(unpack_lane, (value_type, type), (const void *, packed), (weft_c128, owed),
            (const void *, p), (int, lane), (void *, d)) {
    const bool owes = is_usable(owed);
    WEFT_FOR(i) {
        const weft_c128 value = load_value(type, packed, i * TOGETHER + lane);
        store_value(
            type, d, i,
            owes ? weft_cadd(value, weft_cmul(owed, load_value(type, p, i * TOGETHER + lane)))
                 : value);
    }
}
WEFT_END_MODULE

#include "solvers/refine.h"

#include <weft/arrays.h>

enum { FEWEST_TOGETHER = 4, CACHED_ENTRIES = 1 << 19, VECTOR_PASSES = 10 };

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

/* A lane with nothing to do gets no target, and stands still on zeros. */
static weft_status fill_lanes(const problem *all, int64_t first, int count, int64_t budget,
                              refinement *solves) {
    weft_solver *solver = all->solver;
    krylov_work *work = &solver->together;
    WEFT_TRY(weft_memset(solver->queue, work->now.d, 0, TOGETHER * weft_owned_bytes(solver)));
    WEFT_TRY(
        weft_memset(solver->queue, work->vectors.items[0], 0, TOGETHER * weft_owned_bytes(solver)));
    for (int lane = 0; lane < TOGETHER; ++lane) {
        refinement *solve = &solves[lane];
        if (lane < count)
            WEFT_TRY(begin(all, first + lane, solve));
        if (lane >= count || solve->first <= solve->enough) {
            WEFT_TRY(weft_krylov_aim(work, lane, 1, 0, 0));
            continue;
        }
        WEFT_TRY(pack_lane(solver->queue, weft_owned_rows(solver),
                           VALUE_TYPE(solver->matrix->scalar), weft_residual_of(solve),
                           solve->r_norm, lane, work->vectors.items[0]));
        solve->round =
            (weft_round){.residual = solve->first, .target = solve->enough, .budget = budget};
        WEFT_TRY(weft_aim_round(solve, work, lane));
    }
    return WEFT_OK;
}

static weft_status solve_together(const problem *all, int64_t first, int count, int64_t budget) {
    weft_solver *solver = all->solver;
    krylov_work *work = &solver->together;
    refinement solves[TOGETHER] = {{0}};
    krylov_state state;
    WEFT_TRY(weft_need_vector(solver, &solver->d));
    WEFT_TRY(fill_lanes(all, first, count, budget, solves));
    WEFT_TRY(weft_krylov_run(work, (krylov_listener){weft_hear_progress, solves}, &state));
    for (int lane = 0; lane < count; ++lane) {
        refinement *solve = &solves[lane];
        WEFT_TRY(fetch(all, solve));
        WEFT_TRY(unpack_lane(solver->queue, weft_owned_rows(solver),
                             VALUE_TYPE(solver->matrix->scalar), work->now.d,
                             state.lanes[lane].owed,
                             work->vectors.items[work->now.method->direction], lane, solver->d));
        WEFT_TRY(weft_offer_correction(solve, solver->d));
        solve->round = (weft_round){.all_iterations = state.lanes[lane].iterations};
        WEFT_TRY(end(all, solve));
    }
    return WEFT_OK;
}

/* The shared product reads CSR. That beats patterns only if they hold more than an iteration's
 * vectors do, as those of blocks do, or while everything stays in cache. */
static bool is_light_stencil(const weft_matrix *matrix) {
    return matrix->kind == &weft_patterns_form && matrix->csr.entries > CACHED_ENTRIES &&
           matrix->form_bytes < VECTOR_PASSES * matrix->csr.rows * weft_scalar_size(matrix->scalar);
}

static bool gains_together(const weft_solver *solver) {
    const weft_matrix *matrix = solver->matrix;
    return !solver->preconditioner && weft_krylov_method(solver->chosen.solver)->together &&
           weft_suits_columns(matrix) && matrix->csr.rows && !is_light_stencil(matrix) &&
           !solver->cancelled;
}

/* Without the memory for it, the columns go one at a time. */
static weft_status ready_together(weft_solver *solver, bool *ready) {
    krylov_work *work = &solver->together;
    if (!work->matrix)
        *work =
            (krylov_work){.matrix = solver->matrix, .options = &solver->chosen, .width = TOGETHER};
    weft_status status = work->state ? WEFT_OK : weft_new_zeroed(solver->queue, &work->state, 1);
    status = status ? status : weft_ready_work(solver, work, NULL, NULL);
    status = status ? status : weft_krylov_need_vectors(work, work->needs.vectors + 1);
    *ready = !status;
    if (status)
        weft_krylov_release(work);
    else
        work->now.d = work->vectors.items[work->needs.vectors];
    return status == WEFT_OUT_OF_MEMORY ? WEFT_OK : status;
}

/* An open choice is settled on the first column, which also shows how long the others may take. */
static int64_t budget_together(const problem *all, int64_t first) {
    const weft_options *asked = &all->solver->asked;
    if (asked->solver != WEFT_METHOD_AUTO || asked->precond != WEFT_PRECOND_AUTO)
        return INT64_MAX;
    return first ? 20 + 2 * all->reports[first - 1].iterations : 0;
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
            WEFT_TRY(ready_together(solver, &together));
        if (together)
            WEFT_TRY(solve_together(&all, first, count, budget));
        else
            WEFT_TRY(solve_alone(&all, first));
        first += together ? count : 1;
    }
    return weft_wait(solver->queue);
}
