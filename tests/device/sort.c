/* Sorting, against qsort. */
#include "support/numbers.h"

#include <stdlib.h>

/* A key as a sign and a magnitude that order it, and where it was. */
typedef struct {
    bool negative;
    uint64_t magnitude;
    int64_t index;
} ranked;

static ranked rank_key(weft_type type, int bits, const char *keys, int64_t index) {
    uint64_t key = 0;
    memcpy(&key, keys + index * size_of(type), size_of(type));
    const uint64_t mask = UINT64_MAX >> (64 - bits);
    const bool is_signed = type != WEFT_UINT32 && type != WEFT_UINT64;
    const bool negative = is_signed && bits == 8 * (int)size_of(type) && key >> (bits - 1);
    return (ranked){negative, (negative && type < WEFT_FLOAT ? ~key : key) & mask, index};
}

static int compare(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    if (a->negative != b->negative)
        return a->negative ? -1 : 1;
    if (a->magnitude != b->magnitude)
        return (a->magnitude < b->magnitude) != a->negative ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static void assert_permuted(const void *device, const char *before, size_t size,
                            const ranked *order, int64_t n) {
    char *expected = host_array(n * size);
    for (int64_t i = 0; i < n; ++i)
        memcpy(expected + i * size, before + order[i].index * size, size);
    assert_device_holds(device, expected, n * size);
}

/* The values start `skew` bytes into their allocation. */
static void check_sort(weft_type type, const char *keys, int64_t n, int bits, size_t value_size,
                       int skew) {
    const char *values = random_bytes(n * value_size + skew);
    char *device_keys = to_device(keys, n * size_of(type));
    char *device_values = (char *)to_device(values, n * value_size + skew) + skew;
    if (bits < 8 * (int)size_of(type))
        assert_ok(weft_sort_by_key_bits(test_queue, type, device_keys, device_values, value_size, n,
                                        bits));
    else if (value_size)
        assert_ok(weft_sort_by_key(test_queue, type, device_keys, device_values, value_size, n));
    else
        assert_ok(weft_sort(test_queue, type, device_keys, n));
    ranked *order = host_array(n * sizeof *order);
    for (int64_t i = 0; i < n; ++i)
        order[i] = rank_key(type, bits, keys, i);
    qsort(order, n, sizeof *order, compare);
    assert_permuted(device_keys, keys, size_of(type), order, n);
    assert_permuted(device_values, values + skew, value_size, order, n);
}

/* Random bits, with about three keys of each value. */
static char *repeating_keys(weft_type type, int64_t n) {
    char *keys = host_array(n * size_of(type));
    for (int64_t i = 0; i < n; ++i) {
        const uint64_t key = test_random(test_random(i) % (n / 3 + 2));
        memcpy(keys + i * size_of(type), &key, size_of(type));
    }
    return keys;
}

TEST(every_type_sorts_stably) {
    EACH_TYPE(type)
    EACH_OF(value_size, 0, 4, 8)
    EACH_OF(n, 0, 1, 2, 31, 257, 2048, 8193, 36864)
    check_sort(type, repeating_keys(type, n), n, 8 * size_of(type), value_size, 0);
}

TEST(many_tiles_sort) {
    enum { N = 500009 };
    check_sort(WEFT_UINT32, random_bytes(4 * N), N, 32, 0, 0);
    check_sort(WEFT_DOUBLE, repeating_keys(WEFT_DOUBLE, N), N, 64, 4, 0);
}

TEST(values_have_any_size_and_alignment) {
    const char *keys = repeating_keys(WEFT_INT32, 9001);
    EACH_OF(value_size, 1, 2, 3, 4, 8, 12, 16, 40)
    EACH_OF(skew, 0, 1, 4)
    check_sort(WEFT_INT32, keys, 9001, 32, value_size, skew);
}

TEST(only_the_low_bits_are_compared) {
    EACH_INTEGER_TYPE(type)
    EACH_OF(bits, 1, 8, 9, 17, 31, 8 * size_of(type) - 5)
    EACH_OF(n, 100, 20011)
    check_sort(type, repeating_keys(type, n), n, bits, 4, 0);
}

TEST(ordered_reversed_and_equal_keys_sort) {
    enum { N = 33000 };
    int32_t *keys = host_array(N * sizeof *keys);
    EACH_OF(slope, 1, -1, 0) {
        for (int i = 0; i < N; ++i)
            keys[i] = slope ? slope * (i - 99) : INT32_MAX;
        check_sort(WEFT_INT32, (char *)keys, N, 32, 4, 0);
    }
}

TEST(floats_are_in_total_order) {
    const float sorted[] = {-NAN, -INFINITY, -2, -FLT_MIN / 2, -0.0F, 0, FLT_MIN, 2, INFINITY, NAN};
    float keys[10];
    for (int i = 0; i < 10; ++i)
        keys[i] = sorted[(7 * i + 5) % 10];
    float *array = to_device(keys, sizeof keys);
    assert_ok(weft_sort_typed(test_queue, array, 10));
    assert_device_holds(array, sorted, sizeof sorted);
}

TEST(a_recorded_sort_replays) {
    enum { N = 30000 };
    const int32_t *keys = (int32_t *)repeating_keys(WEFT_INT32, N);
    int32_t *fresh = to_device(keys, 4 * N), *array = device_array(4 * N),
            *order = device_array(4 * N);
    REPLAY_TWICE(assert_ok(weft_copy(test_queue, array, fresh, 4 * N));
                 assert_ok(weft_iota_typed(test_queue, order, N, 0));
                 assert_ok(weft_sort_by_key_typed(test_queue, array, order, N)));
    array = from_device(array, 4 * N);
    order = from_device(order, 4 * N);
    for (int i = 1; i < N; ++i) {
        assert_int_equal(array[i], keys[order[i]]);
        assert_true(array[i - 1] < array[i] ||
                    (array[i - 1] == array[i] && order[i - 1] < order[i]));
    }
}

TEST(a_guarded_sort_changes_nothing) {
    enum { N = 20000 };
    const int32_t stop = 1, *bytes = random_bytes(4 * N);
    void *keys = to_device(bytes, 4 * N), *values = to_device(bytes, 3 * N);
    weft_queue_guard(test_queue, to_device(&stop, sizeof stop));
    assert_ok(weft_sort_by_key_bits(test_queue, WEFT_UINT32, keys, values, 3, N, 20));
    weft_queue_guard(test_queue, NULL);
    assert_device_holds(keys, bytes, 4 * N);
    assert_device_holds(values, bytes, 3 * N);
}

TEST(bad_arguments_are_named) {
    int32_t *keys = device_array(64);
    assert_fails(weft_sort_by_key_bits(test_queue, WEFT_UINT32, keys, NULL, 0, 4, 33),
                 WEFT_INVALID_VALUE, "cannot have 33 bits");
    assert_fails(weft_sort_by_key_bits(test_queue, WEFT_FLOAT, keys, NULL, 0, 4, 8),
                 WEFT_INVALID_VALUE, "an integer type");
    assert_fails(weft_sort_by_key(test_queue, WEFT_INT32, keys, NULL, 4, 4), WEFT_INVALID_VALUE,
                 "'values' is NULL");
    assert_fails(weft_sort_by_key_typed(test_queue, keys, keys + 3, 4), WEFT_INVALID_VALUE,
                 "overlap");
}

DEVICE_TESTS(cmocka_unit_test(every_type_sorts_stably), cmocka_unit_test(many_tiles_sort),
             cmocka_unit_test(values_have_any_size_and_alignment),
             cmocka_unit_test(only_the_low_bits_are_compared),
             cmocka_unit_test(ordered_reversed_and_equal_keys_sort),
             cmocka_unit_test(floats_are_in_total_order), cmocka_unit_test(a_recorded_sort_replays),
             cmocka_unit_test(a_guarded_sort_changes_nothing),
             cmocka_unit_test(bad_arguments_are_named))
