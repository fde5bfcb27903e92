#include "support/systems.h"

double true_residual(const weft_host_csr *a, const void *b, const void *x) {
    long double r2 = 0, b2 = 0;
    for (int64_t row = 0; row < a->rows; ++row) {
        double size;
        const exact wanted = get_value(a->scalar, b, row),
                    r = wanted - row_product(a, x, row, &size);
        r2 += creall(r * conjl(r));
        b2 += creall(wanted * conjl(wanted));
    }
    return (double)sqrtl(r2 / b2);
}

weft_status solve_system(const weft_host_csr *a, weft_options options, const void *b, void *x,
                         weft_report *report) {
    weft_matrix *matrix;
    weft_solver *solver;
    assert_ok(weft_matrix_from_host(test_queue, a, &matrix));
    weft_status status = weft_solver_create(matrix, &options, &solver);
    if (!status)
        status = weft_solver_solve(solver, weft_vector_wrap(a->scalar, b, a->rows, 1),
                                   weft_vector_wrap(a->scalar, x, a->rows, 1), report);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    return status;
}

weft_report check_solves(const weft_host_csr *a, weft_options options, const void *b) {
    /* NaNs, which must not be read. */
    void *x = memset(host_array(a->rows * 16), 0xff, a->rows * 16);
    weft_report report = {0};
    assert_ok(solve_system(a, options, b, x, &report));
    const double residual = true_residual(a, b, x);
    assert_int_equal(report.ending, WEFT_CONVERGED);
    assert_true(residual <= 1.1 * report.chosen.tol);
    assert_true(fabs(residual - report.residual) <= 0.1 * report.chosen.tol);
    return report;
}

void twist(const weft_host_csr *a) {
    for (int64_t row = 0; row < a->rows; ++row)
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
            set_value(a->scalar, a->values, k,
                      get_value(a->scalar, a->values, k) * cexp(I * (double)(row - a->columns[k])));
}

weft_host_csr two_by_two(const double values[4]) {
    static int64_t offsets[] = {0, 2, 4};
    static int32_t columns[] = {0, 1, 0, 1};
    return (weft_host_csr){2, 2, WEFT_F64, offsets, columns, (void *)values};
}

test_system open_system(const weft_host_csr *a, weft_options options) {
    test_system system;
    assert_ok(weft_matrix_from_host(test_queue, a, &system.matrix));
    assert_ok(weft_solver_create(system.matrix, &options, &system.solver));
    return system;
}

void close_system(test_system system) {
    weft_solver_destroy(system.solver);
    weft_matrix_destroy(system.matrix);
}
