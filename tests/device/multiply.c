/* The matrix product and the triple product, against a serial product with a dense row. */
#include "support/operations.h"

#include <stdlib.h>

static int by_column(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

typedef struct {
    double _Complex sum;
    double size, terms;
} expected_entry;

static int64_t serial_row(const weft_host_csr *a, const weft_host_csr *b, int64_t row,
                          expected_entry *dense, int32_t *columns) {
    int64_t count = 0;
    for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k) {
        const double _Complex factor = get_value(a->scalar, a->values, k);
        for (int64_t m = b->offsets[a->columns[k]]; m < b->offsets[a->columns[k] + 1]; ++m) {
            expected_entry *entry = &dense[b->columns[m]];
            const double _Complex term =
                factor * (double _Complex)get_value(b->scalar, b->values, m);
            if (entry->terms++ == 0)
                columns[count++] = b->columns[m];
            entry->sum += term;
            entry->size += fabs(creal(term)) + fabs(cimag(term));
        }
    }
    qsort(columns, count, sizeof *columns, by_column);
    return count;
}

static void assert_product(const weft_host_csr *a, const weft_host_csr *b, const weft_host_csr *c) {
    assert_true(c->rows == a->rows && c->cols == b->cols && c->scalar == a->scalar);
    expected_entry *dense = calloc(b->cols + 1, sizeof *dense);
    int32_t *columns = calloc(b->cols + 1, sizeof *columns);
    for (int64_t row = 0; row < a->rows; ++row) {
        const int64_t count = serial_row(a, b, row, dense, columns), first = c->offsets[row];
        assert_int_equal(c->offsets[row + 1] - first, count);
        for (int64_t i = 0; i < count; ++i) {
            const expected_entry entry = dense[columns[i]];
            const double _Complex error = get_value(c->scalar, c->values, first + i) - entry.sum;
            if (c->columns[first + i] != columns[i] ||
                !(fabs(creal(error)) + fabs(cimag(error)) <=
                  (entry.terms + 4) * epsilon_of(c->scalar) * entry.size))
                fail_msg("row %" PRId64 " is wrong at column %d", row, columns[i]);
            dense[columns[i]] = (expected_entry){0};
        }
    }
    free(dense);
    free(columns);
}

/* Also checks that the numeric half alone, and another layout of the factors,
 * give the same bits. */
static void check_multiply(const weft_host_csr a, const weft_host_csr b) {
    const weft_matrix *left = uploaded(&a), *right = uploaded(&b);
    const weft_host_csr c = downloaded(MADE(weft_matrix_multiply, left, right));
    assert_product(&a, &b, &c);
    left = borrowed(&a), right = borrowed(&b);
    assert_same_bits(MADE(weft_matrix_multiply, left, right), &c);
    weft_host_csr stale = c;
    stale.values = random_values(c.scalar, c.offsets[c.rows], 9);
    weft_matrix *refilled = borrowed(&stale);
    assert_ok(weft_matrix_multiply_values(left, right, refilled));
    assert_same_bits(refilled, &c);
    release_matrices();
}

static int few(int64_t row) {
    return (int)(test_random(row) % 9);
}

static int one_to_four(int64_t row) {
    return 1 + (int)(test_random(row + 77) % 4);
}

/* From 0 to 2047, with as many rows in each octave. */
static int any_length(int64_t row) {
    return (int)(test_random(row) % (1U << test_random(row + 5) % 12));
}

static int rarely_long(int64_t row) {
    return row % 211 == 3 ? 2500 : few(row);
}

static int one_long(int64_t row) {
    return row == 77 ? 2500 : few(row);
}

static int all(int64_t row) {
    (void)row;
    return INT32_MAX;
}

TEST(every_shape_and_type) {
    static const int64_t shapes[][3] = {{0, 0, 0}, {0, 4, 3},   {4, 0, 3},
                                        {4, 3, 0}, {1, 1, 1},   {1, 9, 1},
                                        {9, 1, 9}, {33, 40, 5}, {430, 500, 4000}};
    for (int s = 0; s < 4; ++s)
        for (size_t i = 0; i < sizeof shapes / sizeof *shapes; ++i)
            check_multiply(
                random_matrix(all_scalars[s], shapes[i][0], shapes[i][1], rarely_long, i),
                random_matrix(all_scalars[s], shapes[i][1], shapes[i][2], rarely_long, 50));
}

TEST(gallery_squares) {
    for (int i = 0; weft_gallery_name(i); ++i) {
        const weft_host_csr a = gallery_matrix(weft_gallery_name(i), 6, WEFT_F64);
        check_multiply(a, a);
    }
}

TEST(many_short_rows) {
    /* Enough for each lane of a sub-group to get a row of its own. */
    const int64_t rows = 300 * test_device()->compute_units * test_device()->subgroup_size + 7;
    const weft_host_csr b = random_matrix(WEFT_F64, 9000, 3000, one_to_four, 2);
    check_multiply(random_matrix(WEFT_F64, rows, 9000, few, 1), b);
    check_multiply(random_matrix(WEFT_F64, rows, 9000, one_long, 1), b);
}

static int up_to_256(int64_t row) {
    return any_length(row) % 257;
}

TEST(rows_of_every_length) {
    for (int s = 0; s < 4; ++s) {
        check_multiply(random_matrix(all_scalars[s], 300, 500, up_to_256, 5),
                       random_matrix(all_scalars[s], 500, 400, few, 6));
        check_multiply(random_matrix(all_scalars[s], 300, 200, few, 7),
                       random_matrix(all_scalars[s], 200, 400, up_to_256, 8));
    }
    check_multiply(random_matrix(WEFT_F64, 200, 3000, any_length, 1),
                   random_matrix(WEFT_F64, 3000, 40000, one_to_four, 2));
    check_multiply(random_matrix(WEFT_F32, 200, 300, few, 3),
                   random_matrix(WEFT_F32, 300, 2500, any_length, 4));
}

TEST(heavy_rows_with_far_columns) {
    check_multiply(random_matrix(WEFT_C64, 5, 90, all, 3),
                   random_matrix(WEFT_C64, 90, 2000000, few, 4));
    check_multiply(random_matrix(WEFT_F64, 6, 3000, rarely_long, 1),
                   random_matrix(WEFT_F64, 3000, 3000000, rarely_long, 2));
}

TEST(dense_factors) {
    check_multiply(random_matrix(WEFT_C128, 3, 300, all, 1),
                   random_matrix(WEFT_C128, 300, 600, all, 2));
    check_multiply(random_matrix(WEFT_F64, 3, 300, all, 1),
                   random_matrix(WEFT_F64, 300, 900, all, 2));
}

/* Rows of A that a team takes in several batches, with many terms for each entry of C. */
TEST(long_rows_whose_terms_meet) {
    check_multiply(random_matrix(WEFT_F32, 2, 2100, all, 1),
                   random_matrix(WEFT_F32, 2100, 1100, up_to_256, 2));
}

TEST(the_last_column_that_there_can_be) {
    int32_t columns[] = {0, INT32_MAX - 1, INT32_MAX - 1};
    const weft_host_csr b = {2,       INT32_MAX,          WEFT_F64, (int64_t[]){0, 2, 3},
                             columns, (double[]){1, 2, 3}};
    const weft_host_csr c = {1,       INT32_MAX,          WEFT_F64, (int64_t[]){0, 2},
                             columns, (double[]){10, 320}};
    const weft_matrix *left = SMALL(1, 2, 10, 100), *right = uploaded(&b);
    assert_same_bits(MADE(weft_matrix_multiply, left, right), &c);
    release_matrices();
}

TEST(triple_product_follows_new_values) {
    for (int s = 0; s < 4; ++s) {
        const weft_host_csr host_a = gallery_matrix("convect7", 7, all_scalars[s]);
        const weft_host_csr host_p = random_matrix(all_scalars[s], host_a.rows, 60, one_to_four, 1);
        weft_matrix *a = uploaded(&host_a), *p = uploaded(&host_p), **ap = new_place();
        weft_matrix *r = MADE(weft_matrix_transpose, p, WEFT_CONJUGATE_TRANSPOSE);
        weft_matrix *c = MADE(weft_matrix_triple_product, r, a, p, ap);
        const weft_host_csr host_r = downloaded(r), host_ap = downloaded(*ap),
                            host_c = downloaded(c);
        assert_product(&host_a, &host_p, &host_ap);
        assert_product(&host_r, &host_ap, &host_c);
        check_product(c, &host_c);

        assert_ok(weft_matrix_shift(a, WEFT_DIAGONAL, weft_complex(3, 0)));
        assert_ok(weft_matrix_triple_product_values(r, a, p, *ap, c));
        const weft_host_csr afresh = downloaded(MADE(weft_matrix_triple_product, r, a, p, NULL));
        assert_same_bits(c, &afresh);
        check_product(c, &afresh);
        release_matrices();
    }
}

TEST(a_pattern_may_have_more_entries_but_not_fewer) {
    const weft_matrix *a = SMALL(2, 2, 1, 2, NAN, 3);
    weft_matrix *full = SMALL(2, 2, 9, 9, 9, 9), *diagonal = SMALL(2, 2, 9, NAN, NAN, 9);
    const weft_host_csr square = downloaded(SMALL(2, 2, 1, 8, 0, 9)), before = downloaded(diagonal);
    assert_ok(weft_matrix_multiply_values(a, a, full));
    assert_same_bits(full, &square);
    assert_fails(weft_matrix_multiply_values(a, a, diagonal), WEFT_INVALID_VALUE,
                 "outside the pattern");
    assert_same_bits(diagonal, &before);

    /* A heavy row that lacks only its first or its last column. */
    const weft_host_csr wide = random_matrix(WEFT_F64, 1, 3000, all, 1);
    const weft_matrix *one = SMALL(1, 1, 1), *row = uploaded(&wide);
    weft_matrix *lacking[] = {MADE(weft_matrix_upper, row, 1), MADE(weft_matrix_lower, row, 2998)};
    for (int i = 0; i < 2; ++i)
        assert_fails(weft_matrix_multiply_values(one, row, lacking[i]), WEFT_INVALID_VALUE,
                     "outside");
    release_matrices();
}

TEST(bad_products_are_refused) {
    const weft_host_csr single = random_matrix(WEFT_F32, 2, 2, few, 1);
    weft_matrix *a = SMALL(1, 2, 1e200, 1), *b = SMALL(2, 1, 1e200, 1), *f32 = uploaded(&single);
    weft_matrix *c = a, *ap = a, *one = SMALL(1, 1, 1);
    assert_fails(weft_matrix_multiply(a, a, &c), WEFT_INVALID_VALUE,
                 "1 x 2 matrix cannot multiply a 1 x 2");
    assert_null(c);
    assert_fails(weft_matrix_multiply(a, f32, &c), WEFT_INVALID_VALUE, "one scalar type");
    assert_fails(weft_matrix_multiply(a, NULL, &c), WEFT_INVALID_VALUE, "NULL");
    assert_fails(weft_matrix_multiply(a, b, NULL), WEFT_INVALID_VALUE, "place for its result");
    assert_fails(weft_matrix_multiply(a, b, &c), WEFT_INVALID_VALUE, "infinite");
    assert_fails(weft_matrix_triple_product(a, b, one, &ap, &c), WEFT_INVALID_VALUE, "infinite");
    assert_true(!ap && !c);
    assert_fails(weft_matrix_multiply_values(a, b, a), WEFT_INVALID_VALUE, "its pattern is 1 x 2");
    const weft_host_csr before = downloaded(one);
    assert_fails(weft_matrix_multiply_values(a, b, one), WEFT_INVALID_VALUE, "infinite");
    assert_same_bits(one, &before);
    release_matrices();
}

/* An outer product of 2^31 + 2^20 entries, which takes 17 GB. Its last row is checked. */
TEST(more_than_2_to_the_31_entries) {
    size_t room;
    assert_ok(weft_device_free_memory(weft_queue_device(test_queue), &room));
    if (!on_backend("cuda") || room < (size_t)24 << 30)
        skip();
    static const int64_t shapes[][2] = {{2049, 1 << 20}, {(1 << 23) + 4096, 256}};
    for (int i = 0; i < 2; ++i) {
        weft_host_csr a = random_matrix(WEFT_F32, shapes[i][0], 1, all, 1);
        const weft_host_csr b = random_matrix(WEFT_F32, 1, shapes[i][1], all, 2);
        set_value(WEFT_F32, a.values, a.rows - 1, 1);
        const weft_matrix *left = uploaded(&a), *right = uploaded(&b);
        const weft_matrix *c = MADE(weft_matrix_multiply, left, right);
        assert_int_equal(weft_matrix_csr(c).entries, a.rows * b.cols);
        assert_same_bits(MADE(weft_matrix_block, c, a.rows - 1, 0, 1, b.cols), &b);
        release_matrices();
    }
}

DEVICE_TESTS(cmocka_unit_test(every_shape_and_type), cmocka_unit_test(gallery_squares),
             cmocka_unit_test(many_short_rows), cmocka_unit_test(rows_of_every_length),
             cmocka_unit_test(heavy_rows_with_far_columns), cmocka_unit_test(dense_factors),
             cmocka_unit_test(long_rows_whose_terms_meet),
             cmocka_unit_test(the_last_column_that_there_can_be),
             cmocka_unit_test(triple_product_follows_new_values),
             cmocka_unit_test(a_pattern_may_have_more_entries_but_not_fewer),
             cmocka_unit_test(bad_products_are_refused),
             cmocka_unit_test(more_than_2_to_the_31_entries))
