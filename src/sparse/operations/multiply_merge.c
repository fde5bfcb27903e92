/* The matrix product by merging: its first pass, and when it is the better way. */
#define WEFT_WIDE_ONLY 1
#include "sparse/operations/multiply_merge.h"
WEFT_MODULE(count_merge)

WEFT_TUNED_KERNEL(PRODUCT_TEAM, 9, count_merged_rows, (weft_factors, factors),
                  (product_shape, shape)) {
    const weft_csr a = factors.a;
    WEFT_TEAMS(team)
        WEFT_LANES(lane) {
            const row_span span = span_of(WEFT_HERE, a, shape, team, lane);
            const int bits = bits_for(span.own < span.end ? row_entries(a, span.own) : 0);
            for (int done = 0; done < shape.rows;) {
                const product_crew crew = next_crews(WEFT_HERE, shape, bits, done);
                const int64_t row = span.first + done + crew.index;
                merge_heads heads =
                    first_heads(a, factors.b, crew, weft_csr_start(a, weft_min(row, span.end)),
                                weft_csr_start(a, weft_min(row + 1, span.end)));
                int count = 0;
                for (uint32_t column = least_column(&heads, crew);
                     weft_subgroup_any(column != ENDED); column = least_column(&heads, crew)) {
                    count += column != ENDED;
                    pass_column(&heads, factors.b, weft_min(column, ENDED - 1));
                }
                if (crew.lane == 0 && row < span.end)
                    new_offsets(factors.c)[row] = count;
                done += WEFT_SUBGROUP >> crew.bits;
            }
        }
}
WEFT_END_MODULE

#include "sparse/operations/multiply_shapes.h"

#define KERNELS "sparse/operations/multiply_merge_kernels.h"
#include "sparse/each_scalar.h"

enum {
    LONGEST_MERGED = 512, /* of B's rows: a crew takes a step for each column that it meets */
    MOST_IDLE = 96        /* steps for each entry of a row of B, beyond which tables are faster */
};

bool weft_merging_pays(const weft_queue *queue, const weft_factors *factors,
                       weft_row_limits longest) {
    /* Until C is counted, assume that no two rows of B share a column. */
    const double steps = factors->c.columns
                             ? weft_row_cost(&factors->c) / weft_row_cost(&factors->b)
                             : weft_row_cost(&factors->a);
    return longest.a <= HEADS * weft_subgroup_size(queue) && longest.b <= LONGEST_MERGED &&
           factors->b.entries < ENDED && steps <= MOST_IDLE;
}

static product_shape merge_shape(const weft_queue *queue, const weft_csr *a) {
    const int crew_bits = weft_max(bits_for((int64_t)weft_row_cost(a)) - HEAD_BITS, 0);
    return (product_shape){.slot_bits = bits_for(weft_subgroup_size(queue)) + HEAD_BITS,
                           .rows = weft_rows_for_subgroup(queue, a->rows, crew_bits)};
}

weft_status weft_count_product_merging(weft_queue *queue, const weft_factors *factors) {
    const product_shape shape = merge_shape(queue, &factors->a);
    return count_merged_rows(queue, weft_subgroup_teams(queue, factors->a.rows, shape.rows, 0),
                             *factors, shape);
}

weft_status weft_fill_product_merging(weft_queue *queue, weft_scalar scalar,
                                      const weft_factors *factors) {
    const product_shape shape = merge_shape(queue, &factors->a);
    const int bytes = weft_subgroup_size(queue) * STAGE_STRIDE *
                      (int)(weft_scalar_size(scalar) + sizeof(int32_t));
    return (factors->missed ? FOR_SCALAR(scalar, merge_known_rows)
                            : FOR_SCALAR(scalar, merge_new_rows))(
        queue, weft_subgroup_teams(queue, factors->a.rows, shape.rows, bytes), *factors, shape);
}
