/* Reverse Cuthill-McKee and colouring. */
#include "support/operations.h"

static weft_matrix *scattered(const weft_matrix *a) {
    const int64_t rows = weft_matrix_csr(a).rows;
    return MADE(weft_matrix_permute, a, to_device(shuffled(rows, 3), 4 * rows));
}

/* The permutation refuses an order that is not one. */
static int64_t bandwidth_after_rcm(const weft_matrix *a) {
    const size_t bytes = 4 * weft_matrix_csr(a).rows;
    int32_t *order = device_array(bytes), *on_host = host_array(bytes);
    assert_ok(weft_matrix_rcm(a, order));
    assert_ok(weft_matrix_rcm(a, on_host));
    assert_memory_equal(from_device(order, bytes), on_host, bytes);
    weft_statistics statistics;
    assert_ok(weft_matrix_statistics(MADE(weft_matrix_permute, a, order), &statistics));
    return weft_max(statistics.lower_bandwidth, statistics.upper_bandwidth);
}

/* Row i has only column i + 1, except where one path of `size` points ends and the next starts. */
static weft_matrix *paths(int64_t rows, int64_t size) {
    const weft_host_csr a = blank_matrix(WEFT_F32, rows, rows, rows);
    for (int32_t row = 0; row < rows; ++row) {
        a.columns[a.offsets[row]] = row + 1;
        a.offsets[row + 1] = a.offsets[row] + (row + 1 < rows && (row + 1) % size);
    }
    return borrowed(&a);
}

TEST(rcm_recovers_bands) {
    assert_int_equal(bandwidth_after_rcm(scattered(paths(500, 500))), 1);
    assert_int_equal(bandwidth_after_rcm(scattered(paths(501, 20))), 1);
    assert_int_equal(bandwidth_after_rcm(paths(7, 1)), 0);
    assert_int_equal(bandwidth_after_rcm(paths(0, 1)), 0);
    const weft_host_csr grid = gallery_matrix("poisson7", 12, WEFT_F64);
    assert_true(bandwidth_after_rcm(scattered(uploaded(&grid))) < 12 * 12);
    release_matrices();
}

/* The search goes 4, 1, 0, 2, 3: from a leaf to the hub, and then by degree. */
TEST(rcm_is_reversed_and_goes_by_degree) {
    const double x = NAN;
    const weft_matrix *a = SMALL(5, 5, x, x, x, x, x, /**/ 1, x, 1, 1, 1, /**/ x, x, x, 1, x, /**/
                                 x, x, x, x, x, /**/ x, x, x, x, x);
    int32_t order[5];
    assert_ok(weft_matrix_rcm(a, order));
    assert_memory_equal(order, ((int32_t[]){3, 2, 0, 1, 4}), sizeof order);
    release_matrices();
}

/* Checks that the colouring is proper, uses each colour and repeats.
 * Gives its number of colours. */
static int32_t count_colours(const weft_matrix *matrix) {
    const weft_host_csr a = downloaded(matrix);
    int32_t count, again, *first = device_array(4 * a.rows), *second = device_array(4 * a.rows);
    assert_ok(weft_matrix_colour(matrix, first, &count));
    assert_ok(weft_matrix_colour(borrowed(&a), second, &again));
    const int32_t *colours = from_device(first, 4 * a.rows);
    assert_int_equal(again, count);
    assert_memory_equal(from_device(second, 4 * a.rows), colours, 4 * a.rows);
    bool *used = host_array(count);
    for (int64_t row = 0; row < a.rows; ++row) {
        assert_in_range(colours[row], 0, count - 1);
        used[colours[row]] = true;
        for (int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
            assert_true(a.columns[k] == row || colours[a.columns[k]] != colours[row]);
    }
    assert_null(memchr(used, false, count));
    return count;
}

static int uneven(int64_t row) {
    return row % 500 == 0 ? 1500 : (int)(test_random(row) % 5);
}

static int full(int64_t row) {
    (void)row;
    return 150;
}

TEST(colourings_are_proper) {
    const weft_host_csr grid = gallery_matrix("poisson7", 12, WEFT_F64),
                        hubs = gallery_matrix("powerlaw", 12, WEFT_C64),
                        unsymmetric = random_matrix(WEFT_F32, 2000, 2000, uneven, 1),
                        clique = random_matrix(WEFT_F64, 150, 150, full, 1);
    assert_in_range(count_colours(uploaded(&grid)), 2, 7);
    assert_in_range(count_colours(uploaded(&hubs)), 3, 30);
    assert_in_range(count_colours(uploaded(&unsymmetric)), 3, 15);
    assert_int_equal(count_colours(MADE(weft_matrix_lower, uploaded(&clique), -1)), 150);
    assert_in_range(count_colours(paths(3000, 3000)), 2, 3);
    assert_int_equal(count_colours(paths(9, 1)), 1);
    assert_int_equal(count_colours(paths(0, 1)), 0);
    release_matrices();
}

TEST(bad_arguments_are_refused) {
    const weft_matrix *row = SMALL(1, 2, 1, 2), *one = SMALL(1, 1, 1);
    int32_t count, *room = device_array(8);
    assert_fails(weft_matrix_rcm(row, room), WEFT_INVALID_VALUE, "square matrix, not 1 x 2");
    assert_fails(weft_matrix_rcm(one, NULL), WEFT_INVALID_VALUE, "NULL");
    assert_fails(weft_matrix_colour(row, room, &count), WEFT_INVALID_VALUE, "square");
    assert_fails(weft_matrix_colour(one, NULL, &count), WEFT_INVALID_VALUE, "array of colours");
    assert_fails(weft_matrix_colour(one, room, NULL), WEFT_INVALID_VALUE, "NULL");
    release_matrices();
}

DEVICE_TESTS(cmocka_unit_test(rcm_recovers_bands),
             cmocka_unit_test(rcm_is_reversed_and_goes_by_degree),
             cmocka_unit_test(colourings_are_proper), cmocka_unit_test(bad_arguments_are_refused))
