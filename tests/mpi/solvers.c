/* Solves across ranks, whose residuals are recomputed in serial C. */
#include "group.h"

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

static int64_t iterations_for(const weft_host_csr *a, weft_options options) {
    weft_matrix *matrix = distribute(a);
    weft_solver *solver;
    assert_ok(weft_solver_create(matrix, &options, &solver));
    const weft_report report = check_solve(solver, a, first_row(a->rows, rank), own_rows(a->rows));
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    return report.iterations;
}

RANKS_TEST(gallery_problems_are_solved, 1) {
    for (int i = 0; weft_gallery_name(i); ++i) {
        const char *name = weft_gallery_name(i);
        const weft_host_csr a =
            gallery_matrix(name, strcmp(name, "elastic") != 0 ? 9 : 5, WEFT_F64);
        assert_true(iterations_for(&a, (weft_options){0}) > 0);
    }
}

RANKS_TEST(every_method_and_preconditioner_works, 3) {
    const weft_host_csr a = gallery_matrix("porous7", 7, WEFT_F64);
    const char *const methods[] = {"cg", "bicgstab"};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; ++i)
        assert_in_range(iterations_for(&a, OPTIONS("solver", methods[i], "precond", "jacobi")), 5,
                        99);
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
