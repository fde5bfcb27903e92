/* CG and BiCGStab. Every residual is recomputed here,
 * and iteration counts come from serial code. */
#include "support/systems.h"

TEST(the_method_follows_the_matrix_in_every_type) {
    for (int s = 0; s < 4; ++s)
        for (int symmetric = 0; symmetric < 2; ++symmetric) {
            const weft_host_csr a =
                gallery_matrix(symmetric ? "poisson7" : "convect7", 9, all_scalars[s]);
            if (s >= 2)
                twist(&a);
            const weft_report report =
                check_solves(&a, (weft_options){.precond = WEFT_PRECOND_JACOBI},
                             random_values(a.scalar, a.rows, 1));
            assert_int_equal(report.chosen.solver,
                             symmetric ? WEFT_METHOD_CG : WEFT_METHOD_BICGSTAB);
            assert_true(report.iterations < 60);
        }
}

static int serial_jacobi_cg(const weft_host_csr *a, const double *b) {
    const int64_t n = a->rows;
    double *r = memcpy(host_array(n * 8), b, n * 8), *p = host_array(n * 8), *q = host_array(n * 8),
           *d = host_array(n * 8);
    for (int64_t i = 0; i < n; ++i)
        for (int64_t k = a->offsets[i]; k < a->offsets[i + 1]; ++k)
            d[i] += a->columns[k] == i ? ((double *)a->values)[k] : 0;
    double b2 = 0, old_rho = 1, size;
    for (int iteration = 0;; ++iteration) {
        double rho = 0, r2 = 0, pq = 0;
        for (int64_t i = 0; i < n; ++i)
            rho += r[i] * r[i] / d[i], r2 += r[i] * r[i];
        b2 = iteration ? b2 : r2;
        if (r2 <= 1e-16 * b2)
            return iteration;
        for (int64_t i = 0; i < n; ++i)
            p[i] = r[i] / d[i] + rho / old_rho * p[i];
        for (int64_t i = 0; i < n; ++i)
            pq += p[i] * (q[i] = (double)creall(row_product(a, p, i, &size)));
        for (int64_t i = 0; i < n; ++i)
            r[i] -= rho / pq * q[i];
        old_rho = rho;
    }
}

/* The sizes reach the fused products of each form. */
TEST(cg_takes_as_many_iterations_as_serial_code) {
    static const char *const problems[] = {"elastic", "poisson7", "powerlaw"};
    for (int p = 0; p < 3; ++p) {
        const weft_host_csr a =
            gallery_matrix(problems[p],
                           p ? (test_device()->kind == WEFT_DEVICE_GPU ? (p == 1 ? 68 : 52)
                                : test_device()->wide                  ? 16
                                                                       : 41)
                             : 5,
                           WEFT_F64);
        const double *b = random_values(WEFT_F64, a.rows, 2);
        const int expected = serial_jacobi_cg(&a, b);
        assert_in_range(
            check_solves(&a, (weft_options){.precond = WEFT_PRECOND_JACOBI}, b).iterations,
            expected - 2, expected + 2);
    }
}

TEST(awkward_small_systems) {
    const weft_host_csr identity = two_by_two((double[]){1, 0, 0, 1}),
                        rotation = two_by_two((double[]){0, 1, -1, 0});
    const weft_host_csr swap = two_by_two((double[]){0, 2, 3, 0}),
                        indefinite = two_by_two((double[]){1, 2, 2, 1});
    assert_int_equal(
        check_solves(&identity, (weft_options){.solver = WEFT_METHOD_BICGSTAB}, (double[]){1, 2})
            .iterations,
        1);
    check_solves(&swap, (weft_options){0}, (double[]){1, 0});
    check_solves(&indefinite, (weft_options){0}, (double[]){1, 0});

    double x[] = {5, 6};
    weft_report report = {0};
    assert_ok(
        solve_system(&rotation, (weft_options){.warm_start = true}, (double[]){0, 0}, x, &report));
    assert_true(x[0] == 0 && x[1] == 0 && report.iterations == 0 && report.residual == 0);
    assert_fails(solve_system(&swap, (weft_options){0}, (double[]){NAN, 0}, x, NULL),
                 WEFT_INVALID_VALUE, "b holds NaN");
    assert_fails(
        solve_system(&swap, (weft_options){.warm_start = true}, x, (double[]){INFINITY, 0}, NULL),
        WEFT_INVALID_VALUE, "guess");
}

TEST(failures_are_reported_with_a_finite_x) {
    const weft_host_csr singular = two_by_two((double[]){1, 1, 1, 1}),
                        swap = two_by_two((double[]){0, 1, 1, 0});
    const double b[] = {1, 0};
    double x[2];
    weft_report report = {0};
    assert_fails(solve_system(&singular, (weft_options){0}, b, x, &report), WEFT_NOT_CONVERGED,
                 "singular");
    assert_true(report.residual <= 1 &&
                fabs(report.residual - true_residual(&singular, b, x)) < 1e-12);

    assert_fails(solve_system(&swap, (weft_options){.solver = WEFT_METHOD_CG}, b, x, &report),
                 WEFT_NOT_CONVERGED, "breakdown");
    assert_int_equal(report.chosen.solver, WEFT_METHOD_CG);

    const weft_host_csr a = gallery_matrix("poisson7", 8, WEFT_F64);
    double *rhs = random_values(WEFT_F64, a.rows, 4), *y = host_array(a.rows * 8);
    assert_fails(solve_system(&a, (weft_options){.precond = WEFT_PRECOND_JACOBI, .max_iter = 11},
                              rhs, y, &report),
                 WEFT_NOT_CONVERGED, "iteration limit after 11");
    assert_true(report.residual < 0.1 && fabs(report.residual - true_residual(&a, rhs, y)) < 1e-12);
    assert_fails(solve_system(&a, (weft_options){.tol = 1e-19}, rhs, y, &report),
                 WEFT_NOT_CONVERGED, "precision limit");
    assert_true(true_residual(&a, rhs, y) < 1e-14);
}

TEST(a_solver_follows_new_values_and_solves_each_column) {
    const weft_host_csr a = gallery_matrix("poisson7", 14, WEFT_F64),
                        later = gallery_matrix("convect7", 14, WEFT_F64);
    const size_t bytes = 2 * a.rows * sizeof(double);
    const double *b = random_values(WEFT_F64, 2 * a.rows, 5);
    double *x = device_array(bytes);
    weft_matrix *matrix;
    weft_solver *solver;
    weft_report reports[2];
    assert_ok(weft_matrix_from_host(test_queue, &a, &matrix));
    assert_ok(weft_solver_create(matrix, &(weft_options){.precond = WEFT_PRECOND_JACOBI}, &solver));
    assert_ok(
        weft_copy(test_queue, weft_matrix_csr(matrix).values, later.values, a.offsets[a.rows] * 8));
    assert_ok(weft_matrix_values_changed(matrix));
    assert_ok(weft_solver_solve(solver, weft_vector_wrap(WEFT_F64, to_device(b, bytes), a.rows, 2),
                                weft_vector_wrap(WEFT_F64, x, a.rows, 2), reports));
    x = from_device(x, bytes);
    for (int j = 0; j < 2; ++j) {
        assert_int_equal(reports[j].chosen.solver, WEFT_METHOD_BICGSTAB);
        assert_true(true_residual(&later, b + j * a.rows, x + j * a.rows) <= 1.001e-8);
    }
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
}

TEST(options_read_back_and_unknown_ones_are_refused) {
    weft_options options = {0}, replayed = {0};
    assert_ok(weft_options_set(&options, "tol", "2.5e-7"));
    assert_ok(weft_options_set(&options, "max-iter", "1e3"));
    assert_ok(weft_options_set(&options, "solver", "bicgstab"));
    assert_ok(weft_options_set(&options, "warm-start", "true"));
    for (int i = 0; weft_option_name(i); ++i) {
        char value[32];
        assert_ok(weft_options_get(&options, weft_option_name(i), value, sizeof value));
        assert_ok(weft_options_set(&replayed, weft_option_name(i), value));
    }
    assert_true(replayed.tol == 2.5e-7 && replayed.max_iter == 1000 && replayed.warm_start &&
                replayed.solver == WEFT_METHOD_BICGSTAB);
    assert_fails(weft_options_set(&options, "tolerance", "1"), WEFT_INVALID_VALUE, "precond, tol");
    assert_fails(weft_options_set(&options, "precond", "magic"), WEFT_INVALID_VALUE,
                 "none, jacobi");
}

DEVICE_TESTS(cmocka_unit_test(the_method_follows_the_matrix_in_every_type),
             cmocka_unit_test(cg_takes_as_many_iterations_as_serial_code),
             cmocka_unit_test(awkward_small_systems),
             cmocka_unit_test(failures_are_reported_with_a_finite_x),
             cmocka_unit_test(a_solver_follows_new_values_and_solves_each_column),
             cmocka_unit_test(options_read_back_and_unknown_ones_are_refused))
