/* Driving a Krylov method. A wide device is given iterations in batches, ahead of the stopping
 * test: once that has set the stop flag, the rest of a batch does nothing. */
#include "solvers/solver.h"

enum { BATCH = 8 };

weft_status weft_multiply_and_sum(weft_solver *solver, const void *x, void *y, const void *w) {
    const weft_product product = {.x = x, .y = y, .w = w, .alpha = {1, 0}};
    return weft_then_sum(solver, weft_multiply(solver->matrix, &product, solver->state->sums));
}

weft_status weft_read_sums(weft_solver *solver, double sums[3]) {
    return weft_copy(solver->queue, sums, solver->state->sums, sizeof solver->state->sums);
}

static weft_status iterate(weft_solver *solver, const weft_krylov_method *method, int count) {
    for (int i = 0; i < count; ++i)
        WEFT_TRY(method->iterate(solver));
    return WEFT_OK;
}

static weft_status record_batch(weft_solver *solver, const weft_krylov_method *method,
                                weft_graph **graph) {
    WEFT_TRY(weft_graph_begin(solver->queue));
    const weft_status status = iterate(solver, method, BATCH);
    const weft_status ended = weft_graph_end(solver->queue, graph);
    return status ? status : ended;
}

static weft_status iterate_until_stopped(weft_solver *solver, const weft_krylov_method *method,
                                         krylov_state *state, weft_graph **graph) {
    /* A caller's functions may wait, and each call of them has its price. */
    const bool calls_out = solver->matrix->neighbours.sum || solver->matrix->matrix_free;
    const bool batched = weft_is_wide(solver->queue) && !calls_out;
    do {
        WEFT_TRY(*graph ? weft_graph_launch(*graph) : iterate(solver, method, batched ? BATCH : 1));
        /* The graph is made while the device works, once the solve is long enough to need one. */
        if (batched && !*graph && state->iterations)
            WEFT_TRY(record_batch(solver, method, graph));
        WEFT_TRY(weft_copy(solver->queue, state, solver->state, sizeof *state));
    } while (!state->stop);
    return WEFT_OK;
}

weft_status weft_run_krylov(weft_solver *solver, weft_method method, int attempt,
                            krylov_state *state) {
    const weft_krylov_method *steps =
        method == WEFT_METHOD_CG ? &weft_cg_method : &weft_bicgstab_method;
    /* A mesh's residual can stand still for about as many iterations as the mesh is wide. */
    state->patience = steps->can_stall ? 1000 + (int64_t)(10 * sqrt(solver->all_rows)) : INT64_MAX;
    WEFT_TRY(weft_copy(solver->queue, solver->state, state, sizeof *state));
    WEFT_TRY(steps->start(solver, attempt));

    weft_graph *graph = NULL;
    const int32_t *callers_guard = weft_queue_guard(solver->queue, &solver->state->stop);
    const weft_status status = iterate_until_stopped(solver, steps, state, &graph);
    weft_queue_guard(solver->queue, callers_guard);
    weft_graph_destroy(graph);
    return status;
}
