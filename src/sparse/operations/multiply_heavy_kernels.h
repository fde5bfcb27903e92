/* The values of a product's heavy rows, whose columns are known by now. A team sums each piece of a
 * row in its scratch, and every sum takes its terms in the order of A's entries. */
#include "sparse/operations/multiply_heavy.h"
WEFT_MODULE(multiply_pieces)
WEFT_FORWARD(SCALAR)

/* `count` entries of C, which take the terms in the columns from `low` up to `high`. */
typedef struct {
    scalar_t *sums;
    int32_t *columns;
    int32_t *bids;       /* for each sum, the first of the terms that wait for it */
    uint32_t *contested; /* the last round in which a term had to wait */
    int64_t low, high;
    int32_t count;
    uint32_t round;
} T(piece);

/* A lane's terms. One that is added, or absent, has no place. */
typedef struct {
    scalar_t values[LANE_TERMS];
    int32_t places[LANE_TERMS];
} T(hand);

WEFT_INLINE T(hand) T(deal)(weft_factors factors, const T(piece) * piece, term_batch batch,
                            int64_t k, int32_t first, int stride) {
    T(hand) hand;
    scalar_t left[LANE_TERMS];
    int32_t columns[LANE_TERMS];
    /* All the loads start before any is used. */
    WEFT_UNROLL for (int u = 0; u < LANE_TERMS; ++u) {
        const int32_t term = first + u * stride;
        columns[u] = 0;
        left[u] = hand.values[u] = s_zero();
        if (term < batch.terms) {
            const int owner = owner_of(batch, term);
            left[u] = ((const scalar_t *)factors.a.values)[k + owner];
            columns[u] = factors.b.columns[batch.origin[owner] + term];
            hand.values[u] = ((const scalar_t *)factors.b.values)[batch.origin[owner] + term];
        }
    }
    WEFT_UNROLL for (int u = 0; u < LANE_TERMS; ++u) {
        hand.places[u] = -1;
        if (first + u * stride >= batch.terms)
            continue;
        const int32_t column = columns[u] - factors.b.base;
        const int place = last_up_to(piece->columns, piece->count, column);
        hand.values[u] = s_mul(left[u], hand.values[u]);
        if (piece->columns[place] == column)
            hand.places[u] = place;
        else
            weft_atomic_store(factors.missed, 1);
    }
    return hand;
}

/* Adds the terms whose bids won. */
WEFT_INLINE void T(settle)(const T(piece) * piece, T(hand) * hand, int lane, int stride) {
    WEFT_UNROLL for (int u = 0; u < LANE_TERMS; ++u) {
        const int place = hand->places[u];
        if (place < 0)
            continue;
        if (weft_atomic_load(piece->bids + place) == lane + u * stride) {
            piece->sums[place] = s_add(piece->sums[place], hand->values[u]);
            weft_atomic_store(piece->bids + place, INT32_MAX);
            hand->places[u] = -1;
        } else
            weft_atomic_store(piece->contested, piece->round);
    }
}

/* Adds a hand of terms for each lane, from term `first` of the batch at A's entry `k`. In each
 * round they bid for their sums, and the earliest wins. */
WEFT_INLINE void T(add_terms)(WEFT_CONTEXT, weft_factors factors, T(piece) * piece,
                              term_batch batch, int64_t k, int32_t first) {
    const int lanes = weft_team_size();
    WEFT_LANE_VAR(T(hand), hand);
    WEFT_LANES(lane)
        WEFT_LANE(hand) = T(deal)(factors, piece, batch, k, first + lane, lanes);
    do {
        ++piece->round;
        WEFT_LANES(lane) {
            WEFT_UNROLL for (int u = 0; u < LANE_TERMS; ++u) if (WEFT_LANE(hand).places[u] >= 0)
                weft_atomic_min(piece->bids + WEFT_LANE(hand).places[u], lane + u * lanes);
        }
        weft_barrier();
        WEFT_LANES(lane)
            T(settle)(piece, &WEFT_LANE(hand), lane, lanes);
        weft_barrier();
    } while (*piece->contested == piece->round);
}

WEFT_INLINE void T(sum_row)(WEFT_CONTEXT, weft_factors factors, T(piece) * piece, int64_t row) {
    const int64_t end = weft_csr_start(factors.a, row + 1);
    for (int64_t k = weft_csr_start(factors.a, row); k < end; k += weft_team_size()) {
        term_batch batch = next_batch(WEFT_HERE, end - k);
        WEFT_LANES(lane) {
            stretch part = {0, 0};
            if (lane < batch.entries)
                part = stretch_of(factors.a, factors.b, k + lane, piece->low, piece->high);
            batch.origin[lane] = part.first;
            /* One term too many is enough to show that a given pattern lacks some. */
            batch.before[lane] = weft_min(part.count, piece->count + 1);
        }
        number_terms(WEFT_HERE, &batch);
        for (int32_t first = 0; first < batch.terms; first += LANE_TERMS * weft_team_size())
            T(add_terms)(WEFT_HERE, factors, piece, batch, k, first);
    }
}

WEFT_INLINE void T(fill_piece)(WEFT_CONTEXT, weft_factors factors, weft_piece which) {
    const weft_csr c = factors.c;
    const int64_t first = weft_csr_start(c, which.row) + (int64_t)which.index * PIECE_SUMS,
                  left = weft_csr_start(c, which.row + 1) - first;
    T(piece) piece;
    piece.sums = weft_scratch(scalar_t, (size_t)BATCH_LANE_BYTES * weft_team_size());
    piece.columns = (int32_t *)(piece.sums + PIECE_SUMS);
    piece.bids = piece.columns + PIECE_SUMS;
    piece.contested = (uint32_t *)(piece.bids + PIECE_SUMS);
    piece.low = which.index ? weft_csr_column(c, first) : 0;
    piece.high = left > PIECE_SUMS ? weft_csr_column(c, first + PIECE_SUMS) : c.cols;
    piece.count = (int32_t)weft_min(left, PIECE_SUMS);
    piece.round = 0;
    WEFT_LANES(lane)
        for (int i = lane; i < PIECE_SUMS; i += weft_team_size()) {
            piece.sums[i] = s_zero();
            piece.columns[i] = i < piece.count ? weft_csr_column(c, first + i) : INT32_MAX;
            piece.bids[i] = INT32_MAX;
        }
    WEFT_LEADER piece.contested[0] = 0;
    T(sum_row)(WEFT_HERE, factors, &piece, which.row);
    WEFT_LANES(lane)
        for (int i = lane; i < piece.count; i += weft_team_size())
            ((scalar_t *)c.values)[first + i] = piece.sums[i];
    weft_barrier();
}

WEFT_TUNED_KERNEL(LARGE_HEAVY_TEAM, 1, T(fill_pieces), (weft_factors, factors),
                  (weft_piece_list, list), (int64_t, teams)) {
    WEFT_TEAMS(team)
        for (int64_t i = team; i < *list.count; i += teams)
            T(fill_piece)(WEFT_HERE, factors, list.pieces[i]);
}
