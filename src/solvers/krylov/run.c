/* Driving a Krylov method. A wide device is given iterations in batches, ahead of the stopping
 * test: once that has set the queue's guard, the rest of a batch does nothing. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/algebra.h"
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(krylov_run)

/* Lanes are set in order. */
WEFT_KERNEL(set_lane, (krylov_step, on), (int64_t, scalar_words), (int, width), (int, index),
            (krylov_lane, lane)) {
    WEFT_FOR(i) {
        on.state->lanes[index] = lane;
        on.state->width = width;
        on.state->done = lane.stop && (!index || on.state->done);
        on.state->skip = 1;
        for (int64_t k = 0; k < scalar_words; ++k)
            ((double *)on.scalars)[k] = 0;
    }
}

WEFT_KERNEL(make_noise, (value_type, type), (const void *, weights), (int, stream), (void *, x)) {
    WEFT_FOR(i) {
        const weft_c128 value = weft_complex(noise(i, 2 * stream), noise(i, 2 * stream + 1));
        store_value(type, x, i,
                    weights ? weft_cscale(value.re, load_value(type, weights, i)) : value);
    }
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"

enum { CHEAP_SPAN = 8 }; /* iterations in a graph, where each is only a few launches */

weft_status weft_fill_with_noise(const weft_matrix *matrix, const void *weights, int stream,
                                 void *x) {
    return make_noise(matrix->queue, weft_range(matrix->csr.rows), VALUE_TYPE(matrix->scalar),
                      weights, stream, x);
}

weft_status weft_krylov_aim(krylov_work *work, int lane, double target, int64_t limit,
                            int64_t patience) {
    const krylov_lane aim = {.norm2 = 1,
                             .target2 = target * target,
                             .kept2 = 1,
                             .limit = limit,
                             .patience = patience,
                             .stop = target >= 1 ? REACHED_TARGET : RUNNING};
    return STEP(work, set_lane, (int64_t)(work->needs.scalar_bytes / sizeof(double)), work->width,
                lane, aim);
}

/* A caller's functions may wait, and each call of them has its price. */
bool weft_krylov_can_queue(const krylov_work *work) {
    const weft_matrix *matrix = work->matrix;
    return weft_is_wide(matrix->queue) && !matrix->space && !matrix->matrix_free &&
           !(work->preconditioner && work->preconditioner->waits);
}

static int span_of(const krylov_work *work) {
    return work->preconditioner || work->needs.period > 1 ? 1 : CHEAP_SPAN;
}

static weft_status queue_span(krylov_work *work, int phase) {
    for (int i = 0; i < span_of(work); ++i)
        WEFT_TRY(work->now.method->iterate(work, phase));
    return WEFT_OK;
}

static weft_status record_span(krylov_work *work, int phase) {
    weft_graph *graph;
    WEFT_TRY(weft_graph_begin(work->matrix->queue));
    weft_status status = queue_span(work, phase);
    const weft_status ended = weft_graph_end(work->matrix->queue, &graph);
    status = status ? status : ended;
    if (!status && !weft_push(&work->graphs, graph))
        status = weft_no_host_memory();
    if (status)
        weft_graph_destroy(graph);
    return status;
}

/* A phase is recorded when it first comes round again, while the device is busy. */
static weft_status queue_batch(krylov_work *work, int64_t *queued, int64_t count) {
    for (const int64_t end = *queued + count; *queued < end; *queued += span_of(work)) {
        const int phase = (int)(*queued % work->needs.period);
        if ((size_t)phase == work->graphs.count && *queued >= work->needs.period)
            WEFT_TRY(record_span(work, phase));
        WEFT_TRY((size_t)phase < work->graphs.count ? weft_graph_launch(work->graphs.items[phase])
                                                    : queue_span(work, phase));
    }
    return WEFT_OK;
}

/* Most of the iterations that the rate so far says are left, so that few are queued in vain. */
static int64_t batch_size(const krylov_work *work, const krylov_state *state, int64_t queued) {
    double left = 0;
    for (int i = 0; i < work->width && queued; ++i) {
        const krylov_lane *lane = &state->lanes[i];
        const double at_this_rate =
            lane->norm2 < 1 ? (double)queued * (log(lane->target2) / log(lane->norm2) - 1)
                            : INFINITY;
        if (!lane->stop)
            left = fmax(left, fmin(0.7 * at_this_rate, (double)(lane->limit - queued)));
    }
    return queued ? (int64_t)fmax(1, fmin(left, fmin(2 * (double)queued, HISTORY))) : 2;
}

static weft_status iterate_until_stopped(krylov_work *work, krylov_listener listener,
                                         krylov_state *state) {
    const bool ahead = weft_krylov_can_queue(work);
    const size_t bytes = offsetof(krylov_state, history) + HISTORY * sizeof(double) * work->width;
    WEFT_TRY(work->now.method->start(work));
    int64_t queued = 0;
    bool cancel = false;
    do {
        WEFT_TRY(ahead ? queue_batch(work, &queued, batch_size(work, state, queued))
                       : work->now.method->iterate(work, (int)(queued++ % work->needs.period)));
        WEFT_TRY(weft_copy(work->matrix->queue, state, work->state, bytes));
        if (listener.hear)
            WEFT_TRY(listener.hear(listener.user, state, &cancel));
    } while (!state->done && !cancel);
    for (int i = 0; i < work->width && cancel; ++i)
        state->lanes[i].stop = CANCELLED;
    return WEFT_OK;
}

static bool is_same(const krylov_setting *a, const krylov_setting *b) {
    return a->method == b->method && a->form_kind == b->form_kind && a->form == b->form &&
           a->matrix_version == b->matrix_version &&
           a->preconditioner_version == b->preconditioner_version && a->restart == b->restart &&
           a->d == b->d && a->kept == b->kept && a->scaling.diagonal == b->scaling.diagonal &&
           a->scaling.factor == b->scaling.factor;
}

static weft_status finish(krylov_work *work, weft_status status) {
    return status || !work->now.method->finish ? status : work->now.method->finish(work);
}

weft_status weft_krylov_run(krylov_work *work, krylov_listener listener, krylov_state *state) {
    work->now.form_kind = work->matrix->kind;
    work->now.form = work->matrix->form;
    work->now.matrix_version = work->matrix->version;
    /* A form that the caller asked for may have been built again, which leaves no trace. */
    if (work->matrix->wanted || !is_same(&work->now, &work->recorded))
        weft_krylov_drop_graphs(work);
    work->recorded = work->now;
    const int32_t *callers_guard = weft_queue_guard(work->matrix->queue, &work->state->done);
    const weft_status status = iterate_until_stopped(work, listener, state);
    weft_queue_guard(work->matrix->queue, callers_guard);
    return finish(work, status);
}

weft_status weft_krylov_queue(krylov_work *work, int64_t count) {
    const int32_t *callers_guard = weft_queue_guard(work->matrix->queue, &work->state->done);
    weft_status status = work->now.method->start(work);
    for (int64_t i = 0; i < count && !status; ++i)
        status = work->now.method->iterate(work, (int)(i % work->needs.period));
    weft_queue_guard(work->matrix->queue, callers_guard);
    return finish(work, status);
}
