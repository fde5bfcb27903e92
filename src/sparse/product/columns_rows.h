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

#if WEFT_HOST
#define IN_PACK(c) ACROSS_COLUMNS for (int c = 0; c < PACK_COLUMNS; ++c)
#else
#define IN_PACK(c) WEFT_UNROLL for (int c = 0; c < PACK_COLUMNS; ++c)
#endif

WEFT_INLINE void T(clear_pack)(pack_t *pack) {
    IN_PACK(c) pack->of[c] = s_zero();
}

/* GCC would make a plain copy in 16-byte moves, and the next vector load would wait for those. */
WEFT_INLINE void T(copy_pack)(const pack_t *from, pack_t *to) {
    IN_PACK(c) to->of[c] = WEFT_HOST ? s_add(from->of[c], s_zero()) : from->of[c];
}

WEFT_INLINE void T(add_pack)(scalar_t factor, const pack_t *terms, pack_t *sums) {
    IN_PACK(c) sums->of[c] = s_madd(factor, terms->of[c], sums->of[c]);
}

/* Stores one pack of a row's results from its sums, as finish_row does. `dots` may be NULL. */
WEFT_INLINE void T(finish_pack)(weft_product product, int64_t row, int pack, const pack_t *sums,
                                column_dots *dots) {
    const int64_t at = row * PACKS + pack;
    if (WEFT_HOST) { /* its own prefetcher follows these too late between the sums */
        weft_prefetch((const pack_t *)product.y, at + 64);
        weft_prefetch((const pack_t *)(product.z ? product.z : product.y), at + 64);
    }
    pack_t y;
    IN_PACK(c) y.of[c] = s_mul(s_narrow(product.alpha), sums->of[c]);
    if (product.z)
        T(add_pack)(s_narrow(product.beta), (const pack_t *)product.z + at, &y);
    if (product.weights) {
        const scalar_t weight = ((const scalar_t *)product.weights)[row];
        IN_PACK(c) y.of[c] = s_madd(weight, y.of[c], ((const pack_t *)product.base)[at].of[c]);
    }
    if (dots && product.w)
        IN_PACK(c) {
            const scalar_t w = ((const pack_t *)product.w)[at].of[c];
            ADD_COLUMN_DOTS(*dots, pack * PACK_COLUMNS + c, w, y.of[c], y.of[c]);
        }
    T(copy_pack)(&y, (pack_t *)product.y + at);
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
