/* The columns of a product's heavy rows, on a wide device. A team marks them in a bitmap in its
 * scratch, one window of columns at a time, so a row of any length needs no other memory. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/multiply_hash.h"
WEFT_MODULE(multiply_heavy)

typedef struct {
    int64_t origin[HEAVY_TEAM]; /* of each lane's stretch of B, less the terms before it */
    int32_t before[HEAVY_TEAM];
} batch_index;

WEFT_INLINE int owner_of(const batch_index *index, int32_t term) {
    int lane = 0;
    for (int ahead = HEAVY_TEAM / 2; ahead; ahead /= 2)
        lane += index->before[lane + ahead] <= term ? ahead : 0;
    return lane;
}

/* Marks the row's columns from `low` up to `high`, and gives the first one after those. The terms
 * of a batch of A's entries are dealt evenly to the lanes, whatever the lengths of B's rows. */
WEFT_INLINE int64_t mark_window(WEFT_CONTEXT, weft_csr a, weft_csr b, int64_t row, int64_t low,
                                int64_t high, uint32_t *bitmap) {
    batch_index *index = weft_scratch(batch_index, 0);
    const int64_t end = weft_csr_start(a, row + 1);
    WEFT_LANE_VAR(int64_t, beyond);
    WEFT_LANES(lane)
        WEFT_LANE(beyond) = b.cols;
    for (int64_t k = weft_csr_start(a, row); k < end; k += HEAVY_TEAM) {
        WEFT_LANE_VAR(int32_t, before);
        WEFT_LANES(lane) {
            stretch part = {0, 0};
            if (k + lane < end) {
                part = stretch_of(a, b, k + lane, low, high);
                const int64_t after = part.first + part.count;
                if (after < weft_csr_start(b, weft_csr_column(a, k + lane) + 1))
                    WEFT_LANE(beyond) = weft_min(WEFT_LANE(beyond), weft_csr_column(b, after));
            }
            index->origin[lane] = part.first;
            WEFT_LANE(before) = part.count;
        }
        int32_t terms;
        weft_team_scan(terms, before, weft_plus, 0);
        WEFT_LANES(lane) {
            index->before[lane] = WEFT_LANE(before);
            index->origin[lane] -= WEFT_LANE(before);
        }
        weft_barrier();
        WEFT_LANES(lane)
            for (int32_t term = lane; term < terms; term += HEAVY_TEAM) {
                const int32_t bit =
                    weft_csr_column(b, index->origin[owner_of(index, term)] + term) - (int32_t)low;
                weft_atomic_or(bitmap + (bit >> 5), 1U << (bit & 31));
            }
        weft_barrier();
    }
    int64_t next;
    weft_team_reduce(next, beyond, weft_min);
    return next;
}

/* Counts the marks, and writes their columns if there is a place. Each lane has `each` words. */
WEFT_INLINE int32_t read_window(WEFT_CONTEXT, const uint32_t *bitmap, int each, int64_t low,
                                int32_t *columns) {
    WEFT_LANE_VAR(int32_t, before);
    WEFT_LANES(lane) {
        WEFT_LANE(before) = 0;
        for (int w = lane * each; w < (lane + 1) * each; ++w)
            WEFT_LANE(before) += weft_popcount(bitmap[w]);
    }
    int32_t marks;
    weft_team_scan(marks, before, weft_plus, 0);
    WEFT_LANES(lane)
        for (int w = lane * each; columns && w < (lane + 1) * each; ++w)
            for (uint32_t word = bitmap[w]; word; word &= word - 1)
                columns[WEFT_LANE(before)++] = (int32_t)(low + 32 * w + weft_countr_zero(word));
    return marks;
}

WEFT_KERNEL(find_heavy_columns, (weft_factors, factors), (const weft_piece *, rows), (int, each)) {
    const weft_csr c = factors.c;
    WEFT_TEAMS(team) {
        uint32_t *bitmap = weft_scratch(uint32_t, sizeof(batch_index));
        const int64_t row = rows[team].row;
        int64_t count = 0;
        for (int64_t low = 0; low < c.cols;) {
            WEFT_LANES(lane)
                for (int w = lane * each; w < (lane + 1) * each; ++w)
                    bitmap[w] = 0;
            const int64_t next = mark_window(WEFT_HERE, factors.a, factors.b, row, low,
                                             low + 32 * HEAVY_TEAM * each, bitmap);
            count +=
                read_window(WEFT_HERE, bitmap, each, low,
                            c.columns ? new_columns(c) + weft_csr_start(c, row) + count : NULL);
            low = next;
        }
        WEFT_LEADER if (!c.columns) new_offsets(c)[row] = count;
    }
}
WEFT_END_MODULE

#include "sparse/operations/multiply_shapes.h"

weft_status weft_find_heavy_columns(weft_queue *queue, const weft_factors *factors,
                                    const weft_piece *rows, int64_t count) {
    /* An odd number of words for each lane keeps the lanes on different banks. */
    const int each =
        (int)(weft_min(factors->c.cols / 32 + HEAVY_TEAM, WINDOW_WORDS) / HEAVY_TEAM) | 1;
    const size_t scratch = sizeof(batch_index) + sizeof(uint32_t) * HEAVY_TEAM * each;
    return find_heavy_columns(queue, weft_teams(count, HEAVY_TEAM, scratch), *factors, rows, each);
}
