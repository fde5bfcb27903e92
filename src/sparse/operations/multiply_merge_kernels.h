/* The second pass of the matrix product by merging. */
#include "sparse/operations/multiply_merge.h"
WEFT_MODULE(multiply_merge)
WEFT_FORWARD(SCALAR)

/* The crew's sum of the terms at `column`. */
WEFT_INLINE scalar_t T(take_column)(merge_heads *heads, const scalar_t *factors, weft_csr b,
                                    product_crew crew, uint32_t column) {
    scalar_t values[HEADS], sum = s_zero();
    WEFT_UNROLL for (int h = 0; h < HEADS; ++h) values[h] =
        heads->column[h] == column ? ((const scalar_t *)b.values)[heads->at[h]] : s_zero();
    pass_column(heads, b, column);
    WEFT_UNROLL for (int h = 0; h < HEADS; ++h) sum = s_madd(factors[h], values[h], sum);
    const int lanes = 1 << crew.bits;
    NOT_UNROLLED for (int partner = 1; partner < lanes; partner *= 2) {
        sum = s_add(sum, weft_subgroup_shuffle(sum, weft_subgroup_lane() ^ partner));
    }
    return sum;
}

/* Stores what each crew has staged, `count` entries at most,
 * with neighbouring lanes side by side. */
WEFT_INLINE void T(store_staged)(weft_csr c, product_crew crew, int64_t first, int count,
                                 const scalar_t *sums, const int32_t *columns, bool known) {
    weft_subgroup_barrier();
    for (int done = 0; done < STAGED * (WEFT_SUBGROUP >> crew.bits); done += WEFT_SUBGROUP) {
        const int owner = (done + weft_subgroup_lane()) / STAGED,
                  i = (done + weft_subgroup_lane()) % STAGED;
        const int64_t place = weft_subgroup_shuffle(first, owner << crew.bits) + i;
        const int staged = weft_subgroup_shuffle(count, owner << crew.bits);
        if (i >= staged || owner >= WEFT_SUBGROUP >> crew.bits)
            continue;
        ((scalar_t *)c.values)[place] = sums[owner * STAGE_STRIDE + i];
        if (!known)
            new_columns(c)[place] = columns[owner * STAGE_STRIDE + i];
    }
    weft_subgroup_barrier();
}

/* A known pattern gives the columns, so a term outside it holds its head up to the end. */
WEFT_INLINE void T(merge_row)(weft_factors factors, product_crew crew, int64_t row,
                              int64_t next_row, scalar_t *sums, int32_t *columns, bool known) {
    const weft_csr a = factors.a, b = factors.b, c = factors.c;
    const int64_t begin = weft_csr_start(a, row), end = weft_csr_start(a, next_row);
    merge_heads heads = first_heads(a, b, crew, begin, end);
    scalar_t own[HEADS];
    WEFT_UNROLL for (int h = 0; h < HEADS; ++h) own[h] =
        head_entry(crew, begin, h) < end ? ((const scalar_t *)a.values)[head_entry(crew, begin, h)]
                                         : s_zero();
    int64_t first = weft_csr_start(c, row);
    for (int left = (int)(weft_csr_start(c, next_row) - first); weft_subgroup_any(left > 0);
         left -= STAGED, first += STAGED) {
        NOT_UNROLLED for (int i = 0; i < STAGED && weft_subgroup_any(i < left); ++i) {
            uint32_t column = known ? 0 : least_column(&heads, crew);
            if (i >= left)
                column = ENDED - 1;
            else if (known)
                column = weft_csr_column(c, first + i) + b.base;
            const scalar_t sum = T(take_column)(&heads, own, b, crew, column);
            if (crew.lane == 0) {
                sums[crew.index * STAGE_STRIDE + i] = sum;
                columns[crew.index * STAGE_STRIDE + i] = (int32_t)(column - b.base);
            }
        }
        T(store_staged)(c, crew, first, left, sums, columns, known);
    }
    if (known && least_column(&heads, crew) != ENDED)
        weft_atomic_store(factors.missed, 1);
}

WEFT_INLINE void T(merge_rows)(WEFT_CONTEXT, weft_factors factors, product_shape shape,
                               bool known) {
    WEFT_TEAMS(team)
        WEFT_LANES(lane) {
            scalar_t *sums = weft_scratch(scalar_t, 0);
            int32_t *columns = (int32_t *)(sums + weft_team_size() * STAGE_STRIDE);
            const int stage = (lane - weft_subgroup_lane()) * STAGE_STRIDE;
            const row_span span = span_of(WEFT_HERE, factors.a, shape, team, lane);
            const int bits = bits_for(span.own < span.end ? row_entries(factors.a, span.own) : 0);
            for (int done = 0; done < shape.rows;) {
                const product_crew crew = next_crews(WEFT_HERE, shape, bits, done);
                const int64_t row = span.first + done + crew.index;
                T(merge_row)
                (factors, crew, weft_min(row, span.end), weft_min(row + 1, span.end), sums + stage,
                 columns + stage, known);
                done += WEFT_SUBGROUP >> crew.bits;
            }
        }
}

/* Registers for all the heads' loads at once gain more than further threads would. */
WEFT_TUNED_KERNEL(PRODUCT_TEAM, 4, T(merge_new_rows), (weft_factors, factors),
                  (product_shape, shape)) {
    T(merge_rows)(WEFT_HERE, factors, shape, false);
}

WEFT_TUNED_KERNEL(PRODUCT_TEAM, 4, T(merge_known_rows), (weft_factors, factors),
                  (product_shape, shape)) {
    T(merge_rows)(WEFT_HERE, factors, shape, true);
}
