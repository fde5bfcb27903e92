/* What the product kernels of all forms share. */
#ifndef WEFT_SPARSE_PRODUCT_H
#define WEFT_SPARSE_PRODUCT_H

#include "sparse/vector/any_scalar.h"

#include <weft/kernel/csr.h>
#include <weft/kernel/half.h>
WEFT_EMBED("sparse/product/product.h")
WEFT_EMBED("sparse/product/rows.h")

/* y = alpha A x + beta z. Without a z that term is absent; z may be y. With a w, the product also
 * gives conj(w) . y and y . y, which spares a Krylov method a pass over both.
 * With weights it is a smoother's step: y = base + weights (alpha A x + beta z), row by row. */
typedef struct {
    const void *x, *z, *w;
    void *y;
    weft_c128 alpha, beta;
    const void *weights, *base;
} weft_product;

/* How a form stores a value. It differs from scalar_t for f16 alone: see each_stored.h. */
#define stored_t T(stored)
#define s_load(stored) T(s_load)(stored)
#define s_store(value) T(s_store)(value)
#define FOR_STORED(matrix, name) FOR_SCALAR((matrix)->scalar, name)

#define STORED_AS(s, type, load, store)              \
    typedef type stored_##s;                         \
    WEFT_INLINE scalar_##s s_load_##s(type value) {  \
        return load(value);                          \
    }                                                \
    WEFT_INLINE type s_store_##s(scalar_##s value) { \
        return store(value);                         \
    }

WEFT_INLINE float from_half_bits(uint16_t bits) {
    const weft_half value = {bits};
    return weft_half_to_float_any_nan(value);
}

WEFT_INLINE uint16_t to_half_bits(float value) {
    return weft_half_from_float(value).bits;
}

REAL_SCALAR(f16, float)
STORED_AS(f16, uint16_t, from_half_bits, to_half_bits)
STORED_AS(f64, double, , )
STORED_AS(f32, float, , )
STORED_AS(c128, weft_c128, , )
STORED_AS(c64, weft_c64, , )

typedef struct {
    double re, im, norm2;
} weft_dots;

/* Rows of more than `limit` entries are cut into pieces, which teams sum ahead of the product. */
typedef struct {
    int32_t row, index;
} weft_piece;

typedef struct {
    weft_piece *pieces; /* by row */
    void *sums;
    int64_t count, limit, longest;
} weft_long_rows;

enum {
    PIECE_ENTRIES = 2048,
    CPU_CACHED_ENTRIES = 1 << 20,
    CPU_REACH = 1 << 16, /* columns further than this from their row miss a core's own cache */
    BLOCK_ROWS = 256     /* an item of a CPU's product; the threads of a wide device's tile */
};

/* For a GPU's loop that would only cost registers, and a CPU's loop over lanes, which compilers
 * vectorise well only if they have not unrolled it first. */
#if WEFT_HOST && !defined(__clang__)
#define NOT_UNROLLED _Pragma("GCC unroll 1")
#else
#define NOT_UNROLLED _Pragma("unroll 1")
#endif

#if WEFT_HOST
#define IN_PAIRS
#else
#define IN_PAIRS _Pragma("unroll 2")
#endif

#define DOT_RESULTS WEFT_SUM(double, re), WEFT_SUM(double, im), WEFT_SUM(double, norm2)
#define DOT_POINTERS(dots) (dots), (dots) ? (dots) + 1 : NULL, (dots) ? (dots) + 2 : NULL

/* Defines T(name_dots) from `T(name_rows)(WEFT_CONTEXT, type, weft_product, weft_dots *)`. */
#define FUSED_KERNEL(name, type, resident)                                                  \
    WEFT_TUNED_KERNEL(256, resident, T(name##_dots), (type, form), (weft_product, product), \
                      DOT_RESULTS) {                                                        \
        weft_dots dots = {0, 0, 0};                                                         \
        T(name##_rows)(WEFT_HERE, form, product, &dots);                                    \
        weft_reduce_sum(re, dots.re);                                                       \
        weft_reduce_sum(im, dots.im);                                                       \
        weft_reduce_sum(norm2, dots.norm2);                                                 \
    }

/* Also defines T(name), without the reduction, which has a price on a wide device or a small
 * matrix. */
#define BOTH_KERNELS(name, type, resident)                                             \
    FUSED_KERNEL(name, type, resident)                                                 \
    WEFT_TUNED_KERNEL(256, resident, T(name), (type, form), (weft_product, product)) { \
        T(name##_rows)(WEFT_HERE, form, product, NULL);                                \
    }

#define LAUNCH_FUSED(matrix, name, domain, form, product, dots) \
    FOR_STORED(matrix, name##_dots)                             \
    ((matrix)->queue, domain, form, *(product), DOT_POINTERS(dots))
#define LAUNCH_EITHER(matrix, name, domain, form, product, dots)      \
    ((dots) ? LAUNCH_FUSED(matrix, name, domain, form, product, dots) \
            : FOR_STORED(matrix, name)((matrix)->queue, domain, form, *(product)))

/* The matrix as CSR, which every form falls back on for the rows that do not suit it. */
typedef struct {
    weft_csr csr;
    weft_long_rows long_rows;
    int32_t lane_bits;  /* log2 of the lanes that share a row, on a wide device */
    int32_t long_teams; /* if not 0, the first teams of the launch each take a whole long row */
    /* If not 0, this is a narrowed matrix: its values are the CSR's times this, and the CSR's are
     * in single precision or not as `source_is_single` says. */
    double factor;
    int32_t source_is_single;
} csr_form;

#endif
