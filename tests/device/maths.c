/* Every <math.h> function that kernels have, against the host's libm, with double, float and int
 * arguments. Whatever those are, `sin` works in double and `sinf` in float, as in C. */
#include <weft/kernel.h>

#include <stdlib.h>
WEFT_MODULE(maths)

/* clang-format off */
/* Each function, its float twin, the error allowed in units of the last place (OpenCL's bound, or
 * CUDA's if that is looser) and its arguments. Names are spelt out, as devices rename them. */
#define FUNCTIONS(m)                                                                            \
    m(acos, acosf, 4, x) m(acosh, acoshf, 4, x) m(asin, asinf, 4, x) m(asinh, asinhf, 4, x)     \
    m(atan, atanf, 5, x) m(atanh, atanhf, 5, x) m(cbrt, cbrtf, 2, x) m(ceil, ceilf, 0, x)       \
    m(cos, cosf, 4, x) m(cosh, coshf, 4, x) m(erf, erff, 16, x) m(erfc, erfcf, 16, x)           \
    m(exp, expf, 3, x) m(exp2, exp2f, 3, x) m(expm1, expm1f, 3, x) m(fabs, fabsf, 0, x)         \
    m(floor, floorf, 0, x) m(lgamma, lgammaf, 16, x) m(log, logf, 3, x) m(log10, log10f, 3, x)  \
    m(log1p, log1pf, 2, x) m(log2, log2f, 3, x) m(logb, logbf, 0, x) m(rint, rintf, 0, x)       \
    m(round, roundf, 0, x) m(sin, sinf, 4, x) m(sinh, sinhf, 4, x) m(sqrt, sqrtf, 0, x)         \
    m(tan, tanf, 5, x) m(tanh, tanhf, 5, x) m(tgamma, tgammaf, 16, x) m(trunc, truncf, 0, x)    \
    m(nearbyint, nearbyintf, 0, x) m(atan2, atan2f, 6, x, y) m(copysign, copysignf, 0, x, y)    \
    m(fdim, fdimf, 0, x, y) m(fmax, fmaxf, 0, x, y) m(fmin, fminf, 0, x, y)                     \
    m(fmod, fmodf, 0, x, y) m(hypot, hypotf, 4, x, y) m(nextafter, nextafterf, 0, x, y)         \
    m(pow, powf, 16, x, y) m(remainder, remainderf, 0, x, y) m(fma, fmaf, 0, x, y, -x)          \
    m(ldexp, ldexpf, 0, x, 7) m(scalbn, scalbnf, 0, x, -9)                                      \
    m(frexp, frexpf, 0, x, &exponent) m(ilogb, ilogbf, 0, tame) m(lround, lroundf, 0, tame)     \
    m(llround, llroundf, 0, tame) m(lrint, lrintf, 0, tame) m(llrint, llrintf, 0, tame)

#define CALL(f, ff, ulps, ...) *out++ = (double)f(__VA_ARGS__), *out++ = (double)ff(__VA_ARGS__);
#define COUNT(...) +2
enum { OTHERS = 10, RESULTS = OTHERS FUNCTIONS(COUNT) };

/* `tame` is x where C defines the functions that give integers. */
#define DEFINE_EVALUATE(name, type)                                                             \
    WEFT_NOINLINE void name(type x, type y, double *out) {                                      \
        const type tame = x != 0 && x > -1000000000 && x < 1000000000 ? x : 1;                  \
        int exponent;                                                                           \
        double whole;                                                                           \
        float whole_float;                                                                      \
        FUNCTIONS(CALL)                                                                         \
        *out++ = modf(x, &whole), *out++ = modff(x, &whole_float);                              \
        *out++ = whole, *out++ = whole_float;                                                   \
        (void)frexp(tame, &exponent), *out++ = exponent;                                        \
        (void)frexpf(tame, &exponent), *out++ = exponent;                                       \
        *out++ = !!isnan(1.0F * x) + 2 * !!isinf(1.0F * x) + 4 * !!isfinite(1.0F * x);          \
        *out++ = x == x && signbit(1.0F * x);                                                   \
        *out++ = abs((int)tame) + (double)labs((long)tame * 1000000000);                        \
        *out++ = (double)llabs((long long)tame * 1000000000);                                   \
    }

/* clang-format on */

/* The arguments are converted on purpose. */
#if WEFT_HOST
#pragma GCC diagnostic ignored "-Wabsolute-value"
#endif
/* NOLINTBEGIN(performance-type-promotion-in-math-fn, misc-redundant-expression) */
DEFINE_EVALUATE(with_doubles, double)
DEFINE_EVALUATE(with_floats, float)
DEFINE_EVALUATE(with_ints, int)

WEFT_STATIC_ASSERT(sizeof(sqrt(2)) == 8 && sizeof(pow(2.0F, 2)) == 8 && sizeof(sinf(1.0)) == 4 &&
                       sizeof(lroundf(1)) == 8 && sizeof(ilogb(1)) == 4 && sizeof(abs(1)) == 4,
                   "results have C's types");
/* NOLINTEND(performance-type-promotion-in-math-fn, misc-redundant-expression) */

typedef enum { DOUBLES, FLOATS, INTS } argument_type;

static inline void evaluate(int type, double x, double y, double *out) {
    if (type == DOUBLES)
        with_doubles(x, y, out);
    else if (type == FLOATS)
        with_floats((float)x, (float)y, out);
    else
        with_ints((int)x, (int)y, out);
}

WEFT_KERNEL(evaluate_all, (int, type), (const double *, pairs), (double *, out)) {
    WEFT_FOR(i)
        evaluate(type, pairs[2 * i], pairs[2 * i + 1], out + i * RESULTS);
}
WEFT_END_MODULE

#include "support/device_test.h"

#define DESCRIBE(f, ff, ulps, ...) {#f, ulps}, {#ff, ulps},
static const struct {
    const char *name;
    int ulps;
} functions[RESULTS] = {FUNCTIONS(DESCRIBE)};

static bool agrees(int result, double got, double wanted) {
    if (isnan(wanted) || isnan(got))
        return isnan(wanted) && isnan(got);
    const char *name = functions[result].name ? functions[result].name : "";
    if (got == wanted) /* C lets fmin and fmax choose either zero */
        return !signbit(got) == !signbit(wanted) || strstr(name, "fmin") || strstr(name, "fmax");
    if (!functions[result].ulps || isinf(wanted))
        return false;
    /* lgamma has no relative bound near its zeros. libm is itself up to 4 units out. */
    const double least = strstr(name, "lgamma") ? 1 : result % 2 ? FLT_MIN : DBL_MIN;
    const double unit = fmax(fabs(wanted), least) * (result % 2 ? FLT_EPSILON : DBL_EPSILON);
    return fabs(got - wanted) <= (functions[result].ulps + 4) * unit;
}

static void check(argument_type type, const double *pairs, int n) {
    double *got = device_array(sizeof *got * n * RESULTS), wanted[RESULTS];
    assert_ok(evaluate_all(test_queue, weft_range(n), type, to_device(pairs, 2 * n * sizeof *pairs),
                           got));
    got = from_device(got, sizeof *got * n * RESULTS);
    bool failed[RESULTS] = {false}, any = false;
    for (int i = 0; i < n; ++i, got += RESULTS) {
        evaluate(type, pairs[2 * i], pairs[2 * i + 1], wanted);
        for (int r = 0; r < RESULTS; ++r)
            if (!failed[r] && !agrees(r, got[r], wanted[r])) {
                print_error("result %d, %s, of %.17g and %.17g is %.17g, not %.17g\n", r,
                            functions[r].name ? functions[r].name : "unnamed", pairs[2 * i],
                            pairs[2 * i + 1], got[r], wanted[r]);
                any = failed[r] = true;
            }
    }
    assert_false(any);
}

TEST(ordinary_arguments_of_each_type_match_libm) {
    enum { N = 600 };
    static const double scales[] = {1, 4, 25, 0.001};
    double pairs[2 * N];
    for (int i = 0; i < 2 * N; ++i)
        pairs[i] = ((double)test_random(i) * 0x1p-63 - 1) * scales[i / 2 % 4];
    check(DOUBLES, pairs, N);
    check(FLOATS, pairs, N);
    check(INTS, pairs, N);
}

TEST(zeros_ties_infinities_and_nans_match_libm) {
    const double values[] = {0, -0.0, 1,    -1,   0.5,    -0.5,     2.5,       -3.5,
                             2, -3,   1000, 1e20, -1e-20, INFINITY, -INFINITY, NAN};
    enum { COUNT = sizeof values / sizeof *values };
    double pairs[2 * COUNT * COUNT];
    for (int i = 0; i < COUNT * COUNT; ++i)
        pairs[2 * i] = values[i / COUNT], pairs[2 * i + 1] = values[i % COUNT];
    check(DOUBLES, pairs, COUNT * COUNT);
    check(FLOATS, pairs, COUNT * COUNT);
}

DEVICE_TESTS(cmocka_unit_test(ordinary_arguments_of_each_type_match_libm),
             cmocka_unit_test(zeros_ties_infinities_and_nans_match_libm))
