/* Complex numbers for kernels and the host, laid out as C's double _Complex and float _Complex.
 * Each function has a single-precision twin with a final f, as in <complex.h>. */
#ifndef WEFT_KERNEL_COMPLEX_H
#define WEFT_KERNEL_COMPLEX_H

#include <weft/kernel.h>

typedef struct {
    double re, im;
} weft_c128;

typedef struct {
    float re, im;
} weft_c64;

#define WEFT_COMPLEX_FUNCTIONS_(type, real, f)                                        \
    WEFT_INLINE type weft_complex##f(real re, real im) {                              \
        const type z = {re, im};                                                      \
        return z;                                                                     \
    }                                                                                 \
    WEFT_INLINE type weft_cadd##f(type a, type b) {                                   \
        return weft_complex##f(a.re + b.re, a.im + b.im);                             \
    }                                                                                 \
    WEFT_INLINE type weft_csub##f(type a, type b) {                                   \
        return weft_complex##f(a.re - b.re, a.im - b.im);                             \
    }                                                                                 \
    WEFT_INLINE type weft_cmul##f(type a, type b) {                                   \
        return weft_complex##f(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); \
    }                                                                                 \
    WEFT_INLINE type weft_cscale##f(real s, type a) {                                 \
        return weft_complex##f(s * a.re, s * a.im);                                   \
    }                                                                                 \
    /* Smith's method, which never squares the divisor. */                            \
    WEFT_INLINE type weft_cdiv##f(type a, type b) {                                   \
        if (fabs(b.re) >= fabs(b.im)) {                                               \
            const real r = b.im / b.re, d = b.re + b.im * r;                          \
            return weft_complex##f((a.re + a.im * r) / d, (a.im - a.re * r) / d);     \
        }                                                                             \
        const real r = b.re / b.im, d = b.re * r + b.im;                              \
        return weft_complex##f((a.re * r + a.im) / d, (a.im * r - a.re) / d);         \
    }                                                                                 \
    WEFT_INLINE type weft_conj##f(type a) {                                           \
        return weft_complex##f(a.re, -a.im);                                          \
    }                                                                                 \
    /* The squared magnitude. */                                                      \
    WEFT_INLINE real weft_cnorm##f(type a) {                                          \
        return a.re * a.re + a.im * a.im;                                             \
    }                                                                                 \
    WEFT_INLINE real weft_cabs##f(type a) {                                           \
        return hypot(a.re, a.im);                                                     \
    }                                                                                 \
    WEFT_INLINE real weft_carg##f(type a) {                                           \
        return atan2(a.im, a.re);                                                     \
    }                                                                                 \
    WEFT_INLINE type weft_polar##f(real radius, real angle) {                         \
        return weft_complex##f(radius * cos(angle), radius * sin(angle));             \
    }                                                                                 \
    WEFT_INLINE type weft_cexp##f(type a) {                                           \
        return weft_polar##f(exp(a.re), a.im);                                        \
    }                                                                                 \
    WEFT_INLINE type weft_clog##f(type a) {                                           \
        return weft_complex##f(log(weft_cabs##f(a)), weft_carg##f(a));                \
    }                                                                                 \
    WEFT_INLINE type weft_cpow##f(type a, type b) {                                   \
        if (a.re == 0 && a.im == 0)                                                   \
            return weft_complex##f(b.re == 0 && b.im == 0, 0);                        \
        return weft_cexp##f(weft_cmul##f(b, weft_clog##f(a)));                        \
    }                                                                                 \
    WEFT_INLINE type weft_csqrt##f(type a) {                                          \
        const real large = sqrt(weft_cabs##f(a) / 2 + fabs(a.re) / 2);                \
        const real small = large == 0 ? 0 : fabs(a.im) / (2 * large);                 \
        return a.re >= 0 ? weft_complex##f(large, copysign(small, a.im))              \
                         : weft_complex##f(small, copysign(large, a.im));             \
    }                                                                                 \
    /* The identity for WEFT_REDUCE with weft_cadd. */                                \
    WEFT_INLINE type weft_czero##f(void) {                                            \
        return weft_complex##f(0, 0);                                                 \
    }

/* NOLINTBEGIN(performance-type-promotion-in-math-fn): devices overload these by type */
WEFT_COMPLEX_FUNCTIONS_(weft_c128, double, )
WEFT_COMPLEX_FUNCTIONS_(weft_c64, float, f)
/* NOLINTEND(performance-type-promotion-in-math-fn) */

#endif
