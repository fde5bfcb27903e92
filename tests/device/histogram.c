/* Histograms, against serial C. */
#include "support/numbers.h"

/* Whole numbers, in bins of `width` from `low`, and some outside at both ends. */
static void check_histogram(weft_type type, int64_t n, int64_t bins, int low, int width) {
    void *values = host_array(n * size_of(type));
    int64_t *expected = host_array(bins * sizeof *expected);
    for (int64_t i = 0; i < n; ++i) {
        const int64_t offset = (int64_t)(test_random(i) % (bins * width + 6)) - 3;
        set_number(type, values, i, low + offset);
        if (offset >= 0 && offset < bins * width)
            ++expected[offset / width];
    }
    values = to_device(values, n * size_of(type));
    int64_t *counts = device_array(bins * sizeof *counts);
    if (low)
        REPLAY_TWICE(assert_ok(weft_histogram_even(test_queue, type, values, n, low,
                                                   low + bins * width, counts, bins)));
    else
        REPLAY_TWICE(assert_ok(weft_histogram(test_queue, type, values, n, counts, bins)));
    assert_device_holds(counts, expected, bins * sizeof *counts);
}

TEST(integers_are_their_own_bins) {
    EACH_INTEGER_TYPE(type)
    EACH_OF(n, 0, 1, 1000, 100003)
    EACH_OF(bins, 1, 256, 5000, 100000)
    check_histogram(type, n, bins, 0, 1);
}

TEST(values_on_an_edge_go_to_the_bin_above) {
    EACH_TYPE(type)
    EACH_OF(n, 0, 1000, 100003)
    EACH_OF(bins, 1, 77, 100000)
    check_histogram(type, n, bins, 10, 49);
}

TEST(bins_may_outgrow_any_scratch) {
    check_histogram(WEFT_INT32, 50000, 4200000, 0, 1);
}

TEST(the_range_is_half_open_and_holds_no_nan) {
    const double values[] = {-1, -0.0, nextafter(1, 0), 1, NAN, INFINITY, -INFINITY, -1.5, 0.3};
    const int64_t expected[] = {1, 0, 2, 1};
    const double *array = to_device(values, sizeof values);
    int64_t *counts = to_device(random_bytes(sizeof expected), sizeof expected);
    assert_ok(weft_histogram_even_typed(test_queue, array, 9, -1, 1, counts, 4));
    assert_device_holds(counts, expected, sizeof expected);
}

TEST(bad_arguments_are_named) {
    int64_t *counts = device_array(64), *values = device_array(64);
    assert_fails(weft_histogram_typed(test_queue, values, 4, counts, 0), WEFT_INVALID_VALUE,
                 "cannot be 0 bins");
    assert_fails(weft_histogram_typed(test_queue, counts, 4, counts, 4), WEFT_INVALID_VALUE,
                 "overlap");
    assert_fails(weft_histogram(test_queue, WEFT_DOUBLE, values, 4, counts, 4), WEFT_INVALID_VALUE,
                 "an integer type");
    assert_fails(weft_histogram_even_typed(test_queue, values, 4, 1, 1, counts, 4),
                 WEFT_INVALID_VALUE, "from 1 to 1");
    assert_fails(weft_histogram_even_typed(test_queue, values, 4, 0, INFINITY, counts, 4),
                 WEFT_INVALID_VALUE, "from 0 to inf");
}

DEVICE_TESTS(cmocka_unit_test(integers_are_their_own_bins),
             cmocka_unit_test(values_on_an_edge_go_to_the_bin_above),
             cmocka_unit_test(bins_may_outgrow_any_scratch),
             cmocka_unit_test(the_range_is_half_open_and_holds_no_nan),
             cmocka_unit_test(bad_arguments_are_named))
