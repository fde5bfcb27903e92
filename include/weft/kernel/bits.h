/* Bit functions for kernels and the host. Each takes an integer of 8, 16, 32 or 64 bits and works
 * at that width, W. A signed integer counts as its bits. Arguments are evaluated once.
 *
 * Each but weft_bit_cast has a twin in capitals, such as WEFT_BIT_CEIL(100u), which is an integer
 * constant expression and may evaluate its arguments several times. */
#ifndef WEFT_KERNEL_BITS_H
#define WEFT_KERNEL_BITS_H

#include <weft/kernel.h>

/* ---- These give an int ---- */

/* The run of zeros or ones at the high (l) or low (r) end: W if there is nothing else. */
#define weft_countl_zero(x) weft_countl_zero_(WEFT_BITS_(x), WEFT_WIDTH_(x))
#define weft_countl_one(x) weft_countl_zero_(WEFT_FLIPPED_(x), WEFT_WIDTH_(x))
#define weft_countr_zero(x) weft_countr_zero_(WEFT_BITS_(x), WEFT_WIDTH_(x))
#define weft_countr_one(x) weft_countr_zero_(WEFT_FLIPPED_(x), WEFT_WIDTH_(x))

/* The number of ones. */
#define weft_popcount(x) weft_popcount_(WEFT_BITS_(x), WEFT_WIDTH_(x))

/* The bits needed to hold x: 0 for 0. */
#define weft_bit_width(x) (WEFT_WIDTH_(x) - weft_countl_zero(x))

/* ---- This gives a bool: whether x is a power of two ---- */

#define weft_has_single_bit(x) weft_has_single_bit_(WEFT_BITS_(x))

/* ---- These give x's type ---- */

/* The greatest power of two not above x, or 0 for 0. */
#define weft_bit_floor(x) WEFT_LIKE_(x, weft_bit_floor_(WEFT_BITS_(x), WEFT_WIDTH_(x)))

/* The least power of two not below x, or 0 if W bits cannot hold it. */
#define weft_bit_ceil(x) WEFT_LIKE_(x, weft_bit_ceil_(WEFT_BITS_(x), WEFT_WIDTH_(x)))

/* Rotations by any integer, taken modulo W. A negative count goes the other way. */
#define weft_rotl(x, count) \
    WEFT_LIKE_(x, weft_rotl_(WEFT_BITS_(x), (uint32_t)(count), WEFT_WIDTH_(x)))
#define weft_rotr(x, count) weft_rotl(x, 0U - (uint32_t)(count))

/* The bytes in reverse order. */
#define weft_byteswap(x) WEFT_LIKE_(x, weft_byteswap_(WEFT_BITS_(x), WEFT_WIDTH_(x)))

/* The bytes of a number, struct or array, as a number or struct of the same size. */
#define weft_bit_cast(type, ...) WEFT_BIT_CAST_(type, (__VA_ARGS__))

/* ---- Constant expressions ---- */

#define WEFT_COUNTL_ZERO(x) (WEFT_WIDTH_(x) - WEFT_BIT_WIDTH(x))
#define WEFT_COUNTL_ONE(x) (WEFT_WIDTH_(x) - WEFT_FOLD_WIDTH_(WEFT_FLIPPED_(x)))
#define WEFT_COUNTR_ZERO(x) WEFT_FOLD_ONES_(WEFT_FLIPPED_(x) & (WEFT_BITS_(x) - 1))
#define WEFT_COUNTR_ONE(x) WEFT_FOLD_ONES_(WEFT_BITS_(x) & (WEFT_FLIPPED_(x) - 1))
#define WEFT_POPCOUNT(x) WEFT_FOLD_ONES_(WEFT_BITS_(x))
#define WEFT_BIT_WIDTH(x) WEFT_FOLD_WIDTH_(WEFT_BITS_(x))
#define WEFT_HAS_SINGLE_BIT(x) ((bool)(WEFT_POPCOUNT(x) == 1))
#define WEFT_BIT_FLOOR(x) WEFT_LIKE_(x, WEFT_BITS_(x) & WEFT_POWER_(WEFT_BIT_WIDTH(x) - 1))
#define WEFT_BIT_CEIL(x) \
    WEFT_LIKE_(x, WEFT_HAS_SINGLE_BIT(x) ? WEFT_BITS_(x) : WEFT_POWER_(WEFT_BIT_WIDTH(x)))
#define WEFT_ROTL(x, count) \
    WEFT_LIKE_(x, WEFT_ROTATE_(WEFT_BITS_(x), (uint32_t)(count), WEFT_WIDTH_(x)))
#define WEFT_ROTR(x, count) WEFT_ROTL(x, 0U - (uint32_t)(count))
#define WEFT_BYTESWAP(x) WEFT_LIKE_(x, WEFT_FOLD_SWAP_(WEFT_BITS_(x)) >> (64 - WEFT_WIDTH_(x)))

/* ---- The rest is private. Widths are constants, so each choice by width folds away. ---- */

#define WEFT_WIDTH_(x) ((int)(8 * sizeof(x)))
#define WEFT_WIDTH_MASK_(x) (UINT64_MAX >> (64 - WEFT_WIDTH_(x)))
/* The | refuses floats and pointers. */
#define WEFT_BITS_(x) ((uint64_t)((x) | 0) & WEFT_WIDTH_MASK_(x))
#define WEFT_FLIPPED_(x) (WEFT_BITS_(x) ^ WEFT_WIDTH_MASK_(x))
#define WEFT_LIKE_(x, value) ((WEFT_TYPEOF(x))(value))
/* 2 to the n, or 0 if that needs more than 64 bits. */
#define WEFT_POWER_(n) ((uint64_t)((uint32_t)(n) < 64) << ((n)&63))
#define WEFT_ROTATE_(bits, count, width) \
    ((bits) << ((count) & ((width)-1)) | (bits) >> ((0U - (count)) & ((width)-1)))

#if WEFT_CUDA
constexpr int WEFT_FOLD_WIDTH_(uint64_t bits) {
    return bits ? 1 + WEFT_FOLD_WIDTH_(bits >> 1) : 0;
}
constexpr int WEFT_FOLD_ONES_(uint64_t bits) {
    return bits ? 1 + WEFT_FOLD_ONES_(bits & (bits - 1)) : 0;
}
constexpr uint64_t WEFT_FOLD_SWAP_(uint64_t bits) {
    return bits ? bits << 56 | WEFT_FOLD_SWAP_(bits >> 8) >> 8 : 0;
}
#define WEFT_CLZ32_(bits) __clz(bits)
#define WEFT_CLZ64_(bits) __clzll(bits)
#define WEFT_CTZ32_(bits) __clz(__brev(bits))
#define WEFT_CTZ64_(bits) __clzll(__brevll(bits))
#define WEFT_ONES32_(bits) __popc(bits)
#define WEFT_ONES64_(bits) __popcll(bits)
#define WEFT_ROTL32_(bits, count) __funnelshift_l(bits, bits, count)
#define WEFT_SWAP32_(bits) __byte_perm(bits, 0, 0x0123)
#define WEFT_SWAP64_(bits) ((uint64_t)WEFT_SWAP32_(bits) << 32 | WEFT_SWAP32_((bits) >> 32))
#else
#define WEFT_FOLD_WIDTH_(bits) (63 - __builtin_clzl((bits) | 1) + !!__builtin_popcountl(bits))
#define WEFT_FOLD_ONES_(bits) __builtin_popcountl(bits)
#if WEFT_OPENCL /* older compilers take the built-in's long long for 128 bits */
#define WEFT_FOLD_SWAP_(bits)                              \
    ((uint64_t)__builtin_bswap32((uint32_t)(bits)) << 32 | \
     __builtin_bswap32((uint32_t)((bits) >> 32)))
#else
#define WEFT_FOLD_SWAP_(bits) __builtin_bswap64(bits)
#endif
#define WEFT_CLZ32_(bits) ((bits) ? __builtin_clz(bits) : 32)
#define WEFT_CLZ64_(bits) ((bits) ? __builtin_clzl(bits) : 64)
#define WEFT_CTZ32_(bits) ((bits) ? __builtin_ctz(bits) : 32)
#define WEFT_CTZ64_(bits) ((bits) ? __builtin_ctzl(bits) : 64)
#define WEFT_ONES32_(bits) __builtin_popcount(bits)
#define WEFT_ONES64_(bits) __builtin_popcountl(bits)
#define WEFT_ROTL32_(bits, count) WEFT_ROTATE_(bits, count, 32)
#define WEFT_SWAP32_(bits) __builtin_bswap32(bits)
#define WEFT_SWAP64_(bits) WEFT_FOLD_SWAP_(bits)
#endif

WEFT_INLINE int weft_countl_zero_(uint64_t bits, int width) {
    const uint32_t low = (uint32_t)bits;
    return width == 64 ? WEFT_CLZ64_(bits) : WEFT_CLZ32_(low) - (32 - width);
}

WEFT_INLINE int weft_countr_zero_(uint64_t bits, int width) {
    const uint32_t stopped = (uint32_t)(bits | WEFT_POWER_(width));
    return width == 64 ? WEFT_CTZ64_(bits) : WEFT_CTZ32_(stopped);
}

WEFT_INLINE int weft_popcount_(uint64_t bits, int width) {
    return width == 64 ? WEFT_ONES64_(bits) : WEFT_ONES32_((uint32_t)bits);
}

WEFT_INLINE bool weft_has_single_bit_(uint64_t bits) {
    return (bits ^ (bits - 1)) > bits - 1;
}

WEFT_INLINE uint64_t weft_bit_floor_(uint64_t bits, int width) {
    return bits ? (uint64_t)1 << (width - 1 - weft_countl_zero_(bits, width)) : 0;
}

WEFT_INLINE uint64_t weft_bit_ceil_(uint64_t bits, int width) {
    return bits <= 1 ? 1 : weft_bit_floor_(bits - 1, width) << 1;
}

/* Compilers recognise a rotation only in a type of its own width. */
WEFT_INLINE uint64_t weft_rotl_(uint64_t bits, uint32_t count, int width) {
    if (width == 8)
        return (uint8_t)WEFT_ROTATE_((uint8_t)bits, count, 8);
    if (width == 16)
        return (uint16_t)WEFT_ROTATE_((uint16_t)bits, count, 16);
    return width == 32 ? WEFT_ROTL32_((uint32_t)bits, count) : WEFT_ROTATE_(bits, count, 64);
}

WEFT_INLINE uint64_t weft_byteswap_(uint64_t bits, int width) {
    if (width <= 16)
        return weft_rotl_(bits, 8, width);
    return width == 32 ? WEFT_SWAP32_((uint32_t)bits) : WEFT_SWAP64_(bits);
}

#if WEFT_CUDA || defined(__cplusplus)
template <class To, class From> WEFT_INLINE To weft_bit_cast_(const From &from) {
    static_assert(sizeof(To) == sizeof(From), "weft_bit_cast needs types of the same size");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}
#define WEFT_BIT_CAST_(type, value) weft_bit_cast_<type>(value)
#else
/* The variables are numbered, so that nested casts do not shadow each other. */
#define WEFT_BIT_CAST_(type, value)                                  \
    WEFT_COPY_BITS_(type, value, WEFT_CAT_(weft_from_, __COUNTER__), \
                    WEFT_CAT_(weft_to_, __COUNTER__))
#define WEFT_COPY_BITS_(type, value, from, to)                                                   \
    __extension__({                                                                              \
        _Static_assert(sizeof(type) == sizeof(__typeof__(value)),                                \
                       "weft_bit_cast needs types of the same size");                            \
        WEFT_TYPEOF(value) from = value; /* of an array, its address */                          \
        type to;                                                                                 \
        memcpy(                                                                                  \
            &to,                                                                                 \
            __builtin_choose_expr(                                                               \
                __builtin_types_compatible_p(__typeof__(value), __typeof__(from)), &from, from), \
            sizeof to);                                                                          \
        to;                                                                                      \
    })
#endif

#endif
