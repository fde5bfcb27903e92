/* Classical coarsening. A cycle on Weft's prolongator must equal one on a prolongator from dense,
 * serial C, which is given to it as the user's own. */
#include "support/matrices.h"

#include <math.h>

enum { N = 150 };
typedef double dense[N][N];

typedef struct {
    dense a, strong, p; /* the columns of `p` are rows of the matrix */
    bool coarse[N];
} model;

static double sum_of(const double *row) {
    double sum = 0;
    for (int j = 0; j < N; ++j)
        sum += row[j];
    return sum;
}

/* Nonsymmetric, with weak and positive entries, rows of either sign, and dominant rows. */
static void make_matrix(dense a, bool any_signs) {
    for (int i = 0; i < N; ++i) {
        const int reach[] = {1, N - 1, 12, N - 12, 1 + (int)(test_random(i) % (N - 1))};
        for (int k = 0; k < 5; ++k)
            a[i][(i + reach[k]) % N] = -(double)(1 + test_random(N + 5 * i + k) % 65536) / 65536;
        a[i][(i + 30) % N] += any_signs && i % 3 == 0 ? 0.125 : 0;
        a[i][i] = -sum_of(a[i]) + (i % 29 == 0 ? 64 : i % 4 == 0 ? 0.25 : 0);
        for (int j = 0; any_signs && i % 7 == 0 && j < N; ++j)
            a[i][j] = -a[i][j];
    }
}

static void find_strong(model *m) {
    for (int i = 0; i < N; ++i) {
        double largest = 0;
        for (int j = 0; j < N; ++j)
            largest = fmax(largest, -m->a[i][j] / m->a[i][i]);
        for (int j = 0; j < N && sum_of(m->a[i]) / m->a[i][i] <= 0.9; ++j)
            if (-m->a[i][j] / m->a[i][i] > 0.25 * largest)
                m->strong[i][j] = -m->a[i][j] / m->a[i][i];
    }
}

/* The library's tie-break, as a fraction. */
static double tie_break(uint64_t index) {
    uint64_t z = index + 1;
    for (int i = 0; i < 2; ++i)
        z = (z ^ z >> 32) * 0xD6E8FEB86659FD93U;
    return (double)(z >> 44) * 0x1p-20;
}

/* The rows that are `coarse` on entry take part. `numbers` are what their tie-breaks hash. */
static void pmis(dense graph, const int *numbers, bool *coarse) {
    double ranks[N];
    bool open[N];
    for (int i = 0; i < N; ++i) {
        ranks[i] = tie_break(numbers[i]);
        for (int j = 0; j < N; ++j)
            ranks[i] += graph[j][i] > 0;
        open[i] = coarse[i];
    }
    for (bool some_open = true; some_open;) {
        bool wins[N];
        for (int i = 0; i < N; ++i) {
            wins[i] = open[i];
            for (int j = 0; j < N; ++j)
                wins[i] &= !(open[j] && graph[i][j] + graph[j][i] > 0 && ranks[j] > ranks[i]);
        }
        some_open = false;
        for (int i = 0; i < N; ++i) {
            for (int j = 0; j < N; ++j)
                coarse[i] &= !(open[i] && !wins[i] && wins[j] && graph[i][j] > 0);
            some_open |= open[i] = open[i] && coarse[i] && !wins[i];
        }
    }
}

static void split(model *m, bool twice) {
    int numbers[N];
    for (int i = 0; i < N; ++i) {
        numbers[i] = i;
        m->coarse[i] = sum_of(m->strong[i]) > 0;
    }
    pmis(m->strong, numbers, m->coarse);
    if (!twice)
        return;
    double(*paths)[N] = host_array(sizeof(dense));
    for (int i = 0, count = 0; i < N; count += m->coarse[i++]) {
        numbers[i] = count;
        for (int j = 0; j < N; ++j)
            for (int k = 0; k < N && m->coarse[i] && m->coarse[j]; ++k)
                paths[i][j] += m->strong[i][k] * (m->coarse[k] ? k == j : m->strong[k][j]);
    }
    pmis(paths, numbers, m->coarse);
}

/* What is left of a diagonal of 1 after the weak entries have been added to it. */
static double lumped_diagonal(const model *m, int i) {
    return sum_of(m->a[i]) / m->a[i][i] + sum_of(m->strong[i]);
}

static void extended_row(model *m, int i) {
    double diagonal = lumped_diagonal(m, i);
    for (int k = 0; k < N; ++k) {
        double total = m->strong[k][i];
        for (int j = 0; j < N; ++j)
            total += m->coarse[j] * m->strong[k][j];
        if (m->coarse[k])
            m->p[i][k] += m->strong[i][k];
        else if (total > 0) {
            diagonal -= m->strong[i][k] * m->strong[k][i] / total;
            for (int j = 0; j < N; ++j)
                m->p[i][j] += m->coarse[j] * m->strong[i][k] * m->strong[k][j] / total;
        }
    }
    for (int j = 0; j < N; ++j)
        m->p[i][j] /= diagonal;
}

static void multipass_row(model *m, int i, const bool *done) {
    double used = 0, all = 0;
    for (int k = 0; k < N; ++k) {
        used += done[k] * m->strong[i][k];
        all += sum_of(m->strong[k]) > 0 ? m->strong[i][k] : 0;
    }
    const double scale = used > 0 ? all / used / lumped_diagonal(m, i) : 0;
    for (int k = 0; k < N; ++k)
        for (int j = 0; j < N && done[k]; ++j)
            m->p[i][j] += scale * m->strong[i][k] * m->p[k][j];
}

static void truncate_row(double *row, int64_t most) {
    const double sum = sum_of(row);
    double kept[N];
    for (int j = 0; j < N; ++j) {
        int larger = 0;
        for (int k = 0; k < N && row[j] > 0; ++k)
            larger += row[k] > row[j];
        kept[j] = larger < most ? row[j] : 0;
    }
    const double scale = sum > 0 ? sum / sum_of(kept) : 0;
    for (int j = 0; j < N; ++j)
        row[j] = scale * kept[j];
}

static void interpolate(model *m, const weft_multigrid_options *options) {
    const bool extended =
        options->interpolation != WEFT_INTERPOLATION_DIRECT && !options->aggressive;
    for (int i = 0; i < N; ++i)
        m->p[i][i] = m->coarse[i];
    for (int pass = 0; pass < (extended ? 1 : 3); ++pass) {
        bool done[N];
        for (int i = 0; i < N; ++i)
            done[i] = sum_of(m->p[i]) > 0;
        for (int i = 0; i < N; ++i) {
            if (!done[i])
                extended ? extended_row(m, i) : multipass_row(m, i, done);
            truncate_row(m->p[i], options->row_entries);
        }
    }
}

/* The columns that are `kept`, or all, times a factor. */
static weft_matrix *sparse_of(weft_scalar scalar, dense a, const bool *kept, exact factor) {
    weft_host_csr host = blank_matrix(scalar, N, 0, N * N);
    for (int64_t i = 0, k = 0; i < N; host.offsets[++i] = k) {
        host.cols = 0;
        for (int j = 0; j < N; ++j) {
            if (a[i][j] != 0) {
                host.columns[k] = (int32_t)host.cols;
                set_value(scalar, host.values, k++, factor * a[i][j]);
            }
            host.cols += !kept || kept[j];
        }
    }
    weft_matrix *matrix;
    assert_ok(weft_matrix_from_host(test_queue, &host, &matrix));
    return matrix;
}

static void *cycle(weft_matrix *a, weft_multigrid_options multigrid) {
    const weft_scalar scalar = weft_matrix_scalar(a);
    const weft_options options = {WEFT_METHOD_BICGSTAB, WEFT_PRECOND_AMG, .multigrid = multigrid};
    const weft_vector r = weft_vector_wrap(scalar, random_values(scalar, N, 1), N, 1);
    const weft_vector z = weft_vector_wrap(scalar, host_array(N * weft_scalar_size(scalar)), N, 1);
    weft_solver *solver;
    assert_ok(weft_solver_create(a, &options, &solver));
    assert_ok(weft_solver_precondition(solver, r, z));
    weft_solver_destroy(solver);
    return z.values;
}

static void compare(weft_scalar scalar, weft_multigrid_options options) {
    const bool real = scalar == WEFT_F64 || scalar == WEFT_F32;
    model *m = host_array(sizeof *m);
    make_matrix(m->a, real);
    find_strong(m);
    split(m, options.aggressive);
    interpolate(m, &options);
    weft_matrix *a = sparse_of(scalar, m->a, NULL, real ? 1 : 1 + 0.5 * I);
    weft_matrix *p = sparse_of(scalar, m->p, m->coarse, 1);
    options.coarsening = WEFT_COARSENING_CLASSICAL;
    options.precision = WEFT_PRECISION_FULL;
    options.max_levels = 2;
    options.coarse_rows = N - 1;
    const void *found = cycle(a, options);
    options.prolongators = &p;
    options.given_levels = 1;
    const void *expected = cycle(a, options);
    long double size = 0, error = 0;
    for (int i = 0; i < N; ++i) {
        size += cabsl(get_value(scalar, expected, i));
        error += cabsl(get_value(scalar, found, i) - get_value(scalar, expected, i));
    }
    assert_true(error < 2e-5 * size);
    weft_matrix_destroy(p);
    weft_matrix_destroy(a);
}

TEST(prolongators_match_serial_c) {
    const weft_multigrid_options methods[] = {
        {.row_entries = 64},
        {.row_entries = 4},
        {.row_entries = 5},
        {.row_entries = 2, .interpolation = WEFT_INTERPOLATION_DIRECT},
        {.row_entries = 3, .aggressive = 1},
    };
    for (size_t i = 0; i < sizeof methods / sizeof *methods; ++i)
        compare(WEFT_F64, methods[i]);
    for (int i = 1; i < 4 && !on_backend("opencl"); ++i)
        compare(all_scalars[i], methods[1 + i]);
    compare(WEFT_C128, methods[1]);
}

static int64_t iterations_for(const weft_host_csr *host, weft_multigrid_options multigrid) {
    multigrid.coarsening = WEFT_COARSENING_CLASSICAL;
    multigrid.coarse_rows = 20;
    const weft_options options = {.precond = WEFT_PRECOND_AMG, .multigrid = multigrid};
    double *b = random_values(WEFT_F64, host->rows, 2), *x = host_array(host->rows * sizeof *x);
    weft_matrix *a;
    weft_solver *solver;
    weft_report report;
    assert_ok(weft_matrix_from_host(test_queue, host, &a));
    assert_ok(weft_solver_create(a, &options, &solver));
    assert_ok(weft_solver_solve(solver, weft_vector_of(b, host->rows),
                                weft_vector_of(x, host->rows), &report));
    weft_solver_destroy(solver);
    weft_matrix_destroy(a);
    return report.iterations;
}

TEST(solves_in_few_iterations) {
    const char *const names[] = {"poisson27", "porous7", "convect7", "cloud", "powerlaw"};
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
        const weft_host_csr a = gallery_matrix(names[i], 12, WEFT_F64);
        assert_in_range(iterations_for(&a, (weft_multigrid_options){0}), 1, 20);
        assert_in_range(iterations_for(&a, (weft_multigrid_options){.aggressive = 1}), 1, 30);
    }
}

/* The scale of the entries is far beyond a float's, and in the end no row has a strong coupling. */
TEST(takes_any_scale_and_no_coarse_points) {
    const weft_host_csr a = gallery_matrix("poisson7", 8, WEFT_F64);
    double *values = a.values;
    const int64_t plain = iterations_for(&a, (weft_multigrid_options){0});
    for (int64_t k = 0; k < a.offsets[a.rows]; ++k)
        values[k] *= -0x1p200;
    assert_int_equal(iterations_for(&a, (weft_multigrid_options){0}), plain);
    for (int64_t k = 0; k < a.offsets[a.rows]; ++k)
        values[k] = values[k] < 0 ? 100 : -1;
    assert_in_range(iterations_for(&a, (weft_multigrid_options){0}), 1, 6);
}

DEVICE_TESTS(cmocka_unit_test(prolongators_match_serial_c),
             cmocka_unit_test(solves_in_few_iterations),
             cmocka_unit_test(takes_any_scale_and_no_coarse_points))
