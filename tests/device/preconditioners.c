/* The one-level preconditioners: M^-1 itself against dense references, and their hard cases. */
#include "support/dense_preconditioners.h"
#include "support/operations.h"

#include <stdlib.h>
#include <unistd.h>

enum { ROWS = 23 };
typedef enum { DEFINITE, GENERAL, SADDLE } shape;

/* Values are exact in single precision. Every fourth row of a saddle point is a constraint. */
static dense model(shape kind, bool is_complex, uint64_t seed) {
    dense a = {ROWS, ROWS, {{0}}};
    const float _Complex *noise = random_values(WEFT_C64, 2 * ROWS * ROWS, seed);
    EACH_ENTRY(a, i, j) {
        const bool joined =
            i - j == 1 || i - j == 5 || (i > j && test_random(i * ROWS + j) % 32 == 0);
        if (!joined || (kind == SADDLE && i % 4 == 3 && j % 4 == 3))
            continue;
        const float _Complex below = noise[i * ROWS + j], above = noise[j * ROWS + i];
        a.at[i][j] = is_complex ? below : crealf(below);
        a.at[j][i] = kind != GENERAL    ? conj(a.at[i][j])
                     : (i + j) % 7 == 0 ? 0
                     : is_complex       ? above
                                        : crealf(above);
    }
    for (int i = 0; i < ROWS; ++i) {
        double others = 0;
        for (int j = 0; j < ROWS; ++j)
            others += cabs(a.at[i][j]);
        a.at[i][i] = kind == SADDLE && i % 4 == 3
                         ? 0
                         : ceil(8 * others) / 8 + (kind == GENERAL && is_complex) * I;
    }
    return a;
}

static weft_host_csr sparse_copy(const dense *a, weft_scalar scalar) {
    const weft_host_csr csr = blank_matrix(scalar, a->rows, a->cols, a->rows * a->cols);
    int64_t count = 0;
    EACH_ENTRY(*a, i, j) {
        if (a->at[i][j] != 0) {
            csr.columns[count] = j;
            set_value(scalar, csr.values, count++, a->at[i][j]);
        }
        csr.offsets[i + 1] = count;
    }
    return csr;
}

/* "precond=ilu fill-level=1" */
static weft_options parsed(const char *text) {
    weft_options options = {0};
    char name[32], value[32];
    for (int used; sscanf(text, " %31[^=]=%31s%n", name, value, &used) == 2; text += used)
        assert_ok(weft_options_set(&options, name, value));
    return options;
}

static weft_solver *solver_for(weft_matrix *matrix, weft_options options) {
    weft_solver *solver;
    assert_ok(weft_solver_create(matrix, &options, &solver));
    return solver;
}

static dense operator_of(weft_solver *solver, weft_scalar scalar, int n) {
    const size_t bytes = n * n * weft_scalar_size(scalar);
    void *r = host_array(bytes), *z = host_array(bytes);
    for (int i = 0; i < n; ++i)
        set_value(scalar, r, i * n + i, 1);
    assert_ok(weft_solver_precondition(solver, weft_vector_wrap(scalar, r, n, n),
                                       weft_vector_wrap(scalar, z, n, n)));
    dense m = {n, n, {{0}}};
    EACH_ENTRY(m, i, j) m.at[i][j] = (double _Complex)get_value(scalar, z, j * n + i);
    return m;
}

static void assert_near(const char *what, weft_scalar scalar, const dense *got,
                        const dense *wanted) {
    double largest = 0;
    EACH_ENTRY(*wanted, i, j) largest = fmax(largest, cabs(wanted->at[i][j]));
    EACH_ENTRY(*wanted, i, j)
    if (!(cabs(got->at[i][j] - wanted->at[i][j]) <= 500 * epsilon_of(scalar) * largest))
        fail_msg("%s, scalar type %d: entry (%d, %d) is %g, not %g", what, (int)scalar, i, j,
                 creal(got->at[i][j]), creal(wanted->at[i][j]));
}

static weft_report solve_once(weft_solver *solver, weft_scalar scalar, const void *b, int64_t n) {
    weft_report report;
    assert_ok(weft_solver_solve(solver, weft_vector_wrap(scalar, b, n, 1),
                                weft_vector_wrap(scalar, host_array(n * sizeof(weft_c128)), n, 1),
                                &report));
    return report;
}

static void assert_describes(const weft_solver *solver, const char *part) {
    char text[512];
    assert_ok(weft_solver_describe(solver, text, sizeof text));
    if (!strstr(text, part))
        fail_msg("'%s' lacks '%s'", text, part);
}

/* Solves with it, which tells what defaults it took, and compares M^-1 and CG's iterations. */
static void check_against(const char *what, weft_solver *solver, const weft_host_csr *a,
                          const dense *full) {
    int32_t *colours = device_array(ROWS * sizeof *colours), count;
    assert_ok(weft_matrix_colour(uploaded(a), colours, &count));
    const void *b = random_values(a->scalar, ROWS, 5);
    const weft_report report = solve_once(solver, a->scalar, b, ROWS);
    const dense wanted = dense_preconditioner(full, &report.chosen,
                                              from_device(colours, ROWS * sizeof *colours)),
                got = operator_of(solver, a->scalar, ROWS);
    assert_near(what, a->scalar, &got, &wanted);
    if (report.chosen.solver == WEFT_METHOD_CG && a->scalar == WEFT_C128)
        assert_in_range(
            report.iterations - dense_cg_iterations(full, &wanted, b, report.chosen.tol) + 1, 0, 2);
}

/* On borrowed arrays that count from 1, and again after new values. */
static void check_options(const char *what, shape kind, weft_options options) {
    for (int s = 0; s < 4; s += on_backend("opencl") ? 2 : 1) {
        const weft_scalar scalar = all_scalars[s];
        dense full = model(kind, s >= 2, 1);
        weft_host_csr a = sparse_copy(&full, scalar);
        weft_matrix *matrix = borrowed(&a);
        weft_solver *solver = solver_for(matrix, options);
        check_against(what, solver, &a, &full);
        full = model(kind, s >= 2, 2);
        a = sparse_copy(&full, scalar);
        assert_ok(weft_copy(test_queue, weft_matrix_csr(matrix).values, a.values,
                            a.offsets[ROWS] * weft_scalar_size(scalar)));
        assert_ok(weft_matrix_values_changed(matrix));
        check_against(what, solver, &a, &full);
        weft_solver_destroy(solver);
        release_matrices();
    }
}

static void check(shape kind, const char *text) {
    weft_options options = parsed(text);
    options.solver = options.solver ? options.solver : WEFT_METHOD_BICGSTAB;
    check_options(text, kind, options);
}

TEST(relaxations) {
    check(GENERAL, "precond=block-jacobi block-size=5");
    check(GENERAL, "precond=gs");
    check(GENERAL, "precond=sgs omega=0.8 sweeps=2");
    check(DEFINITE, "solver=cg precond=sgs omega=1.2");
}

TEST(incomplete_factors) {
    check(GENERAL, "precond=ilu");
    check(GENERAL, "precond=ilu fill-level=3");
    check(DEFINITE, "solver=cg precond=ic fill-level=1");
    check(DEFINITE, "solver=cg precond=ic solve-sweeps=2");
    check(GENERAL, "precond=iterative-ilu sweeps=22 solve-sweeps=3");
    check(DEFINITE, "solver=cg precond=iterative-ilu sweeps=23");
    check(SADDLE, "precond=ilut drop-tol=1e-30");
}

TEST(inverses_and_polynomials) {
    check(DEFINITE, "solver=cg precond=fsai pattern-power=3");
    check(GENERAL, "precond=spai");
    check(GENERAL, "precond=spai pattern-power=2");
    check(DEFINITE, "solver=cg precond=chebyshev");
    check(GENERAL, "precond=neumann degree=2 spectral-radius=2.5");
}

TEST(schwarz) {
    check(DEFINITE, "solver=cg precond=schwarz subdomains=3");
    check(GENERAL, "precond=ras subdomains=5 overlap=2 local-precond=ilut drop-tol=1e-30");
    check(GENERAL, "precond=ras overlap=-1 local-precond=jacobi");
    int32_t partition[ROWS];
    for (int i = 0; i < ROWS; ++i)
        partition[i] = i / 3 % 4;
    weft_options options = parsed("solver=bicgstab precond=ras");
    options.precond_options.partition = partition;
    check_options("a partition", GENERAL, options);
}

TEST(two_fields) {
    check(SADDLE, "precond=block-diagonal max-iter=1000");
    check(SADDLE, "precond=block-triangular first-precond=jacobi");
    check(SADDLE, "precond=schur first-precond=direct second-precond=ilut drop-tol=1e-30");
    check(GENERAL, "precond=schur split=9 second-precond=none");
    const uint8_t fields[ROWS] = {1, 0, 0, 7, 1, 1, 0, 1};
    weft_options options = parsed("solver=cg precond=block-diagonal");
    options.precond_options.fields = fields;
    check_options("given fields", DEFINITE, options);
}

TEST(multigrid_on_a_field) {
    const weft_host_csr a = gallery_matrix("poisson7", 16, WEFT_F64);
    weft_solver *solver =
        solver_for(uploaded(&a),
                   parsed("solver=bicgstab precond=block-triangular split=3840 first-precond=amg"));
    assert_describes(solver, "on the first, amg");
    assert_in_range(
        solve_once(solver, WEFT_F64, random_values(WEFT_F64, a.rows, 2), a.rows).iterations, 1, 15);
    weft_solver_destroy(solver);
    release_matrices();
}

/* A tree whose rows come before their parents has no fill, so its ILU(0) is exact. This one has
 * chains, levels that need many teams, and a long last row. */
static weft_host_csr tree(int32_t n) {
    weft_host_csr a = blank_matrix(WEFT_F64, n, n, 3 * n);
    a.values = random_values(WEFT_F64, 3 * n, 8);
    int32_t *parents = host_array(n * sizeof *parents), *filled = host_array(n * sizeof *filled);
    for (int32_t i = 0; i < n - 1; ++i) {
        parents[i] = weft_min(test_random(i) % 8 ? i + 1 : i + n / 2, n - 1);
        ++a.offsets[parents[i] + 1];
    }
    for (int32_t i = 0; i < n; ++i)
        a.offsets[i + 1] += a.offsets[i] + 1 + (i < n - 1);
    for (int32_t i = 0; i < n; ++i) {
        const int64_t diagonal = a.offsets[i] + filled[i];
        a.columns[diagonal] = i;
        ((double *)a.values)[diagonal] = filled[i] + 2;
        if (i < n - 1) {
            a.columns[diagonal + 1] = parents[i];
            a.columns[a.offsets[parents[i]] + filled[parents[i]]++] = i;
        }
    }
    return a;
}

TEST(large_triangles) {
    const weft_host_csr a = tree(50000);
    const double *r = random_values(WEFT_F64, a.rows, 9);
    double *z = host_array(a.rows * sizeof *z), size;
    const char *const cases[] = {"precond=ilu", "precond=ilut drop-tol=1e-30",
                                 "precond=sgs sweeps=40"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
        weft_solver *solver = solver_for(uploaded(&a), parsed(cases[i]));
        if (i == 0 && test_device()->compute_units > 1)
            assert_describes(solver, "levels");
        assert_ok(
            weft_solver_precondition(solver, weft_vector_of(r, a.rows), weft_vector_of(z, a.rows)));
        for (int64_t row = 0; row < a.rows; ++row)
            if (!(cabsl(row_product(&a, z, row, &size) - r[row]) <= 1e-13 * (size + 1)))
                fail_msg("%s: row %" PRId64 " is wrong", cases[i], row);
        weft_solver_destroy(solver);
    }
    weft_solver *solver = solver_for(uploaded(&a), parsed("precond=spai pattern-power=2"));
    assert_in_range(solve_once(solver, WEFT_F64, r, a.rows).iterations, 1, 10);
    weft_solver_destroy(solver);
    release_matrices();
}

/* Builds it, and checks what it says and that M^-1 is finite and has no empty row. */
static void survives(weft_matrix *matrix, const char *options, const char *description) {
    weft_solver *solver = solver_for(matrix, parsed(options));
    assert_describes(solver, description);
    const dense m = operator_of(solver, WEFT_F64, (int)weft_matrix_csr(matrix).rows);
    for (int i = 0; i < m.rows; ++i) {
        double size = 0;
        for (int j = 0; j < m.cols; ++j)
            size += cabs(m.at[i][j]);
        assert_true(isfinite(size) && size > 0);
    }
    weft_solver_destroy(solver);
}

TEST(bad_pivots) {
    weft_matrix *singular = SMALL(3, 3, 1, -1, NAN, -1, 2, -1, NAN, -1, 1);
    weft_matrix *hollow = SMALL(3, 3, NAN, 2, NAN, 3, NAN, NAN, NAN, NAN, NAN);
    survives(singular, "precond=ic", "1 pivots replaced");
    survives(singular, "precond=ilut", "1 pivots replaced");
    survives(singular, "precond=block-jacobi", "1 singular");
    survives(singular, "precond=fsai pattern-power=2", "6 entries");
    survives(hollow, "precond=ilu", "2 pivots replaced");
    survives(hollow, "precond=ilut", "1 pivots replaced");
    survives(hollow, "precond=spai", "5 entries");
    survives(hollow, "precond=block-jacobi block-size=2", "1 singular");
    /* Kershaw's matrix is definite, but IC(0) has a negative pivot. */
    survives(SMALL(4, 4, 3, -2, NAN, 2, -2, 3, -2, NAN, NAN, -2, 3, -2, 2, NAN, -2, 3),
             "precond=ic", "shifted");
    release_matrices();
}

TEST(extreme_scales) {
    const dense full = model(DEFINITE, false, 4);
    const weft_host_csr a = sparse_copy(&full, WEFT_F64);
    const char *const cases[] = {"precond=block-jacobi", "precond=sgs",  "precond=ic",
                                 "precond=ilut",         "precond=fsai", "precond=spai",
                                 "precond=chebyshev"};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; ++c) {
        const double scales[] = {1, -0x1p700, 0x1p-700};
        dense m[3];
        for (int s = 0; s < 3; ++s) {
            weft_matrix *matrix = uploaded(&a);
            assert_ok(weft_matrix_scale(matrix, WEFT_ALL_ENTRIES, weft_complex(scales[s], 0)));
            weft_solver *solver = solver_for(matrix, parsed(cases[c]));
            m[s] = operator_of(solver, WEFT_F64, ROWS);
            EACH_ENTRY(full, i, j) m[s].at[i][j] *= scales[s];
            assert_near(cases[c], WEFT_F32, &m[s], &m[0]);
            weft_solver_destroy(solver);
        }
        release_matrices();
    }
}

TEST(block_size_is_detected) {
    const weft_host_csr a = gallery_matrix("elastic", 4, WEFT_F64);
    weft_solver *solver = solver_for(uploaded(&a), parsed("precond=block-jacobi"));
    assert_describes(solver, "blocks of 3 rows");
    weft_solver_destroy(solver);
    release_matrices();
}

typedef struct {
    weft_vector inverse;
    int set_ups;
} own_jacobi;

static weft_status set_up_own(void *user, weft_matrix *matrix) {
    own_jacobi *own = user;
    ++own->set_ups;
    return weft_matrix_inverse_diagonal(matrix, own->inverse);
}

static weft_status apply_own(void *user, weft_queue *queue, const void *r, void *z) {
    return weft_vector_pointwise(queue, ((own_jacobi *)user)->inverse,
                                 weft_vector_wrap(WEFT_F64, r, ROWS, 1),
                                 weft_vector_wrap(WEFT_F64, z, ROWS, 1));
}

TEST(a_users_own) {
    const dense full = model(DEFINITE, false, 6);
    const weft_host_csr a = sparse_copy(&full, WEFT_F64);
    weft_matrix *matrix = uploaded(&a);
    own_jacobi own = {weft_vector_wrap(WEFT_F64, device_array(ROWS * sizeof(double)), ROWS, 1), 0};
    weft_options options = parsed("solver=cg precond=user");
    options.precond_options.user =
        (weft_user_precond){apply_own, set_up_own, &own, .symmetric = true};
    weft_solver *user = solver_for(matrix, options),
                *jacobi = solver_for(matrix, parsed("solver=cg precond=jacobi"));
    assert_ok(weft_matrix_shift(matrix, WEFT_DIAGONAL, weft_complex(1, 0)));
    const void *b = random_values(WEFT_F64, ROWS, 7);
    assert_int_equal(solve_once(user, WEFT_F64, b, ROWS).iterations,
                     solve_once(jacobi, WEFT_F64, b, ROWS).iterations);
    assert_int_equal(own.set_ups, 2);
    weft_solver_destroy(user);
    weft_solver_destroy(jacobi);
    release_matrices();
}

static void refuses(weft_matrix *matrix, weft_options options, weft_status status,
                    const char *text) {
    weft_solver *solver;
    assert_fails(weft_solver_create(matrix, &options, &solver), status, text);
}

TEST(bad_input) {
    weft_matrix *general = SMALL(2, 2, 2, 1, NAN, 3), *saddle = SMALL(2, 2, 2, 1, 1, NAN);
    refuses(general, parsed("precond=ic"), WEFT_UNSUPPORTED, "not Hermitian");
    refuses(saddle, parsed("precond=fsai"), WEFT_UNSUPPORTED, "diagonal has a zero");
    refuses(SMALL(2, 2, 1, 1e6, 1e6, 1), parsed("precond=ic"), WEFT_UNSUPPORTED, "not definite");
    refuses(saddle, parsed("precond=sgs"), WEFT_UNSUPPORTED, "0 in row 1");
    refuses(SMALL(3, 3, 1, 1e200, NAN, NAN, 1, 1e200, NAN, NAN, 1), parsed("precond=ilu"),
            WEFT_UNSUPPORTED, "overflow");
    refuses(general, parsed("precond=gs omega=2"), WEFT_INVALID_VALUE, "between 0 and 2");
    refuses(general, parsed("precond=schur"), WEFT_UNSUPPORTED, "no row has a zero diagonal");
    refuses(general, parsed("precond=schur split=2"), WEFT_INVALID_VALUE, "split is 2");
    refuses(saddle, parsed("precond=schur second-precond=schur"), WEFT_UNSUPPORTED,
            "in the second field");
    refuses(general, parsed("precond=user"), WEFT_INVALID_VALUE, "needs a function");
    weft_options options = parsed("precond=ras");
    options.precond_options.partition = (const int32_t[]){0, -4};
    refuses(general, options, WEFT_INVALID_VALUE, "partition[1] is -4");
    options.precond_options.block_size = 33;
    refuses(general, options, WEFT_INVALID_VALUE, "block-size");
    release_matrices();
}

/* Matrices with zero diagonals and wild scales, on which Jacobi and ILU(0) get nowhere. */
TEST(ilut_on_hard_matrices) {
    const char *const names[] = {"nnc1374", "rajat19", "reorientation_1", "sherman2"};
    if (access("../shared/matrices", R_OK))
        skip();
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
        char path[128];
        snprintf(path, sizeof path, "../shared/matrices/%s.mtx.gz", names[i]);
        weft_host_csr read;
        assert_ok(weft_read_matrix(path, &read));
        const weft_host_csr a = keep_matrix(&read);
        const double *x = random_values(WEFT_F64, a.rows, 3);
        double *b = host_array(a.rows * sizeof *b), size;
        for (int64_t row = 0; row < a.rows; ++row)
            b[row] = (double)creall(row_product(&a, x, row, &size));
        weft_solver *solver =
            solver_for(uploaded(&a), parsed("solver=bicgstab precond=ilut drop-tol=1e-10"));
        assert_in_range(solve_once(solver, WEFT_F64, b, a.rows).iterations, 1, 20);
        weft_solver_destroy(solver);
    }
    release_matrices();
}

DEVICE_TESTS(cmocka_unit_test(relaxations), cmocka_unit_test(incomplete_factors),
             cmocka_unit_test(inverses_and_polynomials), cmocka_unit_test(schwarz),
             cmocka_unit_test(two_fields), cmocka_unit_test(multigrid_on_a_field),
             cmocka_unit_test(large_triangles), cmocka_unit_test(bad_pivots),
             cmocka_unit_test(extreme_scales), cmocka_unit_test(block_size_is_detected),
             cmocka_unit_test(a_users_own), cmocka_unit_test(bad_input),
             cmocka_unit_test(ilut_on_hard_matrices))
