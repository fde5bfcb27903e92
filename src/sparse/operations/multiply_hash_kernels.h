/* The second pass of the matrix product with hash tables. */
#include "sparse/operations/multiply_hash.h"
WEFT_MODULE(multiply_hash)
WEFT_FORWARD(SCALAR)

/* A crew's job: `count` entries of C from `first` on, made of the terms of A's entries from `begin`
 * to `end`. */
typedef struct {
    int64_t begin, end, first;
    int32_t count, share_bits;
} T(job);

typedef struct {
    scalar_t *sums;
    int32_t *keys, *list;
} T(tables);

WEFT_INLINE T(tables) T(empty_tables)(WEFT_CONTEXT, int lane, int slot_bits) {
    T(tables) tables;
    tables.sums = weft_scratch(scalar_t, lane / WEFT_SUBGROUP *
                                             fill_scratch_bytes(slot_bits, sizeof(scalar_t)));
    tables.keys = (int32_t *)(tables.sums + (1 << slot_bits));
    tables.list = tables.keys + (1 << slot_bits);
    weft_subgroup_barrier();
    for (int i = weft_subgroup_lane(); i < 1 << slot_bits; i += WEFT_SUBGROUP) {
        tables.sums[i] = s_zero();
        tables.keys[i] = NO_COLUMN;
    }
    weft_subgroup_barrier();
    return tables;
}

/* Adds the terms of the lanes that have a place, in the order of their shares. Among many shares it
 * is faster to take turns only with the lanes that have the same place. */
WEFT_INLINE void T(add_in_turn)(scalar_t *sums, int place, scalar_t term, int share, int shares) {
    const bool matches = shares > 8;
    int own_turn = share, turn = 0;
    if (matches)
        own_turn = weft_popcount(weft_subgroup_match(place) & ((1U << weft_subgroup_lane()) - 1));
    if (place < 0)
        own_turn = -1;
    NOT_UNROLLED do {
        if (turn++ == own_turn)
            sums[place] = s_add(sums[place], term);
        weft_subgroup_barrier();
    }
    while (matches ? weft_subgroup_any(turn <= own_turn) : turn < shares)
        ;
}

/* Each lane looks up one entry of A. Then the crew goes through those entries' rows of B in shares
 * of its lanes. A row has each column once, so only different shares can meet in a slot. They add
 * in turn, which fixes the order of each sum. */
WEFT_INLINE void T(sum_job)(WEFT_CONTEXT, weft_factors factors, product_crew crew, T(job) job,
                            T(tables) tables, bool known) {
    const int lanes = 1 << crew.bits, share_lanes = 1 << job.share_bits;
    const int share = crew.lane >> job.share_bits, shares = lanes >> job.share_bits;
    int listed = 0;
    for (int64_t k = job.begin; weft_subgroup_any(k < job.end); k += lanes) {
        const int left = (int)weft_min(job.end - k, lanes);
        stretch own = {0, 0};
        scalar_t own_factor = s_zero();
        if (crew.lane < left) {
            own = stretch_of(factors.a, factors.b, k + crew.lane, 0, factors.b.cols);
            own_factor = ((const scalar_t *)factors.a.values)[k + crew.lane];
        }
        for (int from = share; weft_subgroup_any(from < left); from += shares) {
            const int source = (crew.index << crew.bits) + from;
            const stretch part = shuffled_stretch(own, source);
            const scalar_t factor = weft_subgroup_shuffle(own_factor, source);
            for (uint32_t m = crew.lane & (share_lanes - 1);
                 weft_subgroup_any(m < (uint32_t)part.count); m += share_lanes) {
                int32_t column = NO_COLUMN;
                scalar_t value = s_zero();
                int place = -1;
                bool absent = false;
                if (m < (uint32_t)part.count) {
                    column = weft_csr_column(factors.b, part.first + m);
                    value = ((const scalar_t *)factors.b.values)[part.first + m];
                    place = find_slot(tables.keys, crew, column, !known, ANY_PROBES, &absent);
                }
                if (!known) {
                    const uint32_t fresh = crew_ballot(crew, absent);
                    const int before = weft_popcount(fresh & ((1U << crew.lane) - 1));
                    if (absent)
                        tables.list[place_of(crew, listed + before)] = column;
                    listed += weft_popcount(fresh);
                } else if (absent)
                    weft_atomic_store(factors.missed, 1);
                T(add_in_turn)(tables.sums, place, s_mul(factor, value), share, shares);
            }
        }
    }
}

WEFT_INLINE scalar_t T(sum_of)(T(tables) tables, product_crew crew, int32_t column) {
    bool absent;
    return tables.sums[find_slot(tables.keys, crew, column, false, ANY_PROBES, &absent)];
}

/* Puts each column after all smaller ones. A lane ranks four in one sweep of the list. */
WEFT_INLINE void T(store_sorted)(weft_csr c, product_crew crew, T(job) job, T(tables) tables) {
    for (int i = crew.lane; i < job.count; i += 4 << crew.bits) {
        int32_t columns[4], ranks[4] = {0, 0, 0, 0};
        WEFT_UNROLL for (int u = 0; u < 4; ++u) columns[u] =
            i + (u << crew.bits) < job.count ? tables.list[place_of(crew, i + (u << crew.bits))]
                                             : NO_COLUMN;
        for (int other = 0; other < job.count; ++other) {
            const int32_t column = tables.list[place_of(crew, other)];
            WEFT_UNROLL for (int u = 0; u < 4; ++u) ranks[u] +=
                (int32_t)((uint32_t)(column - columns[u]) >> 31);
        }
        WEFT_UNROLL for (int u = 0; u < 4; ++u) if (columns[u] != NO_COLUMN) {
            new_columns(c)[job.first + ranks[u]] = columns[u];
            ((scalar_t *)c.values)[job.first + ranks[u]] = T(sum_of)(tables, crew, columns[u]);
        }
    }
}

WEFT_INLINE void T(do_job)(WEFT_CONTEXT, weft_factors factors, product_crew crew, T(job) job,
                           T(tables) tables, bool known) {
    const weft_csr c = factors.c;
    bool absent;
    /* For a known pattern the list holds the places of its columns' slots. */
    for (int i = crew.lane; known && i < job.count; i += 1 << crew.bits)
        tables.list[place_of(crew, i)] = find_slot(
            tables.keys, crew, weft_csr_column(c, job.first + i), true, ANY_PROBES, &absent);
    weft_subgroup_barrier();
    T(sum_job)(WEFT_HERE, factors, crew, job, tables, known);
    if (!known)
        T(store_sorted)(c, crew, job, tables);
    for (int i = crew.lane; known && i < job.count; i += 1 << crew.bits)
        ((scalar_t *)c.values)[job.first + i] = tables.sums[tables.list[place_of(crew, i)]];
}

WEFT_INLINE T(job) T(row_job)(weft_factors factors, int64_t row, int32_t count) {
    T(job) job = {0, 0, 0, 0, 0};
    if (count >= 0) {
        job.begin = weft_csr_start(factors.a, row);
        job.end = weft_csr_start(factors.a, row + 1);
        job.first = weft_csr_start(factors.c, row);
        job.count = count;
    }
    return job;
}

/* Does the rows that fit a table. */
WEFT_INLINE void T(fill_rows)(WEFT_CONTEXT, weft_factors factors, product_shape shape, bool known) {
    WEFT_TEAMS(team)
        WEFT_LANES(lane) {
            const row_span span = span_of(WEFT_HERE, factors.a, shape, team, lane);
            int32_t own_count = -1;
            if (span.own < span.end &&
                row_entries(factors.c, span.own) <= table_capacity(shape.slot_bits))
                own_count = (int32_t)row_entries(factors.c, span.own);
            for (int done = 0; done < shape.rows;) {
                const product_crew crew =
                    next_crews(WEFT_HERE, shape, table_bits_for(own_count), done);
                const int r = done + crew.index;
                const int32_t count = weft_subgroup_shuffle(own_count, r);
                T(job) job = T(row_job)(factors, span.first + r, r < shape.rows ? count : -1);
                job.share_bits = weft_min(shape.share_bits, crew.bits);
                const T(tables) tables = T(empty_tables)(WEFT_HERE, lane, shape.slot_bits);
                T(do_job)(WEFT_HERE, factors, crew, job, tables, known);
                done += WEFT_SUBGROUP >> crew.bits;
            }
        }
}

WEFT_TUNED_KERNEL(PRODUCT_TEAM, 9, T(fill_new_rows), (weft_factors, factors),
                  (product_shape, shape)) {
    T(fill_rows)(WEFT_HERE, factors, shape, false);
}

WEFT_TUNED_KERNEL(PRODUCT_TEAM, 9, T(fill_known_rows), (weft_factors, factors),
                  (product_shape, shape)) {
    T(fill_rows)(WEFT_HERE, factors, shape, true);
}
