/* The automatic forms: which one a matrix gets, how small it is, and that it loses nothing. */
#include "support/matrices.h"

/* Enough for the device to analyse. */
#define SIDE (test_device()->kind == WEFT_DEVICE_GPU ? 72 : test_device()->wide ? 41 : 57)
#define ROWS ((int64_t)SIDE * SIDE * SIDE)

/* Checks the product, and gives the form's size as a share of the CSR's. */
static double check_form(const weft_host_csr *a, const char *form) {
    weft_matrix *matrix;
    assert_ok(weft_matrix_from_host(test_queue, a, &matrix));
    const double csr_bytes = (double)weft_matrix_format_bytes(matrix);
    check_product(matrix, a);
    assert_string_equal(weft_matrix_format_name(matrix), form);
    const double share = (double)weft_matrix_format_bytes(matrix) / csr_bytes;
    weft_matrix_destroy(matrix);
    return share;
}

/* The kept rows and columns, numbered without gaps. */
static weft_host_csr without_some(const weft_host_csr *a, bool (*is_kept)(int64_t)) {
    int32_t *place = host_array(a->rows * sizeof *place), rows = 0;
    for (int64_t i = 0; i < a->rows; ++i)
        place[i] = is_kept(i) ? rows++ : -1;
    const int64_t room = a->offsets[a->rows];
    const weft_host_csr b = blank_matrix(WEFT_F64, rows, rows, room);
    for (int64_t i = 0, count = 0; i < a->rows; ++i) {
        for (int64_t k = a->offsets[i]; k < a->offsets[i + 1] && place[i] >= 0; ++k)
            if (place[a->columns[k]] >= 0) {
                b.columns[count] = place[a->columns[k]];
                ((double *)b.values)[count++] = ((double *)a->values)[k];
            }
        if (place[i] >= 0)
            b.offsets[place[i] + 1] = count;
    }
    return b;
}

TEST(constant_and_symmetric_stencils_shrink) {
    for (int s = 0; s < 4; ++s) {
        const weft_host_csr constant = gallery_matrix("poisson7", SIDE, all_scalars[s]);
        const weft_host_csr symmetric = gallery_matrix("porous7", SIDE, all_scalars[s]);
        assert_true(check_form(&constant, "patterns") < 0.05);
        assert_true(check_form(&symmetric, "patterns") < 0.5);
    }
    const weft_host_csr upwind = gallery_matrix("convect7", SIDE, WEFT_F64);
    const weft_host_csr cube = gallery_matrix("poisson27", SIDE, WEFT_F64);
    assert_true(check_form(&upwind, "patterns") < 0.5);
    assert_true(check_form(&cube, "patterns") < 0.02);
}

static bool outside_ball(int64_t i) {
    const int64_t x = i % 72 - 30, y = i / 72 % 72 - 25, z = i / 72 / 72 - 33;
    return x * x + y * y + z * z > 400;
}

TEST(a_hole_keeps_most_of_the_gain) {
    const weft_host_csr whole = gallery_matrix("porous7", 72, WEFT_F64);
    const weft_host_csr holed = without_some(&whole, outside_ball);
    assert_true(check_form(&holed, "patterns") < 0.45);
}

/* One bit of difference must keep a value from being taken for a constant or for its mirror. */
TEST(values_that_nearly_repeat_are_kept_exactly) {
    static const char *const problems[] = {"poisson7", "porous7"};
    for (int p = 0; p < 2; ++p) {
        const weft_host_csr a = gallery_matrix(problems[p], SIDE, WEFT_F64);
        double *values = a.values, *x = host_array(ROWS * sizeof *x),
               *y = device_array(ROWS * sizeof *y);
        for (int64_t k = 0; k < a.offsets[ROWS]; k += 997)
            values[k] = nextafter(values[k], 0);
        /* No row meets two of these columns, so each result is one stored value. */
        for (int64_t i = 0; i < ROWS; i += 11)
            x[i] = 1;
        weft_matrix *matrix;
        assert_ok(weft_matrix_from_host(test_queue, &a, &matrix));
        assert_ok(weft_matrix_apply(matrix,
                                    weft_vector_of((double *)to_device(x, ROWS * sizeof *x), ROWS),
                                    weft_vector_of(y, ROWS)));
        assert_string_equal(weft_matrix_format_name(matrix), "patterns");
        y = from_device(y, ROWS * sizeof *y);
        for (int64_t row = 0; row < ROWS; ++row) {
            double size;
            assert_true(y[row] == (double)creall(row_product(&a, x, row, &size)));
        }
        weft_matrix_destroy(matrix);
    }
}

static int few_long(int64_t row) {
    return row % 9001 == 3 ? 9000 : row % 1009 == 1 ? 300 : (int)(test_random(row) % 12);
}

TEST(a_few_irregular_rows_keep_the_patterns) {
    const weft_host_csr grid = gallery_matrix("porous7", SIDE, WEFT_F64);
    const weft_host_csr odd = random_matrix(WEFT_F64, ROWS, ROWS, few_long, 1);
    const int64_t room = grid.offsets[ROWS] + odd.offsets[ROWS];
    const weft_host_csr a = blank_matrix(WEFT_F64, ROWS, ROWS, room);
    for (int64_t row = 0; row < ROWS; ++row) {
        const weft_host_csr *from = few_long(row) > 12 || row % 503 == 0 ? &odd : &grid;
        const int64_t first = from->offsets[row], count = from->offsets[row + 1] - first;
        memcpy(a.columns + a.offsets[row], from->columns + first, count * 4);
        memcpy((double *)a.values + a.offsets[row], (double *)from->values + first, count * 8);
        a.offsets[row + 1] = a.offsets[row] + count;
    }
    assert_true(check_form(&a, "patterns") < 0.45);
}

TEST(unstructured_matrices_are_sliced) {
    for (int s = 0; s < 4; ++s) {
        const weft_host_csr wide = random_matrix(all_scalars[s], ROWS, 2 * ROWS, few_long, 2);
        check_form(&wide, "sliced");
    }
    const weft_host_csr cloud = gallery_matrix("cloud", SIDE, WEFT_F64);
    const weft_host_csr graph = gallery_matrix("powerlaw", SIDE, WEFT_F64);
    assert_true(check_form(&cloud, "sliced") < 0.95);
    check_form(&graph, "sliced");
}

static int three_or_four(int64_t row) {
    return 3 + (int)(test_random(row) % 2);
}

TEST(dense_blocks_store_one_column_for_a_run) {
    for (int run = 2; run <= 3; ++run) {
        const weft_host_csr nodes = random_matrix(WEFT_F64, ROWS, ROWS, three_or_four, 3);
        weft_host_csr a = nodes;
        const int64_t entries = run * nodes.offsets[ROWS];
        a.cols *= run;
        a.columns = host_array(entries * sizeof *a.columns);
        a.values = random_values(WEFT_F64, entries, 4);
        for (int64_t k = 0; k < entries; ++k)
            a.columns[k] = run * nodes.columns[k / run] + (int32_t)(k % run);
        for (int64_t row = 0; row <= ROWS; ++row)
            a.offsets[row] *= run;
        assert_true(check_form(&a, "sliced") < 0.82);
    }
    const weft_host_csr solid = gallery_matrix("elastic", 28, WEFT_F64);
    assert_true(check_form(&solid, "patterns") < 0.45);
}

/* A chain of nodes with dense blocks, which are symmetric only if `mirrored`. A few rows are cut
 * short. */
static weft_host_csr block_chain(weft_scalar scalar, int block, bool mirrored) {
    const int64_t rows = ROWS / block * block, room = rows * 3 * block;
    const weft_host_csr a = blank_matrix(scalar, rows, rows, room);
    for (int64_t row = 0, count = 0; row < rows; a.offsets[++row] = count) {
        const int64_t end = weft_min((row / block + 2) * block, rows) - (row % 5003 == 7);
        for (int64_t column = weft_max(row / block - 1, 0) * block; column < end; ++column) {
            const uint64_t seed =
                mirrored && column < row ? column * rows + row : row * rows + column;
            a.columns[count] = (int32_t)column;
            set_value(scalar, a.values, count++,
                      (double)(test_random(seed) >> 40) * 0x1p-24 * (1 + 2 * I));
        }
    }
    return a;
}

TEST(repeating_blocks_of_each_size) {
    for (int block = 2; block <= (test_device()->wide ? 5 : 4); ++block) {
        const weft_host_csr general = block_chain(WEFT_F64, block, false);
        const weft_host_csr symmetric = block_chain(all_scalars[block % 4], block, true);
        assert_true(check_form(&general, "patterns") < 0.7);
        assert_true(check_form(&symmetric, "patterns") < 0.6);
    }
}

static int sixteen(int64_t row) {
    return row == 77 ? 5000 : 14 + (int)(row % 5);
}

TEST(columns_scattered_past_the_cache) {
    const int64_t cols = weft_min((int64_t)test_device()->cache_bytes / 16 + ROWS, 8000000);
    const weft_host_csr a = random_matrix(WEFT_F64, ROWS, cols, sixteen, 6);
    check_form(&a, test_device()->wide ? "sliced" : "csr");
}

TEST(new_values_reach_the_form) {
    static const char *const problems[] = {"poisson7", "cloud"};
    for (int p = 0; p < 2; ++p) {
        weft_host_csr a = gallery_matrix(problems[p], SIDE, WEFT_F64);
        weft_matrix *matrix;
        assert_ok(weft_matrix_from_host(test_queue, &a, &matrix));
        /* The analysis must be whole even under a guard that is set. */
        weft_queue_guard(test_queue, to_device(&(int32_t){1}, sizeof(int32_t)));
        assert_ok(weft_matrix_analyse(matrix));
        weft_queue_guard(test_queue, NULL);
        check_product(matrix, &a);
        a.values = random_values(WEFT_F64, a.offsets[ROWS], 5);
        assert_ok(
            weft_copy(test_queue, weft_matrix_csr(matrix).values, a.values, a.offsets[ROWS] * 8));
        assert_ok(weft_matrix_values_changed(matrix));
        check_product(matrix, &a);
        weft_matrix_destroy(matrix);
    }
}

DEVICE_TESTS(cmocka_unit_test(constant_and_symmetric_stencils_shrink),
             cmocka_unit_test(a_hole_keeps_most_of_the_gain),
             cmocka_unit_test(values_that_nearly_repeat_are_kept_exactly),
             cmocka_unit_test(a_few_irregular_rows_keep_the_patterns),
             cmocka_unit_test(unstructured_matrices_are_sliced),
             cmocka_unit_test(dense_blocks_store_one_column_for_a_run),
             cmocka_unit_test(repeating_blocks_of_each_size),
             cmocka_unit_test(columns_scattered_past_the_cache),
             cmocka_unit_test(new_values_reach_the_form))
