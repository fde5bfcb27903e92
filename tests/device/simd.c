/* Vectors of every type of lane and every length, against serial C. */
#include <weft/kernel/simd.h>
WEFT_MODULE(simd)

/* A case has two vectors of values and one of indices. Its results are a vector for each of: */
/* clang-format off */
enum {
    SUM, DIFFERENCE, PRODUCT, QUOTIENT, NEGATED, SCALED, UPDATED, LESS, AT_LEAST, EQUAL, COMPARED,
    BROADCAST, PROGRESSION, SELECTED, LEAST, MOST, SHUFFLED, SHUFFLED2, TAIL, STORED, GATHERED,
    GATHERED_SOME, SCATTERED, SCATTERED_SOME, CONVERTED, ACROSS, EXTREMES, VOTES,
    REMAINDER, BITWISE, SHIFTED, RESULTS
};

#define PUT(result, ...) weft_simd_store(out + (result) * n, __VA_ARGS__)
#define PUT_MASK(vector, result, ...) PUT(result, weft_simd_convert(vector, -(__VA_ARGS__)))

#define INTEGER_RESULTS                             \
    PUT(REMAINDER, a % b);                          \
    PUT(BITWISE, (a & b) ^ (~a | 5));               \
    PUT(SHIFTED, ((a & 7) << (b & 3)) ^ (a >> 2));
#define REAL_RESULTS

#define DEFINE_KERNEL(name, mask_name, lane, kind, lanes)                                       \
    WEFT_STATIC_ASSERT(sizeof(name##x##lanes) == lanes * sizeof(lane), "the size");             \
    typedef struct { char before; name##x##lanes v; } name##_placed##lanes;                     \
    WEFT_STATIC_ASSERT(offsetof(name##_placed##lanes, v) == weft_min(16, lanes * sizeof(lane)), \
                       "the alignment");                                                        \
    WEFT_KERNEL(name##_run##lanes, (const lane *, values), (const int32_t *, all_indices),      \
                (lane *, all_out)) {                                                            \
        WEFT_FOR(i) {                                                                           \
            enum { n = lanes };                                                                 \
            typedef name##x##lanes vector;                                                      \
            const lane *in = values + 2 * n * i;                                                \
            lane *out = all_out + RESULTS * n * i;                                              \
            const vector a = weft_simd_load(vector, in), b = weft_simd_load(vector, in + n);    \
            const weft_i32x##lanes index = weft_simd_load(weft_i32x##lanes, all_indices + n * i); \
            const mask_name##x##lanes less = a < b;                                             \
            vector v = a;                                                                       \
            v += b, v *= 2, v[1] = b[0];                                                        \
            PUT(SUM, a + b), PUT(DIFFERENCE, a - b), PUT(PRODUCT, a * b), PUT(QUOTIENT, a / b); \
            PUT(NEGATED, -a), PUT(SCALED, 2 * a - in[1]), PUT(UPDATED, v);                      \
            PUT_MASK(vector, LESS, less), PUT_MASK(vector, AT_LEAST, a >= 3);                   \
            PUT_MASK(vector, EQUAL, a == b);                                                    \
            PUT_MASK(vector, COMPARED, weft_simd_compare(a, >, b));                             \
            PUT(BROADCAST, weft_simd_broadcast(vector, in[0]));                                 \
            PUT(PROGRESSION, weft_simd_progression(vector, i % 50, i % 5));                     \
            PUT(SELECTED, weft_simd_select(index & 2, a, weft_simd_select(a <= b, b, v)));      \
            PUT(LEAST, weft_simd_min(a, b)), PUT(MOST, weft_simd_max(a, b));                    \
            PUT(SHUFFLED, weft_simd_shuffle(a, index));                                         \
            PUT(SHUFFLED2, weft_simd_shuffle2(a, b, index));                                    \
            PUT(TAIL, weft_simd_load_masked(vector, in + 1,                                     \
                                            weft_simd_first(mask_name##x##lanes, i % 20 - 2))); \
            weft_simd_store_masked(out + STORED * n, a, a != b);                                \
            PUT(GATHERED, weft_simd_gather(vector, in + n, (index & (2 * n - 1)) - (int)n));    \
            PUT(GATHERED_SOME, weft_simd_gather_masked(vector, in, index & (n - 1), less));     \
            weft_simd_scatter(out + SCATTERED * n, index & (n - 1), a);                         \
            weft_simd_scatter_masked(out + SCATTERED_SOME * n, index & (n - 1), a, less);       \
            PUT(CONVERTED, weft_simd_convert(vector, index));                                   \
            out[ACROSS * n] = weft_simd_sum(a), out[ACROSS * n + 1] = weft_simd_product(b);     \
            out[EXTREMES * n] = weft_simd_lowest(a);                                            \
            out[EXTREMES * n + 1] = weft_simd_highest(a);                                       \
            out[VOTES * n] = (lane)(weft_simd_bits(less) % 127);                                \
            out[VOTES * n + 1] = (lane)(weft_simd_any(less) + 2 * weft_simd_all(less));         \
            kind##_RESULTS                                                                      \
        }                                                                                       \
    }

#define EACH_LANE(m)                            \
    m(weft_i8, weft_i8, int8_t, INTEGER)        \
    m(weft_u8, weft_i8, uint8_t, INTEGER)       \
    m(weft_i16, weft_i16, int16_t, INTEGER)     \
    m(weft_u16, weft_i16, uint16_t, INTEGER)    \
    m(weft_i32, weft_i32, int32_t, INTEGER)     \
    m(weft_u32, weft_i32, uint32_t, INTEGER)    \
    m(weft_i64, weft_i64, int64_t, INTEGER)     \
    m(weft_u64, weft_i64, uint64_t, INTEGER)    \
    m(weft_f32, weft_i32, float, REAL)          \
    m(weft_f64, weft_i64, double, REAL)
#define DEFINE_KERNELS(...)                                         \
    DEFINE_KERNEL(__VA_ARGS__, 2) DEFINE_KERNEL(__VA_ARGS__, 4)     \
    DEFINE_KERNEL(__VA_ARGS__, 8) DEFINE_KERNEL(__VA_ARGS__, 16)
EACH_LANE(DEFINE_KERNELS)
/* clang-format on */

typedef struct {
    char tag;
    weft_f64x8 v;
} tagged;

static inline weft_f64x8 cubed(weft_f64x8 v) {
    return v * v * v;
}

WEFT_KERNEL(pass_around, (char, tag), (weft_f64x8, v), (tagged *, out), (weft_u32x4 *, bits),
            (int *, evaluations)) {
    WEFT_FOR(i) {
        out[i].tag = tag;
        out[i].v = cubed(v + (double)i);
        bits[i] = (weft_u32x4)weft_simd(weft_f32x4, 1, -2, 0.5F, -0.0F);
        int calls = 0;
        const weft_i32x4 one = weft_simd_broadcast(weft_i32x4, ++calls);
        evaluations[i] =
            weft_simd_sum(weft_simd_max(one * ++calls, one)) + 100 * weft_simd_lanes(v);
    }
}

/* Lanes that are off point far outside memory. */
WEFT_KERNEL(double_all, (float *, x), (int64_t, n)) {
    WEFT_FOR(i) {
        const weft_i32x16 on = weft_simd_first(weft_i32x16, n - 16 * i);
        const weft_i64x16 near = weft_simd_progression(weft_i64x16, 16 * i, 1);
        const weft_i64x16 index = weft_simd_select(on, near, near + ((int64_t)1 << 44));
        const weft_f32x16 v = weft_simd_load_masked(weft_f32x16, x + 16 * i, on) +
                              weft_simd_gather_masked(weft_f32x16, x, index, on);
        weft_simd_store_masked(x + 16 * i, v, on);
        weft_simd_scatter_masked(x, index, v, on);
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

enum { CASES = 300 };

/* Unsigned lanes wrap, so they get any bits. Signed ones stay small enough not to overflow. */
#define SAMPLE(lane, bits, limit)                                                  \
    (WEFT_IS_REAL_(lane)     ? (lane)((double)((bits) % 2001) / 300 - 3.3)         \
     : WEFT_IS_SIGNED_(lane) ? (lane)((int)((bits) % (2 * (limit) + 1)) - (limit)) \
                             : (lane)(bits))

/* clang-format off */
#define INTEGER_REFERENCE(lane)                                 \
    out[REMAINDER * n + l] = (lane)(x % y);                     \
    out[BITWISE * n + l] = (lane)((x & y) ^ (~x | 5));          \
    out[SHIFTED * n + l] = (lane)(((x & 7) << (y & 3)) ^ (x >> 2));
#define REAL_REFERENCE(lane)

#define DEFINE_TEST(name, mask_name, lane, kind)                                                \
    static void name##_reference(int n, int i, const lane *a, const int32_t *index, lane *out) {\
        const lane *b = a + n;                                                                  \
        lane sums[16] = {0}, products[16] = {0}, lowest = a[0], highest = a[0];                 \
        uint32_t bits = 0;                                                                      \
        for (int l = 0; l < n; ++l) {                                                           \
            const lane x = sums[l] = a[l], y = products[l] = b[l];                              \
            const lane updated = l == 1 ? b[0] : (lane)((x + y) * 2);                           \
            const int at = index[l] & (n - 1), of_both = index[l] & (2 * n - 1);                \
            const lane wanted[] = {                                                             \
                x + y, x - y, 1U * x * y, x / y, -x, 2 * x - a[1], updated, x < y, x >= 3, x == y, \
                x > y, a[0], i % 50 + l * (i % 5), index[l] & 2 ? x : x <= y ? y : updated,     \
                y < x ? y : x, y > x ? y : x, a[at], a[of_both], l < i % 20 - 2 ? a[l + 1] : 0, \
                x != y ? x : 0, a[of_both], x < y ? a[at] : 0};                                 \
            for (int result = 0; result < SCATTERED; ++result)                                  \
                out[result * n + l] = wanted[result];                                           \
            out[SCATTERED * n + at] = x;                                                        \
            if (x < y)                                                                          \
                out[SCATTERED_SOME * n + at] = x;                                               \
            out[CONVERTED * n + l] = (lane)index[l];                                            \
            lowest = x < lowest ? x : lowest, highest = x > highest ? x : highest;              \
            bits |= (uint32_t)(x < y) << l;                                                     \
            kind##_REFERENCE(lane)                                                              \
        }                                                                                       \
        for (int left = n / 2; left; left /= 2)                                                 \
            for (int l = 0; l < left; ++l) {                                                    \
                sums[l] += sums[l + left];                                                      \
                products[l] = (lane)(1U * products[l] * products[l + left]);                    \
            }                                                                                   \
        out[ACROSS * n] = sums[0], out[ACROSS * n + 1] = products[0];                           \
        out[EXTREMES * n] = lowest, out[EXTREMES * n + 1] = highest;                            \
        out[VOTES * n] = (lane)(bits % 127);                                                    \
        out[VOTES * n + 1] = (lane)((bits != 0) + 2 * (bits + 1 == 1U << n));                   \
    }                                                                                           \
    TEST(name##_matches_serial_code) {                                                          \
        __typeof__(name##_run2) *const kernels[] = {name##_run2, name##_run4, name##_run8,      \
                                                    name##_run16};                              \
        lane values[CASES * 32] = {0};                                                          \
        int32_t indices[CASES * 16] = {0};                                                      \
        for (int k = 0, n = 2; k < 4; ++k, n *= 2) {                                            \
            for (int e = 0; e < CASES * n; ++e) {                                               \
                lane *a = &values[e / n * 2 * n + e % n], *b = a + n;                           \
                *b = SAMPLE(lane, test_random(3 * e), 3);                                       \
                *b += *b == 0;                                                                  \
                *a = e % 7 ? SAMPLE(lane, test_random(3 * e + 1), 11) : *b;                     \
                *a = e / n % 9 ? *a : (lane)(*b - 1);                                           \
                indices[e] = (int32_t)(test_random(3 * e + 2) % 200) - 100;                     \
            }                                                                                   \
            const size_t bytes = sizeof(lane) * CASES * RESULTS * n;                            \
            lane *got = device_array(bytes), *wanted = host_array(bytes);                       \
            assert_ok(kernels[k](test_queue, weft_range(CASES), to_device(values, sizeof values), \
                                 to_device(indices, sizeof indices), got));                     \
            for (int i = 0; i < CASES; ++i)                                                     \
                name##_reference(n, i, values + 2 * n * i, indices + n * i,                     \
                                 wanted + RESULTS * n * i);                                     \
            compare(from_device(got, bytes), wanted, n, sizeof(lane));                          \
        }                                                                                       \
    }
/* clang-format on */

static void compare(const char *got, const void *wanted, int n, size_t lane_bytes) {
    const size_t bytes = n * lane_bytes;
    for (int at = 0; at < CASES * RESULTS; ++at)
        if (memcmp(got + at * bytes, (const char *)wanted + at * bytes, bytes) != 0)
            fail_msg("with %d lanes, result %d of case %d differs", n, at % RESULTS, at / RESULTS);
}

EACH_LANE(DEFINE_TEST)

TEST(vectors_pass_as_arguments_members_and_to_helpers) {
    tagged *out = device_array(3 * sizeof *out);
    weft_u32x4 *bits = device_array(3 * sizeof *bits);
    int *evaluations = device_array(3 * sizeof *evaluations);
    assert_ok(pass_around(test_queue, weft_range(3), 'w', weft_simd_progression(weft_f64x8, 1, 0.5),
                          out, bits, evaluations));
    out = from_device(out, 3 * sizeof *out);
    for (int i = 0; i < 3; ++i) {
        assert_int_equal(out[i].tag, 'w');
        for (int l = 0; l < 8; ++l)
            assert_true(out[i].v[l] == pow(1 + 0.5 * l + i, 3));
    }
    const uint32_t wanted[] = {0x3F800000, 0xC0000000, 0x3F000000, 0x80000000};
    assert_memory_equal(from_device(bits + 2, sizeof *bits), wanted, sizeof wanted);
    assert_int_equal(*(int *)from_device(evaluations, sizeof(int)), 808);
}

TEST(lanes_that_are_off_touch_no_memory) {
    enum { N = 37, ROOM = 64 };
    float x[ROOM];
    for (int i = 0; i < ROOM; ++i)
        x[i] = (float)i;
    float *on_device = to_device(x, sizeof x);
    assert_ok(double_all(test_queue, weft_range(ROOM / 16), on_device, N));
    const float *got = from_device(on_device, sizeof x);
    for (int i = 0; i < ROOM; ++i)
        assert_true(got[i] == (i < N ? 2 * x[i] : x[i]));
}

#define LIST_TEST(name, ...) cmocka_unit_test(name##_matches_serial_code),
DEVICE_TESTS(EACH_LANE(LIST_TEST)
                 cmocka_unit_test(vectors_pass_as_arguments_members_and_to_helpers),
             cmocka_unit_test(lanes_that_are_off_touch_no_memory))
