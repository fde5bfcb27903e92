/* What devices get in place of the standard headers.
 *
 * The runtime adds `__c` to each name in the user's text that a device language reserves or
 * overloads (see reserved.c). So `sqrt` means the function below, which takes a double as C's
 * does, and a program may have a `dot` or a `local` of its own. */
#ifndef WEFT_KERNEL_LIBC_H
#define WEFT_KERNEL_LIBC_H

/* ---- stddef.h, stdint.h, inttypes.h ---- */

#ifndef NULL
#define NULL 0
#endif
typedef int64_t intmax_t, int_fast64_t, int_least64_t, int_fast32_t, int_fast16_t;
typedef uint64_t uintmax_t, uint_fast64_t, uint_least64_t, uint_fast32_t, uint_fast16_t;
typedef int64_t ssize_t;
typedef int32_t int_least32_t;
typedef uint32_t uint_least32_t;
typedef int16_t int_least16_t;
typedef uint16_t uint_least16_t;
typedef int8_t int_least8_t, int_fast8_t;
typedef uint8_t uint_least8_t, uint_fast8_t;

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807L - 1)
#define INT64_MAX 9223372036854775807L
#define UINT64_MAX 18446744073709551615UL
#define SIZE_MAX UINT64_MAX
#define UINTPTR_MAX UINT64_MAX
#define PTRDIFF_MAX INT64_MAX
#define INT8_C(value) value
#define UINT8_C(value) value
#define INT16_C(value) value
#define UINT16_C(value) value
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##L
#define UINT64_C(value) value##UL
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"

/* ---- limits.h, float.h ---- */

#define LLONG_MIN INT64_MIN
#define LLONG_MAX INT64_MAX
#define ULLONG_MAX UINT64_MAX
#if WEFT_CUDA /* OpenCL has these */
#define CHAR_BIT 8
#define SCHAR_MIN INT8_MIN
#define SCHAR_MAX INT8_MAX
#define UCHAR_MAX UINT8_MAX
#define CHAR_MIN INT8_MIN
#define CHAR_MAX INT8_MAX
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define USHRT_MAX UINT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define LONG_MIN INT64_MIN
#define LONG_MAX INT64_MAX
#define ULONG_MAX UINT64_MAX
#define FLT_RADIX 2
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define HUGE_VAL ((double)INFINITY)
#define HUGE_VALF INFINITY
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI 0.3183098861837907
#define M_2_PI (2 * M_1_PI)
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (M_SQRT2 / 2)
#endif

/* ---- math.h ---- */

/* Each name is pasted before anything can expand it: PoCL's built-ins are macros. */
#define WEFT_MATH_1_(f)                   \
    WEFT_INLINE double f##__c(double x) { \
        return f(x);                      \
    }                                     \
    WEFT_INLINE float f##f__c(float x) {  \
        return f(x);                      \
    }
#define WEFT_MATH_2_(f)                             \
    WEFT_INLINE double f##__c(double x, double y) { \
        return f(x, y);                             \
    }                                               \
    WEFT_INLINE float f##f__c(float x, float y) {   \
        return f(x, y);                             \
    }
#define WEFT_MATH_OTHERS_(real, f)                          \
    WEFT_INLINE real fma##f##__c(real x, real y, real z) {  \
        return fma(x, y, z);                                \
    }                                                       \
    WEFT_INLINE real ldexp##f##__c(real x, int exponent) {  \
        return ldexp(x, exponent);                          \
    }                                                       \
    WEFT_INLINE real scalbn##f##__c(real x, int exponent) { \
        return ldexp(x, exponent);                          \
    }                                                       \
    WEFT_INLINE real frexp##f##__c(real x, int *exponent) { \
        return frexp(x, exponent);                          \
    }                                                       \
    WEFT_INLINE real modf##f##__c(real x, real *whole) {    \
        return modf(x, whole);                              \
    }                                                       \
    WEFT_INLINE real nearbyint##f##__c(real x) {            \
        return rint(x);                                     \
    }                                                       \
    WEFT_INLINE int ilogb##f##__c(real x) {                 \
        return ilogb(x);                                    \
    }                                                       \
    WEFT_INLINE long lround##f##__c(real x) {               \
        return (long)round(x);                              \
    }                                                       \
    WEFT_INLINE long llround##f##__c(real x) {              \
        return (long)round(x);                              \
    }                                                       \
    WEFT_INLINE long lrint##f##__c(real x) {                \
        return (long)rint(x);                               \
    }                                                       \
    WEFT_INLINE long llrint##f##__c(real x) {               \
        return (long)rint(x);                               \
    }

/* clang-format off */
WEFT_MATH_1_(acos) WEFT_MATH_1_(acosh) WEFT_MATH_1_(asin) WEFT_MATH_1_(asinh) WEFT_MATH_1_(atan)
WEFT_MATH_1_(atanh) WEFT_MATH_1_(cbrt) WEFT_MATH_1_(ceil) WEFT_MATH_1_(cos) WEFT_MATH_1_(cosh)
WEFT_MATH_1_(erf) WEFT_MATH_1_(erfc) WEFT_MATH_1_(exp) WEFT_MATH_1_(exp2) WEFT_MATH_1_(expm1)
WEFT_MATH_1_(fabs) WEFT_MATH_1_(floor) WEFT_MATH_1_(lgamma) WEFT_MATH_1_(log) WEFT_MATH_1_(log10)
WEFT_MATH_1_(log1p) WEFT_MATH_1_(log2) WEFT_MATH_1_(logb) WEFT_MATH_1_(rint) WEFT_MATH_1_(round)
WEFT_MATH_1_(sin) WEFT_MATH_1_(sinh) WEFT_MATH_1_(sqrt) WEFT_MATH_1_(tan) WEFT_MATH_1_(tanh)
WEFT_MATH_1_(tgamma) WEFT_MATH_1_(trunc)
WEFT_MATH_2_(atan2) WEFT_MATH_2_(copysign) WEFT_MATH_2_(fdim) WEFT_MATH_2_(fmax) WEFT_MATH_2_(fmin)
WEFT_MATH_2_(fmod) WEFT_MATH_2_(hypot) WEFT_MATH_2_(nextafter) WEFT_MATH_2_(pow)
WEFT_MATH_2_(remainder)
WEFT_MATH_OTHERS_(double, )
WEFT_MATH_OTHERS_(float, f)

#define WEFT_CLASSIFY_(f) WEFT_INLINE int f##__c(double x) { return f(x) != 0; }
WEFT_CLASSIFY_(isnan) WEFT_CLASSIFY_(isinf) WEFT_CLASSIFY_(isfinite) WEFT_CLASSIFY_(signbit)

enum { FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL };
WEFT_INLINE int weft_classify_(double x, double least_normal) {
    return isnan(x) ? FP_NAN : isinf(x) ? FP_INFINITE : x == 0 ? FP_ZERO
         : fabs(x) < least_normal ? FP_SUBNORMAL : FP_NORMAL;
}
#define fpclassify__c(x) weft_classify_(x, sizeof(x) == sizeof(float) ? FLT_MIN : DBL_MIN)
#define isnormal__c(x) (fpclassify__c(x) == FP_NORMAL)

/* ---- stdlib.h, stdio.h, time.h, assert.h ---- */

WEFT_INLINE int abs__c(int x) { return x < 0 ? -x : x; }
WEFT_INLINE long labs__c(long x) { return x < 0 ? -x : x; }
WEFT_INLINE long llabs__c(long x) { return labs__c(x); }
/* clang-format on */

/* So that a header may declare the host's functions. */
typedef struct weft_file_ FILE;
typedef int64_t time_t, clock_t, off_t;

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((void)weft_assert(condition, "assertion failed: " #condition))
#endif

#endif
