/* Classical strength: row i depends on j if -a_ij > threshold * max_k -a_ik, with signs taken as if
 * the diagonal were positive. A complex entry couples by its size. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/classical/weights.h"
#include "solvers/multigrid/graph.h"
WEFT_MODULE(classical_strength)

/* A row is left to the smoother if it sums to more than this share of its diagonal. */
#define DOMINANT 0.9
/* Shares stay this far from 0 and 1, so that floats hold them and the largest is always strong. */
#define MARGIN 1e-6

WEFT_INLINE bool is_neighbour(weft_csr a, int64_t row, int64_t k) {
    const int32_t column = weft_csr_column(a, k);
    return (column != row) & (column < a.rows);
}

WEFT_INLINE bool depends_on(weft_graph_view graph, int64_t row, int64_t k, double scale) {
    const bool large = coupling_of(graph, k, 1) * scale > graph.strength;
    return is_neighbour(graph.csr, row, k) & large;
}

/* `scales` lead from a row's couplings to their shares, and are 0 if it is left to the smoother. */
WEFT_INLINE void measure_row(weft_graph_view graph, int64_t row, double *scales,
                             weft_strength strength) {
    double diagonal = 0, sum = 0, highest = 0, lowest = 0;
    FOR_ROW(graph.csr, row, k) {
        const double coupling = coupling_of(graph, k, 1);
        const double candidate = is_neighbour(graph.csr, row, k) ? coupling : 0;
        const bool on_diagonal = weft_csr_column(graph.csr, k) == row;
        diagonal += on_diagonal ? coupling : 0;
        sum += on_diagonal ? 0 : coupling;
        highest = weft_max(highest, candidate);
        lowest = weft_min(lowest, candidate);
    }
    const double sign = graph.type.parts == 1 && diagonal > 0 ? -1 : 1;
    const double largest = sign > 0 ? highest : -lowest, excess = fabs(diagonal) - sign * sum;
    const bool depends = diagonal != 0 && largest > DBL_MIN && excess <= DOMINANT * fabs(diagonal);
    const double scale = depends ? sign / largest : 0, share = depends ? excess * fabs(scale) : 0;
    /* Sizes may add up to more than a diagonal that the entries themselves balance. */
    const double least = graph.type.parts == 2 ? 0 : -1 / MARGIN;
    strength.excess[row] = (float)(share > least ? weft_min(share, 1 / MARGIN) : least);
    scales[row] = scale;
    int64_t count = 0;
    FOR_ROW(graph.csr, row, k) {
        count += depends_on(graph, row, k, scale);
    }
    new_offsets(strength.couplings)[row] = count;
}

/* A weak entry is written and then overwritten, as a CPU would mispredict a branch. */
WEFT_INLINE void list_row(weft_graph_view graph, int64_t row, double scale, weft_csr couplings) {
    int64_t next = new_offsets(couplings)[row];
    const int64_t end = new_offsets(couplings)[row + 1];
    for (int64_t k = weft_csr_start(graph.csr, row); next < end; ++k) {
        const double share = coupling_of(graph, k, 1) * scale;
        const bool strong = depends_on(graph, row, k, scale);
        new_columns(couplings)[next] = weft_csr_column(graph.csr, k);
        weights_of(couplings)[next] = (float)share;
        next += strong;
    }
}

WEFT_KERNEL(count_strong_couplings, (weft_graph_view, graph), (double *, scales),
            (weft_strength, strength)) {
    WEFT_FOR(row)
        BY_TYPE(measure_row, graph, row, scales, strength);
}

WEFT_KERNEL(list_strong_couplings, (weft_graph_view, graph), (const double *, scales),
            (weft_csr, couplings)) {
    WEFT_FOR(row)
        BY_TYPE(list_row, graph, row, scales[row], couplings);
}
WEFT_END_MODULE

#include "solvers/multigrid/classical/steps.h"

static weft_status find(weft_queue *queue, weft_graph_view graph, double *scales,
                        weft_strength *strength) {
    const weft_csr *a = &graph.csr;
    WEFT_TRY(weft_new(queue, &strength->excess, a->rows));
    WEFT_TRY(weft_start_csr(queue, a->rows, a->rows, &strength->couplings));
    WEFT_TRY(count_strong_couplings(queue, weft_over_rows(a), graph, scales, *strength));
    WEFT_TRY(weft_sum_lengths(queue, WEFT_F32, &strength->couplings));
    return list_strong_couplings(queue, weft_over_rows(a), graph, scales, strength->couplings);
}

weft_status weft_find_strength(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                               double threshold, weft_strength *strength) {
    const weft_graph_view graph = {*a, VALUE_TYPE(scalar),
                                   .strength = fmin(fmax(threshold, MARGIN), 1 - MARGIN)};
    double *scales;
    WEFT_TRY(weft_new(queue, &scales, a->rows));
    const weft_status status = find(queue, graph, scales, strength);
    weft_free(queue, scales);
    return status;
}
