/* A matrix of more than 2^31 entries, made and checked on the device. It needs a GPU with 48 GB. */
#include <weft/kernel.h>
WEFT_MODULE(huge)

enum { ROWS = 1 << 26, LENGTH = 33 };

static inline int32_t column_at(int64_t row, int k) {
    return (int32_t)(weft_min(row, ROWS - 3 * LENGTH) + 3 * k);
}

/* Small whole numbers, so that every sum is exact. */
static inline int value_at(int64_t row, int k, bool varied) {
    return varied ? (int)((uint64_t)(row * LENGTH + k) * 0x9E3779B97F4A7C15U >> 52) : k % 2 + 1;
}

WEFT_KERNEL(make, (int64_t *, offsets), (int32_t *, columns), (float *, values), (float *, x),
            (bool, varied)) {
    WEFT_FOR(entry) {
        const int64_t row = entry / LENGTH;
        const int k = (int)(entry % LENGTH);
        columns[entry] = column_at(row, k);
        values[entry] = (float)value_at(row, k, varied);
        if (k == 0)
            x[row] = (float)(row % 13);
        if (k == LENGTH - 1)
            offsets[row + 1] = entry + 1;
    }
}

WEFT_KERNEL(count_wrong, (const float *, y), (bool, varied), WEFT_SUM(int64_t, wrong)) {
    WEFT_FOR(row) {
        int sum = 0;
        for (int k = 0; k < LENGTH; ++k)
            sum += value_at(row, k, varied) * (column_at(row, k) % 13);
        weft_reduce_sum(wrong, y[row] != (float)sum);
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

#include <weft/formats.h>

static void check_multiplies(weft_matrix *matrix, const float *x, float *y, bool varied,
                             const char *form) {
    int64_t wrong;
    assert_ok(weft_memset(test_queue, y, 0, ROWS * sizeof *y));
    assert_ok(weft_matrix_apply(matrix, weft_vector_of(x, ROWS), weft_vector_of(y, ROWS)));
    assert_ok(count_wrong(test_queue, weft_range(ROWS), y, varied, &wrong));
    assert_int_equal(wrong, 0);
    assert_string_equal(weft_matrix_format_name(matrix), form);
}

TEST(products_go_past_two_to_the_31_entries) {
    size_t room;
    assert_ok(weft_device_free_memory(weft_queue_device(test_queue), &room));
    if (!on_backend("cuda") || room < (size_t)48 << 30)
        skip();
    const int64_t entries = (int64_t)ROWS * LENGTH;
    int64_t *offsets = device_array((ROWS + 1) * sizeof *offsets);
    int32_t *columns = device_array(entries * sizeof *columns);
    float *values = device_array(entries * sizeof *values);
    float *x = device_array(ROWS * sizeof *x), *y = device_array(ROWS * sizeof *y);
    const weft_csr csr = {ROWS, ROWS, entries, offsets, columns, values, sizeof *offsets, 0};
    for (int varied = 0; varied < 2; ++varied) {
        weft_matrix *matrix;
        assert_ok(make(test_queue, weft_range(entries), offsets, columns, values, x, varied));
        assert_ok(weft_matrix_borrow(test_queue, WEFT_F32, &csr, &matrix));
        check_multiplies(matrix, x, y, varied, varied ? "sliced" : "patterns");
        assert_ok(weft_matrix_convert(matrix, WEFT_FORMAT_CSR));
        check_multiplies(matrix, x, y, varied, "csr");
        weft_matrix_destroy(matrix);
    }
}

DEVICE_TESTS(cmocka_unit_test(products_go_past_two_to_the_31_entries))
