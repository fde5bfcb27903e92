#include "sparse/product/patterns.h"
#include "sparse/product/rows.h"
WEFT_MODULE(patterns_wide)
WEFT_FORWARD(SCALAR)

/* Terms are loaded a few at a time before any is used, so that their latencies overlap. */
WEFT_INLINE scalar_t T(sum_commons)(patterns_form form, const scalar_t *near, uint32_t mask) {
    enum { BATCH = WEFT_T_C };
    scalar_t sum = s_zero();
    WEFT_UNROLL for (int first = 0; first < MAX_COMMON; first += BATCH) {
        if (first >= form.commons)
            break;
        scalar_t terms[BATCH];
        WEFT_UNROLL for (int u = 0; u < BATCH; ++u) {
            const int k = first + u;
            terms[u] = k < MAX_COMMON && mask >> k % MAX_COMMON & 1
                           ? near[form.common_shifts[k % MAX_COMMON]]
                           : s_zero();
        }
        WEFT_UNROLL for (int u = 0; u < BATCH; ++u) sum = s_add(sum, terms[u]);
    }
    return s_mul(s_narrow(form.common), sum);
}

WEFT_INLINE scalar_t T(sum_pattern)(patterns_form form, const void *x, uint32_t id, int32_t row,
                                    int batch) {
    const scalar_t *near = (const scalar_t *)x + row, *values = (const scalar_t *)form.values;
    const pattern_entry *entries = form.table + id + 1, head = entries[-1];
    scalar_t sum = T(sum_commons)(form, near, (uint32_t)head.place);
    NOT_UNROLLED for (int k = 0; k < head.shift; k += batch) {
        scalar_t factors[MAX_BATCH], terms[MAX_BATCH];
        WEFT_UNROLL for (int u = 0; u < batch; ++u) {
            const pattern_entry entry =
                entries[head.shift > MAX_BATCH ? from_both_ends(k + u, head.shift) : k + u];
            factors[u] = k + u < head.shift ? values[value_index(entry, row)] : s_zero();
            terms[u] = k + u < head.shift ? near[entry.shift] : s_zero();
        }
        WEFT_UNROLL for (int u = 0; u < batch; ++u) sum = s_madd(factors[u], terms[u], sum);
    }
    return sum;
}

/* A thread takes several rows, so that it can fetch the next one's id while it works. */
WEFT_INLINE void T(multiply_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                  weft_dots *dots, int batch) {
    WEFT_FOR(item) {
        const int64_t first = (item & -BLOCK_ROWS) * form.rows_each + item % BLOCK_ROWS;
        if (first >= form.others.csr.rows)
            continue;
        const uint32_t end =
            (uint32_t)weft_min(first + form.rows_each * BLOCK_ROWS, form.others.csr.rows);
        uint32_t next_id = pattern_id(&form, first);
        NOT_UNROLLED for (uint32_t row = (uint32_t)first; row < end; row += BLOCK_ROWS) {
            const uint32_t id = next_id;
            if (row + BLOCK_ROWS < end)
                next_id = pattern_id(&form, row + BLOCK_ROWS);
            const scalar_t sum = id ? T(sum_pattern)(form, product.x, id, (int32_t)row, batch)
                                    : T(sum_row)(form.others, product.x, row, 0, 1);
            T(finish_row)(product, row, sum, dots);
        }
    }
}

WEFT_INLINE void T(patterns_wide_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                       weft_dots *dots) {
    T(multiply_rows)(WEFT_HERE, form, product, dots, WEFT_T_G);
}
WIDE_KERNELS(patterns_wide, patterns_form, IS_COMPLEX ? 4 : WEFT_T_R)

/* With no values to stream there is little to batch, and fewer registers mean more threads. */
WEFT_INLINE void T(constants_wide_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                        weft_dots *dots) {
    T(multiply_rows)(WEFT_HERE, form, product, dots, 1);
}
WIDE_KERNELS(constants_wide, patterns_form, IS_COMPLEX ? 4 : WEFT_T_K)
