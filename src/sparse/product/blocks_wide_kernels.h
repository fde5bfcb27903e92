#include "sparse/product/patterns.h"
#include "sparse/product/rows.h"
WEFT_MODULE(blocks_wide)
WEFT_FORWARD(SCALAR)

/* `block` is a constant to the compiler, so that the sums stay in registers. */
WEFT_INLINE void T(multiply_node)(patterns_form form, weft_product product, int32_t node, int block,
                                  weft_dots *dots) {
    const uint32_t id = pattern_id(&form, node);
    if (!id) {
        NOT_UNROLLED for (int32_t row = node * block; row < (node + 1) * block; ++row)
            T(finish_row)(product, row, T(sum_row)(form.others, product.x, row, 0, 1), dots);
        return;
    }
    const pattern_entry *entries = form.table + id + 1;
    scalar_t sums[MAX_BLOCK];
    WEFT_UNROLL for (int a = 0; a < block; ++a) sums[a] = s_zero();
    /* Two at a time: an entry and then its mirror. */
    IN_PAIRS for (int k = 0, count = entries[-1].shift; k < count; ++k) {
        const pattern_entry entry = entries[from_both_ends(k, count)];
        const scalar_t *terms = (const scalar_t *)product.x + (node + (entry.shift >> 1)) * block;
        WEFT_UNROLL for (int c = 0; c < block; ++c) {
            WEFT_UNROLL for (int a = 0; a < block; ++a) {
                const int32_t at = element_index(entry, node, block, form.stride, a, c);
                sums[a] = s_madd(s_load(((const stored_t *)form.values)[at]), terms[c], sums[a]);
            }
        }
    }
    WEFT_UNROLL for (int a = 0; a < block; ++a)
        T(finish_row)(product, node * block + a, sums[a], dots);
}

WEFT_INLINE void T(blocks_wide_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                     weft_dots *dots) {
    WEFT_FOR(node) {
        if (form.block == 2)
            T(multiply_node)(form, product, (int32_t)node, 2, dots);
        else if (form.block == 3)
            T(multiply_node)(form, product, (int32_t)node, 3, dots);
        else
            T(multiply_node)(form, product, (int32_t)node, 4, dots);
    }
}
/* Few threads, so that what they read stays in the cache until its mirror is wanted. */
BOTH_KERNELS(blocks_wide, patterns_form, 2)
