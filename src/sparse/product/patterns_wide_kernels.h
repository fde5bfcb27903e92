#include "sparse/product/patterns.h"
#include "sparse/product/rows.h"
WEFT_MODULE(patterns_wide)
WEFT_FORWARD(SCALAR)

/* Terms are loaded a few at a time before any is used, so that their latencies overlap. */
WEFT_INLINE scalar_t T(sum_pattern)(patterns_form form, const void *x, uint32_t id, int32_t row) {
    enum { COMMON_BATCH = WEFT_T_C, GENERAL_BATCH = WEFT_T_G };
    const scalar_t *near = (const scalar_t *)x + row, *values = (const scalar_t *)form.values;
    const pattern_entry *general = form.table + id + 1, counts = general[-1];
    const int32_t *shifts = (const int32_t *)(general + counts.shift);
    scalar_t sum = s_zero();
    NOT_UNROLLED for (int k = 0; k < counts.place; k += COMMON_BATCH) {
        scalar_t terms[COMMON_BATCH];
        WEFT_UNROLL for (int u = 0; u < COMMON_BATCH; ++u) {
            const int32_t shift = shifts[k + u];
            terms[u] = k + u < counts.place ? near[shift] : s_zero();
        }
        WEFT_UNROLL for (int u = 0; u < COMMON_BATCH; ++u) sum = s_add(sum, terms[u]);
    }
    sum = s_mul(s_narrow(form.common), sum);
    NOT_UNROLLED for (int k = 0; k < counts.shift; k += GENERAL_BATCH) {
        scalar_t factors[GENERAL_BATCH], terms[GENERAL_BATCH];
        WEFT_UNROLL for (int u = 0; u < GENERAL_BATCH; ++u) {
            const pattern_entry entry = general[k + u];
            factors[u] = k + u < counts.shift ? values[value_index(entry, row)] : s_zero();
            terms[u] = k + u < counts.shift ? near[entry.shift] : s_zero();
        }
        WEFT_UNROLL for (int u = 0; u < GENERAL_BATCH; ++u) sum = s_madd(factors[u], terms[u], sum);
    }
    return sum;
}

/* A thread takes several rows, so that it can fetch the next one's id while it works. */
WEFT_INLINE void T(patterns_wide_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                       weft_dots *dots) {
    WEFT_FOR(item) {
        const int64_t first = (item & -BLOCK_ROWS) * form.rows_each + item % BLOCK_ROWS;
        if (first >= form.others.csr.rows)
            continue;
        const uint32_t end =
            (uint32_t)weft_min(first + form.rows_each * BLOCK_ROWS, form.others.csr.rows);
        uint32_t next_id = pattern_id(form, first);
        NOT_UNROLLED for (uint32_t row = (uint32_t)first; row < end; row += BLOCK_ROWS) {
            const uint32_t id = next_id;
            if (row + BLOCK_ROWS < end)
                next_id = pattern_id(form, row + BLOCK_ROWS);
            const scalar_t sum = id ? T(sum_pattern)(form, product.x, id, (int32_t)row)
                                    : T(sum_row)(form.others, product.x, row, 0, 1);
            T(finish_row)(product, row, sum, dots);
        }
    }
}
WIDE_KERNELS(patterns_wide, patterns_form, IS_COMPLEX ? 4 : WEFT_T_R)
