/* Half precision (IEEE binary16), for storage: convert to float to compute. Conversions round to
 * nearest, ties to even, keep subnormals, and give the same bits on every device. Each NaN becomes
 * the one quiet NaN. */
#ifndef WEFT_KERNEL_HALF_H
#define WEFT_KERNEL_HALF_H

#include <weft/kernel/bits.h>

typedef struct {
    uint16_t bits;
} weft_half;

/* Its limits, as floats. */
#define WEFT_HALF_MAX 65504.0F
#define WEFT_HALF_MIN 0x1p-14F
#define WEFT_HALF_TRUE_MIN 0x1p-24F
#define WEFT_HALF_EPSILON 0x1p-10F

/* A choice with no branch, so that loops of conversions vectorise. */
WEFT_INLINE uint32_t weft_either_(bool first, uint32_t a, uint32_t b) {
    return b ^ ((a ^ b) & (0U - first));
}

/* Each target's conversions. What they make of a NaN does not matter. */
#if WEFT_CUDA
WEFT_INLINE uint16_t weft_narrow_(float x) {
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}

WEFT_INLINE float weft_widen_(uint16_t bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}
#elif WEFT_OPENCL
WEFT_INLINE uint16_t weft_narrow_(float x) {
    uint16_t bits;
    vstore_half_rte(x, 0, (__private half *)&bits);
    return bits;
}

WEFT_INLINE float weft_widen_(uint16_t bits) {
    return vload_half(0, (const __private half *)&bits);
}
#elif defined(__aarch64__) || (defined(__clang__) && defined(__F16C__))
WEFT_INLINE uint16_t weft_narrow_(float x) {
    const __fp16 narrow = (__fp16)x;
    uint16_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

WEFT_INLINE float weft_widen_(uint16_t bits) {
    __fp16 narrow;
    memcpy(&narrow, &bits, sizeof bits);
    return narrow;
}
#else
/* GCC uses x86's instruction one value at a time, which is slower than this in vectors. */
WEFT_INLINE uint16_t weft_narrow_(float x) {
    const uint32_t bits = weft_bit_cast(uint32_t, x), size = bits & 0x7FFFFFFF;
    /* Floats from 0.5 up are as far apart as subnormal halves, so the sum does the rounding. */
    const uint32_t tiny = weft_bit_cast(uint32_t, weft_bit_cast(float, size) + 0.5F) - 0x3F000000;
    const uint32_t normal = (size - (112U << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
    const uint32_t narrow = weft_either_(size < 113U << 23, tiny, weft_min(normal, 0x7C00U));
    return (uint16_t)((bits >> 16 & 0x8000) | narrow);
}

WEFT_INLINE float weft_widen_(uint16_t bits) {
    const uint32_t size = bits & 0x7FFFU;
    const uint32_t tiny = weft_bit_cast(uint32_t, (float)(int32_t)size * WEFT_HALF_TRUE_MIN);
    const uint32_t normal = (size << 13) + weft_either_(size < 0x7C00, 112U << 23, 224U << 23);
    return weft_bit_cast(float, (bits & 0x8000U) << 16 | weft_either_(size < 0x400, tiny, normal));
}
#endif

/* The nearest half. From 65520 up that is infinity. */
WEFT_INLINE weft_half weft_half_from_float(float x) {
    const bool is_nan = (weft_bit_cast(uint32_t, x) & 0x7FFFFFFF) > 0x7F800000;
    const weft_half nearest = {(uint16_t)weft_either_(is_nan, 0x7E00, weft_narrow_(x))};
    return nearest;
}

/* The same, with a single rounding. */
WEFT_INLINE weft_half weft_half_from_double(double x) {
    /* The bits that a float has no room for leave a 1 in its last, which breaks false ties. */
    const uint64_t bits = weft_bit_cast(uint64_t, x), extra = (1U << 29) - 1;
    const uint64_t kept = (bits | ((bits & extra) + extra)) & ~extra;
    return weft_half_from_float((float)weft_bit_cast(double, kept));
}

/* The value, exactly, but a NaN's bits depend on the device. It is one instruction on a GPU. */
WEFT_INLINE float weft_half_to_float_any_nan(weft_half x) {
    return weft_widen_(x.bits);
}

/* The value, exactly. */
WEFT_INLINE float weft_half_to_float(weft_half x) {
    const uint32_t wide = weft_bit_cast(uint32_t, weft_widen_(x.bits));
    return weft_bit_cast(float, weft_either_((x.bits & 0x7FFF) > 0x7C00, 0x7FC00000, wide));
}

#endif
