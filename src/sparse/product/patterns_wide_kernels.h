#include "sparse/product/patterns.h"
#include "sparse/product/rows.h"
WEFT_MODULE(patterns_wide)
WEFT_FORWARD(SCALAR)

/* Terms are loaded a few at a time before any is used, so that their latencies overlap. These loops
 * are bound by instructions: indices are unsigned so that they are added in 32 bits, and
 * each `span` of consecutive columns shares one address. */
WEFT_INLINE scalar_t T(sum_commons)(patterns_form form, const scalar_t *x, uint32_t row,
                                    uint32_t mask, int span) {
    const int batch = span == 1 ? 7 : 9;
    scalar_t sum = s_zero();
    WEFT_UNROLL for (int first = 0; first < MAX_COMMON; first += batch) {
        if (first >= form.commons)
            break;
        const int count = weft_min(batch, MAX_COMMON - first);
        scalar_t terms[9];
        WEFT_UNROLL for (int u = 0; u < count; ++u) {
            const int k = first + u;
            const uint32_t leading = row + (uint32_t)form.common_shifts[k - k % span];
            terms[u] = mask & 1U << k ? x[(int64_t)leading - k % span] : s_zero();
        }
        WEFT_UNROLL for (int u = 0; u < count; ++u) sum = s_add(sum, terms[u]);
    }
    return s_mul(s_narrow(form.common), sum);
}

WEFT_INLINE scalar_t T(sum_pattern)(patterns_form form, const scalar_t *x, uint32_t id,
                                    uint32_t row, int batch, int span) {
    const pattern_entry *entries = form.table + id + 1, head = entries[-1];
    const int count = head.shift;
    scalar_t sum = T(sum_commons)(form, x, row, (uint32_t)head.place, span);
    NOT_UNROLLED for (int first = 0; first < count; first += batch) {
        scalar_t factors[MAX_BATCH], terms[MAX_BATCH];
        WEFT_UNROLL for (int u = 0; u < batch; ++u) {
            const int k = u ? weft_min(first + u, count - 1) : first;
            const pattern_entry entry =
                entries[batch > 1 && count > MAX_BATCH ? from_both_ends(k, count) : k];
            const bool present = !u || first + u < count;
            factors[u] =
                present ? s_load(((const stored_t *)form.values)[value_index(entry, (int32_t)row)])
                        : s_zero();
            terms[u] = present ? x[row + (uint32_t)entry.shift] : s_zero();
        }
        WEFT_UNROLL for (int u = 0; u < batch; ++u) sum = s_madd(factors[u], terms[u], sum);
    }
    return sum;
}

/* A thread takes several rows, so that it can fetch the next one's id while it works. */
WEFT_INLINE void T(multiply_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                  weft_dots *dots, int batch, int span) {
    WEFT_FOR(item) {
        const uint32_t lane = (uint32_t)item % BLOCK_ROWS, rows = (uint32_t)form.others.csr.rows;
        const uint32_t first = ((uint32_t)item - lane) * form.rows_each + lane;
        if (first >= rows)
            continue;
        const uint32_t end = weft_min(first + form.rows_each * BLOCK_ROWS, rows);
        uint32_t next_id = pattern_id(&form, first);
        NOT_UNROLLED for (uint32_t row = first; row < end; row += BLOCK_ROWS) {
            const uint32_t id = next_id;
            if (row + BLOCK_ROWS < end)
                next_id = pattern_id(&form, row + BLOCK_ROWS);
            const scalar_t sum =
                id ? T(sum_pattern)(form, (const scalar_t *)product.x, id, row, batch, span)
                   : T(sum_row)(form.others, product.x, row, 0, 1);
            T(finish_row)(product, row, sum, dots);
        }
    }
}

WEFT_INLINE void T(patterns_wide_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                       weft_dots *dots) {
    T(multiply_rows)(WEFT_HERE, form, product, dots, 4, 1);
}
BOTH_KERNELS(patterns_wide, patterns_form, IS_COMPLEX ? 4 : 6)

/* With no values to stream there is little to batch, and fewer registers mean more threads. */
WEFT_INLINE void T(constants_wide_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                        weft_dots *dots) {
    T(multiply_rows)(WEFT_HERE, form, product, dots, 1, 1);
}
BOTH_KERNELS(constants_wide, patterns_form, IS_COMPLEX ? 4 : 8)

WEFT_INLINE void T(box_wide_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                  weft_dots *dots) {
    T(multiply_rows)(WEFT_HERE, form, product, dots, 1, 3);
}
BOTH_KERNELS(box_wide, patterns_form, IS_COMPLEX ? 4 : 8)
