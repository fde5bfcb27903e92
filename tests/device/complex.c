/* Complex numbers in kernels, in both precisions, against <complex.h>. */
#include <weft/kernel/complex.h>
WEFT_MODULE(complex_numbers)

enum { RESULTS = 15, BEYOND_DIVISION = 6 };

/* clang-format off */
#define DEFINE_KERNEL(type, f)                                                                  \
    WEFT_KERNEL(evaluate##f, (const type *, pairs), (type *, all),                              \
                WEFT_REDUCE(type, total, weft_cadd##f, weft_czero##f)) {                        \
        WEFT_FOR(i) {                                                                           \
            const type a = pairs[2 * i], b = pairs[2 * i + 1];                                  \
            const type results[RESULTS] = {                                                     \
                weft_cadd##f(a, b), weft_csub##f(a, b), weft_conj##f(a), weft_csqrt##f(a),      \
                weft_complex##f(weft_cabs##f(a), 0), weft_cdiv##f(a, b), weft_cmul##f(a, b),    \
                weft_cscale##f(b.re, a), weft_complex##f(weft_cnorm##f(a), 0),                  \
                weft_complex##f(weft_carg##f(a), 0), weft_polar##f(a.re, b.im),                 \
                weft_cexp##f(a), weft_clog##f(a), weft_cpow##f(a, b),                           \
                weft_cpow##f(weft_czero##f(), weft_complex##f((float)(i % 2), 0))};             \
            for (int r = 0; r < RESULTS; ++r)                                                   \
                all[i * RESULTS + r] = results[r];                                              \
            weft_reduce(total, weft_cadd##f, a);                                                \
        }                                                                                       \
    }
/* clang-format on */
DEFINE_KERNEL(weft_c128, )
DEFINE_KERNEL(weft_c64, f)
WEFT_END_MODULE

#include "support/device_test.h"

#include <complex.h>

enum { N = 400 };

static void assert_near(double complex got, double complex wanted, double error, int result) {
    if (!(cabs(got - wanted) <= error))
        fail_msg("result %d is %.17g%+.17gi, not %.17g%+.17gi", result, creal(got), cimag(got),
                 creal(wanted), cimag(wanted));
}

static void compare(const double complex *pairs, const double complex *got, int results,
                    double epsilon) {
    for (int i = 0; i < N; ++i) {
        const double complex a = pairs[2 * i], b = pairs[2 * i + 1];
        const double complex wanted[RESULTS] = {a + b,
                                                a - b,
                                                conj(a),
                                                csqrt(a),
                                                cabs(a),
                                                a / b,
                                                a * b,
                                                creal(b) * a,
                                                a * conj(a),
                                                carg(a),
                                                creal(a) * cexp(I * cimag(b)),
                                                cexp(a),
                                                clog(a),
                                                cpow(a, b),
                                                i % 2 == 0};
        for (int r = 0; r < results; ++r) {
            /* A logarithm near 1 is small, but its error is not. */
            const double size = cabs(wanted[r]) + (wanted[r] == clog(a));
            assert_near(got[i * RESULTS + r], wanted[r], 64 * epsilon * size, r);
        }
    }
}

/* Random values that floats hold exactly, and both sides of each axis,
 * where the branch cuts lie. */
static double complex *samples(double scale) {
    double *parts = host_array(4 * N * sizeof *parts);
    for (int i = 0; i < 4 * N; ++i)
        parts[i] = ((double)(test_random(i) % 65536) - 32767.5) / 16384 * scale;
    for (int i = 0; i < 32; ++i)
        parts[4 * i + i % 2] = i & 2 ? -0.0 : 0.0;
    return (double complex *)parts;
}

static void check_doubles(double scale, int results) {
    const double complex *pairs = samples(scale);
    weft_c128 *out = device_array(sizeof *out * N * RESULTS), total;
    assert_ok(
        evaluate(test_queue, weft_range(N), to_device(pairs, 2 * N * sizeof *pairs), out, &total));
    compare(pairs, from_device(out, sizeof *out * N * RESULTS), results, DBL_EPSILON);
    double complex sum = 0;
    for (int i = 0; i < N; ++i)
        sum += pairs[2 * i];
    assert_near(total.re + I * total.im, sum, 0, RESULTS);
}

static void check_floats(double scale, int results) {
    const double complex *pairs = samples(scale);
    float complex narrow[2 * N];
    for (int i = 0; i < 2 * N; ++i)
        narrow[i] = (float complex)pairs[i];
    weft_c64 *out = device_array(sizeof *out * N * RESULTS);
    assert_ok(evaluatef(test_queue, weft_range(N), to_device(narrow, sizeof narrow), out, NULL));
    const float complex *got = from_device(out, sizeof *out * N * RESULTS);
    double complex *widened = host_array(sizeof *widened * N * RESULTS);
    for (int i = 0; i < N * RESULTS; ++i)
        widened[i] = got[i];
    compare(pairs, widened, results, FLT_EPSILON);
}

TEST(every_function_matches_the_c_library) {
    check_doubles(1, RESULTS);
    check_floats(1, RESULTS);
}

TEST(roots_magnitudes_and_quotients_survive_where_squares_would_not) {
    check_doubles(0x1p900, BEYOND_DIVISION);
    check_doubles(0x1p-900, BEYOND_DIVISION);
    check_floats(0x1p100, BEYOND_DIVISION);
    check_floats(0x1p-100, BEYOND_DIVISION);
}

DEVICE_TESTS(cmocka_unit_test(every_function_matches_the_c_library),
             cmocka_unit_test(roots_magnitudes_and_quotients_survive_where_squares_would_not))
