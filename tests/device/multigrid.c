/* Multigrid: its cycle against serial code, and its iteration counts against their bounds. */
#include "support/systems.h"

#include <stdlib.h>

static weft_options amg(weft_multigrid_options multigrid) {
    return (weft_options){.precond = WEFT_PRECOND_AMG, .multigrid = multigrid};
}

static int64_t iterations(const weft_host_csr *a, weft_multigrid_options multigrid) {
    return check_solves(a, amg(multigrid), random_values(a->scalar, a->rows, 1)).iterations;
}

static const char *summary_of(const weft_host_csr *a, weft_options options) {
    const test_system system = open_system(a, options);
    char *text = host_array(4096);
    assert_ok(weft_solver_describe(system.solver, text, 4096));
    close_system(system);
    return text;
}

static double *precondition(test_system system, const double *r, int64_t n) {
    double *z = host_array(n * sizeof *z);
    assert_ok(weft_solver_precondition(system.solver, weft_vector_of(r, n), weft_vector_of(z, n)));
    return z;
}

static double dot(const double *a, const double *b, int64_t n) {
    double sum = 0;
    for (int64_t i = 0; i < n; ++i)
        sum += a[i] * b[i];
    return sum;
}

#define EACH_VALUE(a, row, k)                    \
    for (int64_t row = 0; row < (a).rows; ++row) \
        for (int64_t k = (a).offsets[row]; k < (a).offsets[row + 1]; ++k)

/* Emulated devices compile slowly, so they get the first real and the last complex type. */
static int type_step(void) {
    return test_device()->wide && test_device()->kind != WEFT_DEVICE_GPU ? 3 : 1;
}

TEST(every_coarsening_converges_quickly_in_every_type) {
    for (int s = 0; s < 4; s += type_step())
        for (weft_coarsening kind = WEFT_COARSENING_AUTO; kind <= WEFT_COARSENING_CLASSICAL;
             ++kind) {
            const weft_host_csr a = gallery_matrix("porous7", 14, all_scalars[s]);
            const weft_host_csr flow = gallery_matrix("convect7", 14, all_scalars[s]);
            /* A phase on all entries makes the matrix truly complex, and not Hermitian. */
            EACH_VALUE(flow, row, k)
            set_value(flow.scalar, flow.values, k,
                      get_value(flow.scalar, flow.values, k) * cexp(0.3 * I));
            assert_in_range(iterations(&a, (weft_multigrid_options){.coarsening = kind}), 3, 24);
            assert_in_range(iterations(&flow, (weft_multigrid_options){.coarsening = kind}), 2, 18);
        }
}

TEST(every_cycle_and_smoother_converges_and_is_symmetric_if_it_says_so) {
    const weft_host_csr a = gallery_matrix("cloud", 14, WEFT_F64);
    const double *u = random_values(WEFT_F64, a.rows, 1), *v = random_values(WEFT_F64, a.rows, 2);
    for (weft_cycle cycle = WEFT_CYCLE_V; cycle <= WEFT_CYCLE_K; ++cycle)
        for (weft_smoother smoother = WEFT_SMOOTHER_JACOBI; smoother <= WEFT_SMOOTHER_GAUSS_SEIDEL;
             ++smoother) {
            const weft_options options =
                amg((weft_multigrid_options){.coarsening = WEFT_COARSENING_PLAIN,
                                             .cycle = cycle,
                                             .smoother = smoother,
                                             .precision = WEFT_PRECISION_FULL,
                                             .coarse_rows = 4});
            const weft_report report = check_solves(&a, options, u);
            assert_in_range(report.iterations, 3, 26);
            assert_int_equal(report.chosen.solver == WEFT_METHOD_CG, cycle <= WEFT_CYCLE_W);
            const test_system system = open_system(&a, options);
            const double uv = dot(u, precondition(system, v, a.rows), a.rows);
            const double vu = dot(v, precondition(system, u, a.rows), a.rows);
            assert_true((fabs(uv - vu) < 1e-10 * fabs(uv)) == (cycle <= WEFT_CYCLE_W));
            close_system(system);
        }
}

static void l1_sweep(const weft_host_csr *a, const double *b, double *x) {
    double *next = host_array(a->rows * sizeof *next);
    for (int64_t row = 0; row < a->rows; ++row) {
        double sum = 0, size;
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
            sum += fabs(((const double *)a->values)[k]);
        next[row] = x[row] + 1.6 * (b[row] - (double)creall(row_product(a, x, row, &size))) / sum;
    }
    memcpy(x, next, a->rows * sizeof *x);
}

/* With one coarse unknown, the exact correction along p needs no solver. */
TEST(a_given_hierarchy_gives_the_two_grid_method) {
    const weft_host_csr a = gallery_matrix("convect7", 4, WEFT_F64);
    const int64_t n = a.rows;
    double *p = random_values(WEFT_F64, n, 3), *r = host_array(n * sizeof *r),
           *x = host_array(n * sizeof *x);
    int64_t *offsets = host_array((n + 1) * sizeof *offsets);
    for (int64_t i = 0; i < n; ++i)
        offsets[i + 1] = i + 1, r[i] = p[i] + 0.5;
    const weft_host_csr column = {.rows = n,
                                  .cols = 1,
                                  .offsets = offsets,
                                  .columns = host_array(n * 4),
                                  .values = p,
                                  .scalar = WEFT_F64};
    weft_host_csr other = column;
    other.values = r;
    weft_matrix *prolongator, *transposed, *restriction;
    assert_ok(weft_matrix_from_host(test_queue, &column, &prolongator));
    assert_ok(weft_matrix_from_host(test_queue, &other, &transposed));
    assert_ok(weft_matrix_transpose(transposed, WEFT_TRANSPOSE, &restriction));

    const double *b = random_values(WEFT_F64, n, 4);
    l1_sweep(&a, b, x);
    double residual = 0, coarse = 0, size;
    for (int64_t i = 0; i < n; ++i) {
        residual += r[i] * (b[i] - (double)creall(row_product(&a, x, i, &size)));
        coarse += r[i] * (double)creall(row_product(&a, p, i, &size));
    }
    for (int64_t i = 0; i < n; ++i)
        x[i] += p[i] * residual / coarse;
    l1_sweep(&a, b, x);

    weft_options options = amg((weft_multigrid_options){.smoother = WEFT_SMOOTHER_L1_JACOBI,
                                                        .sweeps = 1,
                                                        .prolongators = &prolongator,
                                                        .restrictions = &restriction,
                                                        .given_levels = 1});
    const test_system system = open_system(&a, options);
    const double *z = precondition(system, b, n);
    for (int64_t i = 0; i < n; ++i)
        assert_true(fabs(z[i] - x[i]) < 1e-5);
    close_system(system);
    options.multigrid.restrictions = &transposed;
    assert_fails(solve_system(&a, options, b, x, NULL), WEFT_INVALID_VALUE,
                 "restriction 0 is 64 x 1");
    weft_matrix_destroy(prolongator);
    weft_matrix_destroy(transposed);
    weft_matrix_destroy(restriction);
}

TEST(iterations_hardly_grow_with_the_grid) {
    const weft_host_csr small = gallery_matrix("poisson7", 16, WEFT_F64),
                        large = gallery_matrix("poisson7", 40, WEFT_F64);
    assert_true(iterations(&large, (weft_multigrid_options){0}) <=
                iterations(&small, (weft_multigrid_options){0}) + 4);
}

TEST(lower_precision_costs_no_iterations) {
    const char *const names[] = {"porous7", "cloud", "elastic"};
    const int sizes[] = {on_backend("cuda") ? 70 : 16, on_backend("cuda") ? 56 : 14,
                         on_backend("cuda") ? 30 : 10};
    for (int i = 0; i < 3; ++i) {
        const weft_host_csr a = gallery_matrix(names[i], sizes[i], WEFT_F64);
        const int64_t full =
            iterations(&a, (weft_multigrid_options){.precision = WEFT_PRECISION_FULL});
        const weft_multigrid_options half = {.precision = WEFT_PRECISION_HALF};
        assert_in_range(iterations(&a, half), full - 2, full + 2);
        if (on_backend("cuda") || !test_device()->wide || test_device()->kind != WEFT_DEVICE_GPU)
            assert_non_null(
                strstr(summary_of(&a, amg(half)), test_device()->wide ? "half" : "single"));
    }
}

TEST(the_range_of_the_entries_does_not_matter) {
    const weft_host_csr usual = gallery_matrix("porous7", 14, WEFT_F64);
    const int64_t count = iterations(&usual, (weft_multigrid_options){0});
    const double factors[] = {0x1p-700, 0x1p700, -1};
    for (int i = 0; i < 3; ++i) {
        const weft_host_csr a = gallery_matrix("porous7", 14, WEFT_F64);
        EACH_VALUE(a, row, k)((double *)a.values)[k] *= factors[i];
        assert_int_equal(iterations(&a, (weft_multigrid_options){0}), count);
    }
    /* Penalties hold some rows, which no low precision can span. */
    const double penalties[] = {1e12, 1e60};
    for (int i = 0; i < 2; ++i) {
        const weft_host_csr a = gallery_matrix("porous7", 14, WEFT_F64);
        EACH_VALUE(a, row, k)
        ((double *)a.values)[k] += a.columns[k] == row && row < 196 ? penalties[i] : 0;
        assert_in_range(iterations(&a, (weft_multigrid_options){0}), 3, count + 3);
    }
}

TEST(a_system_is_recognised_and_its_rigid_body_modes_help) {
    enum { N = 10, NODES = N * N * N };
    const weft_host_csr a = gallery_matrix("elastic", N, WEFT_F64),
                        scalar = gallery_matrix("poisson27", 12, WEFT_F64);
    const weft_report plain =
        check_solves(&a, amg((weft_multigrid_options){0}), random_values(WEFT_F64, a.rows, 1));
    assert_int_equal(plain.chosen.multigrid.block_size, 3);
    assert_non_null(
        strstr(summary_of(&scalar, amg((weft_multigrid_options){0})), "1 unknown a node"));
    assert_true(plain.iterations < iterations(&a, (weft_multigrid_options){.block_size = 1}));

    double *places = host_array(3 * NODES * sizeof *places),
           *modes = host_array(6 * a.rows * sizeof *modes);
    for (int node = 0; node < NODES; ++node) {
        const int at[] = {node / (N * N), node / N % N, node % N};
        for (int d = 0; d < 3; ++d) {
            places[d * NODES + node] = at[d];
            modes[d * a.rows + 3 * node + d] = 1;
            modes[(3 + d) * a.rows + 3 * node + (d + 1) % 3] = -at[(d + 2) % 3];
            modes[(3 + d) * a.rows + 3 * node + (d + 2) % 3] = at[(d + 1) % 3];
        }
    }
    const int64_t rigid = iterations(
        &a, (weft_multigrid_options){.coordinates = weft_vector_wrap(WEFT_F64, places, NODES, 3)});
    assert_true(rigid < 0.75 * (double)plain.iterations);
    assert_int_equal(iterations(&a, (weft_multigrid_options){.near_null_space = weft_vector_wrap(
                                                                 WEFT_F64, modes, a.rows, 6)}),
                     rigid);
}

/* The rows sum to 0 within each slab of `slab` rows, and nothing joins two slabs. b is in the
 * range. */
static weft_host_csr floating_slabs(int64_t slab, double **b) {
    const weft_host_csr a = gallery_matrix("porous7", 16, WEFT_F64);
    double *values = a.values, *x = random_values(WEFT_F64, a.rows, 5), size;
    *b = host_array(a.rows * sizeof **b);
    for (int64_t row = 0; row < a.rows; ++row) {
        int64_t own = 0;
        double sum = 0;
        for (int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
            values[k] *= a.columns[k] != row && a.columns[k] / slab == row / slab;
            own = a.columns[k] == row ? k : own;
            sum += values[k];
        }
        values[own] = -sum;
        (*b)[row] = (double)creall(row_product(&a, x, row, &size));
    }
    return a;
}

TEST(singular_systems_are_solved_however_many_parts_float) {
    double *b;
    for (int64_t slab = 4096; slab >= 16; slab /= 16) {
        const weft_host_csr a = floating_slabs(slab, &b);
        assert_in_range(
            check_solves(&a, amg((weft_multigrid_options){.coarse_rows = 16}), b).iterations, 2,
            25);
    }
}

TEST(a_given_null_space_stays_out_of_the_solution) {
    double *b;
    const weft_host_csr a = floating_slabs(4096, &b), halves = floating_slabs(2048, &b);
    double *x = host_array(a.rows * sizeof *x), *parts = host_array(2 * a.rows * sizeof *parts);
    for (int64_t i = 0; i < a.rows; ++i)
        parts[i] = 1, parts[a.rows + i] = i < 2048;
    assert_ok(
        solve_system(&a, amg((weft_multigrid_options){.constant_null_space = true}), b, x, NULL));
    assert_true(fabs(dot(x, parts, a.rows)) < 1e-8);
    const weft_options options =
        amg((weft_multigrid_options){.null_space = weft_vector_wrap(WEFT_F64, parts, a.rows, 2)});
    assert_ok(solve_system(&halves, options, b, x, NULL));
    assert_true(fabs(dot(x, parts, a.rows)) + fabs(dot(x, parts + a.rows, a.rows)) < 1e-8);
    memcpy(parts + a.rows, parts, a.rows * sizeof *parts);
    assert_fails(solve_system(&a, options, b, x, NULL), WEFT_INVALID_VALUE,
                 "vector 1 of the null space");
}

/* Makes the couplings along x `factor` times those of a Laplacian, and solves. */
static int64_t solve_stretched(test_system system, const weft_host_csr *a, double factor) {
    double *values = a->values, *b = random_values(WEFT_F64, a->rows, 1),
           *x = host_array(a->rows * sizeof *x);
    EACH_VALUE(*a, row, k) {
        const int64_t distance = llabs(a->columns[k] - row), lower = weft_min(a->columns[k], row);
        values[k] = distance == 0   ? 4.1 + 2 * factor
                    : distance == 1 ? -factor
                                    : -1 + 0.01 * sin((double)lower);
    }
    assert_ok(weft_copy(test_queue, weft_matrix_csr(system.matrix).values, values,
                        a->offsets[a->rows] * sizeof *values));
    assert_ok(weft_matrix_values_changed(system.matrix));
    weft_report report;
    assert_ok(weft_solver_solve(system.solver, weft_vector_of(b, a->rows),
                                weft_vector_of(x, a->rows), &report));
    assert_true(true_residual(a, b, x) < 1.1e-8);
    return report.iterations;
}

TEST(new_values_keep_as_much_as_they_are_told_or_as_does_no_harm) {
    int64_t last[4];
    for (weft_reuse reuse = WEFT_REUSE_AUTO; reuse <= WEFT_REUSE_NOTHING; ++reuse) {
        const weft_host_csr a = gallery_matrix("poisson7", 20, WEFT_F64);
        weft_options options = amg((weft_multigrid_options){0});
        options.reuse = reuse;
        const test_system system = open_system(&a, options);
        const int64_t first = solve_stretched(system, &a, 1);
        assert_in_range(solve_stretched(system, &a, 1.05), first - 1, first + 1);
        for (int step = 0; step < 4; ++step)
            last[reuse] = solve_stretched(system, &a, 30);
        close_system(system);
    }
    assert_true(last[WEFT_REUSE_ALL] > last[WEFT_REUSE_PATTERN]);
    assert_true(last[WEFT_REUSE_PATTERN] > last[WEFT_REUSE_NOTHING]);
    assert_int_equal(last[WEFT_REUSE_AUTO], last[WEFT_REUSE_NOTHING]);
}

TEST(the_numeric_half_gives_what_a_whole_set_up_would) {
    for (weft_coarsening kind = WEFT_COARSENING_AUTO; kind <= WEFT_COARSENING_CLASSICAL; ++kind) {
        const weft_host_csr a = gallery_matrix("porous7", 14, WEFT_F64);
        weft_options options = amg((weft_multigrid_options){.coarsening = kind, .coarse_rows = 8});
        options.reuse = WEFT_REUSE_PATTERN;
        const test_system system = open_system(&a, options);
        const double *r = random_values(WEFT_F64, a.rows, 1),
                     *before = precondition(system, r, a.rows);
        for (int factor = 3; factor <= 9; factor *= 3) {
            EACH_VALUE(a, row, k)((double *)a.values)[k] *= 3;
            assert_ok(weft_copy(test_queue, weft_matrix_csr(system.matrix).values, a.values,
                                a.offsets[a.rows] * sizeof(double)));
            assert_ok(weft_matrix_values_changed(system.matrix));
            const double *after = precondition(system, r, a.rows);
            assert_true(fabs(factor * dot(r, after, a.rows) / dot(r, before, a.rows) - 1) < 2e-3);
        }
        close_system(system);
    }
}

TEST(bits_repeat) {
    const weft_host_csr a = gallery_matrix("cloud", on_backend("cuda") ? 60 : 16, WEFT_F64);
    const void *b = random_values(WEFT_F64, a.rows, 1);
    void *x = host_array(a.rows * 8), *again = host_array(a.rows * 8);
    for (weft_coarsening kind = WEFT_COARSENING_AUTO; kind <= WEFT_COARSENING_CLASSICAL; ++kind) {
        assert_ok(solve_system(&a, amg((weft_multigrid_options){.coarsening = kind}), b, x, NULL));
        assert_ok(
            solve_system(&a, amg((weft_multigrid_options){.coarsening = kind}), b, again, NULL));
        assert_memory_equal(x, again, a.rows * 8);
    }
}

TEST(running_out_of_memory_is_a_clean_error) {
    weft_device *device = weft_queue_device(test_queue);
    const weft_host_csr a = gallery_matrix("elastic", 9, WEFT_F64);
    for (weft_coarsening kind = WEFT_COARSENING_AUTO; kind <= WEFT_COARSENING_CLASSICAL; ++kind) {
        weft_matrix *matrix;
        assert_ok(weft_matrix_from_host(test_queue, &a, &matrix));
        const weft_options options =
            amg((weft_multigrid_options){.coarsening = kind, .coarse_rows = 8});
        weft_solver *solver = NULL;
        int failures = 0;
        for (size_t room = 256; !solver; room += room / 4) {
            weft_memory_limit(device, weft_memory_usage(device).used + room);
            const weft_status status = weft_solver_create(matrix, &options, &solver);
            weft_memory_limit(device, 0);
            if (!solver)
                assert_fails(status, WEFT_OUT_OF_MEMORY, "cannot allocate");
            failures += !solver;
        }
        assert_true(failures > 20);
        weft_solver_destroy(solver);
        check_product(matrix, &a);
        weft_matrix_destroy(matrix);
    }
}

TEST(matrices_with_nothing_to_coarsen_are_solved) {
    const weft_host_csr tiny = gallery_matrix("poisson7", 2, WEFT_F64),
                        heavy = gallery_matrix("poisson7", 10, WEFT_F64);
    assert_int_equal(iterations(&tiny, (weft_multigrid_options){0}), 1);
    EACH_VALUE(heavy, row, k)((double *)heavy.values)[k] *= heavy.columns[k] == row ? 100 : 1;
    assert_non_null(
        strstr(summary_of(&heavy, amg((weft_multigrid_options){0})), "(smoothed only)"));
    assert_in_range(iterations(&heavy, (weft_multigrid_options){0}), 1, 4);
}

TEST(bad_options_are_refused_by_name) {
    const weft_host_csr a = gallery_matrix("poisson7", 4, WEFT_F64);
    double *b = random_values(WEFT_F64, a.rows, 1), *x = host_array(a.rows * 8),
           *bad = host_array(13 * a.rows * 8);
    bad[3] = NAN;
    const struct {
        weft_multigrid_options options;
        const char *text;
    } cases[] = {
        {{.block_size = 3}, "does not divide the 64 rows"},
        {{.sweeps = 17}, "amg-sweeps"},
        {{.near_null_space = weft_vector_wrap(WEFT_F64, bad, 64, 13)}, "the most is 12"},
        {{.near_null_space = weft_vector_wrap(WEFT_F64, bad, 60, 1)}, "the near-null space"},
        {{.near_null_space = weft_vector_wrap(WEFT_F64, bad, 64, 1)}, "NaN"},
        {{.coordinates = weft_vector_wrap(WEFT_F64, bad, 30, 2)}, "of 30 nodes"},
        {{.coordinates = weft_vector_wrap(WEFT_F64, bad, 16, 4)}, "2 or 3 real columns"},
        {{.given_levels = 1}, "prolongator 0 is NULL"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i)
        assert_fails(solve_system(&a, amg(cases[i].options), b, x, NULL), WEFT_INVALID_VALUE,
                     cases[i].text);
}

TEST(the_default_takes_multigrid_only_where_jacobi_is_slow) {
    const int size = test_device()->wide ? 52 : 38;
    const weft_host_csr mesh = gallery_matrix("poisson7", size, WEFT_F64),
                        graph = gallery_matrix("powerlaw", size, WEFT_F64);
    assert_non_null(strstr(summary_of(&mesh, (weft_options){0}), "operator complexity"));
    assert_null(strstr(summary_of(&graph, (weft_options){0}), "operator complexity"));
    EACH_VALUE(mesh, row, k)((double *)mesh.values)[k] += mesh.columns[k] == row;
    assert_null(strstr(summary_of(&mesh, (weft_options){0}), "operator complexity"));
}

TEST(a_row_joined_to_all_others_leaves_the_levels_sparse) {
    enum { ROWS = 1500 };
    const weft_host_csr a = blank_matrix(WEFT_F64, ROWS, ROWS, 5 * ROWS);
    for (int32_t i = 0, k = 0; i < ROWS; a.offsets[++i] = k)
        for (int32_t j = 0; j < ROWS; ++j)
            if (!i || !j || abs(i - j) <= 1) {
                a.columns[k] = j;
                ((double *)a.values)[k++] = i == j   ? 2.006 + (i ? 0 : 0.005 * ROWS)
                                            : i && j ? -1
                                                     : -0.005;
            }
    const weft_multigrid_options smoothed = {.coarsening = WEFT_COARSENING_SMOOTHED};
    assert_non_null(strstr(summary_of(&a, amg(smoothed)), "operator complexity 1."));
    assert_in_range(iterations(&a, smoothed), 2, 20);
}

TEST(deflating_the_constant_is_all_that_an_expander_needs) {
    const weft_host_csr a = gallery_matrix("powerlaw", 16, WEFT_F64);
    const weft_options deflated = {.precond = WEFT_PRECOND_DEFLATED_JACOBI};
    const double *r = random_values(WEFT_F64, a.rows, 1), *values = a.values;
    double sum = 0, energy = 0;
    EACH_VALUE(a, row, k) {
        energy += values[k];
        sum += a.columns[k] == row ? r[row] : 0;
    }
    const test_system system = open_system(&a, deflated);
    const double *z = precondition(system, r, a.rows);
    close_system(system);
    EACH_VALUE(a, row, k)
    assert_true(a.columns[k] != row || fabs(z[row] - r[row] / values[k] - sum / energy) < 1e-9);
    assert_true(check_solves(&a, deflated, r).iterations + 2 <
                check_solves(&a, (weft_options){.precond = WEFT_PRECOND_JACOBI}, r).iterations);
}

/* Seven columns, of which one is 0 and the others differ in size and in their iterations. A fault
 * in the lanes would be made good by later rounds, so each history must be that of a lone solve. */
static void check_columns(test_system system, const weft_host_csr *a) {
    enum { COLUMNS = 7 };
    const size_t bytes = a->rows * weft_scalar_size(a->scalar);
    char *b = random_values(a->scalar, COLUMNS * a->rows, 3), *x = host_array(COLUMNS * bytes);
    memset(b + bytes, 0, 2 * bytes);
    set_value(a->scalar, b + 2 * bytes, a->rows / 2, 1e-9);
    for (int64_t row = 0; row < a->rows; ++row)
        set_value(a->scalar, b + 5 * bytes, row, 1e6);
    weft_report reports[COLUMNS], alone;
    double after_two[COLUMNS];
    int64_t count;
    assert_ok(weft_solver_solve(system.solver, weft_vector_wrap(a->scalar, b, a->rows, COLUMNS),
                                weft_vector_wrap(a->scalar, x, a->rows, COLUMNS), reports));
    assert_true(reports[1].iterations == 0 && get_value(a->scalar, x + bytes, 1) == 0);
    for (int j = 0; j < COLUMNS; j += j ? 1 : 2) {
        assert_true(true_residual(a, b + j * bytes, x + j * bytes) < 1.1 * reports[j].chosen.tol);
        const double *history = weft_solver_history(system.solver, j, &count);
        assert_true(count > 3 && count == reports[j].iterations + 1);
        after_two[j] = history[2];
    }
    for (int j = 0; j < COLUMNS; j += j ? 3 : 2) {
        assert_ok(weft_solver_solve(system.solver,
                                    weft_vector_wrap(a->scalar, b + j * bytes, a->rows, 1),
                                    weft_vector_wrap(a->scalar, x, a->rows, 1), &alone));
        assert_in_range(reports[j].iterations + 1, alone.iterations, alone.iterations + 2);
        assert_true(fabs(weft_solver_history(system.solver, 0, NULL)[2] / after_two[j] - 1) < 0.01);
    }
}

static size_t bytes_in_use(void) {
    return weft_memory_usage(weft_queue_device(test_queue)).used;
}

/* Only the memory that they take shows whether columns went together. */
static bool goes_together(const weft_host_csr *a, weft_options options) {
    const test_system system = open_system(a, options);
    const size_t before = bytes_in_use();
    check_columns(system, a);
    const bool together = bytes_in_use() - before >= 32 * a->rows * weft_scalar_size(a->scalar);
    close_system(system);
    return together;
}

/* The sizes reach patterns of constants, of values and of blocks, and slices. */
TEST(columns_go_together_in_every_form_and_type) {
    const bool gpu = test_device()->kind == WEFT_DEVICE_GPU;
    static const struct {
        const char *name;
        int size, wide_size, gpu_size;
    } problems[] = {{"poisson27", 16, 14, 46},
                    {"porous7", 24, 16, 70},
                    {"convect7", 24, 16, 70},
                    {"elastic", 12, 10, 32},
                    {"cloud", 44, 14, 60}};
    for (size_t p = 0; p < sizeof problems / sizeof *problems; ++p) {
        const int size = gpu                   ? problems[p].gpu_size
                         : test_device()->wide ? problems[p].wide_size
                                               : problems[p].size;
        const weft_host_csr a = gallery_matrix(problems[p].name, size, WEFT_F64);
        assert_true(goes_together(&a, amg((weft_multigrid_options){0})));
    }
    for (int s = 1; s < 4 && type_step() == 1; ++s) {
        const weft_host_csr a = gallery_matrix("poisson7", 14, all_scalars[s]);
        weft_options options = amg((weft_multigrid_options){0});
        options.tol = s % 2 ? 1e-4 : 0;
        if (s > 1)
            twist(&a);
        assert_true(goes_together(&a, options));
    }
}

TEST(columns_go_together_in_every_linear_cycle) {
    const weft_host_csr a = gallery_matrix("cloud", 10, WEFT_F64);
    for (weft_cycle cycle = WEFT_CYCLE_V; cycle <= WEFT_CYCLE_K; ++cycle) {
        weft_options options = amg((weft_multigrid_options){.coarsening = WEFT_COARSENING_PLAIN,
                                                            .cycle = cycle,
                                                            .precision = WEFT_PRECISION_FULL,
                                                            .coarse_rows = 4});
        if (type_step() > 1) /* an emulated device is spared the kernels of another type */
            options.multigrid.precision = WEFT_PRECISION_AUTO;
        options.solver = cycle == WEFT_CYCLE_V ? WEFT_METHOD_CG : WEFT_METHOD_FCG;
        assert_int_equal(goes_together(&a, options), cycle != WEFT_CYCLE_K);
    }
    assert_false(
        goes_together(&a, amg((weft_multigrid_options){.smoother = WEFT_SMOOTHER_GAUSS_SEIDEL})));
}

TEST(columns_follow_new_values_and_do_without_memory) {
    weft_device *device = weft_queue_device(test_queue);
    for (weft_reuse reuse = WEFT_REUSE_ALL; reuse <= WEFT_REUSE_NOTHING; ++reuse) {
        const weft_host_csr a = gallery_matrix("poisson7", 14, WEFT_F64);
        weft_options options = amg((weft_multigrid_options){0});
        options.reuse = reuse;
        const test_system system = open_system(&a, options);
        /* Room for lone columns, then for the method's lanes but not the cycle's, then for all. */
        static const size_t vectors[] = {12, 40, 100};
        const size_t before = bytes_in_use(), vector = a.rows * sizeof(double);
        for (int step = 0; step < 3 && reuse == WEFT_REUSE_ALL; ++step) {
            weft_memory_limit(device, before + vectors[step] * vector);
            check_columns(system, &a);
            weft_memory_limit(device, 0);
            assert_int_equal(bytes_in_use() > before + 32 * vector, step == 2);
        }
        for (int step = 0; step < 2; ++step) {
            solve_stretched(system, &a, step ? 3 : 1);
            check_columns(system, &a);
        }
        close_system(system);
    }
}

DEVICE_TESTS(cmocka_unit_test(a_row_joined_to_all_others_leaves_the_levels_sparse),
             cmocka_unit_test(deflating_the_constant_is_all_that_an_expander_needs),
             cmocka_unit_test(every_coarsening_converges_quickly_in_every_type),
             cmocka_unit_test(every_cycle_and_smoother_converges_and_is_symmetric_if_it_says_so),
             cmocka_unit_test(a_given_hierarchy_gives_the_two_grid_method),
             cmocka_unit_test(iterations_hardly_grow_with_the_grid),
             cmocka_unit_test(lower_precision_costs_no_iterations),
             cmocka_unit_test(the_range_of_the_entries_does_not_matter),
             cmocka_unit_test(a_system_is_recognised_and_its_rigid_body_modes_help),
             cmocka_unit_test(singular_systems_are_solved_however_many_parts_float),
             cmocka_unit_test(a_given_null_space_stays_out_of_the_solution),
             cmocka_unit_test(new_values_keep_as_much_as_they_are_told_or_as_does_no_harm),
             cmocka_unit_test(the_numeric_half_gives_what_a_whole_set_up_would),
             cmocka_unit_test(bits_repeat),
             cmocka_unit_test(running_out_of_memory_is_a_clean_error),
             cmocka_unit_test(matrices_with_nothing_to_coarsen_are_solved),
             cmocka_unit_test(bad_options_are_refused_by_name),
             cmocka_unit_test(the_default_takes_multigrid_only_where_jacobi_is_slow),
             cmocka_unit_test(columns_go_together_in_every_form_and_type),
             cmocka_unit_test(columns_go_together_in_every_linear_cycle),
             cmocka_unit_test(columns_follow_new_values_and_do_without_memory))
