/* Views: layouts, elements and subviews, against serial C. */
#include <weft/kernel/view.h>
WEFT_MODULE(views)

typedef WEFT_VIEW(double) field;
typedef WEFT_VIEW(const double) input;

WEFT_KERNEL(number_4d, (field, v)) {
    WEFT_FOR(l, k, j)
        for (int i = 0; i < weft_extent(v, 3); ++i)
            weft_at(v, l, k, j, i) = (double)(1000 * l + 100 * k + 10 * j + i);
}

WEFT_KERNEL(differences, (input, u), (field, v)) {
    WEFT_FOR(k, j, i)
        weft_at(v, k, j, i) =
            weft_at(u, k + 1, j, i) + 2 * weft_at(u, k, j + 1, i) - weft_at(u, k, j, i + 1);
}

/* Each row is read backwards, through a subview. */
WEFT_KERNEL(weigh_rows, (field, matrix), (field, sums), (int64_t, last)) {
    WEFT_FOR(j) {
        input row;
        if (weft_subview(&row, matrix, weft_only(j), weft_every(last, -1, -1)))
            continue;
        double sum = 0;
        for (int i = 0; i < weft_elements(row); ++i)
            sum += i * weft_at(row, i);
        weft_at(sums, j) = sum;
    }
}

typedef struct {
    int shift;
    field of[2];
} pair;

WEFT_KERNEL(shift_across, (pair, fields)) {
    WEFT_FOR(j, i)
        weft_at(fields.of[1], j, i) = weft_at(fields.of[0], j, i) + fields.shift;
}
WEFT_END_MODULE

#include "support/device_test.h"

#include <weft/view.h>

static double *samples(int64_t count) {
    double *values = host_array(count * sizeof *values);
    for (int64_t i = 0; i < count; ++i)
        values[i] = (double)(test_random(i) % 1000);
    return values;
}

TEST(layouts_place_elements_as_c_and_fortran_do) {
    enum { L = 2, K = 3, J = 4, I = 5 };
    field rows, columns;
    assert_ok(weft_view_new(test_queue, &rows, WEFT_ROW_MAJOR, L, K, J, I));
    assert_ok(
        weft_view_alloc(test_queue, WEFT_MEMORY_SHARED, &columns, WEFT_COLUMN_MAJOR, L, K, J, I));
    assert_true(weft_rank(rows) == 4 && weft_elements(rows) == 120 &&
                weft_stride(rows, 1) == J * I);
    assert_ok(number_4d(test_queue, weft_range3(L, K, J), rows));
    assert_ok(number_4d(test_queue, weft_range3(L, K, J), columns));
    double(*c)[K][J][I] = from_device(rows.data, 120 * sizeof(double));
    double(*fortran)[J][K][L] = (void *)columns.data;
    for (int at = 0; at < 120; ++at) {
        const int l = at % L, k = at / L % K, j = at / (L * K) % J, i = at / (L * K * J);
        const double wanted = 1000 * l + 100 * k + 10 * j + i;
        assert_true(c[l][k][j][i] == wanted && fortran[i][j][k][l] == wanted);
        assert_true(weft_at(columns, l, k, j, i) == wanted);
    }
    assert_ok(weft_free(test_queue, rows.data));
    assert_ok(weft_free(test_queue, columns.data));
}

TEST(a_stencil_reads_a_strided_subview) {
    enum { N = 12, M = 70, COUNT = N * N * M };
    double(*x)[N][M] = (void *)samples(COUNT);
    field whole, v;
    input u;
    assert_ok(
        weft_view_wrap(&whole, to_device(x, COUNT * sizeof(double)), WEFT_ROW_MAJOR, N, N, M));
    assert_ok(weft_view_wrap(&v, device_array(COUNT * sizeof(double)), WEFT_ROW_MAJOR, N, N, M));
    for (int by = 1; by <= 2; ++by) {
        assert_ok(weft_subview(&u, whole, weft_between(2, 9), weft_every(N - 1, 0, -3),
                               weft_every(1, M, by)));
        const int ni = by == 1 ? 69 : 35;
        assert_true(weft_extent(u, 0) == 7 && weft_extent(u, 1) == 4 && weft_extent(u, 2) == ni);
        assert_ok(differences(test_queue, weft_range3(6, 3, ni - 1), u, v));
        double(*got)[N][M] = from_device(v.data, COUNT * sizeof(double));
        for (int at = 0; at < 6 * 3 * (ni - 1); ++at) {
            const int k = at % 6, j = at / 6 % 3, i = at / 18, z = 2 + k, y = N - 1 - 3 * j;
            const double wanted =
                x[z + 1][y][1 + by * i] + 2 * x[z][y - 3][1 + by * i] - x[z][y][1 + by * (i + 1)];
            assert_true(got[k][j][i] == wanted);
        }
    }
}

TEST(kernels_take_subviews_and_raise_bad_ones) {
    enum { ROWS = 40, COLUMNS = 9 };
    const double *x = samples(ROWS * COLUMNS);
    field matrix, sums;
    assert_ok(weft_view_wrap(&matrix, to_device(x, sizeof *x * ROWS * COLUMNS), WEFT_COLUMN_MAJOR,
                             ROWS, COLUMNS));
    assert_ok(weft_view_wrap(&sums, device_array(ROWS * sizeof *x), WEFT_ROW_MAJOR, ROWS));
    assert_ok(weigh_rows(test_queue, weft_range(ROWS), matrix, sums, COLUMNS - 1));
    const double *got = from_device(sums.data, ROWS * sizeof *x);
    for (int j = 0; j < ROWS; ++j) {
        double wanted = 0;
        for (int i = 0; i < COLUMNS; ++i)
            wanted += (COLUMNS - 1 - i) * x[j + i * ROWS];
        assert_true(got[j] == wanted);
    }
    assert_fails(raised(weigh_rows(test_queue, weft_range(ROWS + 1), matrix, sums, COLUMNS - 1)),
                 WEFT_INVALID_VALUE, "index 40 is outside the extent 40 of dimension 0");
}

TEST(slices_drop_dimensions) {
    double(*x)[3][4][5] = (void *)samples(120);
    field v, part;
    assert_ok(weft_view_wrap(&v, &x[0][0][0][0], WEFT_ROW_MAJOR, 2, 3, 4, 5));
    assert_ok(weft_subview(&part, v, weft_only(1), weft_whole(), weft_only(2)));
    assert_true(weft_rank(part) == 2 && weft_extent(part, 0) == 3 && weft_extent(part, 1) == 5);
    assert_ptr_equal(&weft_at(part, 2, 4), &x[1][2][2][4]);
    assert_ok(weft_subview(&part, part, weft_between(1, 3), weft_only(3)));
    assert_true(weft_rank(part) == 1 && weft_elements(part) == 2);
    assert_ptr_equal(&weft_at(part, 1), &x[1][2][2][3]);
    assert_ok(weft_subview(&part, v, weft_between(2, 2)));
    assert_int_equal(weft_elements(part), 0);
    assert_ok(weft_subview(&part, v, weft_every(1, 2, INT64_MAX), weft_every(2, -1, INT64_MIN)));
    assert_ptr_equal(&weft_at(part, 0, 0, 1, 1), &x[1][2][1][1]);
}

#define assert_refused(call, text) assert_fails(call, WEFT_INVALID_VALUE, text)

TEST(bad_shapes_and_cuts_are_refused) {
    double x[6];
    field v, part;
    assert_refused(weft_view_new(test_queue, &v, WEFT_ROW_MAJOR, 2, -3),
                   "dimension 1 of a view has extent -3");
    assert_true(!v.data && !weft_elements(v));
    assert_refused(weft_view_new(test_queue, &v, WEFT_ROW_MAJOR, INT32_MAX, INT32_MAX), "2^63");
    assert_refused(weft_view_new(test_queue, &v, (weft_layout)7, 1), "not a layout");
    assert_refused(weft_view_new(test_queue, &v, WEFT_ROW_MAJOR, 1, 1, 1, 1, 1), "not 5");
    assert_fails(weft_view_new(test_queue, &v, WEFT_ROW_MAJOR, 1 << 25, 1 << 25),
                 WEFT_OUT_OF_MEMORY, "bytes");
    assert_refused(weft_view_wrap(&v, NULL, WEFT_ROW_MAJOR, 1), "NULL");
    const int64_t two = 2, huge = INT64_MIN;
    assert_refused(weft_view_wrap_strided(&v, x, 1, &two, &huge), "2^62");
    assert_refused(weft_view_wrap_strided(&v, x, 1, &two, NULL), "NULL");

    assert_ok(weft_view_wrap(&v, x, WEFT_ROW_MAJOR, 2, 3));
    assert_refused(weft_subview(&part, v, weft_whole(), weft_only(-1)),
                   "index -1 is outside the extent 3 of dimension 1");
    assert_int_equal(weft_elements(part), 0);
    assert_refused(weft_subview(&part, v, weft_between(0, 3)), "from 0 to 3");
    assert_refused(weft_subview(&part, v, weft_between(2, 1)), "from 2 to 1");
    assert_refused(weft_subview(&part, v, weft_every(2, 0, -1)), "from 2 to 0");
    assert_refused(weft_subview(&part, v, weft_every(0, 1, 0)), "step is 0");
    assert_refused(weft_subview(&part, v, weft_only(0), weft_only(0)), "keeping 0");
    assert_refused(weft_subview(&part, v, weft_whole(), weft_whole(), weft_whole()),
                   "3 cuts for 2");
}

TEST(a_view_of_host_memory_is_refused_by_name_unless_it_is_mapped) {
    enum { COUNT = 6 * 7 };
    double *x = samples(COUNT), *y = device_array(COUNT * sizeof *y);
    pair fields = {.shift = 5};
    assert_ok(weft_view_wrap(&fields.of[0], x, WEFT_ROW_MAJOR, 6, 7));
    assert_ok(weft_view_wrap(&fields.of[1], y, WEFT_ROW_MAJOR, 6, 7));
    if (test_device()->wide) {
        const field host = fields.of[0], device = fields.of[1];
        assert_refused(weigh_rows(test_queue, weft_range(0), device, host, 0),
                       "argument 'sums' is a view of host memory");
        assert_refused(weft_wait(test_queue), "'sums'");
        assert_refused(shift_across(test_queue, weft_range2(6, 7), fields),
                       "argument 'fields' holds a view of host memory");
        assert_refused(weft_wait(test_queue), "'fields'");
    }
    assert_ok(weft_map(test_queue, x, COUNT * sizeof *x));
    assert_ok(shift_across(test_queue, weft_range2(6, 7), fields));
    const double *got = from_device(y, COUNT * sizeof *y);
    for (int i = 0; i < COUNT; ++i)
        assert_true(got[i] == x[i] + 5);
    assert_ok(weft_unmap(test_queue, x));
}

DEVICE_TESTS(cmocka_unit_test(layouts_place_elements_as_c_and_fortran_do),
             cmocka_unit_test(a_stencil_reads_a_strided_subview),
             cmocka_unit_test(kernels_take_subviews_and_raise_bad_ones),
             cmocka_unit_test(slices_drop_dimensions),
             cmocka_unit_test(bad_shapes_and_cuts_are_refused),
             cmocka_unit_test(a_view_of_host_memory_is_refused_by_name_unless_it_is_mapped))
