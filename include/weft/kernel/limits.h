/* Numeric limits by type, for code that is written for any integer type, float or double. Each is a
 * constant. WEFT_HIGHEST and WEFT_LOWEST, which count the infinities, are in <weft/kernel.h>. */
#ifndef WEFT_KERNEL_LIMITS_H
#define WEFT_KERNEL_LIMITS_H

#include <weft/kernel.h>

/* Whether the type is a floating one, and whether it has negative values. */
#define WEFT_IS_REAL(type) WEFT_FOLDED_(WEFT_IS_REAL_(type))
#define WEFT_IS_SIGNED(type) WEFT_FOLDED_(WEFT_IS_SIGNED_(type))

/* ---- Values of the type ---- */

/* The greatest and the least finite values. */
#define WEFT_FINITE_MAX(type) WEFT_LIMIT_(type, FLT_MAX, DBL_MAX, WEFT_HIGHEST(type))
#define WEFT_FINITE_MIN(type) WEFT_LIMIT_(type, -FLT_MAX, -DBL_MAX, WEFT_LOWEST(type))

/* The least positive value with full precision, and the least of all. 1 for integers. */
#define WEFT_NORMAL_MIN(type) WEFT_LIMIT_(type, FLT_MIN, DBL_MIN, 1)
#define WEFT_POSITIVE_MIN(type) WEFT_LIMIT_(type, 0x1p-149, 0x1p-1074, 1)

/* The gap between 1 and the next value. 0 for integers, which do not round. */
#define WEFT_EPSILON(type) WEFT_LIMIT_(type, FLT_EPSILON, DBL_EPSILON, 0)

/* ---- Counts, as ints ---- */

/* Binary digits, without the sign. */
#define WEFT_DIGITS(type) \
    WEFT_BY_KIND_(type, FLT_MANT_DIG, DBL_MANT_DIG, 8 * (int)sizeof(type) - WEFT_IS_SIGNED(type))

/* Decimal digits that always survive a trip through the type. 0.30103 is log10(2). */
#define WEFT_DIGITS10(type) ((int)((WEFT_DIGITS(type) - WEFT_IS_REAL(type)) * 30103 / 100000))

/* Decimal digits that tell all its values apart. */
#define WEFT_MAX_DIGITS10(type) ((int)(WEFT_DIGITS(type) * 30103 / 100000) + 1 + WEFT_IS_REAL(type))

/* The range of frexp's exponent over normal values. 0 for integers. */
#define WEFT_MIN_EXPONENT(type) WEFT_BY_KIND_(type, FLT_MIN_EXP, DBL_MIN_EXP, 0)
#define WEFT_MAX_EXPONENT(type) WEFT_BY_KIND_(type, FLT_MAX_EXP, DBL_MAX_EXP, 0)

#define WEFT_BY_KIND_(type, of_float, of_double, of_integer) \
    (!WEFT_IS_REAL(type) ? (of_integer) : sizeof(type) == 4 ? (of_float) : (of_double))
/* An integer never passes through a double, nor a double's limit through an integer. */
#define WEFT_LIMIT_(type, of_float, of_double, of_integer)                                      \
    ((type)WEFT_FOLDED_(WEFT_IS_REAL_(type) ? (type)WEFT_BY_KIND_(type, of_float, of_double, 0) \
                                            : (type)(of_integer)))

/* Lets C take an expression with floating operands as an integer constant. */
#if WEFT_CUDA
#define WEFT_FOLDED_(value) (value)
#else
#define WEFT_FOLDED_(value) (__builtin_constant_p(value) ? (value) : (value))
#endif

#endif
