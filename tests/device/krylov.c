/* Every method on every back end, and what they share. Answers are checked against a known x, and
 * residuals are recomputed here. tests/scripts/krylov_reference.py checks the iteration counts. */
#include "support/systems.h"

enum { METHODS = WEFT_METHOD_DEFECT_CORRECTION + 1 };

static bool needs_symmetry(weft_method method) {
    return method == WEFT_METHOD_CG || method == WEFT_METHOD_FCG || method == WEFT_METHOD_CR ||
           method == WEFT_METHOD_MINRES || method == WEFT_METHOD_CHEBYSHEV ||
           method == WEFT_METHOD_PIPELINED_CG;
}

static weft_options with_jacobi(int method) {
    return (weft_options){.solver = (weft_method)method, .precond = WEFT_PRECOND_JACOBI};
}

static weft_host_csr problem_for(weft_method method, weft_scalar scalar) {
    const weft_host_csr a =
        gallery_matrix(needs_symmetry(method) ? "poisson7" : "convect7", 6, scalar);
    if (scalar == WEFT_C128 || scalar == WEFT_C64)
        twist(&a);
    return a;
}

static void check_method(weft_options options, weft_scalar scalar) {
    const weft_host_csr a = problem_for(options.solver, scalar);
    const void *wanted = random_values(scalar, a.rows, 1);
    void *b = host_array(a.rows * 16), *x = host_array(a.rows * 16);
    double size;
    for (int64_t row = 0; row < a.rows; ++row)
        set_value(scalar, b, row, row_product(&a, wanted, row, &size));
    weft_report report = {0};
    assert_ok(solve_system(&a, options, b, x, &report));
    assert_int_equal(report.chosen.solver, options.solver);
    assert_in_range(report.iterations, 1, options.solver == WEFT_METHOD_FIXED_POINT ? 200 : 70);
    for (int64_t row = 0; row < a.rows; ++row)
        assert_true(cabsl(get_value(scalar, x, row) - get_value(scalar, wanted, row)) <
                    100 * report.chosen.tol);
}

/* PoCL compiles slowly. */
static bool is_tested(weft_scalar scalar) {
    return test_device()->kind == WEFT_DEVICE_GPU || !test_device()->wide || scalar == WEFT_F64 ||
           scalar == WEFT_C64;
}

TEST(every_method_finds_the_solution_in_every_type) {
    for (int s = 0; s < 4; ++s)
        for (int method = WEFT_METHOD_CG; method < METHODS && is_tested(all_scalars[s]); ++method) {
            weft_options options = with_jacobi(method);
            options.restart = 7;
            check_method(options, all_scalars[s]);
        }
}

TEST(every_method_takes_a_preconditioner_or_none) {
    for (int method = WEFT_METHOD_CG; method < METHODS; ++method) {
        weft_options options = {
            .solver = (weft_method)method, .precond = WEFT_PRECOND_NEUMANN, .restart = 3};
        check_method(options, WEFT_F64);
        options = (weft_options){
            .solver = (weft_method)method, .precond = WEFT_PRECOND_NONE, .restart = 40};
        if (method != WEFT_METHOD_FIXED_POINT)
            check_method(options, WEFT_F64);
    }
}

TEST(a_solver_preconditions_a_flexible_one) {
    for (int method = WEFT_METHOD_CG; method < WEFT_METHOD_DEFECT_CORRECTION; ++method) {
        weft_options options = {.solver = needs_symmetry((weft_method)method) ? WEFT_METHOD_FCG
                                                                              : WEFT_METHOD_FGMRES,
                                .precond = WEFT_PRECOND_SOLVER,
                                .inner_solver = (weft_method)method,
                                .inner_iter = 5,
                                .restart = 4};
        check_method(options, WEFT_F64);
    }
    const weft_host_csr a = problem_for(WEFT_METHOD_FGMRES, WEFT_F64);
    const void *b = random_values(WEFT_F64, a.rows, 2);
    weft_options options = {
        .solver = WEFT_METHOD_FGMRES, .precond = WEFT_PRECOND_SOLVER, .inner_tol = 1e-3};
    assert_in_range(check_solves(&a, options, b).iterations, 2, 3);
    options.inner_precond = WEFT_PRECOND_SOLVER;
    assert_fails(solve_system(&a, options, b, host_array(a.rows * 8), NULL), WEFT_INVALID_VALUE,
                 "inner solver");
}

TEST(the_scales_of_a_and_b_do_not_matter) {
    static const double scales[][2] = {{1e-200, 1}, {1e200, 1}, {1, 1e-300}, {1, 1e300}, {-1, 1}};
    for (int method = WEFT_METHOD_CG; method < METHODS; ++method)
        for (int s = 0; s < (method == WEFT_METHOD_FIXED_POINT ? 5 : 10); ++s) {
            const weft_host_csr a = gallery_matrix("poisson7", 3, WEFT_F64);
            double *b = random_values(WEFT_F64, a.rows, 3);
            for (int64_t k = 0; k < a.offsets[a.rows]; ++k)
                ((double *)a.values)[k] *= scales[s % 5][0];
            for (int64_t i = 0; i < a.rows; ++i)
                b[i] *= scales[s % 5][1];
            check_solves(&a,
                         (weft_options){.solver = (weft_method)method,
                                        .precond = s < 5 ? WEFT_PRECOND_JACOBI : WEFT_PRECOND_NONE},
                         b);
        }
}

TEST(exact_answers_in_mid_step_and_exact_guesses) {
    const weft_host_csr diagonal = two_by_two((double[]){2, 0, 0, 4}),
                        pair = two_by_two((double[]){2, 1, 1, 2});
    for (int method = WEFT_METHOD_CG; method < METHODS; ++method) {
        weft_options options = with_jacobi(method);
        assert_int_equal(check_solves(&diagonal, options, (double[]){0, 8}).iterations, 1);
        check_solves(&pair, options, (double[]){1, 0});
        double x[] = {1, 2};
        weft_report report = {0};
        options.warm_start = true;
        assert_ok(solve_system(&pair, options, (double[]){4, 5}, x, &report));
        assert_true(x[0] == 1 && x[1] == 2 && report.iterations == 0);
    }
}

/* The Laplacian of the grid's graph, whose rows sum to 0. */
static weft_host_csr singular_laplacian(void) {
    const weft_host_csr a = gallery_matrix("poisson7", 4, WEFT_F64);
    for (int64_t row = 0; row < a.rows; ++row)
        for (int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
            ((double *)a.values)[k] =
                a.columns[k] == row ? (double)(a.offsets[row + 1] - a.offsets[row] - 1) : -1;
    return a;
}

TEST(a_singular_matrix_is_solved_or_named) {
    const weft_host_csr a = singular_laplacian();
    double *b = host_array(a.rows * 8), *x = host_array(a.rows * 8);
    for (int method = WEFT_METHOD_CG; method < METHODS; ++method) {
        weft_options options = with_jacobi(method);
        options.relaxation = method == WEFT_METHOD_FIXED_POINT ? 0.8 : 0;
        b[0] = 1, b[9] = -1;
        check_solves(&a, options, b);
        if (test_device()->wide && method > WEFT_METHOD_CG) /* thousands of iterations each */
            continue;
        weft_report report = {0};
        b[9] = 0;
        assert_fails(solve_system(&a, options, b, x, &report), WEFT_NOT_CONVERGED,
                     "outside its range");
        assert_int_equal(report.ending, WEFT_SINGULAR);
        assert_true(report.residual < 0.5);
    }
}

TEST(limits_leave_the_best_x_and_say_why) {
    const weft_host_csr a = gallery_matrix("poisson7", 6, WEFT_F64);
    double *b = random_values(WEFT_F64, a.rows, 4), *x = host_array(a.rows * 8);
    for (int method = WEFT_METHOD_CG; method < METHODS; ++method) {
        weft_options options = with_jacobi(method);
        weft_report report = {0};
        options.tol = 1e-19;
        assert_fails(solve_system(&a, options, b, x, &report), WEFT_NOT_CONVERGED,
                     "backward error");
        assert_int_equal(report.ending, WEFT_PRECISION_LIMIT);
        assert_true(report.backward_error < 1e-15 && true_residual(&a, b, x) < 1e-14);
        options.max_iter = 3;
        assert_fails(solve_system(&a, options, b, x, &report), WEFT_NOT_CONVERGED,
                     "iteration limit after 3");
        assert_true(report.residual < 1 && fabs(report.residual - true_residual(&a, b, x)) < 1e-12);
    }
}

TEST(each_kind_of_tolerance_ends_a_solve) {
    const weft_host_csr a = gallery_matrix("poisson7", 6, WEFT_F64);
    double *b = host_array(a.rows * 8), *x = host_array(a.rows * 8);
    b[5] = 100;
    weft_options options = with_jacobi(WEFT_METHOD_CG);
    weft_report rough = {0}, finer = {0};
    options.abs_tol = 1;
    assert_ok(solve_system(&a, options, b, x, &rough));
    assert_true(rough.residual <= 1e-2 && rough.residual > 1e-3);
    options.abs_tol = 0, options.initial_tol = 1e-3, options.warm_start = true;
    assert_ok(solve_system(&a, options, b, x, &finer));
    assert_true(finer.residual <= 1e-3 * rough.residual && finer.residual > 1e-4 * rough.residual);
}

typedef struct {
    int64_t calls, cancel_at;
    double residuals[200];
} listener;

static int listen(void *user, int64_t column, int64_t iteration, double residual) {
    listener *heard = user;
    if (column == 0 && iteration == ++heard->calls && iteration < 200)
        heard->residuals[iteration] = residual;
    return iteration == heard->cancel_at;
}

TEST(progress_matches_the_history_and_can_cancel) {
    const weft_host_csr a = gallery_matrix("porous7", 8, WEFT_F64);
    double *b = random_values(WEFT_F64, a.rows, 5), *x = host_array(a.rows * 8);
    listener heard = {0};
    weft_options options = with_jacobi(WEFT_METHOD_CG);
    options.progress = listen, options.progress_user = &heard;
    test_system system = open_system(&a, options);
    weft_report report = {0};
    assert_ok(weft_solver_solve(system.solver, weft_vector_of(b, a.rows), weft_vector_of(x, a.rows),
                                &report));
    int64_t count;
    const double *history = weft_solver_history(system.solver, 0, &count);
    assert_true(count == report.iterations + 1 && heard.calls == report.iterations &&
                history[0] == 1);
    assert_memory_equal(history + 1, heard.residuals + 1,
                        weft_min(count - 1, 199) * sizeof *history);
    assert_true(fabs(history[count - 1] / report.residual - 1) < 1e-3);
    assert_null(weft_solver_history(system.solver, 1, &count));

    heard = (listener){.cancel_at = 20};
    assert_fails(weft_solver_solve(system.solver, weft_vector_of(b, a.rows),
                                   weft_vector_of(x, a.rows), &report),
                 WEFT_NOT_CONVERGED, "cancelled");
    assert_true(report.ending == WEFT_CANCELLED && heard.calls == 20 && report.residual < 1);
    assert_true(fabs(report.residual - true_residual(&a, b, x)) < 1e-12);
    close_system(system);
}

/* Eleven columns are eight together and three alone. One is 0, and one has an exact guess. */
static void check_columns(weft_method method, weft_scalar scalar, bool warm_start) {
    enum { COLUMNS = 11 };
    const weft_host_csr a = problem_for(method, scalar);
    const size_t bytes = a.rows * weft_scalar_size(scalar);
    char *b = random_values(scalar, COLUMNS * a.rows, 6),
         *x = random_values(scalar, COLUMNS * a.rows, 7);
    memset(b + 2 * bytes, 0, bytes);
    double size;
    for (int64_t row = 0; row < a.rows; ++row)
        set_value(scalar, b + 4 * bytes, row, row_product(&a, x + 4 * bytes, row, &size));
    weft_options options = with_jacobi(method);
    options.warm_start = warm_start;
    test_system system = open_system(&a, options);
    weft_report reports[COLUMNS], alone;
    char *guesses = memcpy(host_array(COLUMNS * bytes), x, COLUMNS * bytes);
    assert_ok(weft_solver_solve(system.solver, weft_vector_wrap(scalar, b, a.rows, COLUMNS),
                                weft_vector_wrap(scalar, x, a.rows, COLUMNS), reports));
    for (int j = 0; j < COLUMNS; ++j) {
        int64_t count;
        weft_solver_history(system.solver, j, &count);
        assert_int_equal(count, reports[j].iterations + 1);
        assert_true(j == 2 ? get_value(scalar, x + j * bytes, 1) == 0
                           : true_residual(&a, b + j * bytes, x + j * bytes) <
                                 1.1 * reports[j].chosen.tol);
    }
    for (int j = 0; j < COLUMNS; j += 2) {
        assert_ok(
            weft_solver_solve(system.solver, weft_vector_wrap(scalar, b + j * bytes, a.rows, 1),
                              weft_vector_wrap(scalar, guesses + j * bytes, a.rows, 1), &alone));
        assert_in_range(reports[j].iterations + 2, alone.iterations, alone.iterations + 4);
    }
    close_system(system);
}

TEST(columns_go_together_each_with_its_own_report) {
    for (int s = 0; s < 4; ++s)
        if (is_tested(all_scalars[s])) {
            check_columns(WEFT_METHOD_CG, all_scalars[s], s % 2);
            check_columns(WEFT_METHOD_BICGSTAB, all_scalars[s], s % 2 == 0);
        }
    const weft_host_csr a = singular_laplacian();
    double *b = host_array(5 * a.rows * 8), *x = host_array(5 * a.rows * 8);
    for (int j = 0; j < 5; ++j)
        b[j * a.rows] = 1, b[j * a.rows + 7 + j] = j == 1 ? 0 : -1;
    test_system system = open_system(&a, with_jacobi(WEFT_METHOD_CG));
    weft_report reports[5];
    assert_fails(weft_solver_solve(system.solver, weft_vector_wrap(WEFT_F64, b, a.rows, 5),
                                   weft_vector_wrap(WEFT_F64, x, a.rows, 5), reports),
                 WEFT_NOT_CONVERGED, "column 1: singular");
    for (int j = 0; j < 5; ++j)
        assert_int_equal(reports[j].ending, j == 1 ? WEFT_SINGULAR : WEFT_CONVERGED);
    close_system(system);
}

static int twenty(int64_t row) {
    return row == 3 ? 0 : 20;
}

TEST(a_product_takes_columns_together) {
    enum { ROWS = 70, COLS = 90, COLUMNS = 9 };
    for (int s = 0; s < 4; ++s) {
        const weft_scalar scalar = all_scalars[s];
        if (!is_tested(scalar))
            continue;
        const weft_host_csr a = random_matrix(scalar, ROWS, COLS, twenty, 8);
        const size_t size = weft_scalar_size(scalar);
        const char *x = random_values(scalar, COLUMNS * COLS, 9),
                   *y = random_values(scalar, COLUMNS * ROWS, 10);
        void *result = to_device(y, COLUMNS * ROWS * size);
        weft_matrix *matrix;
        assert_ok(weft_matrix_from_host(test_queue, &a, &matrix));
        assert_ok(weft_matrix_apply_add(
            matrix, weft_complex(2, 0),
            weft_vector_wrap(scalar, to_device(x, COLUMNS * COLS * size), COLS, COLUMNS),
            weft_complex(-3, 0), weft_vector_wrap(scalar, result, ROWS, COLUMNS)));
        result = from_device(result, COLUMNS * ROWS * size);
        for (int64_t at = 0; at < COLUMNS * ROWS; ++at) {
            double terms;
            const exact wanted =
                2 * row_product(&a, x + at / ROWS * COLS * size, at % ROWS, &terms) -
                3 * get_value(scalar, y, at);
            assert_true(cabsl(get_value(scalar, result, at) - wanted) <=
                        20 * epsilon_of(scalar) * (terms + 3));
        }
        weft_matrix_destroy(matrix);
    }
}

/* The second and third solves replay what the first recorded,
 * until the form or the values change. */
TEST(later_solves_repeat_the_bits_and_follow_the_matrix) {
    static const weft_method methods[] = {WEFT_METHOD_BICGSTAB, WEFT_METHOD_GMRES,
                                          WEFT_METHOD_DEFECT_CORRECTION};
    const weft_host_csr a = gallery_matrix("convect7", 6, WEFT_F64),
                        later = gallery_matrix("porous7", 6, WEFT_F64);
    const size_t bytes = a.rows * sizeof(double);
    double *b = random_values(WEFT_F64, a.rows, 11), *x = device_array(bytes);
    for (int m = 0; m < 3; ++m) {
        test_system system = open_system(&a, (weft_options){.solver = methods[m],
                                                            .precond = WEFT_PRECOND_NEUMANN,
                                                            .restart = m == 1 ? 4 : 0});
        const double *results[4];
        for (int turn = 0; turn < 4; ++turn) {
            if (turn == 3) {
                assert_ok(weft_copy(test_queue, weft_matrix_csr(system.matrix).values, later.values,
                                    a.offsets[a.rows] * 8));
                assert_ok(weft_matrix_values_changed(system.matrix));
            }
            assert_ok(weft_solver_solve(system.solver, weft_vector_of(b, a.rows),
                                        weft_vector_of(x, a.rows), NULL));
            results[turn] = from_device(x, bytes);
        }
        assert_memory_equal(results[0], results[1], bytes);
        assert_memory_equal(results[0], results[2], bytes);
        assert_true(true_residual(&later, b, results[3]) < 1.1e-8);
        close_system(system);
    }
}

TEST(the_preconditioner_can_be_applied_and_described) {
    const weft_host_csr a = two_by_two((double[]){2, 1, 1, 4});
    double r[] = {2, 2, 4, 8}, z[4];
    char text[80];
    test_system system = open_system(&a, with_jacobi(WEFT_METHOD_CG));
    assert_ok(weft_solver_precondition(system.solver, weft_vector_wrap(WEFT_F64, r, 2, 2),
                                       weft_vector_wrap(WEFT_F64, z, 2, 2)));
    assert_true(z[0] == 1 && z[1] == 0.5 && z[2] == 2 && z[3] == 2);
    close_system(system);
    system = open_system(
        &a, (weft_options){.precond = WEFT_PRECOND_SOLVER, .inner_solver = WEFT_METHOD_CG});
    assert_ok(weft_solver_precondition(system.solver, weft_vector_of(r, 2), weft_vector_of(z, 2)));
    assert_true(true_residual(&a, r, z) < 1e-14);
    assert_ok(weft_solver_describe(system.solver, text, sizeof text));
    assert_string_equal(text, "at most 10 iterations of cg with jacobi");
    close_system(system);
}

/* Multigrid works in single precision, on a matrix that is large enough to have levels. */
TEST(multigrid_gets_vectors_within_its_range) {
    enum { ROWS = 12 * 12 * 12 };
    const weft_host_csr a = gallery_matrix("poisson7", 12, WEFT_F64);
    const weft_options cases[] = {
        {.precond = WEFT_PRECOND_AMG},
        {.precond = WEFT_PRECOND_SOLVER, .inner_precond = WEFT_PRECOND_AMG, .inner_iter = 2},
        {.precond = WEFT_PRECOND_BLOCK_DIAGONAL,
         .precond_options = {.split = 4, .second_precond = WEFT_PRECOND_AMG}}};
    static const int exponents[] = {0, -400, -700, 700};
    double *b = random_values(WEFT_F64, ROWS, 12), *r = host_array(sizeof *r * ROWS),
           *z = host_array(4 * sizeof *z * ROWS);
    for (int c = 0; c < 3; ++c) {
        test_system system = open_system(&a, cases[c]);
        const int unscaled = (int)cases[c].precond_options.split;
        for (int e = 0; e < 4; ++e) {
            for (int i = 0; i < ROWS; ++i)
                r[i] = ldexp(b[i], i < unscaled ? 0 : exponents[e]);
            assert_ok(weft_solver_precondition(system.solver, weft_vector_of(r, ROWS),
                                               weft_vector_of(z + e * ROWS, ROWS)));
            for (int i = unscaled; i < ROWS; ++i)
                assert_true(z[i] != 0 && fabs(ldexp(z[e * ROWS + i], -exponents[e]) - z[i]) < 1e-5);
        }
        close_system(system);
    }
    const weft_host_csr huge = gallery_matrix("poisson7", 12, WEFT_F64);
    for (int64_t k = 0; k < a.offsets[ROWS]; ++k)
        ((double *)huge.values)[k] *= 0x1p660;
    for (int method = WEFT_METHOD_CG; method < METHODS; ++method) {
        if (on_backend("opencl") && method != WEFT_METHOD_MINRES) /* PoCL is slow */
            continue;
        const weft_options options = {.solver = (weft_method)method, .precond = WEFT_PRECOND_AMG};
        const int64_t usual = check_solves(&a, options, b).iterations;
        assert_in_range(check_solves(&huge, options, b).iterations, usual - 1, usual + 1);
    }
}

/* The iterations of the last of six warm starts, each with `drift` added to a varying share of the
 * diagonal. A solve whose guess is good enough must leave it alone. */
static int64_t last_step(const weft_host_csr *a, weft_options options, const void *b,
                         double drift) {
    const size_t size = weft_scalar_size(a->scalar), bytes = a->rows * size;
    void *x = host_array(bytes), *values = host_array(a->offsets[a->rows] * size);
    const weft_vector rhs = weft_vector_wrap(a->scalar, b, a->rows, 1),
                      solution = weft_vector_wrap(a->scalar, x, a->rows, 1);
    options.warm_start = true;
    test_system system = open_system(a, options);
    weft_report report = {0}, again = {0};
    for (int step = 0; step < 6; ++step) {
        for (int64_t row = 0; row < a->rows; ++row)
            for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
                set_value(a->scalar, values, k,
                          get_value(a->scalar, a->values, k) +
                              (a->columns[k] == row ? drift * step * (double)(row % 3) : 0));
        assert_ok(weft_copy(test_queue, weft_matrix_csr(system.matrix).values, values,
                            a->offsets[a->rows] * size));
        assert_ok(weft_matrix_values_changed(system.matrix));
        assert_ok(weft_solver_solve(system.solver, rhs, solution, &report));
    }
    weft_host_csr last = *a;
    last.values = values;
    assert_true(true_residual(&last, b, x) < 1.1 * report.chosen.tol);
    const void *before = memcpy(host_array(bytes), x, bytes);
    assert_ok(weft_solver_solve(system.solver, rhs, solution, &again));
    assert_memory_equal(x, before, bytes);
    close_system(system);
    return report.iterations;
}

TEST(earlier_solutions_improve_a_warm_start) {
    for (int s = 0; s < 4; ++s)
        for (int method = WEFT_METHOD_CG;
             method <= WEFT_METHOD_BICGSTAB && is_tested(all_scalars[s]); ++method) {
            const weft_host_csr a = problem_for((weft_method)method, all_scalars[s]);
            const void *b = random_values(a.scalar, a.rows, 13);
            weft_options options = with_jacobi(method);
            const int64_t without = last_step(&a, options, b, 0.02);
            options.guess_history = 4;
            assert_in_range(last_step(&a, options, b, 0.02), 0, 2 * without / 3);
        }
    const weft_host_csr a = gallery_matrix("poisson7", 12, WEFT_F64);
    const void *b = random_values(WEFT_F64, a.rows, 14);
    weft_options options = {.precond = WEFT_PRECOND_AMG};
    const int64_t by_default = last_step(&a, options, b, 0.002);
    options.guess_history = 1;
    assert_in_range(by_default, 0, 2 * last_step(&a, options, b, 0.002) / 3);
}

/* The right-hand sides are unrelated or repeat, and the guesses differ along the null space. */
TEST(a_useless_history_does_no_harm) {
    const weft_host_csr a = singular_laplacian();
    const size_t bytes = a.rows * sizeof(double);
    weft_options options = with_jacobi(WEFT_METHOD_CG);
    options.warm_start = true, options.guess_history = 8;
    test_system system = open_system(&a, options);
    for (int step = 0; step < 12; ++step) {
        double *b = host_array(bytes), *x = host_array(bytes);
        for (int64_t i = 0; i < a.rows; ++i)
            x[i] = step % 4;
        b[step / 3] = 1, b[40] = step == 10 ? 0 : -1;
        weft_report report = {0};
        const weft_status status = weft_solver_solve(system.solver, weft_vector_of(b, a.rows),
                                                     weft_vector_of(x, a.rows), &report);
        assert_int_equal(status, step == 10 ? WEFT_NOT_CONVERGED : WEFT_OK);
        assert_true(step == 10 ? report.residual <= 1
                               : report.iterations < 40 && true_residual(&a, b, x) < 1.1e-8);
        assert_true(step == 10 || fabs(x[0]) < 1e3);
    }
    close_system(system);
}

DEVICE_TESTS(cmocka_unit_test(every_method_finds_the_solution_in_every_type),
             cmocka_unit_test(every_method_takes_a_preconditioner_or_none),
             cmocka_unit_test(a_solver_preconditions_a_flexible_one),
             cmocka_unit_test(the_scales_of_a_and_b_do_not_matter),
             cmocka_unit_test(exact_answers_in_mid_step_and_exact_guesses),
             cmocka_unit_test(a_singular_matrix_is_solved_or_named),
             cmocka_unit_test(limits_leave_the_best_x_and_say_why),
             cmocka_unit_test(each_kind_of_tolerance_ends_a_solve),
             cmocka_unit_test(progress_matches_the_history_and_can_cancel),
             cmocka_unit_test(columns_go_together_each_with_its_own_report),
             cmocka_unit_test(a_product_takes_columns_together),
             cmocka_unit_test(later_solves_repeat_the_bits_and_follow_the_matrix),
             cmocka_unit_test(the_preconditioner_can_be_applied_and_described),
             cmocka_unit_test(multigrid_gets_vectors_within_its_range),
             cmocka_unit_test(earlier_solutions_improve_a_warm_start),
             cmocka_unit_test(a_useless_history_does_no_harm))
