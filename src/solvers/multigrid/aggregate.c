/* Aggregation. Roots take their free strong neighbours, and the rows left over join the aggregate
 * to which they are tied most. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/aggregate_kernels.h"
#include "solvers/multigrid/coarsen.h"

enum { PAIRINGS = 3 };

typedef struct {
    weft_queue *queue;
    weft_graph_view graph;
    int32_t *roots;
    int32_t *spare, *numbers;
} aggregation;

static weft_status find_roots(const aggregation *job, bool in_pairs) {
    return weft_is_wide(job->queue)
               ? weft_find_roots_by_auction(job->queue, job->graph, in_pairs, job->roots,
                                            (uint32_t *)job->spare, (uint8_t *)job->numbers)
               : weft_find_roots_in_order(job->queue, job->graph, in_pairs, job->roots);
}

static weft_status aggregate_by(aggregation *job, bool in_pairs, weft_aggregates *made) {
    weft_queue *queue = job->queue;
    const weft_csr *csr = &job->graph.csr;
    *made = (weft_aggregates){.rows = csr->rows};
    WEFT_TRY(weft_new(queue, &made->map, csr->cols));
    WEFT_TRY(weft_new(queue, &job->spare, csr->cols));
    WEFT_TRY(weft_new(queue, &job->numbers, csr->rows));
    job->roots = made->map;
    WEFT_TRY(weft_memset(queue, job->roots, FREE, csr->cols * sizeof *job->roots));
    if (!csr->rows)
        return WEFT_OK;
    WEFT_TRY(find_roots(job, in_pairs));
    WEFT_TRY(attach_rows(queue, weft_over_rows(csr), job->graph, job->roots, job->spare, NULL));
    weft_graph_view any_coupling = job->graph;
    any_coupling.strength = 0;
    WEFT_TRY(
        attach_rows(queue, weft_over_rows(csr), any_coupling, job->spare, made->map, job->numbers));
    WEFT_TRY(weft_inclusive_scan(queue, WEFT_INT32, job->numbers, job->numbers, csr->rows));
    WEFT_TRY(number_aggregates(queue, weft_range(csr->rows), job->numbers, made->map));
    int32_t aggregates;
    WEFT_TRY(weft_copy(queue, &aggregates, job->numbers + csr->rows - 1, sizeof aggregates));
    made->count = aggregates;
    return WEFT_OK;
}

static weft_status aggregate(weft_queue *queue, weft_graph_view graph, bool in_pairs,
                             weft_aggregates *made) {
    aggregation job = {.queue = queue, .graph = graph};
    const weft_status status = aggregate_by(&job, in_pairs, made);
    weft_free(queue, job.spare);
    weft_free(queue, job.numbers);
    return status;
}

weft_status weft_aggregate(weft_queue *queue, weft_graph_view graph, weft_aggregates *made) {
    return aggregate(queue, graph, false, made);
}

/* Pairs up the aggregates of `*pairs`, which were made on `graph`, and moves both on a step. */
static weft_status pair_again(weft_queue *queue, weft_scalar scalar, weft_graph_view *graph,
                              bool owns_graph, weft_aggregates *pairs) {
    weft_csr collapsed = {0};
    const weft_status status = weft_collapse(queue, scalar, &graph->csr, pairs, &collapsed);
    if (owns_graph) {
        weft_csr_free(queue, &graph->csr);
        weft_free(queue, graph->reach);
    }
    *graph = weft_view_of(scalar, &collapsed, graph->strength);
    if (!owns_graph)
        pairs->map = NULL;
    weft_free_aggregates(queue, pairs);
    WEFT_TRY(status);
    WEFT_TRY(weft_find_reach(queue, graph));
    return aggregate(queue, *graph, true, pairs);
}

weft_status weft_aggregate_pairwise(weft_queue *queue, weft_scalar scalar, weft_graph_view graph,
                                    weft_aggregates *made) {
    WEFT_TRY(aggregate(queue, graph, true, made));
    weft_aggregates pairs = *made;
    weft_status status = WEFT_OK;
    for (int pass = 1; pass < PAIRINGS && !status; ++pass) {
        status = pair_again(queue, scalar, &graph, pass > 1, &pairs);
        if (!status)
            status = compose_maps(queue, weft_range(made->rows), made->map, pairs.map);
        made->count = pairs.count;
    }
    weft_csr_free(queue, &graph.csr);
    weft_free(queue, graph.reach);
    weft_free_aggregates(queue, &pairs);
    return status;
}

static weft_status sort_members(weft_queue *queue, weft_aggregates *aggregates, int32_t *keys) {
    weft_csr *members = &aggregates->members;
    const int64_t rows = aggregates->rows;
    WEFT_TRY(weft_start_csr(queue, aggregates->count, rows, members));
    WEFT_TRY(weft_size_csr(queue, WEFT_PATTERN_ONLY, rows, members));
    WEFT_TRY(key_rows(queue, weft_range(rows), aggregates->map, (int32_t)aggregates->count, keys,
                      new_columns(*members)));
    return weft_group_by_row(queue, keys, aggregates->count, members);
}

weft_status weft_list_members(weft_queue *queue, weft_aggregates *aggregates) {
    if (aggregates->members.offsets)
        return WEFT_OK;
    int32_t *keys;
    WEFT_TRY(weft_new(queue, &keys, aggregates->rows));
    const weft_status status = sort_members(queue, aggregates, keys);
    weft_free(queue, keys);
    return status;
}

void weft_free_aggregates(weft_queue *queue, weft_aggregates *aggregates) {
    weft_free(queue, aggregates->map);
    weft_csr_free(queue, &aggregates->members);
    *aggregates = (weft_aggregates){0};
}
