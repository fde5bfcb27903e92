/* Sums and extremes of whole arrays, against serial C. */
#include "support/numbers.h"

static void check_reductions(weft_type type, int64_t n) {
    const int64_t lowest = type == WEFT_UINT32 || type == WEFT_UINT64 ? 3 : -40;
    void *values = host_array(n * size_of(type));
    int64_t sum = 0, low = INT64_MAX, high = INT64_MIN;
    for (int64_t i = 0; i < n; ++i) {
        const int64_t value = lowest + (i == n - 1 ? 500 : (int64_t)(test_random(i) % 99));
        set_number(type, values, i, value);
        sum += value;
        low = weft_min(low, value);
        high = weft_max(high, value);
    }
    const size_t size = size_of(type);
    char *expected = host_array(3 * size), *on_host = host_array(3 * size);
    set_number(type, expected, 0, sum);
    set_number(type, expected, 1, low);
    set_number(type, expected, 2, high);
    values = to_device(values, n * size);
    char *on_device = device_array(3 * size), *places[] = {on_host, on_device};
    for (int p = 0; p < 2; ++p) {
        assert_ok(weft_array_sum(test_queue, type, values, n, places[p]));
        assert_ok(weft_array_min(test_queue, type, values, n, places[p] + size));
        assert_ok(weft_array_max(test_queue, type, values, n, places[p] + 2 * size));
    }
    assert_memory_equal(on_host, expected, 3 * size);
    assert_device_holds(on_device, expected, 3 * size);
}

TEST(results_go_to_the_host_or_the_device) {
    EACH_TYPE(type)
    EACH_OF(n, 1, 1000, 100003)
    check_reductions(type, n);
}

TEST(an_empty_array_gives_the_identities) {
    const int32_t *none = device_array(4);
    int32_t sum = 1, low = 0, high = 0;
    assert_ok(weft_array_sum_typed(test_queue, none, 0, &sum));
    assert_ok(weft_array_min_typed(test_queue, none, 0, &low));
    assert_ok(weft_array_max_typed(test_queue, none, 0, &high));
    assert_true(sum == 0 && low == INT32_MAX && high == INT32_MIN);
}

TEST(extremes_pass_over_nans) {
    const double values[] = {NAN, 2, -1, NAN}, *array = to_device(values, sizeof values);
    const double expected[] = {-1, 2};
    double *found = device_array(sizeof expected);
    REPLAY_TWICE(assert_ok(weft_array_min_typed(test_queue, array, 4, found));
                 assert_ok(weft_array_max_typed(test_queue, array, 4, found + 1)));
    assert_device_holds(found, expected, sizeof expected);
    assert_fails(weft_array_sum(test_queue, WEFT_DOUBLE, array, 4, NULL), WEFT_INVALID_VALUE,
                 "'result' is NULL");
}

DEVICE_TESTS(cmocka_unit_test(results_go_to_the_host_or_the_device),
             cmocka_unit_test(an_empty_array_gives_the_identities),
             cmocka_unit_test(extremes_pass_over_nans))
