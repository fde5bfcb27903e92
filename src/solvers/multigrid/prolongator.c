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

WEFT_INLINE bool is_kept(weft_graph_view graph, int64_t row, int64_t k) {
    const int32_t column = weft_csr_column(graph.csr, k);
    if (!graph.reach)
        return column < graph.csr.rows;
    return column == row || is_strong(graph, row, k, value_of(graph.reach[row]));
}

WEFT_INLINE int64_t count_kept(weft_graph_view graph, int64_t row) {
    int64_t count = 0;
    if (!graph.reach || graph.reach[row])
        FOR_ROW(graph.csr, row, k)
    count += is_kept(graph, row, k);
    return count;
}

WEFT_KERNEL(count_step, (weft_graph_view, graph), (weft_csr, jacobi)) {
    WEFT_FOR(row)
        new_offsets(jacobi)[row] = BY_TYPE(count_kept, graph, row);
}

/* A weak entry moves to the diagonal, which keeps the row's sum. One that leads to a row of no
 * reach is dropped, as the prolongator is 0 there. */
WEFT_INLINE bool is_lumped(weft_graph_view graph, int32_t column) {
    return graph.reach && (graph.reach[column] || column >= graph.csr.rows);
}

/* Writes a row of I - damping A / (the sum of the row's sizes, with its diagonal's phase). */
WEFT_INLINE void write_step(weft_graph_view graph, int64_t row, double damping, weft_csr jacobi) {
    const value_type type = graph.type;
    weft_c128 diagonal = weft_czero(), lumped = weft_czero();
    double sum = 0;
    int64_t at = new_offsets(jacobi)[row], own = -1;
    FOR_ROW(graph.csr, row, k) {
        const int32_t column = weft_csr_column(graph.csr, k);
        const weft_c128 value = load_value(type, graph.csr.values, k);
        if (!is_kept(graph, row, k)) {
            lumped = is_lumped(graph, column) ? weft_cadd(lumped, value) : lumped;
            continue;
        }
        if (column == row)
            diagonal = value, own = at;
        else
            sum += size_of(type, value);
        new_columns(jacobi)[at] = column;
        store_value(type, jacobi.values, at++, value);
    }
    const double size = size_of(type, diagonal);
    const weft_c128 phase =
        size > 0 ? weft_complex(diagonal.re / size, -diagonal.im / size) : weft_czero();
    diagonal = weft_cadd(diagonal, lumped);
    sum += size_of(type, diagonal);
    const weft_c128 factor = sum > 0 ? weft_cscale(-damping / sum, phase) : weft_czero();
    for (int64_t k = new_offsets(jacobi)[row]; k < at; ++k) {
        weft_c128 value =
            weft_cmul(factor, k == own ? diagonal : load_value(type, jacobi.values, k));
        value.re += k == own;
        store_value(type, jacobi.values, k, value);
    }
}

WEFT_KERNEL(fill_step, (weft_graph_view, graph), (double, damping), (weft_csr, jacobi)) {
    WEFT_FOR(row)
        if (row_entries(jacobi, row))
            BY_TYPE(write_step, graph, row, damping, jacobi);
}
WEFT_END_MODULE

#include "solvers/multigrid/multigrid.h"

weft_status weft_plain_prolongator(weft_queue *queue, weft_scalar scalar,
                                   const weft_aggregates *aggregates, weft_csr *p) {
    WEFT_TRY(weft_start_csr(queue, aggregates->rows, aggregates->count, p));
    WEFT_TRY(count_mapped(queue, weft_range(p->rows), aggregates->map, *p));
    WEFT_TRY(weft_sum_lengths(queue, scalar, p));
    return list_mapped(queue, weft_range(p->rows), aggregates->map, *p, VALUE_TYPE(scalar));
}

static weft_status build_step(weft_queue *queue, weft_scalar scalar, weft_graph_view graph,
                              weft_csr *jacobi) {
    /* The sums of sizes bound the eigenvalues by 1: closely for strong couplings alone, and with
     * about a third to spare where entries of both signs cancel. */
    const double damping = graph.reach ? KNOB("DAMP", 4.0 / 3) : KNOB("DAMPM", 1.9);
    WEFT_TRY(weft_start_csr(queue, graph.csr.rows, graph.csr.rows, jacobi));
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
