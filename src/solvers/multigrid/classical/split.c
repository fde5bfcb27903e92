/* Choosing the coarse points by PMIS (De Sterck, Yang and Heys). In each round an open row becomes
 * coarse if it outranks all open rows that it is coupled to, either way; those that depend on it
 * become fine. Rows mark the neighbours that they beat, so no transpose is needed. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/classical/weights.h"
WEFT_MODULE(classical_split)

enum { HASH_BITS = 20, MOST_DEPENDANTS = 4000, MADE_FINE = INT32_MAX };

typedef struct {
    weft_csr graph;
    uint32_t *ranks; /* 0 once a row is decided */
    int32_t *beaten; /* the last round that a row lost, or MADE_FINE */
} contest;

WEFT_KERNEL(count_dependants, (contest, rows)) {
    WEFT_FOR(k)
        weft_atomic_add(rows.ranks + rows.graph.columns[k], 1U);
}

/* A row that depends on nothing is fine, unless all such are kept. */
WEFT_KERNEL(open_rows, (contest, rows), (bool, keeps_independent)) {
    WEFT_FOR(row) {
        const bool enters = keeps_independent || weights_in_row(rows.graph, row);
        const uint32_t size = weft_min(rows.ranks[row], (uint32_t)MOST_DEPENDANTS) + 1;
        const uint32_t hash = (uint32_t)(scramble(row + 1) >> (64 - HASH_BITS));
        rows.ranks[row] = enters ? size << HASH_BITS | hash : 0;
        rows.beaten[row] = enters ? 0 : MADE_FINE;
    }
}

WEFT_KERNEL(compare_ranks, (contest, rows), (int32_t, turn)) {
    WEFT_FOR(row) {
        const uint32_t rank = rows.ranks[row];
        if (!rank)
            continue;
        FOR_WEIGHTS(rows.graph, row, k) {
            const int32_t other = rows.graph.columns[k];
            const uint64_t ours = (uint64_t)rank << 32 | (uint32_t)row;
            const uint64_t theirs = (uint64_t)rows.ranks[other] << 32 | (uint32_t)other;
            if (theirs >> 32 && other != row)
                weft_atomic_store(rows.beaten + (theirs > ours ? row : other), turn);
        }
    }
}

/* A row that has not lost this round is coarse. The losers' marks only grow meanwhile. */
WEFT_KERNEL(decide_rows, (contest, rows), (int32_t, turn), WEFT_ANY(some_open)) {
    WEFT_FOR(row) {
        if (!rows.ranks[row])
            continue;
        const bool coarse = weft_atomic_load(rows.beaten + row) < turn;
        bool fine = false;
        if (!coarse)
            FOR_WEIGHTS(rows.graph, row, k) {
                fine |= weft_atomic_load(rows.beaten + rows.graph.columns[k]) < turn;
            }
        if (fine)
            weft_atomic_store(rows.beaten + row, (int32_t)MADE_FINE);
        if (coarse || fine)
            rows.ranks[row] = 0;
        weft_reduce_any(some_open, !coarse && !fine);
    }
}

WEFT_KERNEL(flag_coarse_rows, (contest, rows)) {
    WEFT_FOR(row)
        rows.ranks[row] = rows.beaten[row] != MADE_FINE;
}

/* `ranks` has become the count of coarse rows up to each, and `beaten` becomes the places. */
WEFT_KERNEL(place_coarse_rows, (contest, rows)) {
    WEFT_FOR(row)
        rows.beaten[row] = rows.beaten[row] != MADE_FINE ? (int32_t)rows.ranks[row] - 1 : FINE;
}

WEFT_KERNEL(count_coarse_couplings, (weft_csr, couplings), (const int32_t *, places),
            (weft_csr, of_coarse)) {
    WEFT_FOR(row)
        if (places[row] != FINE)
            new_offsets(of_coarse)[places[row]] = weights_in_row(couplings, row);
}

WEFT_KERNEL(copy_coarse_couplings, (weft_csr, couplings), (const int32_t *, places),
            (weft_csr, of_coarse)) {
    WEFT_FOR(row) {
        if (places[row] == FINE)
            continue;
        const int64_t shift = new_offsets(of_coarse)[places[row]] - new_offsets(couplings)[row];
        FOR_WEIGHTS(couplings, row, k) {
            new_columns(of_coarse)[k + shift] = couplings.columns[k];
            weights_of(of_coarse)[k + shift] = weights_of(couplings)[k];
        }
    }
}

WEFT_KERNEL(chain_places, (int32_t *, places), (const int32_t *, second)) {
    WEFT_FOR(row)
        if (places[row] != FINE)
            places[row] = second[places[row]];
}
WEFT_END_MODULE

#include "solvers/multigrid/classical/steps.h"

static weft_status hold_contest(weft_queue *queue, contest rows, bool keeps_independent,
                                int64_t *count) {
    const int64_t n = rows.graph.rows;
    WEFT_TRY(weft_memset(queue, rows.ranks, 0, n * sizeof *rows.ranks));
    WEFT_TRY(count_dependants(queue, weft_range(rows.graph.entries), rows));
    WEFT_TRY(open_rows(queue, weft_range(n), rows, keeps_independent));
    for (int turn = 1, some_open = 1; some_open; ++turn) {
        WEFT_TRY(compare_ranks(queue, weft_over_rows(&rows.graph), rows, turn));
        WEFT_TRY(decide_rows(queue, weft_over_rows(&rows.graph), rows, turn, &some_open));
    }
    uint32_t coarse;
    WEFT_TRY(flag_coarse_rows(queue, weft_range(n), rows));
    WEFT_TRY(weft_inclusive_scan_typed(queue, rows.ranks, rows.ranks, n));
    WEFT_TRY(place_coarse_rows(queue, weft_range(n), rows));
    WEFT_TRY(weft_copy(queue, &coarse, rows.ranks + n - 1, sizeof coarse));
    *count = coarse;
    return WEFT_OK;
}

static weft_status split_graph(weft_queue *queue, const weft_csr *graph, bool keeps_independent,
                               weft_split *split) {
    WEFT_TRY(weft_new(queue, &split->places, graph->rows));
    contest rows = {*graph, NULL, split->places};
    WEFT_TRY(weft_new(queue, &rows.ranks, graph->rows));
    const weft_status status = hold_contest(queue, rows, keeps_independent, &split->count);
    weft_free(queue, rows.ranks);
    return status;
}

weft_status weft_split_rows(weft_queue *queue, const weft_csr *couplings, weft_split *split) {
    return couplings->entries ? split_graph(queue, couplings, false, split) : WEFT_OK;
}

static weft_status take_coarse_rows(weft_queue *queue, const weft_csr *couplings,
                                    const weft_split *split, weft_csr *of_coarse) {
    WEFT_TRY(weft_start_csr(queue, split->count, couplings->cols, of_coarse));
    WEFT_TRY(count_coarse_couplings(queue, weft_range(couplings->rows), *couplings, split->places,
                                    *of_coarse));
    WEFT_TRY(weft_sum_lengths(queue, WEFT_F32, of_coarse));
    return copy_coarse_couplings(queue, weft_over_rows(couplings), *couplings, split->places,
                                 *of_coarse);
}

/* The graph of the coarse points that are within two steps of each other. */
static weft_status join_coarse_rows(weft_queue *queue, const weft_csr *couplings,
                                    const weft_split *split, weft_csr *graph) {
    weft_csr first = {0}, second = {0};
    weft_status status = take_coarse_rows(queue, couplings, split, &first);
    status = status ? status : weft_coarse_neighbours(queue, couplings, split, NULL, &second);
    status = status ? status : weft_csr_multiply(queue, WEFT_F32, &first, &second, graph);
    weft_csr_free(queue, &first);
    weft_csr_free(queue, &second);
    return status;
}

weft_status weft_split_again(weft_queue *queue, const weft_csr *couplings, weft_split *split) {
    weft_csr graph = {0};
    weft_split second = {0};
    weft_status status = join_coarse_rows(queue, couplings, split, &graph);
    status = status ? status : split_graph(queue, &graph, true, &second);
    if (!status)
        status = chain_places(queue, weft_range(couplings->rows), split->places, second.places);
    split->count = second.count;
    weft_csr_free(queue, &graph);
    weft_free(queue, second.places);
    return status;
}
