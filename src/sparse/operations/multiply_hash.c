/* The matrix product with hash tables: its first pass, and the shapes of both. */
#define WEFT_WIDE_ONLY 1
#include "sparse/operations/multiply_hash.h"
WEFT_MODULE(count_hash)

enum { MAX_PROBES = 48 }; /* a table that needs more counts as full */

/* For the lane's own row: at least its columns, or else more than `limit`. `widest` is 0, or a
 * close bound on B's rows. Lanes without a row help the others. */
WEFT_INLINE int64_t bound_terms(WEFT_CONTEXT, weft_factors factors, row_span span, int rows,
                                int64_t widest, int limit) {
    const weft_csr a = factors.a;
    const int64_t row = span.first + (weft_subgroup_lane() & (rows - 1));
    const int64_t begin = weft_csr_start(a, weft_min(row, span.end)),
                  end = weft_csr_start(a, weft_min(row + 1, span.end));
    const bool summed = !widest && end - begin <= limit;
    int64_t terms = 0;
    for (int64_t k = begin + weft_subgroup_lane() / rows; summed && k < end && terms <= limit;
         k += WEFT_SUBGROUP / rows)
        terms += row_entries(factors.b, weft_csr_column(a, k));
    for (int partner = rows; partner < WEFT_SUBGROUP; partner *= 2)
        terms += weft_subgroup_shuffle(terms, weft_subgroup_lane() ^ partner);
    if (!summed)
        terms = (end - begin) * weft_max(widest, 1);
    return span.own < span.end ? weft_min(terms, factors.b.cols) : 0;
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

/* Rows with more terms than slots may be tried too, as terms often share columns. Those that do not
 * fit, or have more than `most_terms`, are listed in `heavy`. */
WEFT_TUNED_KERNEL(PRODUCT_TEAM, 12, count_hashed_rows, (weft_factors, factors),
                  (product_shape, shape), (int64_t, widest), (int64_t, most_terms),
                  (weft_piece_list, heavy)) {
    const weft_csr a = factors.a;
    const int slots = 1 << shape.slot_bits;
    WEFT_TEAMS(team)
        WEFT_LANES(lane) {
            int32_t *keys = weft_scratch(int32_t, 0) + lane / WEFT_SUBGROUP * slots;
            const row_span span = span_of(WEFT_HERE, a, shape, team, lane);
            const int64_t terms = bound_terms(WEFT_HERE, factors, span, shape.rows, widest, slots);
            const int table_bits = bits_for(terms + terms / 8);
            for (int done = 0; done < shape.rows;) {
                const product_crew crew = next_crews(WEFT_HERE, shape, table_bits, done);
                const int64_t row = span.first + done + crew.index;
                for (int i = weft_subgroup_lane(); i < slots; i += WEFT_SUBGROUP)
                    keys[i] = NO_COLUMN;
                weft_subgroup_barrier();
                const bool tried = weft_subgroup_shuffle(terms, done + crew.index) <= most_terms;
                int count = count_columns(factors, crew, weft_min(shape.share_bits, crew.bits),
                                          weft_csr_start(a, weft_min(row, span.end)),
                                          weft_csr_start(a, weft_min(row + tried, span.end)), keys);
                const bool full = crew_ballot(crew, count < 0 || !tried);
                for (int bit = 0; bit < crew.bits; ++bit)
                    count += weft_subgroup_shuffle(count, weft_subgroup_lane() ^ 1 << bit);
                if (crew.lane == 0 && row < span.end) {
                    const weft_piece whole = {(int32_t)row, 0};
                    new_offsets(factors.c)[row] = count;
                    if (full)
                        heavy.pieces[weft_atomic_add(heavy.count, 1)] = whole;
                }
                weft_subgroup_barrier();
                done += WEFT_SUBGROUP >> crew.bits;
            }
        }
}
WEFT_END_MODULE

#include "sparse/operations/multiply_shapes.h"

#define KERNELS "sparse/operations/multiply_hash_kernels.h"
#include "sparse/each_scalar.h"

/* Bits of the slots of a sub-group at most, and of those for each lane at least. */
enum { MAX_SLOT_BITS = 10, COUNT_LANE_BITS = 4, FILL_LANE_BITS = 3 };
enum { FEW_ROWS = 256 /* for each compute unit */, QUICK_SLOT_BITS = 8 };

/* For tables that are to hold `columns`. */
static product_shape shape_for(const weft_queue *queue, const weft_factors *factors,
                               int64_t columns, int lane_bits) {
    const int least_bits = weft_max(bits_for(weft_subgroup_size(queue)) + lane_bits, 4);
    product_shape shape = {
        .slot_bits = weft_min(weft_max(table_bits_for(columns), least_bits), MAX_SLOT_BITS),
        .share_bits = weft_min(bits_for(lround(weft_row_cost(&factors->b))), 5)};
    shape.rows =
        weft_rows_for_subgroup(queue, factors->a.rows, bits_for(weft_subgroup_size(queue)));
    return shape;
}

static bool one_window(const weft_factors *factors) {
    return factors->c.cols <= (int64_t)32 * WINDOW_WORDS;
}

/* With few rows the slowest sub-group sets the time, so teams should take over early. */
static bool teams_are_spare(const weft_queue *queue, const weft_factors *factors) {
    const weft_device_info *device = weft_device_describe(weft_queue_device(queue));
    return one_window(factors) && factors->a.rows <= (int64_t)FEW_ROWS * device->compute_units;
}

static weft_status count_rows(weft_queue *queue, const weft_factors *factors,
                              weft_row_limits longest, weft_piece_list heavy) {
    const double usual = weft_row_cost(&factors->b), terms = weft_row_cost(&factors->a) * usual;
    const product_shape shape = shape_for(
        queue, factors, (int64_t)fmin(2 * terms, (double)factors->b.cols), COUNT_LANE_BITS);
    const weft_domain teams = weft_subgroup_teams(queue, factors->a.rows, shape.rows,
                                                  (int)sizeof(int32_t) << shape.slot_bits);
    const int64_t most_terms = teams_are_spare(queue, factors)
                                   ? weft_min(1 << shape.slot_bits, 1 << QUICK_SLOT_BITS)
                                   : INT64_MAX;
    WEFT_TRY(count_hashed_rows(queue, teams, *factors, shape,
                               (double)longest.b <= 2 * usual ? longest.b : 0, most_terms, heavy));
    return weft_find_heavy_columns(queue, factors, longest.a, heavy);
}

weft_status weft_count_product_hashing(weft_queue *queue, const weft_factors *factors,
                                       weft_row_limits longest) {
    weft_piece_list heavy;
    weft_status status = weft_start_piece_list(queue, factors->a.rows, &heavy);
    status = status ? status : count_rows(queue, factors, longest, heavy);
    weft_free_piece_list(queue, heavy);
    return status;
}

weft_status weft_fill_product_hashing(weft_queue *queue, weft_scalar scalar,
                                      const weft_factors *factors, int64_t longest_a,
                                      int64_t longest_c) {
    /* Large tables leave room for fewer threads, so a few long rows do not set the size. */
    const int64_t usual = (int64_t)(3 * weft_row_cost(&factors->c));
    int64_t columns = weft_min(longest_c, usual);
    /* Ranking is quadratic, so a bitmap that needs one window takes over sooner. */
    if (one_window(factors))
        columns =
            weft_min(columns, table_capacity(teams_are_spare(queue, factors) ? QUICK_SLOT_BITS
                                                                             : MAX_SLOT_BITS - 1));
    const product_shape shape = shape_for(queue, factors, columns, FILL_LANE_BITS);
    const int bytes = fill_scratch_bytes(shape.slot_bits, (int)weft_scalar_size(scalar));
    WEFT_TRY((factors->missed ? FOR_SCALAR(scalar, fill_known_rows)
                              : FOR_SCALAR(scalar, fill_new_rows))(
        queue, weft_subgroup_teams(queue, factors->c.rows, shape.rows, bytes), *factors, shape));
    const int limit = table_capacity(shape.slot_bits);
    return longest_c > limit ? weft_fill_heavy_rows(queue, scalar, factors, longest_a, limit)
                             : WEFT_OK;
}
