/* Half precision on the device and the host: every value, and every boundary between two. */
#include <weft/kernel/half.h>
WEFT_MODULE(half_precision)

WEFT_KERNEL(widen_all, (float *, x)) {
    WEFT_FOR(i) {
        const weft_half h = {(uint16_t)i};
        x[i] = weft_half_to_float(h);
    }
}

WEFT_KERNEL(narrow, (const float *, x), (const double *, y), (weft_half *, out)) {
    WEFT_FOR(i) {
        out[2 * i] = weft_half_from_float(x[i]);
        out[2 * i + 1] = weft_half_from_double(y[i]);
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

enum { SIGN = 0x8000, INFINITE = 0x7C00, QUIET_NAN = 0x7E00 };

/* By the standard's formula, under which infinity is 65536. */
static double magnitude(int bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    return exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
}

static int nearest(double x) {
    if (isnan(x))
        return QUIET_NAN;
    int below = 0;
    for (int jump = 0x4000; jump; jump /= 2)
        below += below + jump < INFINITE && magnitude(below + jump) <= fabs(x) ? jump : 0;
    const double middle = (magnitude(below) + magnitude(below + 1)) / 2;
    return (signbit(x) ? SIGN : 0) | (below + (fabs(x) == middle ? below % 2 : fabs(x) > middle));
}

TEST(every_half_widens_exactly) {
    float *got = device_array(65536 * sizeof *got);
    assert_ok(widen_all(test_queue, weft_range(65536), got));
    got = from_device(got, 65536 * sizeof *got);
    for (int bits = 0; bits < 65536; ++bits) {
        const int size = bits & ~SIGN;
        const float value = size == INFINITE ? INFINITY : (float)magnitude(size);
        const float wanted = size > INFINITE ? NAN : bits & SIGN ? -value : value;
        const float on_host = weft_half_to_float((weft_half){(uint16_t)bits});
        assert_memory_equal(&got[bits], &wanted, sizeof wanted);
        assert_memory_equal(&on_host, &wanted, sizeof wanted);
    }
}

static void check_narrowing(const float *x, const double *y, int n) {
    weft_half *got = device_array(2 * n * sizeof *got);
    assert_ok(narrow(test_queue, weft_range(n), to_device(x, n * sizeof *x),
                     to_device(y, n * sizeof *y), got));
    got = from_device(got, 2 * n * sizeof *got);
    for (int i = 0; i < n; ++i) {
        const int of_float = nearest(x[i]), of_double = nearest(y[i]);
        assert_int_equal(got[2 * i].bits, of_float);
        assert_int_equal(got[2 * i + 1].bits, of_double);
        assert_int_equal(weft_half_from_float(x[i]).bits, of_float);
        assert_int_equal(weft_half_from_double(y[i]).bits, of_double);
    }
}

TEST(values_at_and_beside_every_tie_round_to_nearest_even) {
    enum { N = 8 * INFINITE };
    float *x = host_array(N * sizeof *x);
    double *y = host_array(N * sizeof *y);
    for (int i = 0; i < N; ++i) {
        const double exact = magnitude(i / 8), tie = (exact + magnitude(i / 8 + 1)) / 2;
        const double start = i % 4 ? tie : exact, towards[] = {exact, tie, 0, INFINITY};
        const int sign = i & 4 ? -1 : 1;
        x[i] = (float)sign * nextafterf((float)start, (float)towards[i % 4]);
        y[i] = sign * nextafter(start, towards[i % 4]);
    }
    check_narrowing(x, y, N);
}

TEST(any_bits_narrow_correctly) {
    enum { N = 20000 };
    float *x = host_array(N * sizeof *x);
    double *y = host_array(N * sizeof *y);
    for (int i = 0; i < N; ++i) {
        x[i] = weft_bit_cast(float, (uint32_t)test_random(i));
        y[i] = weft_bit_cast(double, test_random(i));
    }
    y[0] = x[0] = INFINITY, y[1] = x[1] = -INFINITY, y[2] = x[2] = -NAN;
    x[3] = FLT_MAX, y[3] = DBL_MAX;
    x[4] = weft_bit_cast(float, 0x7F800001), y[4] = weft_bit_cast(double, 0x7FF0000000000001);
    check_narrowing(x, y, N);
}

TEST(the_limits_are_those_of_the_format) {
    assert_true(WEFT_HALF_MAX == magnitude(INFINITE - 1) && WEFT_HALF_MIN == magnitude(0x400));
    assert_true(WEFT_HALF_TRUE_MIN == magnitude(1) && 1 + WEFT_HALF_EPSILON == magnitude(0x3C01));
}

DEVICE_TESTS(cmocka_unit_test(every_half_widens_exactly),
             cmocka_unit_test(values_at_and_beside_every_tie_round_to_nearest_even),
             cmocka_unit_test(any_bits_narrow_correctly),
             cmocka_unit_test(the_limits_are_those_of_the_format))
