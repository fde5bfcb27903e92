/* The C that programs are written in means on every device what it means on the host. Each probe
 * is an ordinary function, called once in a kernel and once directly. */
#include <assert.h>
#include <stdalign.h>
#include <stdlib.h>

#include <weft/kernel.h>
WEFT_MODULE(language)

static const double weights[2][3] = {{0.25, 0.5, 0.25}, {-1, 0, 1}};
static const struct {
    char letter;
    short value;
} numerals[] = {{'I', 1}, {'V', 5}, {'X', 10}};

static inline double first_of(const double values[static 1]) {
    return *values;
}

static inline double last_of(const double[][3], int, const double *const rows[1]);
static inline double last_of(const double matrix[][3], int row, const double *const rows[1]) {
    return matrix[row][2] + rows[0][2];
}

static inline double tables(int n) {
    static const int primes[] = {2, 3, 5, 7, 11};
    const int squares[] = {0, 1, 4, 9};
    const double own[] = {1, 2, 4}, *rows[] = {own};
    return first_of(own) + last_of(weights, n % 2, rows) + first_of(&weights[n % 2][n % 3]) +
           primes[n % 5] * squares[n % 4] + numerals[n % 3].letter * numerals[n % 3].value;
}

typedef enum { SOLID, LIQUID = 5, GAS } phase;
typedef struct particle particle;
struct particle {
    struct {
        float x, y;
    } at;
    union {
        float mass;
        uint32_t bits;
    };
    unsigned charge;
    phase state;
    _Bool alive;
    alignas(16) char tag[3];
};
_Static_assert(sizeof(particle) == 48 && offsetof(particle, tag) == 32, "as on the host");

static inline void heat(particle *restrict p, const float *restrict amount) {
    switch (p->state) {
    case SOLID:
        p->state = LIQUID;
        break;
    default:
        p->state = GAS;
        p->at.y += *amount;
    }
}

static inline double structs(int n) {
    particle p = {.at = {1, 2}, .charge = 5, .state = n % 2 ? SOLID : LIQUID}, copy;
    const float amount = (float)n;
    p.mass = amount;
    p.alive = n & 2;
    heat(&p, &amount);
    memset(&copy, 0, sizeof copy);
    memcpy(&copy, &p, sizeof p);
    return (double)copy.bits + copy.at.y + copy.charge + copy.state + copy.alive;
}

/* Keywords, types and built-in functions of C++, CUDA or OpenCL. */
typedef struct {
    float x, y, z;
} float3;
typedef struct {
    int class, private, length;
} dim3;
#define min(a, b) ((a) < (b) ? (a) : (b))

static inline float dot(float3 this, float3 new) {
    return this.x * new.x + this.y *new.y + this.z *new.z;
}

static inline int atomic_add(int norm, int mad24) {
    return norm - mad24;
}

static inline double reserved_names(int n) {
    const float3 local = {1, 2, (float)n};
    const dim3 global = {n, 2, 3};
    const int kernel = min(n, 4), half = global.class / 2, template = global.private;
    const int xor = n ^ 3, not = !n;
    return dot(local, local) + (float)(kernel + half + template + atomic_add(xor, not ));
}

static inline double integers(int n) {
    const unsigned long long wrapped = 0xffffffffffffffffULL * (unsigned long long)n >> 40;
    const long long int shifted = (1LL << 40) * -n;
    register const signed char narrow = (signed char)(n * 50);
    assert(n >= 0);
    const long rounded = -n / 3 + -n % 3 + abs(-n) / -2 + labs(-n);
    return (double)wrapped + (double)(shifted + narrow + rounded + (LLONG_MAX >> 50)) +
           (double)sizeof(long long) + (double)(ptrdiff_t)UINT16_MAX;
}

/* C converts these arguments to double, where the device languages would pick an overload. */
/* NOLINTBEGIN(performance-type-promotion-in-math-fn) */
static inline double conversions(int n) {
    int exponent;
    const double mantissa = frexp(n, &exponent);
    return sqrt(n * n) + fabs((float)-n) + fmax(n, 2.5F) + floor(n / 4.0) + mantissa + exponent +
           (double)(sizeof sqrt(2.0F) + sizeof sqrtf(2)) + (double)lround(n * 0.5) +
           (isnan(NAN) != 0) + (isfinite(HUGE_VAL) != 0) + (M_PI > 3) + (isnormal((double)n) != 0) +
           2 * (fpclassify(DBL_MIN / (n + 1)) == FP_SUBNORMAL) + DBL_EPSILON * 0x1p52;
}
/* NOLINTEND(performance-type-promotion-in-math-fn) */

static inline double control_flow(int n) {
    int steps = 0;
    do {
        if (n < 2)
            goto done;
        n = n % 2 ? 3 * n + 1 : n / 2;
    } while (++steps < 100);
done:
    return steps;
}

enum { PROBES = 6 };
static inline void probe(int n, double out[PROBES]) {
    out[0] = tables(n), out[1] = structs(n), out[2] = reserved_names(n);
    out[3] = integers(n), out[4] = conversions(n), out[5] = control_flow(n);
}

WEFT_KERNEL(run_probes, (double *restrict, out)) {
    WEFT_FOR(i)
        probe((int)i, out + i * PROBES);
}

/* The most parameters, of every size. Its name and some of theirs are reserved too. */
WEFT_KERNEL(step, (char, a), (double, b), (short, c), (particle, d), (bool, e), (long long, f),
            (phase, g), (float3, h), (uint8_t, k), (const float, l), (size_t, m),
            (const void *, none), (const phase *, phases), (int, local), (int, new), (int, plan),
            (int, tile), (int, arguments), (int, shared), (double *, out)) {
    WEFT_FOR(i)
        out[i] = a + b + c + d.at.y + d.tag[2] + e + (double)f + g + h.z + k + l + (double)m +
                 !none + *phases + local + new + plan + tile + arguments + shared;
}
WEFT_END_MODULE

#include "support/device_test.h"

TEST(probes_give_the_hosts_answers) {
    enum { N = 60 };
    double *out = device_array(sizeof(double[N][PROBES])), expected[PROBES];
    assert_ok(run_probes(test_queue, weft_range(N), out));
    out = from_device(out, sizeof(double[N][PROBES]));
    for (int n = 0; n < N; ++n) {
        probe(n, expected);
        for (int p = 0; p < PROBES; ++p)
            if (out[n * PROBES + p] != expected[p])
                fail_msg("probe %d of %d: %.17g, not %.17g", p, n, out[n * PROBES + p],
                         expected[p]);
    }
}

TEST(twenty_arguments_arrive) {
    const particle d = {.at.y = 8, .tag[2] = 16};
    const phase gas = GAS;
    double *out = device_array(sizeof *out);
    assert_ok(step(test_queue, weft_range(1), 1, 0.5, -300, d, true, 1LL << 40, LIQUID,
                   (float3){0, 0, 64}, 200, 0.25F, 1 << 12, NULL, to_device(&gas, sizeof gas), 1000,
                   2000, 4000, 8000, 16000, 32000, out));
    assert_true(*(double *)from_device(out, sizeof *out) ==
                1.5 - 300 + 24 + 1 + 0x1p40 + LIQUID + 64 + 200.25 + 4096 + 1 + GAS + 63000);
}

DEVICE_TESTS(cmocka_unit_test(probes_give_the_hosts_answers),
             cmocka_unit_test(twenty_arguments_arrive))
