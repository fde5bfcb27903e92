/* Products that read the matrix once for several columns, and kernels over such columns. */
#ifndef WEFT_SPARSE_PRODUCT_COLUMNS_H
#define WEFT_SPARSE_PRODUCT_COLUMNS_H

#include "sparse/product/product.h"
WEFT_EMBED("sparse/product/columns.h")
WEFT_EMBED("sparse/product/columns_rows.h")

/* Interleaved columns have entry i of column c at i * COLUMNS + c. A CPU's item takes a whole row
 * of them at once, and a wide device's takes one entry. */
enum { COLUMNS = 8, COLUMNS_EACH = WEFT_HOST ? COLUMNS : 1 };
enum { PACK_BYTES = 16 }; /* what a wide device's thread takes in a product: its widest load */

typedef struct {
    csr_form matrix;
    int64_t stride; /* between the columns of y, or 0 if they are interleaved */
} strided_csr;

#if WEFT_HOST
#define ACROSS_COLUMNS WEFT_SIMD_HINT_() NOT_UNROLLED
#else
#define ACROSS_COLUMNS
#endif

/* Runs a statement for each entry `at` of an item, which lies in `column`. */
#define EACH_COLUMN(item, column, at)                                            \
    ACROSS_COLUMNS for (int64_t turn = 0, column = 0, at = 0;                    \
                        column = COLUMNS_EACH > 1 ? turn : (item) % COLUMNS,     \
                        at = (item)*COLUMNS_EACH + turn, (void)column, (void)at, \
                        turn < COLUMNS_EACH;                                     \
                        ++turn)

/* An inner product's two parts and a squared norm, as weft_multiply's dots, for each column. */
typedef struct {
    double re[COLUMNS], im[COLUMNS], norm2[COLUMNS];
} column_dots;

#define COLUMN_DOTS WEFT_REDUCE(column_dots, all_dots, join_column_dots, no_column_dots)

WEFT_INLINE column_dots no_column_dots(void) {
    const column_dots zeros = {{0}, {0}, {0}};
    return zeros;
}

WEFT_INLINE column_dots join_column_dots(column_dots a, column_dots b) {
    for (int c = 0; c < COLUMNS; ++c) {
        a.re[c] += b.re[c];
        a.im[c] += b.im[c];
        a.norm2[c] += b.norm2[c];
    }
    return a;
}

/* A GPU keeps an array in registers only if no index into it is computed. */
WEFT_INLINE void add_to_column(double *sums, int64_t column, double term) {
    if (COLUMNS_EACH > 1)
        sums[column] += term;
    else
        for (int c = 0; c < COLUMNS; ++c)
            sums[c] += c == column ? term : 0;
}

#define ADD_COLUMN_DOTS(dots, column, a, b, r)                  \
    do {                                                        \
        add_to_column((dots).re, column, s_inner(a, b).re);     \
        if (IS_COMPLEX)                                         \
            add_to_column((dots).im, column, s_inner(a, b).im); \
        add_to_column((dots).norm2, column, s_norm2(r));        \
    } while (0)

#if WEFT_HOST
#include "sparse/matrix.h"

/* The items of a kernel over a matrix's rows of COLUMNS columns. */
static inline weft_domain weft_column_items(const weft_matrix *matrix, double cost) {
    const int64_t rows = matrix->csr.rows;
    return weft_is_wide(matrix->queue) ? weft_range(rows * COLUMNS)
                                       : weft_with_cost(weft_range(rows), 4 * cost);
}

/* Whether these products can serve an analysed matrix. */
bool weft_suits_columns(const weft_matrix *matrix);

/* weft_multiply for interleaved columns, which share the product's weights. Those need a `z`. The
 * device's `dots` are NULL unless it has a `w`, which a narrowed matrix does not take. */
weft_status weft_multiply_interleaved(const weft_matrix *matrix, const weft_product *product,
                                      column_dots *dots);
/* Its two shapes. With a `stride` they read the CSR, and write a y that is not interleaved. */
weft_status weft_columns_multiply_cpu(const weft_matrix *matrix, weft_product product,
                                      int64_t stride, column_dots *dots);
weft_status weft_columns_multiply_wide(const weft_matrix *matrix, weft_product product,
                                       int64_t stride, column_dots *dots);

/* y = alpha A x + beta y, for as many of the first columns as gain by going together. */
weft_status weft_multiply_columns(weft_matrix *matrix, weft_c128 alpha, weft_vector x,
                                  weft_c128 beta, weft_vector y, int64_t *done);
#endif

#endif
