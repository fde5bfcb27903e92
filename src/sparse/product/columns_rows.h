/* Rows of interleaved columns, for one scalar type. Include it once in a file's module. */
#include "sparse/product/columns.h"
#include "sparse/product/rows.h"

/* The columns of a row that one item takes: all on a CPU, and one load's worth on a wide device. */
#define PACK_COLUMNS (WEFT_HOST ? COLUMNS : PACK_BYTES / (int)sizeof(scalar_t))
#define PACKS (COLUMNS / PACK_COLUMNS) /* in a row */
#define pack_t T(pack)

typedef struct __attribute__((aligned(PACK_BYTES))) {
    scalar_t of[PACK_COLUMNS];
} pack_t;

#define EACH_OF(i, count) WEFT_UNROLL for (int i = 0; i < (count); ++i)
#if WEFT_HOST
#define IN_PACK(c) ACROSS_COLUMNS for (int c = 0; c < PACK_COLUMNS; ++c)
#else
#define IN_PACK(c) EACH_OF(c, PACK_COLUMNS)
#endif

WEFT_INLINE void T(clear_pack)(pack_t *pack) {
    IN_PACK(c) pack->of[c] = s_zero();
}

/* A GPU makes one load or store only of a whole pack. For a CPU, GCC would copy that in 16-byte
 * moves, which the next vector load must wait for. */
WEFT_INLINE void T(copy_pack)(const pack_t *from, pack_t *to) {
    if (WEFT_HOST)
        IN_PACK(c) to->of[c] = s_add(from->of[c], s_zero());
    else
        *to = *from;
}

WEFT_INLINE void T(add_pack)(scalar_t factor, const pack_t *terms, pack_t *sums) {
    IN_PACK(c) sums->of[c] = s_madd(factor, terms->of[c], sums->of[c]);
}

WEFT_INLINE void T(make_result)(weft_product product, bool has_z, bool has_weights, int64_t row,
                                int64_t at, const pack_t *sums, pack_t *y) {
    pack_t z, base;
    if (has_z)
        T(copy_pack)((const pack_t *)product.z + at, &z);
    if (has_weights)
        T(copy_pack)((const pack_t *)product.base + at, &base);
    IN_PACK(c) y->of[c] = s_mul(s_narrow(product.alpha), sums->of[c]);
    if (has_z)
        T(add_pack)(s_narrow(product.beta), &z, y);
    if (has_weights) {
        const scalar_t weight = ((const scalar_t *)product.weights)[row];
        IN_PACK(c) y->of[c] = s_madd(weight, y->of[c], base.of[c]);
    }
    T(copy_pack)(y, (pack_t *)product.y + at);
}

/* Stores one pack of a row's results from its sums, as finish_row does. `dots` may be NULL. A CPU
 * keeps a pack in registers only between branches, so each of its cases has code of its own. */
WEFT_INLINE void T(finish_pack)(weft_product product, int64_t row, int pack, const pack_t *sums,
                                column_dots *dots) {
    const int64_t at = row * PACKS + pack;
    pack_t y, w;
    if (!WEFT_HOST)
        T(make_result)(product, product.z, product.weights, row, at, sums, &y);
    else if (product.weights)
        T(make_result)(product, true, true, row, at, sums, &y);
    else if (product.z)
        T(make_result)(product, true, false, row, at, sums, &y);
    else
        T(make_result)(product, false, false, row, at, sums, &y);
    if (!dots || !product.w)
        return;
    T(copy_pack)((const pack_t *)product.w + at, &w);
    IN_PACK(c) ADD_COLUMN_DOTS(*dots, pack * PACK_COLUMNS + c, w.of[c], y.of[c], y.of[c]);
}

/* The same, unless a `stride` says that the columns of y, which is also any z, lie apart. */
WEFT_INLINE void T(finish_anywhere)(weft_product product, int64_t stride, int64_t row, int pack,
                                    const pack_t *sums, column_dots *dots) {
    if (!stride) {
        T(finish_pack)(product, row, pack, sums, dots);
        return;
    }
    scalar_t *y = (scalar_t *)product.y + row + pack * PACK_COLUMNS * stride;
    IN_PACK(c) {
        const scalar_t sum = s_mul(s_narrow(product.alpha), sums->of[c]);
        y[c * stride] = product.z ? s_madd(s_narrow(product.beta), y[c * stride], sum) : sum;
    }
}
