#include "solvers/multigrid/roots.h"
WEFT_MODULE(multigrid_aggregate)

/* The root of the neighbouring aggregate to which the row is tied most in all, or FREE. */
WEFT_INLINE int32_t nearest_root(weft_graph_view graph, const int32_t *roots, int64_t row) {
    enum { TRACKED = 8 };
    int32_t seen[TRACKED], best = FREE;
    float ties[TRACKED], most = 0;
    WEFT_UNROLL for (int u = 0; u < TRACKED; ++u) seen[u] = FREE, ties[u] = 0;
    const double reach = value_of(graph.reach[row]), unit = 1 / (reach * reach);
    FOR_ROW(graph.csr, row, k) {
        const int32_t column = weft_csr_column(graph.csr, k);
        if (!is_strong(graph, row, k, reach) || roots[column] < 0)
            continue;
        /* A table with no search: an aggregate that loses its place starts again from 0. */
        const int32_t root = roots[column];
        const int place = (int)((uint32_t)root * 0x9E3779B1U >> 29);
        float tie = (float)(coupling_of(graph, k, reach) * unit);
        if (WEFT_HOST) {
            tie = ties[place] = seen[place] == root ? ties[place] + tie : tie;
            seen[place] = root;
        } else
            WEFT_UNROLL for (int u = 0; u < TRACKED; ++u) if (u == place) {
                tie = ties[u] = seen[u] == root ? ties[u] + tie : tie;
                seen[u] = root;
            }
        best = tie > most ? root : best;
        most = weft_max(most, tie);
    }
    return best;
}

/* The last time, a row that finds no aggregate becomes its own, and the roots are marked. */
WEFT_KERNEL(attach_rows, (weft_graph_view, graph), (const int32_t *, roots), (int32_t *, attached),
            (int32_t *, marks)) {
    WEFT_FOR(row) {
        int32_t root = roots[row];
        if (root < 0 && graph.reach[row])
            root = BY_TYPE(nearest_root, graph, roots, row);
        if (root < 0 && graph.reach[row] && marks)
            root = (int32_t)row;
        attached[row] = root;
        if (marks)
            marks[row] = root == row;
    }
}

/* `numbers` counts the roots up to and including each row. */
WEFT_KERNEL(number_aggregates, (const int32_t *, numbers), (int32_t *, map)) {
    WEFT_FOR(row)
        map[row] = map[row] < 0 ? -1 : numbers[map[row]] - 1;
}

/* Rows in no aggregate sort last. */
WEFT_KERNEL(key_rows, (const int32_t *, map), (int32_t, count), (int32_t *, keys),
            (int32_t *, rows)) {
    WEFT_FOR(row) {
        keys[row] = map[row] < 0 ? count : map[row];
        rows[row] = (int32_t)row;
    }
}

WEFT_KERNEL(compose_maps, (int32_t *, map), (const int32_t *, next)) {
    WEFT_FOR(row)
        map[row] = map[row] < 0 ? -1 : next[map[row]];
}
