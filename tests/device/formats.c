/* The eight formats: their products, their arrays, and the conversions that are refused. */
#include <weft/kernel/csr.h>
WEFT_MODULE(formats)

/* Doubles the entries of the tridiagonal band. `parts` is the floats in a value. */
WEFT_KERNEL(double_band, (weft_csr, csr), (int, parts)) {
    WEFT_FOR(row)
        for (int64_t column = row - 1; column <= row + 1; ++column) {
            const int64_t k = weft_csr_find(csr, row, column);
            for (int part = 0; part < parts && k >= 0; ++part)
                ((float *)csr.values)[k * parts + part] *= 2;
        }
}
WEFT_END_MODULE

#include "support/matrices.h"

#include <weft/assembly.h>
#include <weft/formats.h>

#define FOR_FORMATS(format) \
    for (weft_format format = WEFT_FORMAT_AUTO; format <= WEFT_FORMAT_HYB; ++format)

static int few(int64_t row) {
    return (int)(test_random(row + 3) % 14);
}

static int one_long(int64_t row) {
    return row == 4 ? 14000 : few(row);
}

static int none(int64_t row) {
    return (int)(row & 0);
}

static int all(int64_t row) {
    return INT32_MAX - (int)row;
}

static weft_matrix *uploaded(const weft_host_csr *a) {
    weft_matrix *matrix;
    assert_ok(weft_matrix_from_host(test_queue, a, &matrix));
    return matrix;
}

static void convert(weft_matrix *matrix, weft_format format, int block_size) {
    const weft_format_options options = {.block_size = block_size};
    assert_ok(weft_matrix_convert_with(matrix, format, &options));
    assert_int_equal(weft_matrix_format(matrix), format);
}

TEST(products_match_serial_code_in_every_format) {
    static const struct {
        int64_t rows, cols;
        int (*length)(int64_t);
        int block_size;
    } cases[] = {{0, 0, few, 0},    {0, 6, few, 3},    {6, 0, few, 2},         {9, 6, none, 3},
                 {1, 1, all, 1},    {1, 3000, all, 1}, {700, 1, few, 1},       {300, 42, few, 6},
                 {44, 600, few, 2}, {35, 35, all, 7},  {9, 15000, one_long, 3}};
    for (int s = 0; s < 4; ++s)
        for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
            const weft_host_csr a =
                random_matrix(all_scalars[s], cases[i].rows, cases[i].cols, cases[i].length, i);
            weft_matrix *matrix = uploaded(&a);
            FOR_FORMATS(format) {
                if (format == WEFT_FORMAT_MCSR && a.rows != a.cols)
                    continue;
                convert(matrix, format, cases[i].block_size);
                check_product(matrix, &a);
                if (format != WEFT_FORMAT_AUTO)
                    assert_string_equal(weft_matrix_format_name(matrix), weft_format_name(format));
            }
            weft_matrix_destroy(matrix);
        }
}

/* The diagonal, and a full first row. */
static weft_host_csr arrow(weft_scalar scalar, int32_t n) {
    weft_host_csr a = blank_matrix(scalar, n, n, 2L * n);
    a.values = random_values(scalar, 2L * n, 5);
    for (int32_t i = 0; i < n; ++i) {
        a.offsets[i + 1] = n + i;
        a.columns[i] = a.columns[n - 1 + i] = i;
    }
    a.columns[n - 1] = n - 1;
    return a;
}

TEST(a_conversion_that_would_blow_up_changes_nothing) {
    const weft_host_csr a = arrow(WEFT_F64, 60000);
    weft_matrix *matrix = uploaded(&a);
    static const weft_format compact[] = {WEFT_FORMAT_MCSR, WEFT_FORMAT_BCSR, WEFT_FORMAT_COO,
                                          WEFT_FORMAT_HYB};
    for (int i = 0; i < 4; ++i) {
        assert_ok(weft_matrix_convert(matrix, compact[i]));
        const size_t bytes = weft_matrix_format_bytes(matrix);
        assert_fails(weft_matrix_convert(matrix, WEFT_FORMAT_DENSE), WEFT_OUT_OF_MEMORY,
                     "takes 28800000000 bytes, against 1919996 as CSR");
        assert_fails(weft_matrix_convert(matrix, WEFT_FORMAT_ELL), WEFT_OUT_OF_MEMORY,
                     "60000 x 60000 matrix cannot become ell: padding each row to 60000 entries");
        assert_fails(weft_matrix_convert(matrix, WEFT_FORMAT_DIA), WEFT_OUT_OF_MEMORY,
                     "60000 diagonals");
        assert_fails(weft_matrix_convert_with(matrix, WEFT_FORMAT_BCSR,
                                              &(weft_format_options){.block_size = 30000}),
                     WEFT_OUT_OF_MEMORY, "3 blocks of 30000 x 30000");
        assert_fails(weft_matrix_convert_with(matrix, WEFT_FORMAT_COO,
                                              &(weft_format_options){.max_bytes = 1000}),
                     WEFT_OUT_OF_MEMORY, "max_bytes allows 1000");
        assert_int_equal(weft_matrix_format(matrix), compact[i]);
        assert_int_equal(weft_matrix_format_bytes(matrix), bytes);
        check_product(matrix, &a);
    }
    weft_matrix_destroy(matrix);
}

TEST(the_room_for_a_conversion_counts_pooled_memory_once) {
    if (!on_backend("opencl")) /* elsewhere, other processes move the free memory */
        skip();
    const weft_host_csr a = arrow(WEFT_F64, 1 << 19);
    weft_matrix *matrix = uploaded(&a);
    char *block;
    assert_ok(weft_new(test_queue, &block, 64 << 20));
    weft_free(test_queue, block);
    size_t room;
    char expected[64];
    assert_ok(weft_device_free_memory(weft_queue_device(test_queue), &room));
    snprintf(expected, sizeof expected, "the device has room for %zu", room);
    assert_fails(weft_matrix_convert_with(matrix, WEFT_FORMAT_DENSE,
                                          &(weft_format_options){.max_bytes = SIZE_MAX}),
                 WEFT_OUT_OF_MEMORY, expected);
    weft_matrix_destroy(matrix);
}

TEST(padded_arrays_go_past_2_to_the_31_values) {
    size_t room;
    assert_ok(weft_device_free_memory(weft_queue_device(test_queue), &room));
    if (test_device()->kind != WEFT_DEVICE_GPU || room < (size_t)60 << 30)
        skip();
    /* The first row reaches every slot, and the others end in padding. */
    const weft_host_csr a = arrow(WEFT_F32, 47000);
    static const weft_format padded[] = {WEFT_FORMAT_DENSE, WEFT_FORMAT_DIA, WEFT_FORMAT_ELL};
    for (int i = 0; i < 3; ++i) {
        weft_matrix *matrix = uploaded(&a);
        assert_ok(weft_matrix_convert_with(matrix, padded[i],
                                           &(weft_format_options){.max_bytes = SIZE_MAX}));
        check_product(matrix, &a);
        weft_matrix_destroy(matrix);
        assert_ok(weft_memory_trim(test_queue));
    }
}

/* [1 2 0 3; 0 4 0 0; 0 0 5 0; 6 0 0 7], on borrowed arrays that count from 1. */
static weft_matrix *small_matrix(void) {
    const weft_csr csr = {4,
                          4,
                          7,
                          to_device((int32_t[]){1, 4, 5, 6, 8}, 20),
                          to_device((int32_t[]){1, 2, 4, 2, 3, 1, 4}, 28),
                          to_device((float[]){1, 2, 3, 4, 5, 6, 7}, 28),
                          4,
                          1};
    weft_matrix *matrix;
    assert_ok(weft_matrix_borrow(test_queue, WEFT_F32, &csr, &matrix));
    return matrix;
}

#define assert_array(device, type, ...)                                                 \
    do {                                                                                \
        const type wanted[] = {__VA_ARGS__};                                            \
        assert_memory_equal(from_device(device, sizeof wanted), wanted, sizeof wanted); \
    } while (0)

TEST(padded_arrays_have_the_published_layouts) {
    weft_matrix *matrix = small_matrix();
    weft_dense dense;
    assert_fails(weft_matrix_dense(matrix, &dense), WEFT_INVALID_VALUE, "is auto, not dense");
    convert(matrix, WEFT_FORMAT_DENSE, 0);
    assert_ok(weft_matrix_dense(matrix, &dense));
    assert_array(dense.values, float, 1, 0, 0, 6, 2, 4, 0, 0, 0, 0, 5, 0, 3, 0, 0, 7);

    weft_dia dia;
    convert(matrix, WEFT_FORMAT_DIA, 0);
    assert_ok(weft_matrix_dia(matrix, &dia));
    assert_int_equal(dia.diagonals, 4);
    assert_array(dia.offsets, int32_t, -3, 0, 1, 3);
    assert_array(dia.values, float, 0, 0, 0, 6, 1, 4, 5, 7, 2, 0, 0, 0, 3, 0, 0, 0);

    weft_ell ell;
    convert(matrix, WEFT_FORMAT_ELL, 0);
    assert_ok(weft_matrix_ell(matrix, &ell));
    assert_int_equal(ell.width, 3);
    assert_array(ell.columns, int32_t, 0, 1, 2, 0, 1, -1, -1, 3, 3, -1, -1, -1);
    assert_array(ell.values, float, 1, 4, 5, 6, 2, 0, 0, 7, 3, 0, 0, 0);

    weft_bcsr bcsr;
    convert(matrix, WEFT_FORMAT_BCSR, 2);
    assert_ok(weft_matrix_bcsr(matrix, &bcsr));
    assert_true(bcsr.block_rows == 2 && bcsr.blocks == 4 && bcsr.block_size == 2);
    assert_array(bcsr.offsets, int64_t, 0, 2, 4);
    assert_array(bcsr.columns, int32_t, 0, 1, 0, 1);
    assert_array(bcsr.values, float, 1, 0, 2, 4, 0, 0, 3, 0, 0, 6, 0, 0, 5, 0, 0, 7);
    weft_matrix_destroy(matrix);
}

TEST(ragged_arrays_have_the_published_layouts) {
    weft_matrix *matrix = small_matrix();
    weft_mcsr mcsr;
    convert(matrix, WEFT_FORMAT_MCSR, 0);
    assert_ok(weft_matrix_mcsr(matrix, &mcsr));
    assert_array(mcsr.offsets, int64_t, 4, 6, 6, 6, 7);
    assert_array(mcsr.columns, int32_t, 0, 1, 2, 3, 1, 3, 0);
    assert_array(mcsr.values, float, 1, 4, 5, 7, 2, 3, 6);

    weft_coo coo;
    convert(matrix, WEFT_FORMAT_COO, 0);
    assert_ok(weft_matrix_coo(matrix, &coo));
    assert_array(coo.row_indices, int32_t, 0, 0, 0, 1, 2, 3, 3);
    assert_array(coo.columns, int32_t, 0, 1, 3, 1, 2, 0, 3);
    assert_array(coo.values, float, 1, 2, 3, 4, 5, 6, 7);

    weft_hyb hyb;
    convert(matrix, WEFT_FORMAT_HYB, 0);
    assert_ok(weft_matrix_hyb(matrix, &hyb));
    assert_true(hyb.ell.width == 2 && hyb.coo.entries == 1);
    assert_array(hyb.ell.values, float, 1, 4, 5, 6, 2, 0, 0, 7);
    assert_array(hyb.coo.row_indices, int32_t, 0);
    assert_array(hyb.coo.columns, int32_t, 3);
    assert_array(hyb.coo.values, float, 3);
    weft_matrix_destroy(matrix);
}

TEST(padding_does_not_spread_an_infinity) {
    weft_matrix *matrix = small_matrix();
    float *x = to_device((float[]){INFINITY, 1, 1, 1}, 16);
    FOR_FORMATS(format) {
        float *y = device_array(16);
        convert(matrix, format, 2);
        assert_ok(weft_matrix_apply(matrix, weft_vector_of(x, 4), weft_vector_of(y, 4)));
        assert_array(y, float, INFINITY, 4, 5, INFINITY);
    }
    weft_matrix_destroy(matrix);
}

TEST(new_values_from_a_kernel_reach_every_format) {
    for (int parts = 1; parts <= 2; ++parts) {
        const weft_host_csr a = gallery_matrix("elastic", 3, parts == 1 ? WEFT_F32 : WEFT_C64);
        weft_matrix *matrix = uploaded(&a);
        FOR_FORMATS(format) {
            convert(matrix, format, 0);
            check_product(matrix, &a);
            assert_ok(double_band(test_queue, weft_range(a.rows), weft_matrix_csr(matrix), parts));
            assert_ok(weft_matrix_values_changed(matrix));
            for (int64_t row = 0; row < a.rows; ++row)
                for (int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
                    if (a.columns[k] >= row - 1 && a.columns[k] <= row + 1)
                        set_value(a.scalar, a.values, k, 2 * get_value(a.scalar, a.values, k));
            check_product(matrix, &a);
        }
        weft_bcsr bcsr;
        convert(matrix, WEFT_FORMAT_BCSR, 0);
        assert_ok(weft_matrix_bcsr(matrix, &bcsr));
        assert_int_equal(bcsr.block_size, 3);
        weft_matrix_destroy(matrix);
    }
}

/* This takes the products that also give a Krylov method's dots. */
TEST(one_solver_follows_its_matrix_through_every_format) {
    const weft_host_csr a = gallery_matrix("poisson7", 8, WEFT_C128);
    weft_matrix *matrix = uploaded(&a);
    const weft_c128 *b = random_values(a.scalar, a.rows, 3);
    weft_solver *solver;
    weft_report reports[WEFT_FORMAT_HYB + 1];
    assert_ok(weft_solver_create(matrix, &(weft_options){.precond = WEFT_PRECOND_JACOBI}, &solver));
    FOR_FORMATS(format) {
        weft_c128 *x = host_array(a.rows * sizeof *x);
        convert(matrix, format, 0);
        assert_ok(weft_solver_solve(solver, weft_vector_of(b, a.rows), weft_vector_of(x, a.rows),
                                    &reports[format]));
        assert_in_range(reports[format].iterations, 1, reports[0].iterations + 1);
        double size;
        for (int64_t row = 0; row < a.rows; ++row)
            assert_true(cabsl(row_product(&a, x, row, &size) - get_value(a.scalar, b, row)) < 1e-6);
    }
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
}

TEST(a_format_outlasts_refused_values) {
    weft_matrix *matrix = small_matrix();
    convert(matrix, WEFT_FORMAT_BCSR, 4);
    void *values = weft_matrix_csr(matrix).values;
    assert_ok(weft_copy(test_queue, values, &(float){NAN}, 4));
    assert_fails(weft_matrix_values_changed(matrix), WEFT_INVALID_VALUE, "row 1 and column 1");
    assert_ok(weft_copy(test_queue, values, &(float){9}, 4));
    assert_ok(weft_matrix_values_changed(matrix));
    weft_bcsr bcsr;
    assert_ok(weft_matrix_bcsr(matrix, &bcsr));
    assert_array(bcsr.values, float, 9, 0, 0, 6, 2);
    weft_matrix_destroy(matrix);
}

static void refuses(int64_t cols, weft_format format, int block_size, const char *cause) {
    static const double values[] = {1, 0, 0, 2, 0, 0, 0, 0, 3};
    weft_matrix *matrix;
    assert_ok(
        weft_matrix_from_dense(test_queue, WEFT_F64, 3, cols, WEFT_COLUMN_MAJOR, values, &matrix));
    assert_fails(weft_matrix_convert_with(matrix, format, &(weft_format_options){block_size, 0}),
                 WEFT_UNSUPPORTED, cause);
    assert_int_equal(weft_matrix_format(matrix), WEFT_FORMAT_AUTO);
    assert_fails(weft_matrix_convert(matrix, (weft_format)9), WEFT_INVALID_VALUE, "9 is not");
    weft_matrix_destroy(matrix);
}

TEST(formats_say_why_they_cannot_hold_a_matrix) {
    refuses(2, WEFT_FORMAT_MCSR, 0, "3 x 2 matrix cannot become mcsr: it is not square");
    refuses(3, WEFT_FORMAT_MCSR, 0, "row 1 has no diagonal entry");
    refuses(2, WEFT_FORMAT_BCSR, 3, "not multiples of the block size 3");
    refuses(2, WEFT_FORMAT_BCSR, 0, "any block size from 2 to 8");
}

TEST(names_go_both_ways) {
    weft_format parsed;
    FOR_FORMATS(format) {
        assert_ok(weft_format_parse(weft_format_name(format), &parsed));
        assert_int_equal(parsed, format);
    }
    assert_ok(weft_format_parse("ELL", &parsed));
    assert_int_equal(parsed, WEFT_FORMAT_ELL);
    assert_fails(weft_format_parse("csc", &parsed), WEFT_INVALID_VALUE, "'csc' is not a format");
}

DEVICE_TESTS(cmocka_unit_test(products_match_serial_code_in_every_format),
             cmocka_unit_test(a_conversion_that_would_blow_up_changes_nothing),
             cmocka_unit_test(the_room_for_a_conversion_counts_pooled_memory_once),
             cmocka_unit_test(padded_arrays_go_past_2_to_the_31_values),
             cmocka_unit_test(padded_arrays_have_the_published_layouts),
             cmocka_unit_test(ragged_arrays_have_the_published_layouts),
             cmocka_unit_test(padding_does_not_spread_an_infinity),
             cmocka_unit_test(new_values_from_a_kernel_reach_every_format),
             cmocka_unit_test(one_solver_follows_its_matrix_through_every_format),
             cmocka_unit_test(a_format_outlasts_refused_values),
             cmocka_unit_test(formats_say_why_they_cannot_hold_a_matrix),
             cmocka_unit_test(names_go_both_ways))
