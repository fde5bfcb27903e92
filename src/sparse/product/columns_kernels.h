#include "sparse/product/columns.h"
WEFT_MODULE(column_products)
WEFT_FORWARD(SCALAR)

WEFT_INLINE void T(add_entry)(weft_csr csr, const scalar_t *x, int64_t k, int64_t item,
                              scalar_t *sums) {
    const scalar_t value = ((const scalar_t *)csr.values)[k],
                   *from = x + (int64_t)weft_csr_column(csr, k) * COLUMNS;
    EACH_COLUMN(item, column, at) sums[turn] = s_madd(value, from[column], sums[turn]);
}

/* Two sums halve the chain of additions. A CPU asks ahead for an x that is too large for its cache.
 */
WEFT_INLINE void T(sum_columns)(weft_csr csr, const scalar_t *x, int64_t item, scalar_t *sums) {
    enum { AHEAD = 24, CACHED_ROWS = 1 << 13 };
    const int64_t row = item * COLUMNS_EACH / COLUMNS, end = weft_csr_start(csr, row + 1);
    const bool asks = COLUMNS_EACH > 1 && csr.cols > CACHED_ROWS && end + AHEAD <= csr.entries;
    scalar_t others[COLUMNS_EACH];
    for (int turn = 0; turn < COLUMNS_EACH; ++turn)
        sums[turn] = others[turn] = s_zero();
    int64_t k = weft_csr_start(csr, row);
    for (; k + 1 < end; k += 2) {
        for (int ahead = AHEAD; asks && ahead < AHEAD + 2; ++ahead)
            weft_prefetch(x, (int64_t)weft_csr_column(csr, k + ahead) * COLUMNS);
        T(add_entry)(csr, x, k, item, sums);
        T(add_entry)(csr, x, k + 1, item, others);
    }
    if (k < end)
        T(add_entry)(csr, x, k, item, sums);
    EACH_COLUMN(item, column, at) sums[turn] = s_add(sums[turn], others[turn]);
}

WEFT_KERNEL(T(multiply_interleaved), (weft_csr, csr), (const void *, x), (void *, y),
            (const void *, w), COLUMN_DOTS) {
    column_dots dots = no_column_dots();
    WEFT_FOR(item) {
        scalar_t sums[COLUMNS_EACH];
        T(sum_columns)(csr, (const scalar_t *)x, item, sums);
        EACH_COLUMN(item, column, at) {
            ADD_COLUMN_DOTS(dots, column, ((const scalar_t *)w)[at], sums[turn], sums[turn]);
            ((scalar_t *)y)[at] = sums[turn];
        }
    }
    weft_reduce(all_dots, join_column_dots, dots);
}

WEFT_KERNEL(T(interleave), (const void *, x), (int64_t, stride), (void *, packed)) {
    WEFT_FOR(item)
        EACH_COLUMN(item, column, at)
    ((scalar_t *)packed)[at] =
        ((const scalar_t *)x)[item * COLUMNS_EACH / COLUMNS + column * stride];
}

/* x is interleaved, and y is not. */
WEFT_KERNEL(T(multiply_into_columns), (weft_csr, csr), (weft_product, product), (int64_t, stride)) {
    WEFT_FOR(item) {
        scalar_t sums[COLUMNS_EACH], *y = (scalar_t *)product.y + item * COLUMNS_EACH / COLUMNS;
        T(sum_columns)(csr, (const scalar_t *)product.x, item, sums);
        EACH_COLUMN(item, column, at) {
            const scalar_t sum = s_mul(s_narrow(product.alpha), sums[turn]);
            y[column * stride] =
                product.z ? s_madd(s_narrow(product.beta), y[column * stride], sum) : sum;
        }
    }
}
