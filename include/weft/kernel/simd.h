/* Explicit SIMD: weft_f32x8 is eight floats. The lanes are i8, u8, i16, u16, i32, u32, i64, u64,
 * f32 or f64, and there are 2, 4, 8 or 16. A vector is aligned to its size, or to 16 bytes if that
 * is less. A CPU uses vector instructions; a GPU thread holds all the lanes.
 *
 * v[lane] and C's arithmetic, bitwise and comparison operators work lane by lane, on two vectors of
 * one type or on a vector and a scalar that fits its lanes. Narrow lanes are not promoted.
 *
 * A comparison gives a mask: the signed integer vector of the same shape, -1 where it holds and 0
 * elsewhere. Where a function takes a mask, any integer vector with as many lanes will do, and a
 * lane is on if it is not 0. Arguments are evaluated once.
 *
 * Declare a helper that takes or returns a vector WEFT_INLINE. Instruction sets pass vectors in
 * different registers, so a real call must use pointers. */
#ifndef WEFT_KERNEL_SIMD_H
#define WEFT_KERNEL_SIMD_H

#include <weft/kernel.h>
#include <weft/kernel/target/simd.h>

#define WEFT_SIMD_TYPES_(name, lane)        \
    typedef WEFT_VECTOR_(lane, 2) name##x2; \
    typedef WEFT_VECTOR_(lane, 4) name##x4; \
    typedef WEFT_VECTOR_(lane, 8) name##x8; \
    typedef WEFT_VECTOR_(lane, 16) name##x16;
WEFT_SIMD_TYPES_(weft_i8, WEFT_SIGNED_BYTE_)
WEFT_SIMD_TYPES_(weft_u8, uint8_t)
WEFT_SIMD_TYPES_(weft_i16, int16_t)
WEFT_SIMD_TYPES_(weft_u16, uint16_t)
WEFT_SIMD_TYPES_(weft_i32, int32_t)
WEFT_SIMD_TYPES_(weft_u32, uint32_t)
WEFT_SIMD_TYPES_(weft_i64, int64_t)
WEFT_SIMD_TYPES_(weft_u64, uint64_t)
WEFT_SIMD_TYPES_(weft_f32, float)
WEFT_SIMD_TYPES_(weft_f64, double)

/* The number of lanes in a vector, as a constant. */
#define weft_simd_lanes(v) ((int)(sizeof(v) / sizeof((v)[0])))

/* ---- Making vectors ---- */

/* From its lanes: weft_simd(weft_i32x4, 3, 2, 1, 0). */
#define weft_simd(type, ...) (WEFT_LITERAL(type){__VA_ARGS__})

/* `value` in every lane. */
#define weft_simd_broadcast(type, value) WEFT_SIMD_(BROADCAST_, type, value)

/* first, first + step, first + 2 step, ... */
#define weft_simd_progression(type, first, step) WEFT_SIMD_(PROGRESSION_, type, first, step)

/* A mask with the first `count` lanes on, for the end of an array. `count` is any int64_t. */
#define weft_simd_first(type, count) WEFT_SIMD_(FIRST_, type, count)

/* Each lane cast to the lanes of `type`. weft_bit_cast keeps the bits instead. */
#define weft_simd_convert(type, v) WEFT_SIMD_(CONVERT_, type, v)

/* ---- Memory. Pointers need only a lane's alignment. Lanes that are off touch no memory, and load
 * as 0. Indices count elements. If a scatter repeats an index, the highest lane wins. ---- */

#define weft_simd_load(type, pointer) WEFT_SIMD_(LOAD_, type, pointer)
#define weft_simd_store(pointer, v) WEFT_SIMD_(STORE_, pointer, v)
#define weft_simd_load_masked(type, pointer, mask) WEFT_SIMD_(LOAD_MASKED_, type, pointer, mask)
#define weft_simd_store_masked(pointer, v, mask) WEFT_SIMD_(STORE_MASKED_, pointer, v, mask)
#define weft_simd_gather(type, base, indices) WEFT_SIMD_(GATHER_, type, base, indices)
#define weft_simd_scatter(base, indices, v) WEFT_SIMD_(SCATTER_, base, indices, v)
#define weft_simd_gather_masked(type, base, indices, mask) \
    WEFT_SIMD_(GATHER_MASKED_, type, base, indices, mask)
#define weft_simd_scatter_masked(base, indices, v, mask) \
    WEFT_SIMD_(SCATTER_MASKED_, base, indices, v, mask)

/* ---- Lane by lane ---- */

/* The mask of `a op b`, for two vectors and a comparison operator. Unlike the bare operator, GCC
 * keeps it in vector instructions when the type is wider than a register. */
#define weft_simd_compare(a, op, b) WEFT_SIMD_(COMPARE_, a, op, b)

/* a where the mask is on, and b elsewhere. */
#define weft_simd_select(mask, a, b) WEFT_SIMD_(SELECT_, mask, a, b)

/* As weft_min and weft_max: a, unless b is beyond it. */
#define weft_simd_min(a, b) WEFT_SIMD_(ZIP_, weft_min, a, b)
#define weft_simd_max(a, b) WEFT_SIMD_(ZIP_, weft_max, a, b)

/* ---- Across lanes ---- */

/* Lane l gets lane indices[l] of v, or of a followed by b. Indices wrap around. */
#define weft_simd_shuffle(v, indices) WEFT_SIMD_(SHUFFLE_, v, indices)
#define weft_simd_shuffle2(a, b, indices) WEFT_SIMD_(SHUFFLE2_, a, b, indices)

/* All lanes combined, in the lanes' type. The order is the same on every device: the upper half
 * joins the lower, until one lane is left. */
#define weft_simd_sum(v) WEFT_SIMD_(REDUCE_, weft_plus, v)
#define weft_simd_product(v) WEFT_SIMD_(REDUCE_, WEFT_TIMES_, v)
#define weft_simd_lowest(v) WEFT_SIMD_(REDUCE_, weft_min, v)
#define weft_simd_highest(v) WEFT_SIMD_(REDUCE_, weft_max, v)

/* A uint32_t with bit l set if lane l is on, and whether any or all are. */
#define weft_simd_bits(mask) WEFT_SIMD_(BITS_, mask)
#define weft_simd_any(mask) (weft_simd_bits(mask) != 0)
#define weft_simd_all(mask) WEFT_SIMD_(ALL_, mask)

#include <weft/kernel/target/simd_lanes.h>

#endif
