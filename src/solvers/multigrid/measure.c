/* One pass over a level's rows, for their strongest couplings and the sizes that smoothers need. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/graph.h"
WEFT_MODULE(multigrid_measure)

/* A diagonal this many times the rest of its row needs no help from a coarser level. */
enum { DOMINANT = 5 };

/* Gives the sum of the row's sizes. */
WEFT_INLINE double measure_row(weft_graph_view graph, int64_t row) {
    double sum = 0, diagonal = 0, sign = 1, most_if_positive = 0, most_if_negative = 0;
    FOR_ROW(graph.csr, row, k) {
        const weft_c128 value = load_value(graph.type, graph.csr.values, k);
        const double size = size_of(graph.type, value);
        const bool own = weft_csr_column(graph.csr, k) == row;
        const double if_positive = own ? 0 : graph.type.parts == 2 ? size : -value.re;
        const double if_negative = own ? 0 : graph.type.parts == 2 ? size : value.re;
        sum += size;
        diagonal = own ? size : diagonal;
        sign = own && value.re < 0 ? -1 : sign;
        most_if_positive = weft_max(most_if_positive, if_positive);
        most_if_negative = weft_max(most_if_negative, if_negative);
    }
    const double most = sign < 0 ? most_if_negative : most_if_positive;
    if (graph.reach)
        graph.reach[row] = roughly(diagonal >= DOMINANT * (sum - diagonal) ? 0 : sign * sqrt(most));
    return sign * sum;
}

/* A row that is nothing but rounding, as that of a floating island is, gets a sum of 0. */
WEFT_KERNEL(measure_rows, (weft_graph_view, graph), (rough_real *, sums),
            (const rough_real *, uncancelled), (double, void_share), WEFT_MIN(double, least),
            WEFT_MAX(double, most), WEFT_MAX(double, condition)) {
    WEFT_FOR(row) {
        const double sum = BY_TYPE(measure_row, graph, row), size = fabs(sum);
        const double whole = uncancelled ? fabs(value_of(uncancelled[row])) : size;
        const bool is_void = size <= void_share * whole;
        if (sums)
            sums[row] = roughly(is_void ? 0 : sum);
        weft_reduce_min(least, is_void ? DBL_MAX : size);
        weft_reduce_max(most, size);
        weft_reduce_max(condition, is_void || !uncancelled ? 1 : whole / size);
    }
}

/* A restriction without values has ones. Ghost rows add only a few percent, and are left out. */
WEFT_KERNEL(restrict_sizes, (weft_csr, r), (value_type, type), (const rough_real *, fine),
            (rough_real *, coarse)) {
    WEFT_FOR(row) {
        double sum = 0;
        FOR_ROW(r, row, k) {
            const double share = r.values ? weft_cnorm(load_value(type, r.values, k)) : 1;
            sum += share * fabs(value_of(fine[weft_csr_column(r, k)]));
        }
        coarse[row] = roughly(sum);
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/coarsen.h"

/* Ghosts have no reach, so that coarsening stays within a rank. */
static weft_status allocate_reach(weft_queue *queue, const weft_csr *csr, rough_real **reach) {
    WEFT_TRY(weft_new(queue, reach, csr->cols));
    const size_t ghost_bytes = (csr->cols - csr->rows) * sizeof **reach;
    return ghost_bytes ? weft_memset(queue, *reach + csr->rows, 0, ghost_bytes) : WEFT_OK;
}

weft_status weft_find_reach(weft_queue *queue, weft_graph_view *graph) {
    WEFT_TRY(allocate_reach(queue, &graph->csr, &graph->reach));
    return measure_rows(queue, weft_over_rows(&graph->csr), *graph, NULL, NULL, 0, NULL, NULL,
                        NULL);
}

static weft_status inherit_sizes(weft_level *level, const weft_level *above) {
    const weft_matrix *matrix = level->matrix;
    const weft_grid_transfer *transfer = &above->down;
    weft_csr r = transfer->r ? transfer->r->csr : transfer->plain.members;
    const weft_crossing *crossing = &transfer->crossing;
    r.rows -= weft_ghost_count(crossing->cols);
    WEFT_TRY(
        weft_need_array(matrix->queue, matrix->csr.rows, sizeof(rough_real), &level->uncancelled));
    WEFT_TRY(restrict_sizes(matrix->queue, weft_over_rows(&r), r, VALUE_TYPE(matrix->scalar),
                            above->uncancelled ? above->uncancelled : above->sums,
                            weft_near_side(crossing, level->uncancelled)));
    return weft_hand_down(crossing, sizeof(rough_real), level->uncancelled);
}

weft_status weft_measure_level(weft_level *level, const weft_level *above, rough_real **reach) {
    const weft_matrix *matrix = level->matrix;
    weft_queue *queue = matrix->queue;
    weft_graph_view graph = weft_view_of(matrix->scalar, &matrix->csr, 0);
    if (reach) {
        WEFT_TRY(allocate_reach(queue, &matrix->csr, reach));
        graph.reach = *reach;
    }
    WEFT_TRY(weft_need_array(queue, matrix->csr.rows, sizeof(rough_real), &level->sums));
    if (above)
        WEFT_TRY(inherit_sizes(level, above));
    double found[3];
    WEFT_TRY(measure_rows(queue, weft_over_rows(&matrix->csr), graph, level->sums,
                          level->uncancelled, weft_void_share(matrix->scalar), found, found + 1,
                          found + 2));
    found[0] = -found[0];
    WEFT_TRY(weft_ranks_max(matrix->space, found, 3));
    level->least_sum = -found[0];
    level->most_sum = found[1];
    level->condition = found[2];
    return level->most_sum <= DBL_MAX
               ? WEFT_OK
               : weft_fail(WEFT_UNSUPPORTED, "multigrid: the sums of the matrix's rows overflow");
}
