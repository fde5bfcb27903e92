/* Assembling matrices from lists of entries and from dense arrays. */
#include "support/matrices.h"

#include <weft/assembly.h>

typedef struct {
    int64_t rows, cols, count, *row, *column;
    weft_scalar scalar;
    void *values;
} triplets;

typedef enum { SHUFFLED, BY_ROW, SORTED } ordering;

static triplets random_triplets(weft_scalar scalar, const int64_t shape[3], ordering order) {
    const int64_t rows = shape[0], cols = shape[1], count = shape[2];
    const triplets t = {rows,
                        cols,
                        count,
                        host_array(count * 8),
                        host_array(count * 8),
                        scalar,
                        random_values(scalar, count, rows)};
    for (int64_t k = 0; k < count; ++k) {
        const int64_t place = k * rows * cols / count;
        t.row[k] = order == SHUFFLED ? (int64_t)(test_random(2 * k) % rows) : place / cols;
        t.column[k] = order == SORTED ? place % cols : (int64_t)(test_random(2 * k + 1) % cols);
    }
    return t;
}

static const void *placed(const void *array, size_t bytes, bool on_device) {
    return on_device ? to_device(array, bytes) : array;
}

static const void *encoded(const int64_t *indices, int64_t count, int bytes, int base,
                           bool on_device) {
    void *array = host_array(count * bytes);
    for (int64_t k = 0; k < count; ++k)
        if (bytes == 8)
            ((int64_t *)array)[k] = indices[k] + base;
        else
            ((int32_t *)array)[k] = (int32_t)(indices[k] + base);
    return placed(array, count * bytes, on_device);
}

static int64_t *offsets_of(const triplets *t) {
    int64_t *offsets = host_array((t->rows + 1) * sizeof *offsets);
    for (int64_t k = 0; k < t->count; ++k)
        ++offsets[t->row[k] + 1];
    for (int64_t row = 0; row < t->rows; ++row)
        offsets[row + 1] += offsets[row];
    return offsets;
}

/* The bits of `variant` choose the index width, the base, the place and the offset width. */
static weft_entries described(const triplets *t, int variant, bool as_csr) {
    const int bytes = variant & 1 ? 8 : 4, base = variant >> 1 & 1;
    const bool device = variant & 4;
    weft_entries e = {t->rows, t->cols, t->count, t->scalar, .index_bytes = bytes, .base = base};
    e.columns = encoded(t->column, t->count, bytes, base, device);
    e.values = placed(t->values, t->count * weft_scalar_size(t->scalar), device);
    if (as_csr) {
        e.offset_bytes = variant & 8 ? 8 : 4;
        e.offsets = encoded(offsets_of(t), t->rows + 1, e.offset_bytes, base, !device);
    } else
        e.row_indices = encoded(t->row, t->count, bytes, base, device);
    return e;
}

/* The matrix must hold the serial sums, bit for bit. */
static void check_entries(const weft_matrix *matrix, const triplets *t) {
    double _Complex *sums = host_array(t->rows * t->cols * sizeof *sums);
    bool *stored = host_array(t->rows * t->cols);
    for (int64_t k = 0; k < t->count; ++k) {
        const int64_t place = t->row[k] * t->cols + t->column[k];
        sums[place] += (double _Complex)get_value(t->scalar, t->values, k);
        stored[place] = true;
    }
    weft_host_csr a;
    assert_ok(weft_matrix_to_host(matrix, &a));
    assert_true(a.rows == t->rows && a.cols == t->cols && a.offsets[0] == 0);
    void *rounded = host_array(sizeof(weft_c128));
    for (int64_t row = 0, k = 0; row < t->rows; ++row) {
        for (int64_t column = 0; column < t->cols; ++column) {
            if (!stored[row * t->cols + column])
                continue;
            set_value(t->scalar, rounded, 0, sums[row * t->cols + column]);
            assert_int_equal(a.columns[k], column);
            assert_true(get_value(t->scalar, a.values, k++) == get_value(t->scalar, rounded, 0));
        }
        assert_int_equal(a.offsets[row + 1], k);
    }
    weft_host_csr_free(&a);
}

static const int64_t shapes[][3] = {{0, 0, 0},      {0, 4, 0},       {4, 0, 0},     {3, 3, 0},
                                    {1, 1, 700},    {1, 300, 200},   {300, 1, 100}, {900, 33, 40},
                                    {64, 32, 2048}, {130, 70, 12000}};
enum { SHAPES = sizeof shapes / sizeof *shapes };

TEST(lists_are_summed_in_their_own_order) {
    for (int trial = 0; trial < 12 * SHAPES; ++trial) {
        const ordering order = (ordering)(trial % 3);
        triplets t = random_triplets(all_scalars[trial % 4], shapes[trial / 12], order);
        const int variant = (int)(test_random(trial) & 31);
        const weft_entries entries = described(&t, variant, order != SHUFFLED && variant & 16);
        weft_matrix *matrix;
        weft_assembly *assembly;
        assert_ok(weft_matrix_assemble(test_queue, &entries, &matrix, &assembly));
        check_entries(matrix, &t);

        t.values = random_values(t.scalar, t.count, 77);
        assert_ok(weft_assembly_update(assembly, described(&t, ~variant, false).values));
        check_entries(matrix, &t);
        weft_matrix_destroy(matrix);
        weft_assembly_destroy(assembly);
    }
}

TEST(host_matrices_may_be_unsorted_but_borrowed_ones_not) {
    const triplets t = random_triplets(WEFT_C64, (int64_t[]){40, 9, 300}, BY_ROW);
    const weft_host_csr host = {t.rows,
                                t.cols,
                                t.scalar,
                                offsets_of(&t),
                                (int32_t *)encoded(t.column, t.count, 4, 0, false),
                                t.values};
    weft_matrix *matrix;
    assert_ok(weft_matrix_from_host(test_queue, &host, &matrix));
    check_entries(matrix, &t);
    weft_matrix_destroy(matrix);

    const weft_csr csr = {3,
                          3,
                          4,
                          to_device((int32_t[]){1, 3, 3, 5}, 16),
                          to_device((int32_t[]){1, 3, 2, 2}, 16),
                          device_array(32),
                          4,
                          1};
    assert_fails(weft_matrix_borrow(test_queue, WEFT_F64, &csr, &matrix), WEFT_INVALID_VALUE,
                 "row 3 are out of order or repeated");
    assert_non_null(strstr(weft_message(), "weft_matrix_assemble"));
}

static weft_entries small_list(void) {
    static const int64_t row[] = {3, 1, 3, 2}, column[] = {2, 4, 2, 1};
    static const float values[] = {1, 2, 3, 4};
    return (weft_entries){3, 4, 4, WEFT_F32, row, NULL, column, values, 8, 0, 1};
}

static void refuses(weft_entries entries, const char *cause) {
    weft_matrix *matrix;
    weft_assembly *assembly;
    assert_fails(weft_matrix_assemble(test_queue, &entries, &matrix, &assembly), WEFT_INVALID_VALUE,
                 cause);
    assert_true(!matrix && !assembly);
}

#define REFUSES_WITH(field, value, cause) \
    do {                                  \
        weft_entries changed = list;      \
        changed.field = value;            \
        refuses(changed, cause);          \
    } while (0)

TEST(bad_lists_are_refused_by_name) {
    weft_entries list = small_list();
    REFUSES_WITH(base, 0, "entry 0, at row 3 and column 2, is outside the 3 x 4 matrix");
    REFUSES_WITH(row_indices, ((int64_t[]){3, 0, 3, 9}), "entry 2, at row 0 and column 4");
    REFUSES_WITH(row_indices, ((int64_t[]){3, 1, INT64_MIN, 2}), "row -9223372036854775808");
    REFUSES_WITH(columns, ((int64_t[]){2, 4, 2, 4294967297}), "row 2 and column 4294967297");
    REFUSES_WITH(values, ((float[]){1, 2, NAN, 4}), "entry 3, at row 3 and column 2, is NaN");
    REFUSES_WITH(values, ((float[]){1, -INFINITY, 3, 4}), "entry 2, at row 1 and column 4");
    REFUSES_WITH(values, ((float[]){3e38F, 2, 3e38F, 4}), "at row 3 and column 2 overflows");
    REFUSES_WITH(index_bytes, 2, "index_bytes is 2");
    REFUSES_WITH(base, 2, "base is 2");
    REFUSES_WITH(count, -1, "is -1");
    REFUSES_WITH(rows, (int64_t)1 << 31, "2147483648 x 4");
    REFUSES_WITH(columns, NULL, "need columns");
    REFUSES_WITH(offsets, ((int64_t[]){1, 2, 3, 5}), "not both");
    list.row_indices = NULL;
    REFUSES_WITH(offsets, ((int64_t[]){1, 4, 3, 5}),
                 "the offsets must rise from 1 to 5, and do not at row 2");
    REFUSES_WITH(offsets, ((int64_t[]){0, 1, 2, 4}), "at row 1");
    REFUSES_WITH(offsets, ((int64_t[]){1, 2, 3, 4}), "at row 4");
    list.cols = 3;
    REFUSES_WITH(offsets, ((int64_t[]){1, 2, 2, 5}), "entry 2, at row 3 and column 4");
}

TEST(a_pattern_takes_values_later_and_keeps_them_when_refused) {
    weft_entries list = small_list();
    list.values = NULL;
    weft_matrix *matrix;
    weft_assembly *assembly;
    assert_ok(weft_matrix_assemble(test_queue, &list, &matrix, &assembly));
    const void *values = weft_matrix_csr(matrix).values;
    assert_memory_equal(from_device(values, 12), ((float[]){0, 0, 0}), 12);
    assert_ok(weft_assembly_update(assembly, (float[]){1, -0.0F, 3, 5}));
    assert_fails(weft_assembly_update(assembly, (float[]){9, 9, 9, NAN}), WEFT_INVALID_VALUE,
                 "entry 4, at row 2 and column 1");
    assert_fails(weft_assembly_update(assembly, NULL), WEFT_INVALID_VALUE, "NULL");
    assert_memory_equal(from_device(values, 12), ((float[]){-0.0F, 5, 4}), 12);
    weft_assembly_destroy(assembly);
    weft_matrix_destroy(matrix);
}

TEST(columns_reach_the_largest_index) {
    const int32_t row[] = {69999, 0, 69999}, column[] = {INT32_MAX - 1, INT32_MAX - 2, 5};
    const weft_entries list = {70000, INT32_MAX, 3, WEFT_F64, row, NULL, column, NULL, 4, 0, 0};
    weft_matrix *matrix;
    assert_ok(weft_matrix_assemble(test_queue, &list, &matrix, NULL));
    const weft_csr csr = weft_matrix_csr(matrix);
    assert_memory_equal(from_device(csr.columns, 12),
                        ((int32_t[]){INT32_MAX - 2, 5, INT32_MAX - 1}), 12);
    assert_memory_equal(from_device((const int64_t *)csr.offsets + 69999, 16), ((int64_t[]){1, 3}),
                        16);
    weft_matrix_destroy(matrix);
}

TEST(dense_arrays_lose_their_zeros) {
    for (int trial = 0; trial < 4 * SHAPES; ++trial) {
        const int64_t *shape = shapes[trial / 4], size = shape[0] * shape[1];
        const triplets t = random_triplets(all_scalars[trial % 4],
                                           (int64_t[]){shape[0], shape[1], size / 3}, SORTED);
        const weft_layout order = test_random(trial) & 1 ? WEFT_ROW_MAJOR : WEFT_COLUMN_MAJOR;
        const size_t bytes = size * weft_scalar_size(t.scalar);
        void *array = host_array(bytes);
        for (int64_t k = 0; k < t.count; ++k)
            set_value(t.scalar, array,
                      order == WEFT_ROW_MAJOR ? t.row[k] * t.cols + t.column[k]
                                              : t.row[k] + t.column[k] * t.rows,
                      get_value(t.scalar, t.values, k));
        weft_matrix *matrix;
        assert_ok(weft_matrix_from_dense(test_queue, t.scalar, t.rows, t.cols, order,
                                         placed(array, bytes, test_random(trial) & 2), &matrix));
        check_entries(matrix, &t);
        weft_matrix_destroy(matrix);
    }
    weft_matrix *matrix;
    const double bad[] = {1, 0, NAN, 2};
    assert_fails(weft_matrix_from_dense(test_queue, WEFT_F64, 2, 2, WEFT_ROW_MAJOR, bad, &matrix),
                 WEFT_INVALID_VALUE, "row 1 and column 0");
    assert_fails(weft_matrix_from_dense(test_queue, WEFT_F64, 2, 2, (weft_layout)7, bad, &matrix),
                 WEFT_INVALID_VALUE, "7 is not");
    assert_null(matrix);
}

DEVICE_TESTS(cmocka_unit_test(lists_are_summed_in_their_own_order),
             cmocka_unit_test(host_matrices_may_be_unsorted_but_borrowed_ones_not),
             cmocka_unit_test(bad_lists_are_refused_by_name),
             cmocka_unit_test(a_pattern_takes_values_later_and_keeps_them_when_refused),
             cmocka_unit_test(columns_reach_the_largest_index),
             cmocka_unit_test(dense_arrays_lose_their_zeros))
