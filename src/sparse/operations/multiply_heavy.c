/* The columns of a product's heavy rows, and the launches for those rows. A team marks the columns
 * in a bitmap in its scratch, one window at a time,
 * so a row of any length needs no other memory. */
#define WEFT_WIDE_ONLY 1
#include "sparse/operations/multiply_heavy.h"
WEFT_MODULE(multiply_heavy)

/* Marks the row's columns from `low` up to `high`, and gives the first one after those. */
WEFT_INLINE int64_t mark_window(WEFT_CONTEXT, weft_csr a, weft_csr b, int64_t row, int64_t low,
                                int64_t high, uint32_t *bitmap) {
    const int64_t end = weft_csr_start(a, row + 1);
    WEFT_LANE_VAR(int32_t, beyond);
    WEFT_LANES(lane)
        WEFT_LANE(beyond) = (int32_t)b.cols;
    for (int64_t k = weft_csr_start(a, row); k < end; k += weft_team_size()) {
        term_batch batch = next_batch(WEFT_HERE, end - k);
        WEFT_LANES(lane) {
            stretch part = {0, 0};
            if (lane < batch.entries) {
                part = stretch_of(a, b, k + lane, low, high);
                const int64_t after = part.first + part.count;
                if (high < b.cols && after < weft_csr_start(b, weft_csr_column(a, k + lane) + 1))
                    WEFT_LANE(beyond) = weft_min(WEFT_LANE(beyond), weft_csr_column(b, after));
            }
            batch.origin[lane] = part.first;
            batch.before[lane] = part.count;
        }
        number_terms(WEFT_HERE, &batch);
        WEFT_LANES(lane)
            for (int32_t term = lane; term < batch.terms; term += weft_team_size()) {
                const int32_t bit =
                    weft_csr_column(b, batch.origin[owner_of(batch, term)] + term) - (int32_t)low;
                weft_atomic_or(bitmap + (bit >> 5), 1U << (bit & 31));
            }
        weft_barrier();
    }
    int32_t next;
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

WEFT_INLINE void find_columns(WEFT_CONTEXT, weft_factors factors, int64_t row, int each) {
    const weft_csr c = factors.c;
    uint32_t *bitmap = weft_scratch(uint32_t, (size_t)BATCH_LANE_BYTES * weft_team_size());
    int64_t count = 0;
    for (int64_t low = 0; low < c.cols;) {
        WEFT_LANES(lane)
            for (int w = lane * each; w < (lane + 1) * each; ++w)
                bitmap[w] = 0;
        const int64_t next = mark_window(WEFT_HERE, factors.a, factors.b, row, low,
                                         low + (int64_t)32 * weft_team_size() * each, bitmap);
        count += read_window(WEFT_HERE, bitmap, each, low,
                             c.columns ? new_columns(c) + weft_csr_start(c, row) + count : NULL);
        low = next;
    }
    WEFT_LEADER if (!c.columns) new_offsets(c)[row] = count;
}

/* A row's first piece stands for the row. */
WEFT_TUNED_KERNEL(LARGE_HEAVY_TEAM, 1, find_heavy_columns, (weft_factors, factors),
                  (weft_piece_list, list), (int64_t, teams), (int, each)) {
    WEFT_TEAMS(team)
        for (int64_t i = team; i < *list.count; i += teams)
            if (list.pieces[i].index == 0)
                find_columns(WEFT_HERE, factors, list.pieces[i].row, each);
}

WEFT_KERNEL(list_heavy_pieces, (weft_csr, c), (int, limit), (weft_piece_list, list)) {
    WEFT_FOR(row) {
        if (row_entries(c, row) <= limit)
            continue;
        const int64_t own = (row_entries(c, row) + PIECE_SUMS - 1) / PIECE_SUMS;
        const int64_t first = weft_atomic_add(list.count, own);
        for (int32_t index = 0; index < own; ++index) {
            const weft_piece piece = {(int32_t)row, index};
            list.pieces[first + index] = piece;
        }
    }
}
WEFT_END_MODULE

#include "sparse/operations/multiply_shapes.h"

#define KERNELS "sparse/operations/multiply_heavy_kernels.h"
#include "sparse/each_scalar.h"

enum {
    LANES_TO_FILL = 8192, /* for each compute unit */
    TERMS_FOR_ENTRY =
        3 /* that a unit does while a small team gets one entry further in a row of A */
};

weft_status weft_start_piece_list(weft_queue *queue, int64_t capacity, weft_piece_list *list) {
    *list = (weft_piece_list){.capacity = capacity};
    WEFT_TRY(weft_new(queue, &list->pieces, capacity));
    WEFT_TRY(weft_new(queue, &list->count, 1));
    return weft_memset(queue, list->count, 0, sizeof *list->count);
}

void weft_free_piece_list(weft_queue *queue, weft_piece_list list) {
    weft_free(queue, list.pieces);
    weft_free(queue, list.count);
}

/* A team takes a row's batches one after another. Large teams have fewer of those but are slower on
 * other rows, so they pay where one long row of A sets the time. Only a device with sub-groups is
 * sure to keep a kernel's registers within what they allow. */
static int heavy_lanes(const weft_queue *queue, const weft_factors *factors, int64_t longest_a) {
    const weft_device_info *device = weft_device_describe(weft_queue_device(queue));
    const double terms = (double)factors->a.entries * weft_row_cost(&factors->b);
    const bool dominates = longest_a > LARGE_HEAVY_TEAM &&
                           terms < (double)longest_a * TERMS_FOR_ENTRY * device->compute_units;
    return dominates && device->subgroup_size > 1 ? LARGE_HEAVY_TEAM : SMALL_HEAVY_TEAM;
}

/* An odd number, lest some teams get all the first pieces of equal rows. */
static int64_t heavy_teams(const weft_queue *queue, weft_piece_list list, int lanes) {
    const int units = weft_device_describe(weft_queue_device(queue))->compute_units;
    return weft_min(list.capacity, (int64_t)units * (LANES_TO_FILL / lanes) + 1);
}

weft_status weft_find_heavy_columns(weft_queue *queue, const weft_factors *factors,
                                    int64_t longest_a, weft_piece_list list) {
    const int lanes = heavy_lanes(queue, factors, longest_a);
    /* An odd number of words for each lane keeps the lanes on different banks. */
    const int each = (int)(weft_min(factors->c.cols / 32 + lanes, WINDOW_WORDS) / lanes) | 1;
    const size_t scratch = (BATCH_LANE_BYTES + sizeof(uint32_t) * each) * lanes;
    const int64_t teams = heavy_teams(queue, list, lanes);
    return find_heavy_columns(queue, weft_teams(teams, lanes, scratch), *factors, list, teams,
                              each);
}

static weft_status fill_listed(weft_queue *queue, weft_scalar scalar, const weft_factors *factors,
                               int64_t longest_a, weft_piece_list list) {
    if (!factors->missed)
        WEFT_TRY(weft_find_heavy_columns(queue, factors, longest_a, list));
    const int lanes = heavy_lanes(queue, factors, longest_a);
    const size_t scratch = (size_t)BATCH_LANE_BYTES * lanes + sizeof(uint32_t) +
                           PIECE_SUMS * (weft_scalar_size(scalar) + 2 * sizeof(int32_t));
    const int64_t teams = heavy_teams(queue, list, lanes);
    return FOR_SCALAR(scalar, fill_pieces)(queue, weft_teams(teams, lanes, scratch), *factors, list,
                                           teams);
}

weft_status weft_fill_heavy_rows(weft_queue *queue, weft_scalar scalar, const weft_factors *factors,
                                 int64_t longest_a, int limit) {
    const weft_csr c = factors->c;
    weft_piece_list list;
    weft_status status = weft_start_piece_list(
        queue, weft_min(c.rows, c.entries / limit) + c.entries / PIECE_SUMS, &list);
    status = status ? status : list_heavy_pieces(queue, weft_range(c.rows), c, limit, list);
    status = status ? status : fill_listed(queue, scalar, factors, longest_a, list);
    weft_free_piece_list(queue, list);
    return status;
}
