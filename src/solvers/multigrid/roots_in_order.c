/* Roots on a CPU. It takes the rows in order, which is quickest and packs the aggregates best. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/roots.h"
WEFT_MODULE(multigrid_roots_in_order)

WEFT_INLINE void claim_row(weft_graph_view graph, bool in_pairs, int32_t *roots, int64_t row,
                           int64_t first, int64_t end) {
    int32_t best = 0;
    const row_share whole = {row, 0, 1};
    const int count = count_free(graph, in_pairs, roots, whole, first, end, &best);
    roots[row] = count > 0 ? (int32_t)row : count == REACHES_OUT ? DEFERRED : FREE;
    if (count > 0 && in_pairs)
        roots[best] = (int32_t)row;
    else if (count > 0)
        FOR_ROW(graph.csr, row, k) {
            const int32_t column = weft_csr_column(graph.csr, k);
            if (is_strong(graph, row, k, value_of(graph.reach[row])) && roots[column] < 0)
                roots[column] = (int32_t)row;
        }
}

/* Each item has a stretch of rows,
 * and defers those that reach out of it to a launch with one item. */
WEFT_KERNEL(claim_in_order, (weft_graph_view, graph), (bool, in_pairs), (int32_t *, roots),
            (int64_t, stretch), (int32_t, state)) {
    WEFT_FOR(item) {
        const int64_t first = item * stretch, end = weft_min(first + stretch, graph.csr.rows);
        for (int64_t row = first; row < end; ++row)
            if (roots[row] == state && graph.reach[row])
                BY_TYPE(claim_row, graph, in_pairs, roots, row, first, end);
    }
}
WEFT_END_MODULE

enum { LEAST_STRETCH = 1 << 17, MOST_STRETCHES = 32 };

weft_status weft_find_roots_in_order(weft_queue *queue, weft_graph_view graph, bool in_pairs,
                                     int32_t *roots) {
    const int64_t rows = graph.csr.rows;
    int64_t stretches = 1;
    while (stretches < MOST_STRETCHES && rows / (2 * stretches) >= LEAST_STRETCH)
        stretches *= 2;
    const int64_t stretch = (rows + stretches - 1) / stretches;
    WEFT_TRY(claim_in_order(queue, weft_with_cost(weft_range(stretches), (double)stretch), graph,
                            in_pairs, roots, stretch, FREE));
    return stretches == 1
               ? WEFT_OK
               : claim_in_order(queue, weft_range(1), graph, in_pairs, roots, rows, DEFERRED);
}
