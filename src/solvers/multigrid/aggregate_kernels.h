#include "solvers/multigrid/graph.h"
WEFT_MODULE(multigrid_aggregate)

/* What a row has in place of its root's number. All below 0 are in no aggregate. */
enum { FREE = -1, DEFERRED = -2 };

/* When a free row may become a root, and which of its free strong neighbours it takes. */
typedef struct {
    int32_t needs_all; /* to be free */
    int32_t least;     /* free ones */
    int32_t takes_one; /* the strongest, and not all */
} root_rule;

enum { CANNOT = 0, REACHES_OUT = -1 };

/* The number of neighbours that the row would take, or why it does not. `*best` is the strongest.
 * It reads the roots of rows from `first` to `end` alone. */
WEFT_INLINE int wish_of(weft_graph_view graph, root_rule rule, const int32_t *roots, int64_t row,
                        int64_t first, int64_t end, int32_t *best) {
    const double reach = value_of(graph.reach[row]);
    double most = 0;
    int count = 0;
    FOR_ROW(graph.csr, row, k) {
        if (!is_strong(graph, row, k, reach))
            continue;
        const int32_t column = weft_csr_column(graph.csr, k);
        if (column < first || column >= end)
            return REACHES_OUT;
        if (roots[column] >= 0) {
            if (rule.needs_all)
                return CANNOT;
            continue;
        }
        ++count;
        /* Near ties go to the first, which keeps the pairs of a grid in line. */
        if (rule.takes_one && coupling_of(graph, k, reach) > 1.1 * most) {
            most = coupling_of(graph, k, reach);
            *best = column;
        }
    }
    return count < rule.least ? CANNOT : rule.takes_one ? 1 : count;
}

WEFT_INLINE void claim_row(weft_graph_view graph, root_rule rule, int32_t *roots, int64_t row,
                           int64_t first, int64_t end) {
    int32_t best = 0;
    const int wish = wish_of(graph, rule, roots, row, first, end, &best);
    roots[row] = wish > 0 ? (int32_t)row : wish == REACHES_OUT ? DEFERRED : FREE;
    if (wish > 0 && rule.takes_one)
        roots[best] = (int32_t)row;
    else if (wish > 0)
        FOR_ROW(graph.csr, row, k) {
            const int32_t column = weft_csr_column(graph.csr, k);
            if (is_strong(graph, row, k, value_of(graph.reach[row])) && roots[column] < 0)
                roots[column] = (int32_t)row;
        }
}

/* A CPU takes the rows in order, which packs aggregates best. Each item has a stretch of them, and
 * defers those that reach out of it to a launch with one item. */
WEFT_KERNEL(claim_in_order, (weft_graph_view, graph), (root_rule, rule), (int32_t *, roots),
            (int64_t, stretch), (int32_t, state)) {
    WEFT_FOR(item) {
        const int64_t first = item * stretch, end = weft_min(first + stretch, graph.csr.rows);
        for (int64_t row = first; row < end; ++row)
            if (roots[row] == state && graph.reach[row])
                BY_TYPE(claim_row, graph, rule, roots, row, first, end);
    }
}

/* A wide device goes in rounds. Rows bid for themselves and the neighbours that they would take,
 * and a row that wins them all becomes a root. No two rows have the same bid. */
typedef struct {
    uint32_t *bids;
    uint8_t *wishes; /* modulo 255, from 1; 0 for a row that is out of the running */
    uint32_t least_bid, salt;
} auction;

WEFT_INLINE uint32_t bid_of(auction sale, int64_t row) {
    uint32_t bid = ((uint32_t)row + 1) * sale.salt;
    bid = (bid ^ bid >> 16) * 0x7FEB352DU;
    bid = (bid ^ bid >> 15) * 0x846CA68BU;
    return bid ^ bid >> 16;
}

WEFT_INLINE bool place_bid(weft_graph_view graph, root_rule rule, const int32_t *roots,
                           auction sale, int64_t row) {
    int32_t best = 0;
    const int wish = roots[row] < 0 && graph.reach[row]
                         ? wish_of(graph, rule, roots, row, 0, graph.csr.rows, &best)
                         : CANNOT;
    sale.wishes[row] = (uint8_t)(wish ? wish % 255 + 1 : 0);
    if (!wish)
        return false;
    const uint32_t bid = bid_of(sale, row);
    weft_atomic_max(sale.bids + row, bid);
    if (rule.takes_one)
        weft_atomic_max(sale.bids + best, bid);
    else
        FOR_ROW(graph.csr, row, k) {
            const int32_t column = weft_csr_column(graph.csr, k);
            if (is_strong(graph, row, k, value_of(graph.reach[row])) && roots[column] < 0)
                weft_atomic_max(sale.bids + column, bid);
        }
    return true;
}

WEFT_KERNEL(place_bids, (weft_graph_view, graph), (root_rule, rule), (const int32_t *, roots),
            (auction, sale), WEFT_SUM(int32_t, bidders)) {
    WEFT_FOR(row)
        if (sale.wishes[row] && bid_of(sale, row) >= sale.least_bid)
            weft_reduce_sum(bidders, BY_TYPE(place_bid, graph, rule, roots, sale, row));
}

WEFT_KERNEL(settle_bids, (weft_csr, csr), (int32_t *, roots), (auction, sale)) {
    WEFT_FOR(row) {
        const uint32_t bid = bid_of(sale, row);
        if (!sale.wishes[row] || bid < sale.least_bid || sale.bids[row] != bid)
            continue;
        int won = 0;
        FOR_ROW(csr, row, k)
        won += weft_csr_column(csr, k) != row && sale.bids[weft_csr_column(csr, k)] == bid;
        if (won % 255 + 1 != sale.wishes[row])
            continue;
        roots[row] = (int32_t)row;
        FOR_ROW(csr, row, k)
        if (sale.bids[weft_csr_column(csr, k)] == bid)
            roots[weft_csr_column(csr, k)] = (int32_t)row;
    }
}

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

WEFT_KERNEL(find_member_starts, (const int32_t *, keys), (int64_t, rows), (weft_csr, members)) {
    WEFT_FOR(k) {
        const int64_t last = k < rows ? keys[k] : members.rows;
        for (int64_t group = k ? keys[k - 1] + 1 : 0; group <= last; ++group)
            new_offsets(members)[group] = k;
    }
}

WEFT_KERNEL(compose_maps, (int32_t *, map), (const int32_t *, next)) {
    WEFT_FOR(row)
        map[row] = map[row] < 0 ? -1 : next[map[row]];
}
