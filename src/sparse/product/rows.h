/* Summing a row and storing its result, for one scalar type. Include it once in a file's module. */
#include "sparse/product/product.h"

/* A value of the matrix that a csr_form with these members describes. */
WEFT_INLINE scalar_t T(narrowed_entry)(weft_csr csr, double factor, bool source_is_single,
                                       int64_t k) {
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): only single precision reads it */
    const value_type source = {1 + IS_COMPLEX, source_is_single};
    return sizeof(scalar_t) == (IS_COMPLEX ? 8 : 4) && factor != 0
               ? s_narrow(weft_cscale(factor, load_value(source, csr.values, k)))
               : ((const scalar_t *)csr.values)[k];
}

WEFT_INLINE scalar_t T(entry_of)(csr_form form, int64_t k) {
    return T(narrowed_entry)(form.csr, form.factor, form.source_is_single, k);
}

/* Sums every `spacing`-th term from `begin` on. */
WEFT_INLINE scalar_t T(sum_entries)(csr_form form, const void *x, int64_t begin, int64_t end,
                                    int spacing) {
    scalar_t sum = s_zero();
    for (int64_t k = begin; k < end; k += spacing)
        sum =
            s_madd(T(entry_of)(form, k), ((const scalar_t *)x)[weft_csr_column(form.csr, k)], sum);
    return sum;
}

WEFT_INLINE scalar_t T(sum_pieces)(weft_long_rows rows, int64_t row) {
    int64_t low = 0, high = rows.count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (rows.pieces[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    scalar_t sum = s_zero();
    for (; low < rows.count && rows.pieces[low].row == row; ++low)
        sum = s_add(sum, ((const scalar_t *)rows.sums)[low]);
    return sum;
}

/* The share of a row's sum that falls to one of `lanes`. */
WEFT_INLINE scalar_t T(sum_row)(csr_form form, const void *x, int64_t row, int lane, int lanes) {
    const int64_t begin = weft_csr_start(form.csr, row), end = weft_csr_start(form.csr, row + 1);
    if (end - begin > form.long_rows.limit)
        return lane ? s_zero() : T(sum_pieces)(form.long_rows, row);
    return T(sum_entries)(form, x, begin + lane, end, lanes);
}

WEFT_INLINE void T(add_dots)(weft_dots *dots, scalar_t w, scalar_t y) {
    const weft_c128 inner = s_inner(w, y);
    dots->re += inner.re;
    dots->im += IS_COMPLEX ? inner.im : 0;
    dots->norm2 += s_norm2(y);
}

/* Stores a row's result from its sum. `dots` may be NULL. */
WEFT_INLINE void T(finish_row)(weft_product product, int64_t row, scalar_t sum, weft_dots *dots) {
    scalar_t y = s_mul(s_narrow(product.alpha), sum);
    if (product.z)
        y = s_madd(s_narrow(product.beta), ((const scalar_t *)product.z)[row], y);
    if (product.weights)
        y = s_madd(((const scalar_t *)product.weights)[row], y,
                   ((const scalar_t *)product.base)[row]);
    if (dots)
        T(add_dots)(dots, ((const scalar_t *)product.w)[row], y);
    ((scalar_t *)product.y)[row] = y;
}

/* The same for a CPU's block of rows, in loops that vectorise. */
WEFT_INLINE void T(finish_block)(weft_product product, int64_t first, int count,
                                 const scalar_t *sums, weft_dots *dots) {
    for (int r = 0; r < count; ++r)
        T(finish_row)(product, first + r, sums[r], NULL);
    if (!product.w || !dots)
        return;
    enum { LANES = 16 };
    const scalar_t *w = (const scalar_t *)product.w + first,
                   *y = (const scalar_t *)product.y + first;
    double re[LANES] = {0}, im[LANES] = {0}, norm2[LANES] = {0};
    int r = 0;
    for (; r + LANES <= count; r += LANES)
        NOT_UNROLLED for (int l = 0; l < LANES; ++l) {
            re[l] += s_inner(w[r + l], y[r + l]).re;
            im[l] += s_inner(w[r + l], y[r + l]).im;
            norm2[l] += s_norm2(y[r + l]);
        }
    for (; r < count; ++r)
        T(add_dots)(dots, w[r], y[r]);
    for (int l = 0; l < LANES; ++l) {
        dots->re += re[l];
        dots->im += im[l];
        dots->norm2 += norm2[l];
    }
}
