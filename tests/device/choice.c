/* The automatic choice: what it picks, when it moves on, and what it says. */
#include "support/host_matrices.h"
#include "support/matrices.h"

#include <stdlib.h>

typedef struct {
    weft_matrix *matrix;
    weft_solver *solver;
    weft_vector b;
    weft_report report;
    weft_status status;
    double error; /* in x, relative */
} outcome;

/* Solves for b = A x with a known x, after adding `offset` to b[0]. */
static outcome run(const weft_host_csr *a, weft_options options, double offset) {
    const double *wanted = random_values(WEFT_F64, a->rows, 1);
    double *b = host_array(8 * a->rows), *x = host_array(8 * a->rows), size, wrong = 0, all = 0;
    for (int64_t i = 0; i < a->rows; ++i)
        b[i] = (double)creall(row_product(a, wanted, i, &size)) + (i ? 0 : offset);
    outcome done = {.b = weft_vector_of(b, a->rows)};
    assert_ok(weft_matrix_from_host(test_queue, a, &done.matrix));
    assert_ok(weft_solver_create(done.matrix, &options, &done.solver));
    done.status = weft_solver_solve(done.solver, done.b, weft_vector_of(x, a->rows), &done.report);
    for (int64_t i = 0; i < a->rows; ++i) {
        wrong += (x[i] - wanted[i]) * (x[i] - wanted[i]);
        all += wanted[i] * wanted[i];
    }
    done.error = sqrt(wrong / all);
    assert_true(isfinite(done.error));
    return done;
}

/* Checks that the reasons hold `text`, and frees the solver. */
static outcome said(outcome done, const char *text) {
    if (!strstr(weft_solver_reasons(done.solver), text))
        fail_msg("no '%s' in:\n%s", text, weft_solver_reasons(done.solver));
    weft_solver_destroy(done.solver);
    weft_matrix_destroy(done.matrix);
    return done;
}

static outcome solved(const weft_host_csr *a, weft_options options, const char *text) {
    const outcome done = said(run(a, options, 0), text);
    assert_ok(done.status);
    return done;
}

/* A gallery matrix whose entries have been changed by `change`. */
static weft_host_csr changed(const char *name, int64_t size,
                             double (*change)(int64_t row, int64_t column, double value)) {
    const weft_host_csr a = gallery_matrix(name, size, WEFT_F64);
    double *values = a.values;
    for (int64_t row = 0; row < a.rows; ++row)
        for (int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
            values[k] = change(row, a.columns[k], values[k]);
    return a;
}

static double dominant(int64_t row, int64_t column, double value) {
    return row == column ? 2 * value : value;
}

static double indefinite(int64_t row, int64_t column, double value) {
    return row == column ? value - 1.3 : value;
}

static double penalised(int64_t row, int64_t column, double value) {
    return row == column && row % 50 == 0 ? 1e12 : value;
}

static double with_a_gap(int64_t row, int64_t column, double value) {
    return row == 0 || column == 7 ? 0 : value;
}

static const weft_options automatic = {0};

TEST(small_matrices_are_factorized) {
    const weft_host_csr a = gallery_matrix("elastic", 3, WEFT_F64);
    const outcome done = solved(&a, automatic, "Hermitian, a diagonal of one sign, blocks of 3");
    assert_int_equal(done.report.chosen.precond, WEFT_PRECOND_DIRECT);
    assert_true(done.error < 1e-11);
}

TEST(jacobi_is_kept_where_it_is_quick) {
    weft_host_csr a = changed("poisson7", 18, dominant);
    weft_options chosen = solved(&a, automatic, "cg with jacobi").report.chosen;
    assert_true(chosen.solver == WEFT_METHOD_CG && chosen.precond == WEFT_PRECOND_JACOBI);
    a = changed("convect7", 18, dominant);
    chosen = solved(&a, automatic, "not Hermitian").report.chosen;
    assert_true(chosen.solver == WEFT_METHOD_BICGSTAB && chosen.precond == WEFT_PRECOND_JACOBI);
}

TEST(a_failing_method_is_left_early_unless_it_was_named) {
    const weft_host_csr a = changed("poisson7", 17, indefinite);
    const outcome done = solved(&a, automatic, "left after");
    assert_true(done.error < 1e-4 && done.report.iterations < 1000);
    const outcome named = said(run(&a, (weft_options){.solver = WEFT_METHOD_CG, .max_iter = 50}, 0),
                               "cg with jacobi");
    assert_int_equal(named.status, WEFT_NOT_CONVERGED);
    assert_int_equal(named.report.chosen.solver, WEFT_METHOD_CG);
}

TEST(a_small_residual_with_a_wrong_x_is_not_enough) {
    const weft_host_csr a = changed("poisson7", 8, penalised);
    const weft_options plain = {.solver = WEFT_METHOD_CG, .precond = WEFT_PRECOND_JACOBI};
    assert_true(solved(&a, plain, "named").error > 1e-2);
    assert_true(
        solved(&a, (weft_options){.precond = WEFT_PRECOND_JACOBI}, "past the tolerance").error <
        1e-5);
    assert_true(solved(&a, automatic, "differ in size").error < 1e-5);
}

TEST(singular_systems_are_solved_if_they_can_be) {
    const weft_host_csr a = changed("poisson7", 5, with_a_gap);
    solved(&a, automatic, "direct");
    const outcome done = said(run(&a, automatic, 1), "direct");
    assert_int_equal(done.status, WEFT_NOT_CONVERGED);
    assert_true(done.report.iterations < 500);
}

TEST(a_neumann_problem_without_a_solution_ends_at_once) {
    const weft_host_csr a = gallery_matrix("poisson7", 18, WEFT_F64);
    for (int64_t row = 0; row < a.rows; ++row)
        for (int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
            ((double *)a.values)[k] =
                a.columns[k] == row ? (double)(a.offsets[row + 1] - a.offsets[row] - 1) : -1;
    const outcome done = said(run(&a, automatic, 100), "sum to 0");
    assert_int_equal(done.report.ending, WEFT_SINGULAR);
}

/* Solves again, for the same b, and gives the preconditioner that was used. */
static weft_precond again(outcome *done, bool with_new_values) {
    if (with_new_values)
        assert_ok(weft_matrix_values_changed(done->matrix));
    const weft_vector x = weft_vector_of((double *)host_array(8 * done->b.rows), done->b.rows);
    done->status = weft_solver_solve(done->solver, done->b, x, &done->report);
    return done->report.chosen.precond;
}

/* The number of further solves until it is `wanted`. */
static int solves_until(outcome *done, bool with_new_values, weft_precond wanted) {
    int solves = 1;
    while (again(done, with_new_values) != wanted)
        assert_true(++solves < 30);
    assert_ok(done->status);
    return solves;
}

/* A GPU's costs differ, and its stand-in compiles slowly. */
static void only_on_a_cpu(void) {
    if (!on_backend("cpu"))
        skip();
}

TEST(ilu_spares_a_factorization_that_would_fill_in) {
    only_on_a_cpu();
    const weft_host_csr a = gallery_matrix("convect7", 12, WEFT_F64);
    const outcome done = solved(&a, automatic, "it may spare a factorization");
    assert_int_equal(done.report.chosen.precond, WEFT_PRECOND_ILU);
    assert_true(done.error < 1e-6);
}

TEST(many_solves_earn_multigrid) {
    only_on_a_cpu();
    const weft_host_csr a = gallery_matrix("convect7", 22, WEFT_F64);
    outcome done = run(&a, automatic, 0);
    const int64_t first = done.report.iterations;
    assert_true(solves_until(&done, true, WEFT_PRECOND_AMG) > 1);
    assert_true(done.report.iterations < first / 2);
    said(done, "the solves so far would have paid for it");
}

/* The Laplacian of a square with this side. */
static weft_host_csr flat_mesh(int32_t side) {
    const int64_t rows = (int64_t)side * side;
    const weft_host_csr a = blank_matrix(WEFT_F64, rows, rows, 5 * rows);
    double *values = a.values;
    for (int32_t row = 0, count = 0; row < rows; a.offsets[++row] = count)
        for (int32_t column = weft_max(row - side, 0); column < weft_min(row + side + 1, rows);
             ++column)
            if (abs(row / side - column / side) + abs(row % side - column % side) <= 1) {
                a.columns[count] = column;
                values[count++] = row == column ? 4 : -1;
            }
    return a;
}

TEST(many_solves_with_the_same_values_earn_factors_until_they_change) {
    only_on_a_cpu();
    if (!weft_has_sparse_direct())
        skip();
    const weft_host_csr a = flat_mesh(40);
    outcome done = run(&a, automatic, 0);
    assert_int_not_equal(done.report.chosen.precond, WEFT_PRECOND_DIRECT);
    assert_true(solves_until(&done, false, WEFT_PRECOND_DIRECT) > 1);
    for (int step = 0; step < 10; ++step)
        assert_int_not_equal(again(&done, true), WEFT_PRECOND_DIRECT);
    assert_ok(done.status);
    said(done, "it suited the earlier values");
}

TEST(the_callers_limit_does_not_start_the_plan_again) {
    const weft_host_csr a = changed("poisson7", 18, dominant);
    outcome done = run(&a, (weft_options){.max_iter = 2}, 0);
    again(&done, true);
    assert_int_equal(said(done, "it suited the earlier values").report.ending,
                     WEFT_ITERATION_LIMIT);
}

TEST(a_large_expander_gets_its_constant_deflated) {
    only_on_a_cpu();
    const weft_host_csr a = gallery_matrix("powerlaw", 28, WEFT_F64);
    assert_true(solved(&a, automatic, "cg with deflated-jacobi").error < 1e-5);
}

TEST(a_dump_holds_the_system_and_the_choice) {
    const weft_host_csr a = gallery_matrix("convect7", 3, WEFT_F64);
    const outcome done = run(&a, automatic, 0);
    assert_ok(
        weft_dump_system(scratch_path("case"), done.matrix, done.b, &done.b, &done.report.chosen));
    assert_fails(weft_dump_system(scratch_path("no/case"), done.matrix, done.b, NULL, NULL),
                 WEFT_BAD_FILE, "no/case");
    said(done, "the matrix is small");
    weft_host_csr matrix;
    weft_host_dense b;
    assert_ok(weft_read_matrix(scratch_path("case.mtx"), &matrix));
    assert_ok(weft_read_dense(scratch_path("case_b.mtx"), &b));
    assert_same_csr(&matrix, &a);
    assert_memory_equal(b.values, done.b.values, 8 * a.rows);
    size_t count;
    char *script = file_bytes(scratch_path("case.sh"), &count);
    assert_non_null(strstr(script, "_guess.mtx\" --solver fixed-point --precond direct"));
    free(script);
    weft_host_csr_free(&matrix);
    weft_host_dense_free(&b);
}

DEVICE_TESTS(cmocka_unit_test(small_matrices_are_factorized),
             cmocka_unit_test(jacobi_is_kept_where_it_is_quick),
             cmocka_unit_test(a_failing_method_is_left_early_unless_it_was_named),
             cmocka_unit_test(a_small_residual_with_a_wrong_x_is_not_enough),
             cmocka_unit_test(singular_systems_are_solved_if_they_can_be),
             cmocka_unit_test(a_neumann_problem_without_a_solution_ends_at_once),
             cmocka_unit_test(ilu_spares_a_factorization_that_would_fill_in),
             cmocka_unit_test(many_solves_earn_multigrid),
             cmocka_unit_test(many_solves_with_the_same_values_earn_factors_until_they_change),
             cmocka_unit_test(the_callers_limit_does_not_start_the_plan_again),
             cmocka_unit_test(a_large_expander_gets_its_constant_deflated),
             cmocka_unit_test(a_dump_holds_the_system_and_the_choice))
