/* A device's limits by type, and its <limits.h>, <float.h> and <math.h> constants, against the
 * host's standard headers. */
#include <weft/kernel/limits.h>
WEFT_MODULE(limits)

/* clang-format off */
/* Each type, with its least and greatest values and its binary and decimal digits. */
#define INTEGERS(m)                                                                 \
    m(int8_t, INT8_MIN, INT8_MAX, 7, 2) m(uint8_t, 0, UINT8_MAX, 8, 2)              \
    m(int16_t, INT16_MIN, INT16_MAX, 15, 4) m(uint16_t, 0, UINT16_MAX, 16, 4)       \
    m(int32_t, INT32_MIN, INT32_MAX, 31, 9) m(uint32_t, 0, UINT32_MAX, 32, 9)       \
    m(int64_t, INT64_MIN, INT64_MAX, 63, 18) m(uint64_t, 0, UINT64_MAX, 64, 19)     \
    m(long long, LLONG_MIN, LLONG_MAX, 63, 18) m(size_t, 0, SIZE_MAX, 64, 19)

#define INTEGER_LIMITS(type, ...)                                                               \
    (uint64_t)WEFT_FINITE_MIN(type), (uint64_t)WEFT_LOWEST(type), WEFT_FINITE_MAX(type),        \
    WEFT_HIGHEST(type), WEFT_NORMAL_MIN(type), WEFT_POSITIVE_MIN(type), WEFT_EPSILON(type),     \
    WEFT_DIGITS(type), WEFT_DIGITS10(type), WEFT_MAX_DIGITS10(type), WEFT_MAX_EXPONENT(type),   \
    WEFT_IS_SIGNED(type), WEFT_IS_REAL(type), sizeof(WEFT_FINITE_MAX(type)),
#define INTEGER_FACTS(type, least, most, digits, digits10)                                      \
    (uint64_t)(least), (uint64_t)(least), most, most, 1, 1, 0, digits, digits10, digits10 + 1,  \
    0, (least) != 0, 0, sizeof(type),

#define REAL_LIMITS(type)                                                                       \
    WEFT_FINITE_MIN(type), WEFT_FINITE_MAX(type), WEFT_LOWEST(type), WEFT_HIGHEST(type),        \
    WEFT_NORMAL_MIN(type), WEFT_POSITIVE_MIN(type), WEFT_EPSILON(type), WEFT_DIGITS(type),      \
    WEFT_DIGITS10(type), WEFT_MAX_DIGITS10(type), WEFT_MIN_EXPONENT(type),                      \
    WEFT_MAX_EXPONENT(type), WEFT_IS_SIGNED(type), WEFT_IS_REAL(type), sizeof(WEFT_EPSILON(type)),
#define REAL_FACTS(type, P)                                                                     \
    -P##_MAX, P##_MAX, -INFINITY, INFINITY, P##_MIN, P##_TRUE_MIN, P##_EPSILON, P##_MANT_DIG,   \
    P##_DIG, P##_DECIMAL_DIG, P##_MIN_EXP, P##_MAX_EXP, 1, 1, sizeof(type),

#define WORD(value) (uint64_t)(value), sizeof(value),
#define STANDARD_INTEGERS                                                                       \
    WORD(CHAR_BIT) WORD(SCHAR_MIN) WORD(SCHAR_MAX) WORD(UCHAR_MAX) WORD(SHRT_MIN) WORD(SHRT_MAX) \
    WORD(USHRT_MAX) WORD(INT_MIN) WORD(INT_MAX) WORD(UINT_MAX) WORD(LONG_MIN) WORD(LONG_MAX)    \
    WORD(ULONG_MAX) WORD(LLONG_MIN) WORD(LLONG_MAX) WORD(ULLONG_MAX) WORD(INT8_MIN)             \
    WORD(INT8_MAX) WORD(UINT8_MAX) WORD(INT16_MIN) WORD(INT16_MAX) WORD(UINT16_MAX)             \
    WORD(INT32_MIN) WORD(INT32_MAX) WORD(UINT32_MAX) WORD(INT64_MIN) WORD(INT64_MAX)            \
    WORD(UINT64_MAX) WORD(SIZE_MAX) WORD(UINTPTR_MAX) WORD(PTRDIFF_MAX) WORD(INT64_C(1))        \
    WORD(UINT64_C(1)) WORD(UINT32_C(1))
#define STANDARD_REALS                                                                          \
    FLT_RADIX, FLT_DIG, FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP, FLT_EPSILON, FLT_MIN, FLT_MAX,  \
    DBL_DIG, DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP, DBL_EPSILON, DBL_MIN, DBL_MAX, HUGE_VAL,   \
    HUGE_VALF, INFINITY, M_E, M_LOG2E, M_LOG10E, M_LN2, M_LN10, M_PI, M_PI_2, M_PI_4, M_1_PI,   \
    M_2_PI, M_2_SQRTPI, M_SQRT2, M_SQRT1_2
/* clang-format on */

WEFT_STATIC_ASSERT(WEFT_DIGITS(float) == 24 && WEFT_DIGITS10(int) == 9, "counts are constants");
WEFT_STATIC_ASSERT(sizeof(char[WEFT_FINITE_MAX(uint8_t)]) == 255, "so are the limits of integers");

WEFT_KERNEL(list_limits, (uint64_t *, integers), (double *, reals)) {
    WEFT_FOR(i) {
        const uint64_t own_integers[] = {INTEGERS(INTEGER_LIMITS) STANDARD_INTEGERS};
        const double own_reals[] = {REAL_LIMITS(float) REAL_LIMITS(double) STANDARD_REALS};
        memcpy(integers, own_integers, sizeof own_integers);
        memcpy(reals, own_reals, sizeof own_reals);
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

TEST(limits_are_the_hosts) {
    const uint64_t integers[] = {INTEGERS(INTEGER_FACTS) STANDARD_INTEGERS};
    const double reals[] = {REAL_FACTS(float, FLT) REAL_FACTS(double, DBL) STANDARD_REALS};
    uint64_t *got_integers = device_array(sizeof integers);
    double *got_reals = device_array(sizeof reals);
    assert_ok(list_limits(test_queue, weft_range(1), got_integers, got_reals));
    assert_memory_equal(from_device(got_integers, sizeof integers), integers, sizeof integers);
    assert_memory_equal(from_device(got_reals, sizeof reals), reals, sizeof reals);
}

DEVICE_TESTS(cmocka_unit_test(limits_are_the_hosts))
