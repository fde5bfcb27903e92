/* The index helpers, in kernels and on the host. */
#include <weft/kernel/layouts.h>
WEFT_MODULE(layouts)

#if WEFT_DENSE_ORDER != WEFT_DENSE_COLUMN_MAJOR || WEFT_DENSE_ROW_MAJOR == WEFT_DENSE_COLUMN_MAJOR
#error "dense matrices are column-major"
#endif

enum { PLACES = 11 };

WEFT_INLINE void find_places(int i, int j, int rows, int cols, int64_t *places) {
    places[0] = weft_dense_index(i, j, rows, cols);
    places[1] = weft_ell_index(i, j, rows, cols);
    places[2] = weft_dia_index(i, j, rows, cols);
    places[3] = weft_dense_index_row_major(i, j, rows, cols);
    places[4] = weft_ell_index_row_major(i, j, rows, cols);
    places[5] = weft_dia_index_row_major(i, j, rows, cols);
    places[6] = weft_bcsr_index(i, 1, 2, 300);
    /* Arguments that a careless macro would regroup or evaluate twice. */
    places[7] = 2 * weft_dense_index(i ? 1 : 0, 1 + 2, 1 << 3, cols);
    places[8] = weft_ell_index_row_major(4 - 1, 6 & 3, rows, 2 + 3);
    int calls = 3;
    places[9] = weft_bcsr_index(1, 0, 1, calls++);
    places[10] = calls;
}

WEFT_KERNEL(find_on_device, (int, i), (int, j), (int, rows), (int, cols), (int64_t *, places)) {
    WEFT_FOR(once)
        find_places(i, j, rows, cols, places);
}
WEFT_END_MODULE

#include "support/device_test.h"

_Static_assert(WEFT_DENSE_ORDER == WEFT_COLUMN_MAJOR, "the constant is also a weft_layout");

TEST(places_are_right_for_any_expression_and_past_2_to_the_31) {
    const int64_t by_column = 90000 + 70000 * INT64_C(100000),
                  by_row = 90000 * INT64_C(80000) + 70000;
    const int64_t expected[PLACES] = {by_column,  by_column, by_column, by_row, by_row, by_row,
                                      8100000601, 50,        17,        12,     4};
    int64_t on_host[PLACES], *places = device_array(sizeof expected);
    find_places(90000, 70000, 100000, 80000, on_host);
    assert_memory_equal(on_host, expected, sizeof expected);
    assert_ok(find_on_device(test_queue, weft_range(1), 90000, 70000, 100000, 80000, places));
    assert_memory_equal(from_device(places, sizeof expected), expected, sizeof expected);
}

DEVICE_TESTS(cmocka_unit_test(places_are_right_for_any_expression_and_past_2_to_the_31))
