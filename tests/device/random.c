/* Random numbers: the published vectors, the distributions, and the same bits as the host's. */
#include <weft/kernel/random.h>
WEFT_MODULE(random_test)

WEFT_KERNEL(encipher, (weft_random_block *, block), (uint64_t, key)) {
    WEFT_FOR(i)
        block[i] = weft_philox(block[i], key);
}

typedef struct {
    uint32_t word;
    float single;
    uint64_t bits;
    double real, normal;
    int64_t integer;
} draws;

/* It starts within a block, so that draws straddle blocks. */
static inline draws draw_each(uint64_t seed, uint64_t stream) {
    weft_random random = weft_random_stream(seed, stream);
    weft_random_seek(&random, stream * 0x100000001U);
    draws drawn;
    drawn.word = weft_random_bits32(&random);
    drawn.bits = weft_random_bits64(&random);
    drawn.single = weft_random_float(&random);
    drawn.real = weft_random_double(&random);
    drawn.normal = weft_random_normal(&random);
    drawn.integer = weft_random_integer(&random, -5, 1000000000000);
    return drawn;
}

WEFT_KERNEL(draw_all, (draws *, out), (uint64_t, seed)) {
    WEFT_FOR(i)
        out[i] = draw_each(seed, i);
}

WEFT_END_MODULE

#include "support/numbers.h"

enum { N = 20003, SEED = 12345, STREAM = 9 };

/* The known answers of the authors' Random123 library. */
TEST(philox_gives_the_published_vectors) {
    static const struct {
        weft_random_block counter;
        uint64_t key;
        weft_random_block answer;
    } vectors[] = {
        {{{0, 0, 0, 0}}, 0, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}},
        {{{~0U, ~0U, ~0U, ~0U}}, UINT64_MAX, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}},
        {{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}},
         0x299f31d0a4093822,
         {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}}};
    for (int v = 0; v < 3; ++v) {
        weft_random_block *block = to_device(&vectors[v].counter, sizeof *block);
        assert_ok(encipher(test_queue, weft_range(1), block, vectors[v].key));
        assert_device_holds(block, &vectors[v].answer, sizeof *block);
    }
}

TEST(a_stream_is_its_blocks_in_order) {
    weft_random random = weft_random_stream(SEED, 0x500000004), sought = random;
    for (uint32_t word = 0; word < 11; ++word) {
        const weft_random_block counter = {{word / 4, 0, 4, 5}};
        const uint32_t expected = weft_philox(counter, SEED).words[word % 4];
        assert_int_equal(weft_random_bits32(&random), expected);
        weft_random_seek(&sought, word);
        assert_int_equal(weft_random_bits32(&sought), expected);
    }
}

TEST(kernels_draw_the_hosts_bits) {
    draws *expected = host_array(N * sizeof *expected), *out = device_array(N * sizeof *out);
    for (int i = 0; i < N; ++i)
        expected[i] = draw_each(SEED, i);
    assert_ok(draw_all(test_queue, weft_range(N), out, SEED));
    assert_device_holds(out, expected, N * sizeof *out);
}

TEST(normals_follow_box_and_muller) {
    weft_random random = weft_random_stream(SEED, STREAM), twin = random;
    int within_one = 0;
    double sum = 0, squares = 0;
    for (int i = 0; i < N; ++i) {
        const double x = weft_random_normal(&random);
        const double radius = sqrt(-2 * log(1 - weft_random_double(&twin)));
        assert_true(fabs(x - radius * sin(M_PI * (weft_random_double(&twin) - 0.5))) <=
                    8 * DBL_EPSILON * fabs(x));
        sum += x, squares += x * x, within_one += fabs(x) < 1;
    }
    /* Each bound is four standard errors. */
    assert_true(fabs(sum / N) < 0.028 && fabs(squares / N - 1) < 0.04);
    assert_true(fabs((double)within_one / N - 0.6827) < 0.013);
}

TEST(integers_scale_a_128_bit_fraction) {
    weft_random random = weft_random_stream(SEED, STREAM), twin = random;
    EACH_OF(high, INT64_MIN, INT64_MIN + 5, -1, INT64_MAX / 3, INT64_MAX)
    for (int i = 0; i < 1000; ++i) {
        const __uint128_t count = (__uint128_t)((__int128_t)high - INT64_MIN + 1);
        const __uint128_t fine = weft_random_bits64(&twin) * count >> 64;
        const __int128_t offset = (__int128_t)((weft_random_bits64(&twin) * count + fine) >> 64);
        assert_true(weft_random_integer(&random, INT64_MIN, high) == INT64_MIN + offset);
    }
}

/* The fill gives each element `draw` in turn, and stops at the last. */
#define CHECK_FILL(type, draw, fill, ...)                                                \
    EACH_OF(n, 0, 1, 4, N) {                                                             \
        weft_random random = weft_random_stream(SEED, STREAM);                           \
        type *expected = host_array((n + 4) * sizeof(type));                             \
        type *array = device_array((n + 4) * sizeof(type));                              \
        for (int i = 0; i < n; ++i)                                                      \
            expected[i] = (type)(draw);                                                  \
        assert_ok(fill(test_queue, WEFT_TYPE_OF(array), array, n, __VA_ARGS__, STREAM)); \
        assert_device_holds(array, expected, (n + 4) * sizeof(type));                    \
    }

TEST(fills_are_successive_draws){
    CHECK_FILL(uint32_t, weft_random_bits32(&random), weft_fill_random_bits, SEED)
        CHECK_FILL(int64_t, weft_random_bits64(&random), weft_fill_random_bits, SEED)
            CHECK_FILL(int32_t, weft_random_integer(&random, -3, 3), weft_fill_random_integers, -3,
                       3, SEED) CHECK_FILL(uint64_t, weft_random_integer(&random, 1, INT64_MAX),
                                           weft_fill_random_integers, 1, INT64_MAX, SEED)
                CHECK_FILL(float, weft_random_float(&random), weft_fill_uniform, 0, 1, SEED)
                    CHECK_FILL(double, fma(weft_random_double(&random), 3, -1), weft_fill_uniform,
                               -1, 2, SEED)
                        CHECK_FILL(float, weft_random_normal(&random), weft_fill_normal, 0, 1, SEED)
                            CHECK_FILL(double, fma(weft_random_normal(&random), 0.3, 5),
                                       weft_fill_normal, 5, 0.3, SEED)}

TEST(rounding_never_reaches_the_end_of_a_range) {
    float *array = device_array(N * sizeof *array), low, high;
    assert_ok(weft_fill_uniform(test_queue, WEFT_FLOAT, array, N, 1 << 23, (1 << 23) + 4, 1, 2));
    assert_ok(weft_array_min_typed(test_queue, array, N, &low));
    assert_ok(weft_array_max_typed(test_queue, array, N, &high));
    assert_true(low == 1 << 23 && high == (1 << 23) + 3);
}

TEST(bad_arguments_are_named) {
    void *array = device_array(64);
    assert_fails(weft_fill_uniform(test_queue, WEFT_INT32, array, 4, 0, 1, 0, 0),
                 WEFT_INVALID_VALUE, "a floating type");
    assert_fails(weft_fill_uniform(test_queue, WEFT_FLOAT, array, 4, 1, 1 + 1e-12, 0, 0),
                 WEFT_INVALID_VALUE, "is empty");
    assert_fails(weft_fill_normal(test_queue, WEFT_DOUBLE, array, 4, 0, -1, 0, 0),
                 WEFT_INVALID_VALUE, "the deviation -1");
    assert_fails(weft_fill_random_integers(test_queue, WEFT_UINT32, array, 4, -1, 5, 0, 0),
                 WEFT_INVALID_VALUE, "from -1 to 5");
}

DEVICE_TESTS(cmocka_unit_test(philox_gives_the_published_vectors),
             cmocka_unit_test(a_stream_is_its_blocks_in_order),
             cmocka_unit_test(kernels_draw_the_hosts_bits),
             cmocka_unit_test(normals_follow_box_and_muller),
             cmocka_unit_test(integers_scale_a_128_bit_fraction),
             cmocka_unit_test(fills_are_successive_draws),
             cmocka_unit_test(rounding_never_reaches_the_end_of_a_range),
             cmocka_unit_test(bad_arguments_are_named))
