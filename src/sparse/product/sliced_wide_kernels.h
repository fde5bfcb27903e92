#include "sparse/product/rows.h"
#include "sparse/product/sliced.h"
WEFT_MODULE(sliced_wide)
WEFT_FORWARD(SCALAR)

/* Entries are loaded a few at a time before any is used, so that their latencies overlap. */
WEFT_INLINE scalar_t T(sum_lane)(sliced_form form, const void *x, slice_view view, int32_t row,
                                 int slots, int run) {
    enum { BATCH = 8 };
    const stored_t *values = (const stored_t *)form.values + view.first_value;
    scalar_t sum = s_zero();
    NOT_UNROLLED for (int first = 0; first < slots; first += BATCH) {
        int32_t columns[BATCH];
        WEFT_UNROLL for (int u = 0; u < BATCH; ++u) {
            const int k = first + u;
            columns[u] = 0;
            if (k < weft_min(slots, view.near_slots))
                columns[u] = weft_load_once(view.near + k * WIDE_SLICE);
            if (k < slots && k >= view.near_slots)
                columns[u] = weft_load_once(view.far + (k - view.near_slots) * WIDE_SLICE);
        }
        NOT_UNROLLED for (int j = 0; j < run; ++j) {
            stored_t factors[BATCH];
            scalar_t terms[BATCH];
            WEFT_UNROLL for (int u = 0; u < BATCH; ++u) factors[u] =
                first + u < slots ? weft_load_once(values + ((first + u) * run + j) * WIDE_SLICE)
                                  : s_store(s_zero());
            WEFT_UNROLL for (int u = 0; u < BATCH; ++u) {
                const int32_t column = columns[u] + (first + u < view.near_slots ? row : 0) + j;
                terms[u] = first + u < slots ? ((const scalar_t *)x)[column] : s_zero();
            }
            WEFT_UNROLL for (int u = 0; u < BATCH; ++u) sum =
                s_madd(s_load(factors[u]), terms[u], sum);
        }
    }
    return sum;
}

/* Over several blocks a thread takes its turn at each slice,
 * so that all threads finish together. */
WEFT_INLINE void T(sliced_wide_rows)(WEFT_CONTEXT, sliced_form form, weft_product product,
                                     weft_dots *dots) {
    WEFT_FOR(item)
        NOT_UNROLLED for (int turn = 0; turn < form.blocks_each; ++turn) {
            const int64_t first = ((item & -BLOCK_ROWS) * form.blocks_each) + turn * BLOCK_ROWS;
            if (first >= form.others.csr.rows)
                break;
            const uint32_t place =
                (uint32_t)first + ((uint32_t)item + turn * WIDE_SLICE) % BLOCK_ROWS;
            const slice_view view =
                view_slice(form, place / WIDE_SLICE, WIDE_SLICE, (int)(place % WIDE_SLICE));
            const sliced_lane lane = form.lanes[place];
            const uint32_t row = (uint32_t)first + lane.row;
            if (row >= form.others.csr.rows)
                continue;
            const scalar_t sum =
                lane.slots == FROM_CSR ? T(sum_row)(form.others, product.x, row, 0, 1)
                : form.run == 1
                    ? T(sum_lane)(form, product.x, view, (int32_t)row, lane.slots, 1)
                    : T(sum_lane)(form, product.x, view, (int32_t)row, lane.slots, form.run);
            T(finish_row)(product, row, sum, dots);
        }
}
BOTH_KERNELS(sliced_wide, sliced_form, IS_COMPLEX ? 2 : 4)
