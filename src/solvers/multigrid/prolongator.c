/* Prolongators from aggregates: the plain one, and a step of Jacobi on any. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/graph.h"
WEFT_MODULE(multigrid_prolongator)

WEFT_KERNEL(count_mapped, (const int32_t *, map), (weft_csr, p)) {
    WEFT_FOR(row)
        new_offsets(p)[row] = map[row] >= 0;
}

WEFT_KERNEL(list_mapped, (const int32_t *, map), (weft_csr, p), (value_type, type)) {
    WEFT_FOR(row)
        if (map[row] >= 0) {
            new_columns(p)[new_offsets(p)[row]] = map[row];
            store_value(type, p.values, new_offsets(p)[row], weft_complex(1, 0));
        }
}

/* Of an entry and its mirror, the smaller is the diffusion between two rows, and the rest is flow.
 * Gives the place of the value that smooths, or -1 if there is none. */
WEFT_INLINE int64_t smoothing_entry(weft_graph_view graph, int64_t row, int64_t k) {
    const int32_t column = weft_csr_column(graph.csr, k);
    if (!graph.reach || column == row)
        return k;
    const double reach = value_of(graph.reach[row]);
    if (!is_strong(graph, row, k, reach))
        return -1;
    if (!graph.diffusive || column >= graph.csr.rows)
        return k;
    const int64_t mirror = weft_csr_find(graph.csr, column, row);
    if (mirror < 0 || !is_strong(graph, column, mirror, value_of(graph.reach[column])))
        return -1;
    return coupling_of(graph, k, reach) <= coupling_of(graph, mirror, reach) ? k : mirror;
}

/* A row that is far longer than the rest is not smoothed. It would interpolate from all of its
 * neighbours' aggregates, and so join each of those to every other on the next level. */
WEFT_INLINE bool is_hub(weft_csr csr, int64_t row) {
    enum { SHORTEST_HUB = 128, TIMES_THE_MEAN = 32 };
    const int64_t length = row_entries(csr, row);
    return length >= SHORTEST_HUB && length / TIMES_THE_MEAN * csr.rows > csr.entries;
}

WEFT_INLINE int64_t count_kept(weft_graph_view graph, int64_t row) {
    if (graph.reach && !graph.reach[row])
        return 0;
    if (is_hub(graph.csr, row))
        return 1;
    int64_t count = 0;
    FOR_ROW(graph.csr, row, k)
    count += smoothing_entry(graph, row, k) >= 0;
    return count;
}

WEFT_KERNEL(count_step, (weft_graph_view, graph), (weft_csr, jacobi)) {
    WEFT_FOR(row)
        new_offsets(jacobi)[row] = BY_TYPE(count_kept, graph, row);
}

typedef struct {
    weft_c128 diagonal, lumped;
    double sizes; /* of the other entries that smooth, and of the flow */
    int64_t own;  /* the diagonal's place in the step */
} filtered_row;

/* Copies the entries that smooth. The others move to the diagonal, which keeps the row's sum; but
 * one that leads to a row of no reach is dropped, as the prolongator is 0 there. */
WEFT_INLINE filtered_row filter_row(weft_graph_view graph, int64_t row, weft_csr jacobi) {
    const value_type type = graph.type;
    filtered_row found = {weft_czero(), weft_czero(), 0, -1};
    int64_t at = new_offsets(jacobi)[row];
    FOR_ROW(graph.csr, row, k) {
        const int32_t column = weft_csr_column(graph.csr, k);
        const int64_t source = smoothing_entry(graph, row, k);
        const weft_c128 whole = load_value(type, graph.csr.values, k);
        const weft_c128 kept =
            source < 0 ? weft_czero() : load_value(type, graph.csr.values, source);
        if (source != k && graph.reach && graph.reach[column])
            found.lumped = weft_cadd(found.lumped, weft_csub(whole, kept));
        if (column == row)
            found.diagonal = whole, found.own = at;
        else if (source >= 0 ||
                 (graph.diffusive && is_strong(graph, row, k, value_of(graph.reach[row]))))
            found.sizes += size_of(type, whole);
        if (source >= 0) {
            new_columns(jacobi)[at] = column;
            store_value(type, jacobi.values, at++, kept);
        }
    }
    return found;
}

/* Writes a row of I - damping A / (the sum of the row's sizes, with its diagonal's phase). */
WEFT_INLINE void write_step(weft_graph_view graph, int64_t row, double damping, weft_csr jacobi) {
    const value_type type = graph.type;
    const filtered_row found = filter_row(graph, row, jacobi);
    const weft_c128 diagonal = weft_cadd(found.diagonal, found.lumped);
    const double size = size_of(type, found.diagonal), sum = found.sizes + size_of(type, diagonal);
    const weft_c128 phase = weft_complex(found.diagonal.re / size, -found.diagonal.im / size);
    const weft_c128 factor =
        size > 0 && sum > 0 ? weft_cscale(-damping / sum, phase) : weft_czero();
    FOR_ROW(jacobi, row, k) {
        weft_c128 value =
            weft_cmul(factor, k == found.own ? diagonal : load_value(type, jacobi.values, k));
        value.re += k == found.own;
        store_value(type, jacobi.values, k, value);
    }
}

WEFT_KERNEL(fill_step, (weft_graph_view, graph), (double, damping), (weft_csr, jacobi)) {
    WEFT_FOR(row) {
        if (!row_entries(jacobi, row))
            continue;
        if (is_hub(graph.csr, row)) {
            new_columns(jacobi)[new_offsets(jacobi)[row]] = (int32_t)row;
            store_value(graph.type, jacobi.values, new_offsets(jacobi)[row], weft_complex(1, 0));
        } else
            BY_TYPE(write_step, graph, row, damping, jacobi);
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/coarsen.h"

weft_status weft_plain_prolongator(weft_queue *queue, weft_scalar scalar,
                                   const weft_aggregates *aggregates, weft_csr *p) {
    WEFT_TRY(weft_start_csr(queue, aggregates->rows, aggregates->count, p));
    WEFT_TRY(count_mapped(queue, weft_range(p->rows), aggregates->map, *p));
    WEFT_TRY(weft_sum_lengths(queue, scalar, p));
    return list_mapped(queue, weft_range(p->rows), aggregates->map, *p, VALUE_TYPE(scalar));
}

static weft_status build_step(weft_queue *queue, weft_scalar scalar, weft_graph_view graph,
                              weft_csr *jacobi) {
    /* The sums of sizes bound the eigenvalues by 1: loosely on a coarse level, and more so where
     * entries of both signs cancel. */
    const double damping = graph.reach ? 1.6 : 1.9;
    WEFT_TRY(weft_start_csr(queue, graph.csr.rows, graph.csr.cols, jacobi));
    WEFT_TRY(count_step(queue, weft_over_rows(&graph.csr), graph, *jacobi));
    WEFT_TRY(weft_sum_lengths(queue, scalar, jacobi));
    return fill_step(queue, weft_over_rows(&graph.csr), graph, damping, *jacobi);
}

weft_status weft_smooth_prolongator(weft_queue *queue, weft_scalar scalar, weft_graph_view graph,
                                    const weft_csr *tentative, weft_csr *p) {
    weft_csr jacobi = {0};
    weft_status status = build_step(queue, scalar, graph, &jacobi);
    status = status ? status : weft_csr_multiply(queue, scalar, &jacobi, tentative, p);
    weft_csr_free(queue, &jacobi);
    return status;
}
