/* Roots on a wide device, in rounds. Rows bid for themselves and for the neighbours that they would
 * take, and a row that wins them all becomes a root. Bidders are few and far between, so each team
 * first lists its own, and then shares them among its lanes. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/roots.h"
WEFT_MODULE(multigrid_roots_by_auction)

typedef struct {
    uint32_t *bids;
    uint8_t *wishes; /* the neighbours bid for, modulo 255 and from 1; 0 once out of the running */
    uint32_t least_bid;
    int32_t team_rows, lane_bits;
} auction;

/* No two rows have the same. */
WEFT_INLINE uint32_t bid_of(int64_t row) {
    uint32_t bid = (uint32_t)row + 1;
    bid = (bid ^ bid >> 16) * 0x7FEB352DU;
    bid = (bid ^ bid >> 15) * 0x846CA68BU;
    return bid ^ bid >> 16;
}

/* In a team's scratch. Its order is left to chance, as no result depends on it. */
typedef struct {
    int32_t *rows, *tallies;
    int32_t count;
} shortlist;

/* Lists the rows that may bid, or else those that hold the bid for themselves. */
WEFT_INLINE shortlist list_bidders(WEFT_CONTEXT, auction sale, const int32_t *roots, int64_t first,
                                   int64_t rows, bool leading) {
    int32_t *count = weft_scratch(int32_t, 0);
    shortlist list = {count + 1, count + 1 + sale.team_rows, 0};
    WEFT_LEADER {
        *count = 0;
    }
    weft_barrier();
    WEFT_LANES(lane)
        for (int64_t row = first + lane; row < weft_min(first + sale.team_rows, rows);
             row += weft_team_size()) {
            const uint32_t bid = bid_of(row);
            if (bid < sale.least_bid || !sale.wishes[row] ||
                (leading ? sale.bids[row] != bid : roots[row] >= 0))
                continue;
            const int32_t at = weft_atomic_add(count, 1);
            list.rows[at] = (int32_t)row;
            list.tallies[at] = 0;
        }
    weft_barrier();
    list.count = *count;
    return list;
}

#define FOR_TURNS(list, sale, turn) \
    WEFT_LANES(lane_)               \
        for (int turn = lane_; turn < (list).count << (sale).lane_bits; turn += weft_team_size())

WEFT_INLINE row_share share_of(shortlist list, auction sale, int turn) {
    const row_share share = {list.rows[turn >> sale.lane_bits], turn & ((1 << sale.lane_bits) - 1),
                             1 << sale.lane_bits};
    return share;
}

WEFT_INLINE void place_bid(weft_graph_view graph, bool in_pairs, const int32_t *roots, auction sale,
                           row_share share) {
    const uint32_t bid = bid_of(share.row);
    int32_t best = 0;
    if (!share.lane)
        weft_atomic_max(sale.bids + share.row, bid);
    if (in_pairs) {
        count_free(graph, in_pairs, roots, share, 0, graph.csr.rows, &best);
        weft_atomic_max(sale.bids + best, bid);
        return;
    }
    const double reach = value_of(graph.reach[share.row]);
    FOR_SHARE(graph.csr, share, k) {
        const int32_t column = weft_csr_column(graph.csr, k);
        if (is_strong(graph, share.row, k, reach) & (roots[column] < 0))
            weft_atomic_max(sale.bids + column, bid);
    }
}

WEFT_KERNEL(place_bids, (weft_graph_view, graph), (bool, in_pairs), (const int32_t *, roots),
            (auction, sale), WEFT_SUM(int32_t, bidders)) {
    WEFT_TEAMS(team) {
        const shortlist list =
            list_bidders(WEFT_HERE, sale, roots, team * sale.team_rows, graph.csr.rows, false);
        FOR_TURNS(list, sale, turn) {
            const row_share share = share_of(list, sale, turn);
            int32_t best = 0;
            const int count = graph.reach[share.row] ? BY_TYPE(count_free, graph, in_pairs, roots,
                                                               share, 0, graph.csr.rows, &best)
                                                     : 0;
            weft_atomic_add(list.tallies + (turn >> sale.lane_bits), count);
        }
        weft_barrier();
        FOR_TURNS(list, sale, turn) {
            const row_share share = share_of(list, sale, turn);
            const int count = list.tallies[turn >> sale.lane_bits];
            if (!share.lane)
                sale.wishes[share.row] =
                    (uint8_t)(count <= 0 ? 0 : (in_pairs ? 1 : count) % 255 + 1);
            if (count > 0)
                BY_TYPE(place_bid, graph, in_pairs, roots, sale, share);
            weft_reduce_sum(bidders, !share.lane && count > 0);
        }
    }
}

WEFT_KERNEL(settle_bids, (weft_csr, csr), (int32_t *, roots), (auction, sale)) {
    WEFT_TEAMS(team) {
        const shortlist list =
            list_bidders(WEFT_HERE, sale, roots, team * sale.team_rows, csr.rows, true);
        FOR_TURNS(list, sale, turn) {
            const row_share share = share_of(list, sale, turn);
            int won = 0;
            FOR_SHARE(csr, share, k)
            won += (int)(weft_csr_column(csr, k) != share.row) &
                   (sale.bids[weft_csr_column(csr, k)] == bid_of(share.row));
            weft_atomic_add(list.tallies + (turn >> sale.lane_bits), won);
        }
        weft_barrier();
        FOR_TURNS(list, sale, turn) {
            const row_share share = share_of(list, sale, turn);
            if (list.tallies[turn >> sale.lane_bits] % 255 + 1 != sale.wishes[share.row])
                continue;
            if (!share.lane)
                roots[share.row] = (int32_t)share.row;
            FOR_SHARE(csr, share, k)
            if (weft_csr_column(csr, k) != share.row &&
                sale.bids[weft_csr_column(csr, k)] == bid_of(share.row))
                roots[weft_csr_column(csr, k)] = (int32_t)share.row;
        }
    }
}
WEFT_END_MODULE

#include "sparse/matrix.h"

enum { TEAM = 256, MOST_TEAM_ROWS = 2048, MOST_ROUNDS = 24 };

/* The first rounds admit only the highest bids. Those take most rows out of the running, so that
 * the others never bid. The last few bidders are not worth their rounds. */
weft_status weft_find_roots_by_auction(weft_queue *queue, weft_graph_view graph, bool in_pairs,
                                       int32_t *roots, uint32_t *bids, uint8_t *wishes) {
    const weft_csr *csr = &graph.csr;
    const double cost = weft_row_cost(csr);
    auction sale = {bids, wishes, .least_bid = 0};
    sale.lane_bits = in_pairs ? 0 : weft_min(weft_bit_width((uint64_t)(cost / 4)), 5);
    sale.team_rows =
        (int32_t)weft_min(weft_max(csr->rows / 1024, TEAM >> sale.lane_bits), MOST_TEAM_ROWS);
    const weft_domain teams = weft_teams((csr->rows + sale.team_rows - 1) / sale.team_rows, TEAM,
                                         (2 * sale.team_rows + 1) * sizeof(int32_t));
    WEFT_TRY(weft_memset(queue, wishes, 1, csr->rows));
    double admitted = !in_pairs && csr->rows > 1 << 16 ? 0.5 / cost : 1;
    for (int round = 0; round < MOST_ROUNDS; ++round, admitted *= 4) {
        sale.least_bid = admitted >= 1 ? 0 : (uint32_t)((1 - admitted) * UINT32_MAX);
        int32_t bidders = INT32_MAX;
        WEFT_TRY(weft_memset(queue, bids, 0, csr->cols * sizeof *bids));
        WEFT_TRY(place_bids(queue, teams, graph, in_pairs, roots, sale,
                            admitted >= 1 ? &bidders : NULL));
        WEFT_TRY(settle_bids(queue, teams, *csr, roots, sale));
        if (bidders <= csr->rows / 64)
            break;
    }
    return WEFT_OK;
}
