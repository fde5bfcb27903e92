/* Colouring (Jones and Plassmann). A row takes the least colour that no neighbour ahead of it has,
 * once they all have one.
 * That is the greedy colouring in the order of rank, whatever the timing. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"

#include <weft/kernel/bits.h>
WEFT_MODULE(colour)

enum { UNCOLOURED = -1 };

/* Much longer rows come first, which saves colours and rounds. A hash orders the rest. */
WEFT_KERNEL(rank_rows, (weft_csr, graph), (uint32_t *, ranks), (int32_t *, colours)) {
    WEFT_FOR(row) {
        const uint32_t size = weft_bit_width((uint32_t)row_entries(graph, row));
        ranks[row] = size << 27 | (uint32_t)(scramble(row + 1) >> 37);
        colours[row] = UNCOLOURED;
    }
}

/* Tries the colours 64 at a time. */
WEFT_INLINE int32_t first_free_colour(weft_csr graph, int64_t row, const uint32_t *ranks,
                                      const int32_t *colours) {
    const int64_t begin = weft_csr_start(graph, row), end = weft_csr_start(graph, row + 1);
    for (int32_t first = 0;; first += 64) {
        uint64_t used = 0;
        for (int64_t k = begin; k < end; ++k) {
            const int32_t other = weft_csr_column(graph, k);
            if (ranks[other] < ranks[row] || (ranks[other] == ranks[row] && other >= row))
                continue;
            const int32_t colour = weft_atomic_load(colours + other);
            if (colour == UNCOLOURED)
                return UNCOLOURED;
            used |= (uint32_t)(colour - first) < 64 ? (uint64_t)1 << (colour - first) : 0;
        }
        if (~used)
            return first + weft_countr_one(used);
    }
}

WEFT_KERNEL(colour_round, (weft_csr, graph), (const uint32_t *, ranks), (int32_t *, colours),
            WEFT_MIN(int32_t, lowest), WEFT_MAX(int32_t, highest)) {
    WEFT_FOR(row) {
        int32_t colour = weft_atomic_load(colours + row);
        if (colour == UNCOLOURED) {
            colour = first_free_colour(graph, row, ranks, colours);
            weft_atomic_store(colours + row, colour);
        }
        weft_reduce_min(lowest, colour);
        weft_reduce_max(highest, colour);
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

static weft_status colour_graph(weft_queue *queue, const weft_csr *graph, uint32_t *ranks,
                                int32_t *colours, int32_t *count) {
    WEFT_TRY(rank_rows(queue, weft_range(graph->rows), *graph, ranks, colours));
    int32_t lowest = UNCOLOURED, highest = UNCOLOURED;
    while (lowest == UNCOLOURED)
        WEFT_TRY(
            colour_round(queue, weft_over_rows(graph), *graph, ranks, colours, &lowest, &highest));
    *count = highest + 1;
    return WEFT_OK;
}

weft_status weft_matrix_colour(const weft_matrix *matrix, int32_t *colours, int32_t *count) {
    WEFT_TRY(weft_check_square("a colouring", matrix));
    if (!count)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the number of colours is NULL");
    *count = 0;
    if (!matrix->csr.rows)
        return WEFT_OK;
    weft_queue *queue = matrix->queue;
    WEFT_TRY(weft_check_reachable(queue, "the array of colours", colours));
    weft_csr graph = {0};
    uint32_t *ranks = NULL;
    weft_status status = weft_csr_graph(queue, &matrix->csr, &graph);
    status = status ? status : weft_new(queue, &ranks, graph.rows);
    status = status ? status : colour_graph(queue, &graph, ranks, colours, count);
    weft_free(queue, ranks);
    weft_csr_free(queue, &graph);
    return status;
}
