/* Sorting, against serial C. */
#include "support/device_test.h"

#include <weft/algorithms.h>

TEST(equal_keys_keep_their_order) {
    enum { N = 20001 };
    int32_t *keys = host_array(N * sizeof *keys), *order = device_array(N * sizeof *order), one = 1;
    for (int i = 0; i < N; ++i)
        keys[i] = (int32_t)(test_random(i) % 999) - 500;
    assert_ok(weft_fill(test_queue, order, &one, sizeof one, N));
    assert_ok(weft_exclusive_scan(test_queue, WEFT_INT32, order, order, N));
    assert_ok(weft_sort_by_key(test_queue, WEFT_INT32, to_device(keys, N * sizeof *keys), order,
                               sizeof *order, N));
    order = from_device(order, N * sizeof *order);
    for (int i = 1; i < N; ++i)
        assert_true(keys[order[i - 1]] < keys[order[i]] ||
                    (keys[order[i - 1]] == keys[order[i]] && order[i - 1] < order[i]));
}

DEVICE_TESTS(cmocka_unit_test(equal_keys_keep_their_order))
