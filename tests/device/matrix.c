/* Making matrices from CSR arrays, and what is refused. */
#include "support/matrices.h"

static int mixed_lengths(int64_t row) {
    return row % 97 == 5 ? 4500 : (int)(test_random(row) % 9);
}

TEST(csr_products_match_serial_code) {
    static const int64_t shapes[][2] = {{0, 0}, {0, 5}, {5, 0}, {1, 7}, {7, 1}, {700, 9000}};
    for (int s = 0; s < 4; ++s)
        for (size_t i = 0; i < sizeof shapes / sizeof *shapes; ++i) {
            const weft_host_csr a =
                random_matrix(all_scalars[s], shapes[i][0], shapes[i][1], mixed_lengths, i);
            weft_matrix *matrix;
            assert_ok(weft_matrix_from_host(test_queue, &a, &matrix));
            check_product(matrix, &a);
            weft_matrix_destroy(matrix);
        }
}

/* [1 0 2; 0 0 0; 0 3 4], as Fortran would hold it. */
static weft_csr one_based(const int32_t *offsets, const int32_t *columns, const double *values) {
    return (weft_csr){
        3, 3, 4, to_device(offsets, 16), to_device(columns, 16), to_device(values, 32), 4, 1};
}

static const int32_t good_offsets[] = {1, 3, 3, 5}, good_columns[] = {1, 3, 2, 3};
static const double good_values[] = {1, 2, 3, 4};

TEST(borrowed_arrays_are_used_in_place) {
    const weft_csr csr = one_based(good_offsets, good_columns, good_values);
    weft_matrix *matrix;
    assert_ok(weft_matrix_borrow(test_queue, WEFT_F64, &csr, &matrix));
    assert_ptr_equal(weft_matrix_csr(matrix).values, csr.values);

    const double x[] = {1, 10, 100, 2, 20, 200}, expected[] = {201, 0, 430, 402, 0, 860};
    double *y = device_array(sizeof expected);
    assert_ok(weft_memset(test_queue, y, 0xff, sizeof expected)); /* NaNs, which must not be read */
    assert_ok(weft_matrix_apply(matrix, weft_vector_wrap(WEFT_F64, to_device(x, sizeof x), 3, 2),
                                weft_vector_wrap(WEFT_F64, y, 3, 2)));
    assert_memory_equal(from_device(y, sizeof expected), expected, sizeof expected);

    weft_host_csr host;
    assert_ok(weft_matrix_to_host(matrix, &host));
    assert_memory_equal(host.offsets, ((int64_t[]){0, 2, 2, 4}), 32);
    assert_memory_equal(host.columns, ((int32_t[]){0, 2, 1, 2}), 16);
    assert_memory_equal(host.values, good_values, 32);
    weft_host_csr_free(&host);
    weft_matrix_destroy(matrix);
}

static void refuses(weft_csr csr, const char *cause) {
    weft_matrix *matrix;
    assert_fails(weft_matrix_borrow(test_queue, WEFT_F64, &csr, &matrix), WEFT_INVALID_VALUE,
                 cause);
    assert_null(matrix);
}

TEST(bad_entries_are_refused_by_name) {
    refuses(one_based((int32_t[]){1, 4, 3, 5}, good_columns, good_values), "do not at row 2");
    refuses(one_based((int32_t[]){0, 2, 2, 4}, good_columns, good_values), "must rise from 1 to 5");
    refuses(one_based(good_offsets, (int32_t[]){1, 3, 2, 4}, good_values),
            "entry 4, at row 3 and column 4");
    refuses(one_based(good_offsets, (int32_t[]){0, 3, 2, 3}, good_values), "row 1 and column 0");
    refuses(one_based(good_offsets, good_columns, (double[]){1, 2, NAN, INFINITY}),
            "row 3 and column 2 of the 3 x 3 matrix, is NaN");
    weft_csr on_host = one_based(good_offsets, good_columns, good_values);
    on_host.columns = test_device()->wide ? good_columns : NULL;
    refuses(on_host, "columns is not in the memory");
}

TEST(wrong_vectors_are_refused) {
    const weft_csr csr = one_based(good_offsets, good_columns, good_values);
    weft_matrix *matrix;
    assert_ok(weft_matrix_borrow(test_queue, WEFT_F64, &csr, &matrix));
    double *room = device_array(64);
    const weft_vector x = weft_vector_of(room, 3);
    assert_fails(weft_matrix_apply(matrix, x, weft_vector_of(room + 4, 4)), WEFT_INVALID_VALUE,
                 "y is 4 x 1, but must be 3 x 1");
    assert_fails(weft_matrix_apply(matrix, x, weft_vector_of((float *)(room + 4), 3)),
                 WEFT_INVALID_VALUE, "y is f32");
    assert_fails(weft_matrix_apply(matrix, x, weft_vector_of(room + 2, 3)), WEFT_INVALID_VALUE,
                 "overlap");
    weft_matrix_destroy(matrix);
}

DEVICE_TESTS(cmocka_unit_test(csr_products_match_serial_code),
             cmocka_unit_test(borrowed_arrays_are_used_in_place),
             cmocka_unit_test(bad_entries_are_refused_by_name),
             cmocka_unit_test(wrong_vectors_are_refused))
