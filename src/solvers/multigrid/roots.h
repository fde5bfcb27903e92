/* Choosing the roots of aggregates: free rows that take all their strong neighbours if those are
 * free too; or, `in_pairs`, their strongest free one. */
#ifndef WEFT_MULTIGRID_ROOTS_H
#define WEFT_MULTIGRID_ROOTS_H

#include "solvers/multigrid/graph.h"
WEFT_EMBED("solvers/multigrid/roots.h")

/* What a row has in place of its root's number. All below 0 are in no aggregate. */
enum { FREE = -1, DEFERRED = -2 };

/* In place of a count of neighbours. Even the sum of many shares of a row stays below 0. */
enum { BLOCKED = -(1 << 24), REACHES_OUT = -1 };

/* One of several lanes' shares of a row. */
typedef struct {
    int64_t row;
    int32_t lane, lanes;
} row_share;

#define FOR_SHARE(csr, share, k)                                      \
    for (int64_t k = weft_csr_start(csr, (share).row) + (share).lane, \
                 k##_end = weft_csr_start(csr, (share).row + 1);      \
         k < k##_end; k += (share).lanes)

/* Counts the free strong neighbours, and gives the strongest. It reads the roots of the rows from
 * `first` to `end` alone. */
WEFT_INLINE int count_free(weft_graph_view graph, bool in_pairs, const int32_t *roots,
                           row_share share, int64_t first, int64_t end, int32_t *best) {
    const double reach = value_of(graph.reach[share.row]);
    double most = 0;
    int count = 0;
    FOR_SHARE(graph.csr, share, k) {
        if (!is_strong(graph, share.row, k, reach))
            continue;
        const int32_t column = weft_csr_column(graph.csr, k);
        if (column < first || column >= end)
            return REACHES_OUT;
        if (roots[column] >= 0) {
            if (!in_pairs)
                return BLOCKED;
            continue;
        }
        ++count;
        /* Near ties go to the first, which keeps the pairs of a grid in line. */
        if (in_pairs && coupling_of(graph, k, reach) > 1.1 * most) {
            most = coupling_of(graph, k, reach);
            *best = column;
        }
    }
    return count;
}

#if WEFT_HOST
/* Adds roots until few or no free rows can be one. `roots` gets each taken row's. */
weft_status weft_find_roots_in_order(weft_queue *queue, weft_graph_view graph, bool in_pairs,
                                     int32_t *roots);
/* `bids` has room for each column, and `wishes` for each row. */
weft_status weft_find_roots_by_auction(weft_queue *queue, weft_graph_view graph, bool in_pairs,
                                       int32_t *roots, uint32_t *bids, uint8_t *wishes);
#endif

#endif
