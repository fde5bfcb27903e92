/* Systems of equations, whose nodes have several unknowns. Their nodes are coarsened, not their
 * rows. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/graph.h"
WEFT_MODULE(multigrid_nodes)

enum { LARGEST_DETECTED = 8, SAMPLED_ROWS = 128, LONGEST_SAMPLED = 1024 };

/* In a system, adding a constant to one kind of unknown hardly changes the equations of another. In
 * a scalar problem only the whole row sums to 0. Each item tests one row for one block size. */
WEFT_KERNEL(test_blocks, (weft_graph_view, graph), (uint8_t *, verdicts)) {
    WEFT_FOR(size, sample) {
        const int block = (int)size + 2;
        const int64_t row = (int64_t)(scramble(sample + 1) % graph.csr.rows);
        weft_c128 sums[LARGEST_DETECTED] = {weft_czero()};
        double sizes[LARGEST_DETECTED] = {0};
        if (row_entries(graph.csr, row) <= LONGEST_SAMPLED)
            FOR_ROW(graph.csr, row, k) {
                const int kind = weft_csr_column(graph.csr, k) % block;
                const weft_c128 value = load_value(graph.type, graph.csr.values, k);
                sums[kind] = weft_cadd(sums[kind], value);
                sizes[kind] += size_of(graph.type, value);
            }
        int coupled = 0, cancelled = 0;
        for (int kind = 0; kind < block; ++kind)
            if (kind != row % block && sizes[kind] > 0) {
                ++coupled;
                cancelled += size_of(graph.type, sums[kind]) <= 0.01 * sizes[kind];
            }
        verdicts[size * SAMPLED_ROWS + sample] = coupled && cancelled == coupled;
    }
}

WEFT_INLINE int32_t node_of(int32_t column, int block) {
    return block == 3 ? (int32_t)((uint32_t)column / 3) : (int32_t)((uint32_t)column / block);
}

/* A node takes the pattern of its longest row, and always has a diagonal. */
WEFT_INLINE int64_t list_nodes(weft_csr csr, int block, int64_t node, int32_t *out) {
    int64_t longest = node * block, count = 0;
    for (int64_t row = longest + 1; row < (node + 1) * block; ++row)
        longest = row_entries(csr, row) > row_entries(csr, longest) ? row : longest;
    int32_t last = -1;
    for (int64_t k = weft_csr_start(csr, longest), end = weft_csr_start(csr, longest + 1);
         k < end || last < node;) {
        const int32_t next = k < end ? node_of(weft_csr_column(csr, k), block) : INT32_MAX;
        const bool skips_own = last < node && next > node;
        k += !skips_own;
        if (next == last)
            continue;
        last = skips_own ? (int32_t)node : next;
        if (out)
            out[count] = last;
        ++count;
    }
    return count;
}

WEFT_KERNEL(count_nodes, (weft_csr, csr), (int, block), (weft_csr, nodal)) {
    WEFT_FOR(node)
        new_offsets(nodal)[node] = list_nodes(csr, block, node, NULL);
}

WEFT_KERNEL(list_all_nodes, (weft_csr, csr), (int, block), (weft_csr, nodal)) {
    WEFT_FOR(node)
        list_nodes(csr, block, node, new_columns(nodal) + new_offsets(nodal)[node]);
}

/* The coupling of a node to its `index`-th neighbour, `other`. With `alike`, only entries between
 * unknowns of one kind count, and with their signs.
 * Where the blocks are dense there is no search. */
WEFT_INLINE double couple_nodes(weft_graph_view graph, int block, bool alike, int64_t node,
                                int64_t index, int32_t other) {
    double coupling = 0;
    for (int kind = 0; kind < block; ++kind) {
        const int64_t row = node * block + kind, end = weft_csr_start(graph.csr, row + 1);
        const int32_t first = other * block + (alike ? kind : 0),
                      last = alike ? first : first + block - 1;
        int64_t k = weft_csr_start(graph.csr, row) + index * block + (alike ? kind : 0);
        if (k >= end || weft_csr_column(graph.csr, k) != first)
            k = weft_csr_lower_bound(graph.csr, row, first);
        for (int32_t column = first; column <= last && k < end; ++column)
            if (weft_csr_column(graph.csr, k) == column)
                coupling +=
                    alike ? coupling_of(graph, k++, value_of(graph.reach[row]))
                          : size_of(graph.type, load_value(graph.type, graph.csr.values, k++));
    }
    return coupling;
}

WEFT_KERNEL(couple_all_nodes, (weft_graph_view, graph), (int, block), (bool, alike), (int, lanes),
            (weft_csr, nodal)) {
    WEFT_FOR(node, lane) {
        const int64_t first = new_offsets(nodal)[node];
        for (int64_t k = first + lane; k < new_offsets(nodal)[node + 1]; k += lanes)
            ((double *)nodal.values)[k] =
                -BY_TYPE(couple_nodes, graph, block, alike, node, k - first, nodal.columns[k]);
    }
}

/* A node is held only as firmly as its free unknowns are. One that has none is held fast. */
WEFT_KERNEL(hold_nodes, (weft_graph_view, graph), (int, block), (weft_csr, nodal)) {
    double *values = (double *)nodal.values;
    WEFT_FOR(node) {
        int free_unknowns = 0;
        for (int64_t row = node * block; row < (node + 1) * block; ++row)
            free_unknowns += graph.reach[row] != 0;
        const int64_t own = weft_csr_find(nodal, node, node);
        double others = 0;
        FOR_ROW(nodal, node, k)
        others -= k == own ? 0 : values[k];
        const double diagonal = fabs(values[own]);
        values[own] = !free_unknowns                               ? 1e6 * fabs(others)
                      : free_unknowns < block || diagonal < others ? others
                                                                   : diagonal;
    }
}

/* An unknown of no reach is held fast, and is left to the smoother. */
WEFT_KERNEL(expand_map, (const int32_t *, of_nodes), (int, block), (const rough_real *, reach),
            (int32_t *, of_rows)) {
    WEFT_FOR(row) {
        const int32_t node = node_of((int32_t)row, block), group = of_nodes[node];
        of_rows[row] = group < 0 || !reach[row] ? -1 : (group - node) * block + (int32_t)row;
    }
}

WEFT_KERNEL(count_expanded, (weft_csr, of_nodes), (int, block), (const rough_real *, reach),
            (weft_csr, p)) {
    WEFT_FOR(row)
        new_offsets(p)[row] = reach[row] ? row_entries(of_nodes, node_of((int32_t)row, block)) : 0;
}

WEFT_KERNEL(fill_expanded, (weft_csr, of_nodes), (int, block), (weft_csr, p), (value_type, type)) {
    WEFT_FOR(row) {
        const int32_t node = node_of((int32_t)row, block);
        const int64_t shift = new_offsets(of_nodes)[node] - new_offsets(p)[row];
        FOR_ROW(p, row, k) {
            new_columns(p)[k] = (of_nodes.columns[k + shift] - node) * block + (int32_t)row;
            store_value(type, p.values, k,
                        weft_complex(((const double *)of_nodes.values)[k + shift], 0));
        }
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/coarsen.h"

enum { SIZES = LARGEST_DETECTED - 1 };

static weft_status vote_on_blocks(const weft_matrix *matrix, uint8_t *on_device, double *votes) {
    uint8_t verdicts[SIZES][SAMPLED_ROWS];
    WEFT_TRY(test_blocks(matrix->queue, weft_with_cost(weft_range2(SIZES, SAMPLED_ROWS), 8),
                         weft_view_of(matrix->scalar, &matrix->csr, 0), on_device));
    WEFT_TRY(weft_copy(matrix->queue, verdicts, on_device, sizeof verdicts));
    for (int size = 0; size < SIZES; ++size) {
        const bool divides =
            matrix->csr.rows % (size + 2) == 0 && matrix->csr.cols % (size + 2) == 0;
        votes[size] = divides ? -0.5 * SAMPLED_ROWS : -INFINITY;
        for (int sample = 0; sample < SAMPLED_ROWS; ++sample)
            votes[size] += verdicts[size][sample];
    }
    return WEFT_OK;
}

weft_status weft_find_block_size(const weft_matrix *matrix, int *block) {
    double votes[SIZES] = {0};
    uint8_t *verdicts;
    WEFT_TRY(weft_new(matrix->queue, &verdicts, SIZES * SAMPLED_ROWS));
    const weft_status status = matrix->csr.rows ? vote_on_blocks(matrix, verdicts, votes) : WEFT_OK;
    weft_free(matrix->queue, verdicts);
    WEFT_TRY(status);
    WEFT_TRY(weft_ranks_sum(matrix->space, votes, SIZES));
    *block = 1;
    for (int size = 0; size < SIZES; ++size)
        *block = votes[size] > 0 ? size + 2 : *block;
    return WEFT_OK;
}

weft_status weft_nodal_matrix(weft_queue *queue, weft_graph_view rows, const weft_modes *modes,
                              weft_csr *nodal) {
    const int block = modes->block;
    WEFT_TRY(
        weft_start_csr(queue, rows.csr.rows / block, (rows.csr.cols + block - 1) / block, nodal));
    const weft_domain nodes =
        weft_with_cost(weft_range(nodal->rows), block * weft_row_cost(&rows.csr));
    WEFT_TRY(count_nodes(queue, nodes, rows.csr, block, *nodal));
    WEFT_TRY(weft_sum_lengths(queue, WEFT_F64, nodal));
    WEFT_TRY(list_all_nodes(queue, nodes, rows.csr, block, *nodal));
    const int lanes = weft_is_wide(queue) ? 16 : 1;
    WEFT_TRY(couple_all_nodes(queue, weft_with_cost(weft_range2(nodal->rows, lanes), nodes.cost),
                              rows, block, !modes->values, lanes, *nodal));
    return hold_nodes(queue, nodes, rows, block, *nodal);
}

weft_status weft_expand_aggregates(weft_queue *queue, weft_graph_view rows, int block,
                                   const weft_aggregates *of_nodes, weft_aggregates *of_rows) {
    *of_rows = (weft_aggregates){.rows = rows.csr.rows, .count = of_nodes->count * block};
    WEFT_TRY(weft_new(queue, &of_rows->map, rows.csr.cols));
    return expand_map(queue, weft_range(rows.csr.rows), of_nodes->map, block, rows.reach,
                      of_rows->map);
}

weft_status weft_expand_prolongator(const weft_matrix *matrix, const rough_real *reach, int block,
                                    const weft_csr *of_nodes, weft_csr *p) {
    weft_queue *queue = matrix->queue;
    WEFT_TRY(weft_start_csr(queue, matrix->csr.rows, of_nodes->cols * block, p));
    WEFT_TRY(count_expanded(queue, weft_range(p->rows), *of_nodes, block, reach, *p));
    WEFT_TRY(weft_sum_lengths(queue, matrix->scalar, p));
    return fill_expanded(queue, weft_over_rows(p), *of_nodes, block, *p,
                         VALUE_TYPE(matrix->scalar));
}
