/* Arithmetic for modules that are written once and built for each scalar type.
 *
 * Such a module forwards SCALAR, names its functions and kernels T(name), and is included through
 * each_scalar.h. Its kernels take arrays as void pointers and factors as weft_c128, so that all
 * four have one signature, and the host picks one with FOR_SCALAR. */
#ifndef WEFT_SPARSE_SCALAR_H
#define WEFT_SPARSE_SCALAR_H

#include <weft/kernel/complex.h>
WEFT_EMBED("sparse/scalar.h")

#define T(name) WEFT_CAT_(name##_, SCALAR)
#define FOR_SCALAR(scalar, name)           \
    ((scalar) == WEFT_F64    ? name##_f64  \
     : (scalar) == WEFT_F32  ? name##_f32  \
     : (scalar) == WEFT_C128 ? name##_c128 \
                             : name##_c64)

#define scalar_t T(scalar)
#define IS_COMPLEX T(is_complex)
#define s_zero() s_narrow(weft_czero())
#define s_add(a, b) T(s_add)(a, b)
#define s_sub(a, b) T(s_sub)(a, b)
#define s_mul(a, b) T(s_mul)(a, b)
#define s_madd(a, b, c) s_add(s_mul(a, b), c) /* a b + c */
#define s_conj(a) T(s_conj)(a)
#define s_widen(a) T(s_widen)(a)       /* to weft_c128 */
#define s_narrow(a) T(s_narrow)(a)     /* from it */
#define s_inner(a, b) T(s_inner)(a, b) /* conj(a) b, as a weft_c128 */
#define s_norm2(a) s_inner(a, a).re
#define s_size(a) T(s_size)(a) /* the larger of |re| and |im|, as a double */
#define s_finite(a) T(s_finite)(a)
#define s_same(a, b) T(s_same)(a, b) /* bit for bit */

WEFT_INLINE uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A well-mixed word for each word. */
WEFT_INLINE uint64_t scramble(uint64_t z) {
    z = (z ^ (z >> 32)) * 0xD6E8FEB86659FD93U;
    z = (z ^ (z >> 32)) * 0xD6E8FEB86659FD93U;
    return z ^ (z >> 32);
}

/* A number in [-1, 1) that depends on its arguments alone. */
WEFT_INLINE double noise(int64_t index, int stream) {
    const uint64_t word = scramble((index + 1) * 0x9E3779B97F4A7C15U + stream);
    return (double)(int64_t)(word >> 11) * 0x1p-52 - 1;
}

#define REAL_SCALAR(s, type)                            \
    typedef type scalar_##s;                            \
    enum { is_complex_##s = 0 };                        \
    WEFT_INLINE type s_add_##s(type a, type b) {        \
        return a + b;                                   \
    }                                                   \
    WEFT_INLINE type s_sub_##s(type a, type b) {        \
        return a - b;                                   \
    }                                                   \
    WEFT_INLINE type s_mul_##s(type a, type b) {        \
        return a * b;                                   \
    }                                                   \
    WEFT_INLINE type s_conj_##s(type a) {               \
        return a;                                       \
    }                                                   \
    WEFT_INLINE weft_c128 s_widen_##s(type a) {         \
        return weft_complex(a, 0);                      \
    }                                                   \
    WEFT_INLINE type s_narrow_##s(weft_c128 a) {        \
        return (type)a.re;                              \
    }                                                   \
    WEFT_INLINE weft_c128 s_inner_##s(type a, type b) { \
        return weft_complex((double)a * b, 0);          \
    }                                                   \
    WEFT_INLINE double s_size_##s(type a) {             \
        return fabs((double)a);                         \
    }                                                   \
    WEFT_INLINE bool s_finite_##s(type a) {             \
        return fabs((double)a) <= DBL_MAX;              \
    }                                                   \
    WEFT_INLINE bool s_same_##s(type a, type b) {       \
        return bits_of(a) == bits_of(b);                \
    }

#define COMPLEX_SCALAR(s, type, real, f)                             \
    typedef type scalar_##s;                                         \
    enum { is_complex_##s = 1 };                                     \
    WEFT_INLINE type s_add_##s(type a, type b) {                     \
        return weft_cadd##f(a, b);                                   \
    }                                                                \
    WEFT_INLINE type s_sub_##s(type a, type b) {                     \
        return weft_csub##f(a, b);                                   \
    }                                                                \
    WEFT_INLINE type s_mul_##s(type a, type b) {                     \
        return weft_cmul##f(a, b);                                   \
    }                                                                \
    WEFT_INLINE type s_conj_##s(type a) {                            \
        return weft_conj##f(a);                                      \
    }                                                                \
    WEFT_INLINE weft_c128 s_widen_##s(type a) {                      \
        return weft_complex(a.re, a.im);                             \
    }                                                                \
    WEFT_INLINE type s_narrow_##s(weft_c128 a) {                     \
        return weft_complex##f((real)a.re, (real)a.im);              \
    }                                                                \
    WEFT_INLINE weft_c128 s_inner_##s(type a, type b) {              \
        return weft_cmul(weft_conj(s_widen_##s(a)), s_widen_##s(b)); \
    }                                                                \
    WEFT_INLINE double s_size_##s(type a) {                          \
        return weft_max(s_size_f64(a.re), s_size_f64(a.im));         \
    }                                                                \
    WEFT_INLINE bool s_finite_##s(type a) {                          \
        return s_finite_f64(a.re) && s_finite_f64(a.im);             \
    }                                                                \
    WEFT_INLINE bool s_same_##s(type a, type b) {                    \
        return s_same_f64(a.re, b.re) && s_same_f64(a.im, b.im);     \
    }

REAL_SCALAR(f64, double)
REAL_SCALAR(f32, float)
COMPLEX_SCALAR(c128, weft_c128, double, )
COMPLEX_SCALAR(c64, weft_c64, float, f)

#endif
