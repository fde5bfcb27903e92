/* Matrix-free operators. */
#include <weft/kernel.h>
WEFT_MODULE(operators)

WEFT_KERNEL(difference, (const double *, x), (double *, y)) {
    WEFT_FOR(i)
        y[i] = x[i + 1] - x[i];
}
WEFT_END_MODULE

#include "support/matrices.h"

#include <weft/assembly.h>
#include <weft/formats.h>

/* Takes the product to the host and back, which no graph could record. */
static weft_status apply_on_host(void *user, weft_queue *queue, const void *x, void *y) {
    const weft_host_csr *a = user;
    const size_t size = weft_scalar_size(a->scalar);
    const void *host_x = from_device(x, a->cols * size);
    void *host_y = host_array(a->rows * size);
    double unused;
    for (int64_t row = 0; row < a->rows; ++row)
        set_value(a->scalar, host_y, row, row_product(a, host_x, row, &unused));
    return weft_copy(queue, y, host_y, a->rows * size);
}

static int few(int64_t row) {
    return (int)(row % 6);
}

TEST(products_go_through_the_function) {
    static const int64_t shapes[][2] = {{0, 0}, {1, 9}, {3000, 700}};
    for (int trial = 0; trial < 12; ++trial) {
        const int64_t *shape = shapes[trial % 3];
        weft_host_csr a = random_matrix(all_scalars[trial / 3], shape[0], shape[1], few, trial);
        const weft_operator op = {a.rows, a.cols, a.scalar, apply_on_host, .user = &a};
        weft_matrix *matrix;
        assert_ok(weft_matrix_from_operator(test_queue, &op, &matrix));
        check_product(matrix, &a);
        assert_ok(weft_matrix_values_changed(matrix));
        check_product(matrix, &a);
        assert_string_equal(weft_matrix_format_name(matrix), "matrix-free");
        weft_matrix_destroy(matrix);
    }
}

static int64_t iterations_to_solve(weft_matrix *matrix, const weft_host_csr *a,
                                   weft_precond precond) {
    const double *b = random_values(WEFT_F64, a->rows, 3);
    double *x = host_array(a->rows * sizeof *x), size;
    weft_solver *solver;
    weft_report report;
    assert_ok(weft_solver_create(matrix, &(weft_options){.precond = precond}, &solver));
    assert_ok(
        weft_solver_solve(solver, weft_vector_of(b, a->rows), weft_vector_of(x, a->rows), &report));
    for (int64_t row = 0; row < a->rows; ++row)
        assert_true(cabsl(row_product(a, x, row, &size) - b[row]) < 1e-6);
    weft_solver_destroy(solver);
    return report.iterations;
}

TEST(solvers_take_an_operator_and_its_diagonal) {
    weft_host_csr a = gallery_matrix("porous7", 6, WEFT_F64);
    double *diagonal = host_array(a.rows * sizeof *diagonal);
    for (int64_t row = 0; row < a.rows; ++row)
        for (int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
            diagonal[row] += a.columns[k] == row ? ((const double *)a.values)[k] : 0;
    const weft_operator op = {
        a.rows,        a.cols,     a.scalar,
        apply_on_host, .user = &a, .diagonal = to_device(diagonal, a.rows * sizeof *diagonal)};
    weft_matrix *matrix;
    assert_ok(weft_matrix_from_operator(test_queue, &op, &matrix));
    assert_true(iterations_to_solve(matrix, &a, WEFT_PRECOND_JACOBI) <
                iterations_to_solve(matrix, &a, WEFT_PRECOND_NONE));
    weft_matrix_destroy(matrix);
}

static weft_status apply_difference(void *user, weft_queue *queue, const void *x, void *y) {
    return user ? weft_fail(WEFT_DEVICE_ERROR, "%s", (const char *)user)
                : difference(queue, weft_range(2), x, y);
}

static const weft_operator differences = {2, 3, WEFT_F64, .apply = apply_difference};
static const double squares[] = {1, 4, 9, 16, 25, 36}, odd[] = {3, 5, 9, 11}, zeros[4];

TEST(only_recordable_operators_go_in_graphs) {
    const weft_vector x = weft_vector_wrap(WEFT_F64, to_device(squares, sizeof squares), 3, 2);
    const weft_vector y = weft_vector_wrap(WEFT_F64, device_array(sizeof odd), 2, 2);
    for (int recordable = 0; recordable < 2; ++recordable) {
        weft_operator op = differences;
        op.recordable = recordable;
        weft_matrix *matrix;
        weft_graph *graph;
        assert_ok(weft_matrix_from_operator(test_queue, &op, &matrix));
        assert_ok(weft_graph_begin(test_queue));
        if (recordable)
            assert_ok(weft_matrix_apply(matrix, x, y));
        else
            assert_fails(weft_matrix_apply(matrix, x, y), WEFT_INVALID_VALUE, "not recordable");
        assert_ok(weft_graph_end(test_queue, &graph));
        assert_memory_equal(from_device(y.values, sizeof odd), zeros, sizeof odd);
        assert_ok(weft_graph_launch(graph));
        assert_memory_equal(from_device(y.values, sizeof odd), recordable ? odd : zeros,
                            sizeof odd);
        weft_graph_destroy(graph);
        weft_matrix_destroy(matrix);
    }
}

TEST(a_guard_keeps_host_code_from_the_result) {
    weft_host_csr a = random_matrix(WEFT_F64, 4, 6, few, 1);
    const weft_operator op = {a.rows, a.cols, a.scalar, apply_on_host, .user = &a};
    weft_matrix *matrix;
    assert_ok(weft_matrix_from_operator(test_queue, &op, &matrix));
    double *x = to_device(squares, sizeof squares), *y = to_device(odd, sizeof odd);
    weft_queue_guard(test_queue, to_device(&(int32_t){1}, sizeof(int32_t)));
    assert_ok(weft_matrix_apply(matrix, weft_vector_of(x, 6), weft_vector_of(y, 4)));
    assert_non_null(weft_queue_guard(test_queue, NULL));
    assert_memory_equal(from_device(y, sizeof odd), odd, sizeof odd);
    weft_matrix_destroy(matrix);
}

TEST(failures_name_their_cause) {
    weft_operator op = differences;
    weft_matrix *matrix;
    op.diagonal = to_device((double[]){-1, NAN}, 16);
    assert_fails(weft_matrix_from_operator(test_queue, &op, &matrix), WEFT_INVALID_VALUE,
                 "entry 1 of the diagonal");
    op.diagonal = to_device((double[]){-1, -1}, 16);
    op.user = "the mesh has gone";
    assert_ok(weft_matrix_from_operator(test_queue, &op, &matrix));
    double *room = device_array(40);
    assert_fails(weft_matrix_apply(matrix, weft_vector_of(room, 3), weft_vector_of(room + 3, 2)),
                 WEFT_DEVICE_ERROR, "the mesh has gone");
    assert_fails(weft_matrix_convert(matrix, WEFT_FORMAT_CSR), WEFT_UNSUPPORTED, "matrix-free");
    assert_ok(weft_matrix_convert(matrix, WEFT_FORMAT_AUTO));
    weft_host_csr host;
    assert_fails(weft_matrix_to_host(matrix, &host), WEFT_UNSUPPORTED, "matrix-free");
    weft_matrix_destroy(matrix);
    op.apply = NULL;
    assert_fails(weft_matrix_from_operator(test_queue, &op, &matrix), WEFT_INVALID_VALUE, "apply");
}

DEVICE_TESTS(cmocka_unit_test(products_go_through_the_function),
             cmocka_unit_test(solvers_take_an_operator_and_its_diagonal),
             cmocka_unit_test(only_recordable_operators_go_in_graphs),
             cmocka_unit_test(a_guard_keeps_host_code_from_the_result),
             cmocka_unit_test(failures_name_their_cause))
