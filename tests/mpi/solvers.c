/* Solves across ranks, whose residuals are recomputed in serial C. */
#include "group.h"

#include <stdlib.h>

/* `words` are names and values in turn, up to a NULL. */
static weft_options options_from(const char *const *words) {
    weft_options options = {0};
    for (; *words; words += 2)
        assert_ok(weft_options_set(&options, words[0], words[1]));
    return options;
}
#define OPTIONS(...) options_from((const char *[]){__VA_ARGS__, NULL})

static weft_report check_solve(weft_solver *solver, const weft_host_csr *a, int64_t first,
                               int64_t rows) {
    const weft_scalar scalar = a->scalar;
    const size_t size = weft_scalar_size(scalar);
    const char *b = random_values(scalar, a->rows, 1);
    void *own = host_array(rows * size);
    weft_report report;
    assert_ok(weft_solver_solve(solver, weft_vector_wrap(scalar, b + first * size, rows, 1),
                                weft_vector_wrap(scalar, own, rows, 1), &report));
    const void *x = whole_vector(scalar, own, rows, a->rows);
    double residual = 0, norm = 0, terms;
    for (int64_t row = 0; row < a->rows; ++row) {
        const exact wanted = get_value(scalar, b, row);
        residual = hypot(residual, (double)cabsl(row_product(a, x, row, &terms) - wanted));
        norm = hypot(norm, (double)cabsl(wanted));
    }
    assert_true(residual <= 1.1 * report.chosen.tol * norm);
    double iterations[] = {(double)report.iterations, (double)-report.iterations};
    assert_ok(weft_mpi_max(mpi, iterations, 2));
    assert_true(iterations[0] == -iterations[1]);
    return report;
}

static weft_host_csr scaled(const weft_host_csr *a, exact factor) {
    weft_host_csr copy = *a;
    copy.values = host_array(a->offsets[a->rows] * weft_scalar_size(a->scalar));
    for (int64_t k = 0; k < a->offsets[a->rows]; ++k)
        set_value(a->scalar, copy.values, k, factor * get_value(a->scalar, a->values, k));
    return copy;
}

/* Destroys the matrix. With `renewed` it also solves after new values, which must go as well. */
static int64_t iterations_on(weft_matrix *matrix, const weft_host_csr *a, weft_options options,
                             bool renewed) {
    const weft_mpi_rows own = weft_mpi_rows_of(matrix);
    options.reuse = WEFT_REUSE_PATTERN;
    weft_solver *solver;
    assert_ok(weft_solver_create(matrix, &options, &solver));
    const int64_t iterations = check_solve(solver, a, own.first, own.rows).iterations;
    for (int factor = 64; renewed && factor <= 64 * 64; factor *= 64) {
        const weft_host_csr changed = scaled(a, factor);
        assert_ok(weft_matrix_scale(matrix, WEFT_ALL_ENTRIES, weft_complex(64, 0)));
        assert_true(
            llabs(check_solve(solver, &changed, own.first, own.rows).iterations - iterations) <= 1);
    }
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    return iterations;
}

static int64_t iterations_for(const weft_host_csr *a, weft_options options) {
    return iterations_on(distribute(a), a, options, true);
}

RANKS_TEST(gallery_problems_are_solved, 1) {
    static int64_t on_one_rank[16];
    for (int i = 0; weft_gallery_name(i); ++i) {
        const char *name = weft_gallery_name(i);
        const int unknowns = strcmp(name, "elastic") != 0 ? 1 : 3;
        const weft_host_csr a = gallery_matrix(name, unknowns == 1 ? 12 : 6, WEFT_F64);
        assert_true(iterations_on(distribute(&a), &a, (weft_options){0}, false) > 0);
        const int64_t iterations =
            iterations_on(distribute_nodes(&a, unknowns), &a, OPTIONS("precond", "amg"), false);
        if (ranks == 1)
            on_one_rank[i] = iterations;
        assert_true(rank || iterations <= on_one_rank[i] * 5 / 4 + 1);
    }
}

RANKS_TEST(every_method_works, 4) {
    const weft_host_csr a = gallery_matrix("porous7", 6, WEFT_F64);
    for (weft_method method = WEFT_METHOD_CG; method <= WEFT_METHOD_DEFECT_CORRECTION; ++method)
        if (on_backend("cpu") || method == WEFT_METHOD_PIPELINED_CG)
            assert_in_range(
                iterations_on(distribute(&a), &a,
                              (weft_options){.solver = method, .precond = WEFT_PRECOND_JACOBI},
                              false),
                1, 500);
}

RANKS_TEST(preconditioners_reach_across_ranks, 4) {
    const weft_host_csr a = gallery_matrix("porous7", 8, WEFT_F64);
    const int64_t apart =
        iterations_for(&a, OPTIONS("precond", "ras", "overlap", "-1", "subdomains", "1", "solver",
                                   "gmres", "local-precond", "direct"));
    const int64_t joined = iterations_for(&a, OPTIONS("precond", "ras", "overlap", "2", "solver",
                                                      "gmres", "local-precond", "direct"));
    assert_true(ranks == 1 || 2 * joined < apart);
    assert_int_equal(
        iterations_for(&a, OPTIONS("precond", "ras", "overlap", "99", "local-precond", "direct")),
        1);
    assert_in_range(iterations_for(&a, OPTIONS("precond", "direct")), 1, 2);
    const int64_t by_jacobi = iterations_for(&a, OPTIONS("precond", "jacobi", "solver", "cg"));
    const char *const names[] = {"schwarz", "ic", "sgs", "fsai", "chebyshev"};
    for (int i = 0; i < (on_backend("cpu") ? 5 : 1); ++i)
        assert_true(iterations_for(&a, OPTIONS("precond", names[i], "solver", "cg")) < by_jacobi);
}

/* Several levels stay spread before they are gathered. */
RANKS_TEST(every_coarsening_works, 4) {
    const bool thorough = on_backend("cpu");
    const weft_host_csr a = gallery_matrix("poisson7", thorough ? 30 : 12, WEFT_F64);
    const char *const kinds[] = {"smoothed", "classical", "plain", "pairwise"};
    const char *const cycles[] = {"v", "v", "k", "w"};
    for (int i = 0; i < (thorough ? 4 : 1); ++i) {
        const weft_options options =
            OPTIONS("precond", "amg", "amg-coarsening", kinds[i], "amg-cycle", cycles[i]);
        assert_in_range(iterations_for(&a, options), 3, 25);
    }
    for (int s = 1; s < (thorough ? 4 : 0); ++s) {
        const weft_host_csr typed = gallery_matrix("convect7", 10, all_scalars[s]);
        const weft_options options = OPTIONS("precond", "amg", "amg-coarsening", "smoothed",
                                             "amg-smoother", s == 1 ? "gauss-seidel" : "auto");
        assert_in_range(iterations_for(&typed, options), 2, 15);
    }
}

/* Each node's last unknown is coupled to nothing, so ghosts are not whole nodes. */
static weft_host_csr with_partial_nodes(const weft_host_csr *a) {
    weft_host_csr part = scaled(a, 1);
    part.offsets = host_array((a->rows + 1) * sizeof *part.offsets);
    part.columns = host_array(a->offsets[a->rows] * sizeof *part.columns);
    for (int64_t row = 0, count = 0; row < a->rows; part.offsets[++row] = count)
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
            if (a->columns[k] == row || (row % 3 < 2 && a->columns[k] % 3 < 2)) {
                part.columns[count] = a->columns[k];
                ((double *)part.values)[count++] = ((double *)a->values)[k];
            }
    return part;
}

RANKS_TEST(systems_keep_their_nodes, 4) {
    enum { SIDE = 8, NODES = SIDE * SIDE * SIDE };
    if (!on_backend("cpu"))
        return;
    const weft_host_csr a = gallery_matrix("elastic", SIDE, WEFT_F64),
                        part = with_partial_nodes(&a);
    weft_options options =
        OPTIONS("precond", "amg", "amg-coarsening", "smoothed", "amg-block-size", "3");
    const int64_t without = iterations_on(distribute_nodes(&a, 3), &a, options, true);
    assert_true(iterations_on(distribute_nodes(&part, 3), &part, options, false) <= without);
    const int64_t first = first_row(NODES, rank), nodes = own_rows(NODES);
    double *places = host_array(3 * nodes * sizeof *places);
    for (int64_t i = 0; i < nodes; ++i)
        for (int64_t axis = 2, rest = first + i; axis >= 0; --axis, rest /= SIDE)
            places[axis * nodes + i] = (double)(rest % SIDE);
    options.multigrid.coordinates = weft_vector_wrap(WEFT_F64, places, nodes, 3);
    assert_true(iterations_on(distribute_nodes(&a, 3), &a, options, true) < without);
}

typedef struct {
    weft_mpi_halo *halo;
    int64_t rows;
    double *padded; /* with a ghost at each end */
    int calls_left; /* until it fails, if that is not negative */
} chain;

/* y = tridiag(-1, 3, -1) x, closed to a ring. */
static weft_status apply_chain(void *user, weft_queue *queue, const void *x, void *y) {
    chain *self = user;
    if (self->calls_left-- == 0)
        return weft_fail(WEFT_UNSUPPORTED, "the operator gave up");
    const weft_vector out = weft_vector_wrap(WEFT_F64, y, self->rows, 1);
    WEFT_TRY(weft_copy(queue, self->padded + 1, x, self->rows * sizeof(double)));
    WEFT_TRY(weft_mpi_halo_exchange(self->halo, self->padded, sizeof(double)));
    for (int shift = 0; shift < 3; ++shift)
        WEFT_TRY(weft_vector_axpby(queue, weft_complex(shift == 1 ? 3 : -1, 0),
                                   weft_vector_of(self->padded + shift, self->rows),
                                   weft_complex(shift > 0, 0), out));
    return WEFT_OK;
}

static weft_host_csr ring_matrix(int64_t n) {
    const weft_host_csr a = {
        n, n, WEFT_F64, host_array((n + 1) * 8), host_array(3 * n * 4), host_array(3 * n * 8)};
    for (int64_t k = 0; k < 3 * n; ++k) {
        a.offsets[k / 3 + 1] = k + 1;
        a.columns[k] = (int32_t)((k / 3 + k % 3 + n - 1) % n);
        ((double *)a.values)[k] = k % 3 == 1 ? 3 : -1;
    }
    return a;
}

RANKS_TEST(an_operator_is_solved, 2) {
    enum { ROWS = 20 };
    chain ring = {
        .rows = ROWS, .padded = device_array((ROWS + 2) * sizeof(double)), .calls_left = -1};
    const weft_mpi_ghost ends[] = {{0, ROWS, (rank + ranks - 1) % ranks},
                                   {ROWS + 1, 1, (rank + 1) % ranks}};
    assert_ok(weft_mpi_halo_create(mpi, ROWS + 2, ends, 2, &ring.halo));
    weft_matrix *matrix;
    const weft_operator op = {ROWS, ROWS, WEFT_F64, apply_chain, .user = &ring};
    assert_ok(weft_mpi_from_operator(mpi, &op, &matrix));
    weft_solver *solver;
    assert_ok(weft_solver_create(matrix, NULL, &solver));

    /* A failure in the midst of the iterations reaches all ranks, and does no lasting harm. */
    double x[ROWS];
    const weft_vector b = weft_vector_wrap(WEFT_F64, random_values(WEFT_F64, ROWS, rank), ROWS, 1);
    ring.calls_left = rank == ranks - 1 ? 4 : -1;
    assert_all_fail(weft_solver_solve(solver, b, weft_vector_of(x, ROWS), NULL), WEFT_UNSUPPORTED,
                    "the operator gave up");
    const weft_host_csr a = ring_matrix(ROWS * ranks);
    check_solve(solver, &a, ROWS * rank, ROWS);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    weft_mpi_halo_destroy(ring.halo);
}
