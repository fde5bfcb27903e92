/* The matrix product with hash tables: its first pass, and the shapes of both. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/multiply_hash.h"
WEFT_MODULE(count_hash)

enum { MAX_PROBES = 48 }; /* a table that needs more counts as full */

/* At least the row's terms, or else more than `limit`. `widest` is 0, or a close bound on B's rows.
 */
WEFT_INLINE int64_t bound_terms(weft_csr a, weft_csr b, int64_t row, int64_t widest, int limit) {
    const int64_t begin = weft_csr_start(a, row), end = weft_csr_start(a, row + 1);
    int64_t terms = (end - begin) * widest;
    for (int64_t k = begin; !widest && k < end && terms <= limit; ++k)
        terms += row_entries(b, weft_csr_column(a, k));
    return weft_min(terms, b.cols);
}

/* The columns that this lane was first to meet, or -1 if the table is full. */
WEFT_INLINE int count_columns(weft_factors factors, product_crew crew, int share_bits,
                              int64_t begin, int64_t end, int32_t *keys) {
    const int lanes = 1 << crew.bits, share_lanes = 1 << share_bits;
    int count = 0;
    for (int64_t k = begin; weft_subgroup_any(k < end); k += lanes) {
        const int left = (int)weft_min(end - k, lanes);
        stretch own = {0, 0};
        if (crew.lane < left)
            own = stretch_of(factors.a, factors.b, k + crew.lane, 0, factors.b.cols);
        for (int from = crew.lane >> share_bits; weft_subgroup_any(from < left);
             from += lanes >> share_bits) {
            const stretch part = shuffled_stretch(own, (crew.index << crew.bits) + from);
            if (part.count > 1 << crew.table_bits)
                count = -1;
            for (int m = crew.lane & (share_lanes - 1); m < part.count && count >= 0;
                 m += share_lanes) {
                bool absent;
                const int32_t column = weft_csr_column(factors.b, part.first + m);
                const bool full = find_slot(keys, crew, column, true, MAX_PROBES, &absent) < 0;
                count = full ? -1 : count + absent;
            }
        }
        if (crew_ballot(crew, count < 0))
            end = begin;
    }
    return count;
}

/* Rows with more terms than slots are tried too, as terms often share columns. Those that do not
 * fit are listed in `heavy`. */
WEFT_TUNED_KERNEL(PRODUCT_TEAM, 12, count_hashed_rows, (weft_factors, factors),
                  (product_shape, shape), (int64_t, widest), (weft_piece *, heavy),
                  (int64_t *, heavy_count)) {
    const weft_csr a = factors.a;
    const int slots = 1 << shape.slot_bits;
    WEFT_TEAMS(team)
        WEFT_LANES(lane) {
            int32_t *keys = weft_scratch(int32_t, 0) + lane / WEFT_SUBGROUP * slots;
            const row_span span = span_of(WEFT_HERE, a, shape, team, lane);
            const int64_t terms =
                span.own < span.end ? bound_terms(a, factors.b, span.own, widest, slots) : 0;
            const int table_bits = bits_for(terms + terms / 8);
            for (int done = 0; done < shape.rows;) {
                const product_crew crew = next_crews(WEFT_HERE, shape, table_bits, done);
                const int64_t row = span.first + done + crew.index;
                for (int i = weft_subgroup_lane(); i < slots; i += WEFT_SUBGROUP)
                    keys[i] = NO_COLUMN;
                weft_subgroup_barrier();
                int count = count_columns(factors, crew, weft_min(shape.share_bits, crew.bits),
                                          weft_csr_start(a, weft_min(row, span.end)),
                                          weft_csr_start(a, weft_min(row + 1, span.end)), keys);
                const bool full = crew_ballot(crew, count < 0);
                for (int bit = 0; bit < crew.bits; ++bit)
                    count += weft_subgroup_shuffle(count, weft_subgroup_lane() ^ 1 << bit);
                if (crew.lane == 0 && row < span.end) {
                    const weft_piece whole = {(int32_t)row, 0};
                    new_offsets(factors.c)[row] = count;
                    if (full)
                        heavy[weft_atomic_add(heavy_count, 1)] = whole;
                }
                weft_subgroup_barrier();
                done += WEFT_SUBGROUP >> crew.bits;
            }
        }
}

/* Counts the pieces of the rows that are longer than `limit`, and lists them if there is a list.
 * Their order is left to chance, as no result depends on it. */
WEFT_KERNEL(list_heavy_pieces, (weft_csr, c), (int64_t, limit), (int64_t, size),
            (weft_piece *, pieces), (int64_t *, count)) {
    WEFT_FOR(row) {
        if (row_entries(c, row) <= limit)
            continue;
        const int64_t own = (row_entries(c, row) + size - 1) / size;
        const int64_t first = weft_atomic_add(count, own);
        for (int32_t index = 0; pieces && index < own; ++index) {
            const weft_piece piece = {(int32_t)row, index};
            pieces[first + index] = piece;
        }
    }
}
WEFT_END_MODULE

#include "sparse/operations/multiply_shapes.h"

#define KERNELS "sparse/operations/multiply_hash_kernels.h"
#include "sparse/each_scalar.h"

/* Bits of the slots of a sub-group at most, and of those for each lane at least. */
enum { MAX_SLOT_BITS = 10, COUNT_LANE_BITS = 4, FILL_LANE_BITS = 3, PIECE_LANE_BITS = 4 };

/* For tables that are to hold `columns`. */
static product_shape shape_for(const weft_queue *queue, const weft_factors *factors,
                               int64_t columns, int lane_bits) {
    const int least_bits = weft_max(bits_for(weft_subgroup_size(queue)) + lane_bits, 4);
    product_shape shape = {
        .slot_bits = weft_min(weft_max(table_bits_for(columns), least_bits), MAX_SLOT_BITS),
        .share_bits = weft_min(bits_for(lround(weft_row_cost(&factors->b))), 5)};
    shape.rows = weft_rows_for_subgroup(queue, factors->a.rows, shape.share_bits);
    return shape;
}

static weft_status count_rows(weft_queue *queue, const weft_factors *factors, int64_t widest,
                              weft_piece *heavy, int64_t *counter) {
    int64_t count;
    const double usual = weft_row_cost(&factors->b), terms = weft_row_cost(&factors->a) * usual;
    const product_shape shape = shape_for(
        queue, factors, (int64_t)fmin(2 * terms, (double)factors->b.cols), COUNT_LANE_BITS);
    const weft_domain teams = weft_subgroup_teams(queue, factors->a.rows, shape.rows,
                                                  (int)sizeof(int32_t) << shape.slot_bits);
    WEFT_TRY(weft_memset(queue, counter, 0, sizeof *counter));
    WEFT_TRY(count_hashed_rows(queue, teams, *factors, shape,
                               (double)widest <= 2 * usual ? widest : 0, heavy, counter));
    WEFT_TRY(weft_copy(queue, &count, counter, sizeof count));
    return count ? weft_find_heavy_columns(queue, factors, heavy, count) : WEFT_OK;
}

weft_status weft_count_product_hashing(weft_queue *queue, const weft_factors *factors,
                                       weft_row_limits longest) {
    weft_piece *heavy = NULL;
    int64_t *counter = NULL;
    weft_status status = weft_new(queue, &heavy, factors->a.rows);
    status = status ? status : weft_new(queue, &counter, 1);
    status = status ? status : count_rows(queue, factors, longest.b, heavy, counter);
    weft_free(queue, heavy);
    weft_free(queue, counter);
    return status;
}

typedef struct {
    int64_t *counter;
    weft_piece *rows, *pieces;
} heavy_room;

static weft_status list_heavy(weft_queue *queue, const weft_csr *c, int64_t limit, int64_t size,
                              int64_t *counter, weft_piece **pieces, int64_t *count) {
    WEFT_TRY(weft_memset(queue, counter, 0, sizeof *counter));
    WEFT_TRY(list_heavy_pieces(queue, weft_range(c->rows), *c, limit, size, NULL, counter));
    WEFT_TRY(weft_copy(queue, count, counter, sizeof *count));
    WEFT_TRY(weft_new(queue, pieces, *count));
    WEFT_TRY(weft_memset(queue, counter, 0, sizeof *counter));
    return list_heavy_pieces(queue, weft_range(c->rows), *c, limit, size, *pieces, counter);
}

static weft_status fill_heavy(weft_queue *queue, weft_scalar scalar, const weft_factors *factors,
                              product_shape shape, heavy_room *room) {
    const int64_t limit = table_capacity(shape.slot_bits);
    int64_t count;
    WEFT_TRY(weft_new(queue, &room->counter, 1));
    if (!factors->missed) {
        WEFT_TRY(
            list_heavy(queue, &factors->c, limit, INT32_MAX, room->counter, &room->rows, &count));
        WEFT_TRY(weft_find_heavy_columns(queue, factors, room->rows, count));
    }
    shape.slot_bits = bits_for(weft_subgroup_size(queue)) + PIECE_LANE_BITS;
    WEFT_TRY(list_heavy(queue, &factors->c, limit, 1 << (shape.slot_bits - 1), room->counter,
                        &room->pieces, &count));
    const int bytes = fill_scratch_bytes(shape.slot_bits, (int)weft_scalar_size(scalar));
    return FOR_SCALAR(scalar, fill_pieces)(queue, weft_subgroup_teams(queue, count, 1, bytes),
                                           *factors, shape, room->pieces, count);
}

weft_status weft_fill_product_hashing(weft_queue *queue, weft_scalar scalar,
                                      const weft_factors *factors, int64_t longest_c) {
    /* Large tables leave room for fewer threads, so a few long rows do not set the size. */
    const int64_t usual = (int64_t)(3 * weft_row_cost(&factors->c));
    int64_t columns = weft_min(longest_c, usual);
    /* Ranking is quadratic, so a bitmap that needs one window takes over sooner. */
    if (factors->c.cols <= 32 * WINDOW_WORDS)
        columns = weft_min(columns, table_capacity(MAX_SLOT_BITS - 1));
    const product_shape shape = shape_for(queue, factors, columns, FILL_LANE_BITS);
    const int bytes = fill_scratch_bytes(shape.slot_bits, (int)weft_scalar_size(scalar));
    WEFT_TRY((factors->missed ? FOR_SCALAR(scalar, fill_known_rows)
                              : FOR_SCALAR(scalar, fill_new_rows))(
        queue, weft_subgroup_teams(queue, factors->c.rows, shape.rows, bytes), *factors, shape));
    if (longest_c <= table_capacity(shape.slot_bits))
        return WEFT_OK;
    heavy_room room = {0};
    const weft_status status = fill_heavy(queue, scalar, factors, shape, &room);
    weft_free(queue, room.counter);
    weft_free(queue, room.rows);
    weft_free(queue, room.pieces);
    return status;
}
