/* Bit functions and their constant forms, on the device and the host, against serial C. */
#include <weft/kernel/bits.h>
WEFT_MODULE(bits)

typedef struct {
    int high_zeros, high_ones, low_zeros, low_ones, ones, single, needed, unused;
    uint64_t below, above, left, right, swapped;
} answers;

/* As the type is unsigned or not, widening leaves zeros or copies of the sign. */
#define TRIMMED(x) ((uint64_t)(x) << (64 - 8 * sizeof(x)) >> (64 - 8 * sizeof(x)))

#define DEFINE_ANSWERS(name, type)                                    \
    static inline void name(uint64_t bits, int count, answers *out) { \
        const type x = (type)bits;                                    \
        const answers called = {weft_countl_zero(x),                  \
                                weft_countl_one(x),                   \
                                weft_countr_zero(x),                  \
                                weft_countr_one(x),                   \
                                weft_popcount(x),                     \
                                weft_has_single_bit(x),               \
                                weft_bit_width(x),                    \
                                0,                                    \
                                TRIMMED(weft_bit_floor(x)),           \
                                TRIMMED(weft_bit_ceil(x)),            \
                                TRIMMED(weft_rotl(x, count)),         \
                                TRIMMED(weft_rotr(x, count)),         \
                                TRIMMED(weft_byteswap(x))};           \
        const answers folded = {WEFT_COUNTL_ZERO(x),                  \
                                WEFT_COUNTL_ONE(x),                   \
                                WEFT_COUNTR_ZERO(x),                  \
                                WEFT_COUNTR_ONE(x),                   \
                                WEFT_POPCOUNT(x),                     \
                                WEFT_HAS_SINGLE_BIT(x),               \
                                WEFT_BIT_WIDTH(x),                    \
                                0,                                    \
                                TRIMMED(WEFT_BIT_FLOOR(x)),           \
                                TRIMMED(WEFT_BIT_CEIL(x)),            \
                                TRIMMED(WEFT_ROTL(x, count)),         \
                                TRIMMED(WEFT_ROTR(x, count)),         \
                                TRIMMED(WEFT_BYTESWAP(x))};           \
        out[0] = called, out[1] = folded;                             \
    }
DEFINE_ANSWERS(of_u8, uint8_t)
DEFINE_ANSWERS(of_i8, int8_t)
DEFINE_ANSWERS(of_u16, uint16_t)
DEFINE_ANSWERS(of_i16, int16_t)
DEFINE_ANSWERS(of_u32, uint32_t)
DEFINE_ANSWERS(of_i32, int32_t)
DEFINE_ANSWERS(of_u64, uint64_t)
DEFINE_ANSWERS(of_i64, int64_t)
DEFINE_ANSWERS(of_ull, unsigned long long)

/* Stores the functions' answers, then the constant forms'. */
static inline void answer(int type, uint64_t bits, int count, answers *out) {
#define TRY(number, name) \
    if (type == (number)) \
        name(bits, count, out);
    /* clang-format off */
    TRY(0, of_u8) TRY(1, of_i8) TRY(2, of_u16) TRY(3, of_i16) TRY(4, of_u32) TRY(5, of_i32)
    TRY(6, of_u64) TRY(7, of_i64) TRY(8, of_ull)
    /* clang-format on */
}

WEFT_KERNEL(answer_all, (int, type), (const uint64_t *, x), (const int *, counts),
            (answers *, out)) {
    WEFT_FOR(i)
        answer(type, x[i], counts[i], out + 2 * i);
}

/* Every compiler checks these: only pointers to the same type can be subtracted. */
#define HAS_TYPE(value, type) sizeof(*(WEFT_TYPEOF(value) **)0 - *(type **)0)
#define BOTH_GIVE(type, function, constant, ...)                  \
    WEFT_STATIC_ASSERT(HAS_TYPE(function(__VA_ARGS__), type) &&   \
                           HAS_TYPE(constant(__VA_ARGS__), type), \
                       "the type of " #function);
#define CHECK_TYPES(type)                                              \
    BOTH_GIVE(int, weft_countl_zero, WEFT_COUNTL_ZERO, (type)1)        \
    BOTH_GIVE(int, weft_countl_one, WEFT_COUNTL_ONE, (type)1)          \
    BOTH_GIVE(int, weft_countr_zero, WEFT_COUNTR_ZERO, (type)1)        \
    BOTH_GIVE(int, weft_countr_one, WEFT_COUNTR_ONE, (type)1)          \
    BOTH_GIVE(int, weft_popcount, WEFT_POPCOUNT, (type)1)              \
    BOTH_GIVE(int, weft_bit_width, WEFT_BIT_WIDTH, (type)1)            \
    BOTH_GIVE(bool, weft_has_single_bit, WEFT_HAS_SINGLE_BIT, (type)1) \
    BOTH_GIVE(type, weft_bit_floor, WEFT_BIT_FLOOR, (type)1)           \
    BOTH_GIVE(type, weft_bit_ceil, WEFT_BIT_CEIL, (type)1)             \
    BOTH_GIVE(type, weft_rotl, WEFT_ROTL, (type)1, 1)                  \
    BOTH_GIVE(type, weft_rotr, WEFT_ROTR, (type)1, 1)                  \
    BOTH_GIVE(type, weft_byteswap, WEFT_BYTESWAP, (type)1)
CHECK_TYPES(uint8_t)
CHECK_TYPES(int8_t)
CHECK_TYPES(uint16_t)
CHECK_TYPES(int16_t)
CHECK_TYPES(uint32_t)
CHECK_TYPES(int32_t)
CHECK_TYPES(uint64_t)
CHECK_TYPES(int64_t)
CHECK_TYPES(unsigned long long)

WEFT_STATIC_ASSERT(WEFT_COUNTL_ZERO((uint8_t)0) == 8 && WEFT_COUNTR_ZERO(0ULL) == 64, "zero");
WEFT_STATIC_ASSERT(WEFT_COUNTL_ONE((uint16_t)0xF000) == 4 && WEFT_COUNTR_ONE(~0U) == 32, "ones");
WEFT_STATIC_ASSERT(WEFT_POPCOUNT(0xF0F0U) == 8 && WEFT_HAS_SINGLE_BIT(64U), "counts");
WEFT_STATIC_ASSERT(WEFT_BIT_WIDTH(255U) == 8 && WEFT_BIT_FLOOR(100U) == 64, "widths");
WEFT_STATIC_ASSERT(sizeof(char[WEFT_BIT_CEIL(100U)]) == 128 && !WEFT_BIT_CEIL(~0ULL), "ceilings");
WEFT_STATIC_ASSERT(WEFT_ROTL((uint8_t)0x81, -1) == 0xC0 && WEFT_ROTR(1U, 33) == 1U << 31, "turns");
WEFT_STATIC_ASSERT(WEFT_BYTESWAP((int16_t)0x80) == INT16_MIN, "a signed swap");

typedef struct {
    uint16_t parts[4];
} quarters;

typedef struct {
    float a, b;
} float_pair;

typedef struct {
    uint32_t of_float;
    float to_float;
    uint64_t of_double, of_array, of_stored_array, nested;
    quarters of_struct;
    int64_t evaluations;
} casts;

WEFT_KERNEL(cast, (float, f), (double, d), (const quarters *, stored), (casts *, out)) {
    WEFT_FOR(i) {
        const float_pair pair = {f, -f};
        const uint32_t words[2] = {0x89ABCDEFU, 0x01234567U};
        out->of_float = weft_bit_cast(uint32_t, f);
        out->to_float = weft_bit_cast(float, 0x40490000U + 0xFDB);
        out->of_double = weft_bit_cast(uint64_t, -d);
        out->of_array = weft_bit_cast(uint64_t, words);
        out->of_stored_array = weft_bit_cast(uint64_t, stored->parts);
        out->nested = weft_bit_cast(uint64_t, weft_bit_cast(double, *stored));
        out->of_struct = weft_bit_cast(quarters, pair);
        int calls = 0;
        (void)weft_bit_cast(float, ++calls);
        (void)weft_bit_width(++calls);
        (void)weft_rotr(++calls, 3);
        out->evaluations = calls;
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

static int leading(const char *digits, int width, char digit, bool from_top) {
    int count = 0;
    while (count < width && digits[from_top ? width - 1 - count : count] == digit)
        ++count;
    return count;
}

static answers reference(uint64_t x, int width, int count) {
    char digits[64] = {0};
    for (int b = 0; b < width; ++b)
        digits[b] = (char)(x >> b & 1);
    answers wanted = {.high_zeros = leading(digits, width, 0, true),
                      .high_ones = leading(digits, width, 1, true),
                      .low_zeros = leading(digits, width, 0, false),
                      .low_ones = leading(digits, width, 1, false)};
    const int turn = (count % width + width) % width;
    for (int b = width - 1; b >= 0; --b) {
        wanted.ones += digits[b];
        wanted.left = 2 * wanted.left + digits[(b + width - turn) % width];
        wanted.right = 2 * wanted.right + digits[(b + turn) % width];
        wanted.swapped = 2 * wanted.swapped + (x >> (b ^ (width - 8)) & 1);
    }
    wanted.single = wanted.ones == 1;
    wanted.needed = width - wanted.high_zeros;
    wanted.below = wanted.ones ? UINT64_C(1) << (wanted.needed - 1) : 0;
    wanted.above = wanted.single       ? wanted.below
                   : !wanted.ones      ? 1
                   : wanted.high_zeros ? 2 * wanted.below
                                       : 0;
    return wanted;
}

static void check_type(int type, int width, const uint64_t *x, int n) {
    int *counts = host_array(n * sizeof *counts);
    for (int i = 0; i < n; ++i)
        counts[i] = i % 263 == 0 ? INT_MIN : i % 263 == 1 ? INT_MAX : i % 263 - 132;
    answers *got = device_array(2 * n * sizeof *got);
    assert_ok(answer_all(test_queue, weft_range(n), type, to_device(x, n * sizeof *x),
                         to_device(counts, n * sizeof *counts), got));
    got = from_device(got, 2 * n * sizeof *got);
    for (int i = 0; i < n; ++i) {
        const answers one = reference(x[i], width, counts[i]), wanted[2] = {one, one};
        answers on_host[2] = {{0}};
        answer(type, x[i], counts[i], on_host);
        if (memcmp(&got[2 * i], wanted, sizeof wanted) != 0 ||
            memcmp(on_host, wanted, sizeof wanted) != 0)
            fail_msg("type %d differs at %#" PRIx64 " with count %d", type, x[i], counts[i]);
    }
}

TEST(all_8_and_16_bit_values_match) {
    enum { N = 65536 };
    uint64_t *x = host_array(N * sizeof *x);
    for (int i = 0; i < N; ++i)
        x[i] = i;
    for (int type = 0; type < 4; ++type)
        check_type(type, 8 << type / 2, x, N);
}

TEST(wide_values_match_at_every_run_of_ones_and_at_random) {
    enum { N = 4 * 64 * 64 };
    uint64_t *x = host_array(N * sizeof *x);
    for (int i = 0; i < N / 4; ++i) {
        const uint64_t run = UINT64_MAX >> i / 64 << i % 64;
        x[4 * i] = run, x[4 * i + 1] = ~run, x[4 * i + 2] = run + 2;
        x[4 * i + 3] = test_random(i) & run;
    }
    for (int type = 4; type < 9; ++type)
        check_type(type, type < 6 ? 32 : 64, x, N);
}

TEST(bit_cast_keeps_the_bytes_of_floats_structs_and_arrays) {
    const quarters stored = {{1, 2, 3, 0x4004}};
    casts *got = device_array(sizeof *got);
    assert_ok(cast(test_queue, weft_range(1), 1.5F, 2, to_device(&stored, sizeof stored), got));
    got = from_device(got, sizeof *got);
    assert_int_equal(got->of_float, 0x3FC00000);
    assert_true(got->to_float == (float)M_PI);
    assert_int_equal(got->of_double, 0xC000000000000000U);
    assert_int_equal(got->of_array, 0x0123456789ABCDEFU);
    assert_int_equal(got->of_stored_array, 0x4004000300020001U);
    assert_int_equal(got->nested, 0x4004000300020001U);
    const quarters of_pair = {{0, 0x3FC0, 0, 0xBFC0}};
    assert_memory_equal(&got->of_struct, &of_pair, sizeof of_pair);
    assert_int_equal(got->evaluations, 3);
}

DEVICE_TESTS(cmocka_unit_test(all_8_and_16_bit_values_match),
             cmocka_unit_test(wide_values_match_at_every_run_of_ones_and_at_random),
             cmocka_unit_test(bit_cast_keeps_the_bytes_of_floats_structs_and_arrays))
