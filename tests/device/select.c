/* Selection, against serial C. */
#include "support/numbers.h"

/* About `share` eighths of them are set, to any value. */
static uint8_t *make_flags(int64_t n, int64_t share) {
    uint8_t *flags = host_array(n);
    for (int64_t i = 0; i < n; ++i)
        flags[i] = (int64_t)(test_random(i) % 8) < share ? 1 + i % 255 : 0;
    return flags;
}

static void check_select(size_t size, int64_t n, int64_t share) {
    const uint8_t *flags = make_flags(n, share);
    const char *in = random_bytes(n * size);
    char *expected = host_array(n * size), *out = device_array(n * size);
    int64_t kept = 0, count = -1;
    for (int64_t i = 0; i < n; ++i)
        if (flags[i])
            memcpy(expected + kept++ * size, in + i * size, size);
    assert_ok(weft_select(test_queue, to_device(in, n * size), to_device(flags, n), out, size, n,
                          &count));
    assert_int_equal(count, kept);
    assert_device_holds(out, expected, n * size);
}

TEST(elements_keep_their_order) {
    EACH_OF(size, 1, 2, 3, 4, 8, 12, 24)
    EACH_OF(n, 0, 1, 17, 4096, 4097, 30001)
    EACH_OF(share, 0, 1, 4, 8)
    check_select(size, n, share);
    check_select(4, 1000003, 5);
}

TEST(indices_are_selected_in_a_graph_with_the_count_on_the_device) {
    enum { N = 20001 };
    const uint8_t *flags = make_flags(N, 3), *on_device = to_device(flags, N);
    EACH_INTEGER_TYPE(type) {
        void *expected = host_array(8 * N), *out = device_array(8 * N);
        int64_t kept = 0, *count = device_array(sizeof *count);
        for (int i = 0; i < N; ++i)
            if (flags[i])
                set_number(type, expected, kept++, i);
        REPLAY_TWICE(assert_ok(weft_select_indices(test_queue, type, on_device, out, N, count)));
        assert_device_holds(count, &kept, sizeof kept);
        assert_device_holds(out, expected, 8 * N);
    }
}

TEST(the_count_may_be_dropped) {
    const double in[] = {1, 2, 3}, expected[] = {1, 3};
    const uint8_t flags[] = {1, 0, 1};
    const double *array = to_device(in, sizeof in);
    double *out = device_array(sizeof expected);
    assert_ok(weft_select_typed(test_queue, array, to_device(flags, 3), out, 3, NULL));
    assert_device_holds(out, expected, sizeof expected);
}

TEST(bad_arguments_are_named) {
    uint8_t *flags = device_array(64), *array = device_array(64);
    assert_fails(weft_select_typed(test_queue, array, flags, array, 4, NULL), WEFT_INVALID_VALUE,
                 "'in' and 'out' overlap");
    assert_fails(weft_select(test_queue, flags, NULL, array, 1, 4, NULL), WEFT_INVALID_VALUE,
                 "'flags' is NULL");
    assert_fails(weft_select_indices(test_queue, WEFT_FLOAT, flags, array, 4, NULL),
                 WEFT_INVALID_VALUE, "an integer type");
    assert_fails(weft_select_indices(test_queue, WEFT_INT32, flags, array, 3000000000, NULL),
                 WEFT_INVALID_VALUE, "cannot hold the index 2999999999");
}

DEVICE_TESTS(cmocka_unit_test(elements_keep_their_order),
             cmocka_unit_test(indices_are_selected_in_a_graph_with_the_count_on_the_device),
             cmocka_unit_test(the_count_may_be_dropped), cmocka_unit_test(bad_arguments_are_named))
