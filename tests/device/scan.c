/* Prefix sums, against serial C. */
#include "support/numbers.h"

/* Floating sums of small whole numbers are exact in any order; integers get to wrap. */
static void check_scans(weft_type type, int64_t n) {
    const size_t size = size_of(type), bytes = n * size;
    char *in = host_array(bytes), *sums = host_array(bytes + size);
    uint64_t sum = 0;
    for (int64_t i = 0; i < n; ++i) {
        const uint64_t value = type >= WEFT_FLOAT ? test_random(i) % 8 - 3 : test_random(i);
        set_number(type, in, i, (int64_t)value);
        set_number(type, sums, i + 1, (int64_t)(sum += value));
    }
    char *array = to_device(in, bytes), *out = device_array(bytes + size);
    assert_ok(weft_exclusive_scan(test_queue, type, array, out, n));
    assert_ok(weft_inclusive_scan(test_queue, type, array, array, n));
    assert_device_holds(out, sums, bytes);
    assert_device_holds(out + bytes, host_array(size), size);
    assert_device_holds(array, sums + size, bytes);
}

TEST(scans_match_serial_code) {
    EACH_TYPE(type)
    EACH_OF(n, 0, 1, 2, 255, 3840, 3841, 5888, 16384, 16385, 70001)
    check_scans(type, n);
}

TEST(sums_carry_across_groups_of_tiles) {
    check_scans(WEFT_DOUBLE, 2100003);
    check_scans(WEFT_INT32, 3100003);
}

TEST(rounded_sums_are_accurate_and_repeat) {
    enum { N = 1100000 };
    float *in = host_array(N * sizeof *in), *out = device_array(N * sizeof *out);
    for (int i = 0; i < N; ++i)
        in[i] = (float)(test_random(i) % 1000003) / 1000003;
    const float *array = to_device(in, N * sizeof *in);
    assert_ok(weft_inclusive_scan_typed(test_queue, array, out, N));
    const float *first = from_device(out, N * sizeof *out);
    double sum = 0;
    for (int i = 0; i < N; ++i) {
        sum += in[i];
        assert_true(fabs(first[i] - sum) <= 1e-5 * sum);
    }
    for (int run = 0; run < 4; ++run) {
        assert_ok(weft_inclusive_scan_typed(test_queue, array, out, N));
        assert_device_holds(out, first, N * sizeof *out);
    }
}

TEST(a_recorded_scan_of_a_mapped_array_replays) {
    enum { N = 40000 };
    int64_t *array = host_array(N * sizeof *array);
    assert_ok(weft_map(test_queue, array, N * sizeof *array));
    assert_ok(weft_fill_typed(test_queue, array, 1, N));
    REPLAY_TWICE(assert_ok(weft_exclusive_scan_typed(test_queue, array, array, N)));
    assert_ok(weft_update_host(test_queue, array, N * sizeof *array));
    assert_ok(weft_unmap(test_queue, array));
    for (int64_t i = 0; i < N; ++i)
        assert_int_equal(array[i], i * (i - 1) / 2);
}

TEST(bad_arguments_are_named) {
    int32_t *array = device_array(64), on_host[4] = {0};
    assert_fails(weft_exclusive_scan_typed(NULL, array, array, 4), WEFT_INVALID_VALUE, "queue");
    assert_fails(weft_exclusive_scan_typed(test_queue, array, array, -1), WEFT_INVALID_VALUE,
                 "weft_exclusive_scan: 'in' cannot have -1 elements");
    assert_fails(weft_inclusive_scan_typed(test_queue, array, array + 1, 4), WEFT_INVALID_VALUE,
                 "overlap");
    assert_fails(weft_inclusive_scan(test_queue, WEFT_INT32, array, NULL, 4), WEFT_INVALID_VALUE,
                 "'out' is NULL");
    assert_fails(weft_inclusive_scan(test_queue, (weft_type)9, array, array, 4), WEFT_INVALID_VALUE,
                 "9 is not a weft_type");
    assert_fails(weft_inclusive_scan(test_queue, WEFT_DOUBLE, array + 1, array + 1, 4),
                 WEFT_INVALID_VALUE, "not aligned");
    if (test_device()->wide)
        assert_fails(weft_inclusive_scan_typed(test_queue, on_host, array, 4), WEFT_INVALID_VALUE,
                     "'in' is a host pointer");
    assert_ok(weft_exclusive_scan(test_queue, WEFT_FLOAT, NULL, NULL, 0));
}

DEVICE_TESTS(cmocka_unit_test(scans_match_serial_code),
             cmocka_unit_test(sums_carry_across_groups_of_tiles),
             cmocka_unit_test(rounded_sums_are_accurate_and_repeat),
             cmocka_unit_test(a_recorded_scan_of_a_mapped_array_replays),
             cmocka_unit_test(bad_arguments_are_named))
