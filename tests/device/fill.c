/* Filling and counting up. */
#include "support/numbers.h"

static void check_fill(size_t size, int64_t n, int skew) {
    const size_t bytes = skew + (n + 1) * size;
    const char *value = random_bytes(size);
    char *expected = host_array(bytes), *array = device_array(bytes);
    for (int64_t i = 0; i < n; ++i)
        memcpy(expected + skew + i * size, value, size);
    assert_ok(weft_fill(test_queue, array + skew, value, size, n));
    assert_device_holds(array, expected, bytes);
}

TEST(elements_have_any_size_and_alignment) {
    EACH_OF(size, 1, 2, 3, 4, 8, 12, 16, 72, 101)
    EACH_OF(n, 0, 1, 9001)
    EACH_OF(skew, 0, 1, 2, 4)
    check_fill(size, n, skew);
}

TEST(a_recorded_fill_keeps_its_value) {
    const double expected[] = {2, 2, 2};
    double *array = device_array(sizeof expected), value = 2;
    REPLAY_TWICE(assert_ok(weft_fill(test_queue, array, &value, sizeof value, 3)); value = 5);
    assert_true(value == 5);
    assert_device_holds(array, expected, sizeof expected);
}

TEST(iota_counts_up) {
    enum { N = 10007 };
    EACH_TYPE(type)
    EACH_OF(first, 0, -5000, 4294967000) {
        void *expected = host_array(8 * N), *array = device_array(8 * N);
        for (int i = 0; i < N; ++i)
            set_number(type, expected, i, first + i);
        assert_ok(weft_iota(test_queue, type, array, N, first));
        assert_device_holds(array, expected, 8 * N);
    }
}

TEST(bad_arguments_are_named) {
    void *array = device_array(8);
    assert_fails(weft_fill(test_queue, array, NULL, 4, 1), WEFT_INVALID_VALUE, "'value' is NULL");
    assert_fails(weft_fill(test_queue, array, "", 0, 1), WEFT_INVALID_VALUE, "of 0 bytes");
    assert_fails(weft_iota(test_queue, WEFT_INT64, array, INT64_MAX, 0), WEFT_INVALID_VALUE,
                 "cannot have");
}

DEVICE_TESTS(cmocka_unit_test(elements_have_any_size_and_alignment),
             cmocka_unit_test(a_recorded_fill_keeps_its_value), cmocka_unit_test(iota_counts_up),
             cmocka_unit_test(bad_arguments_are_named))
