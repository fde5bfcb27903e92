/* The direct solver, checked by serial products. */
#include "support/host_matrices.h"
#include "support/matrices.h"

#include <stdlib.h>

typedef enum { GENERAL, DEFINITE, INDEFINITE, NO_DIAGONAL, SINGULAR, DEFECTIVE } shape;

static exact entry_of(shape kind, bool is_complex, int64_t n, int64_t i, int64_t j) {
    const int64_t low = weft_min(i, j), high = weft_max(i, j);
    const bool linked = high - low == 1 || high - low == 7;
    const exact twist = is_complex ? 0.25 * I * (i < j ? 1 : -1) : 0;
    switch (kind) {
    case GENERAL:
        return i == j ? 6 : linked ? -1 + (i < j ? 0.5 + twist : 0) : 0;
    case DEFINITE:
        return i == j ? -6 : linked ? 1 + twist : 0;
    case INDEFINITE:
        return i == j ? (i % 3 ? 6 : -6) : linked ? 1 + twist : 0;
    case NO_DIAGONAL:
        return entry_of(GENERAL, is_complex, n, (i + 3) % n, j);
    case SINGULAR:
        return i == 2 || j == 2 ? 0 : entry_of(GENERAL, is_complex, n, i, j);
    default: /* its null vector is in its range, so no shift of the diagonal helps */
        return i == 2 || j == 5 ? 0 : entry_of(GENERAL, is_complex, n, i == 5 ? 2 : i, j);
    }
}

static weft_host_csr make(shape kind, weft_scalar scalar, int64_t n) {
    const weft_host_csr a = blank_matrix(scalar, n, n, 5 * n);
    for (int64_t i = 0, k = 0; i < n; a.offsets[++i] = k)
        for (int32_t j = 0; j < n; ++j) {
            const exact value = entry_of(kind, scalar == WEFT_C128 || scalar == WEFT_C64, n, i, j);
            if (value != 0) {
                a.columns[k] = j;
                set_value(scalar, a.values, k++, value);
            }
        }
    return a;
}

/* Solves for a b in the range, with so few iterations that the factors must be right. */
static weft_direct_options check_solve(weft_solver *solver, const weft_host_csr *a) {
    const void *wanted = random_values(a->scalar, a->rows, 5);
    void *b = host_array(16 * a->rows), *x = host_array(16 * a->rows);
    double size;
    for (int64_t i = 0; i < a->rows; ++i)
        set_value(a->scalar, b, i, row_product(a, wanted, i, &size));
    weft_report report;
    assert_ok(weft_solver_solve(solver, weft_vector_wrap(a->scalar, b, a->rows, 1),
                                weft_vector_wrap(a->scalar, x, a->rows, 1), &report));
    assert_int_equal(report.iterations, 1);
    for (int64_t i = 0; i < a->rows; ++i)
        assert_true(cabsl(row_product(a, x, i, &size) - get_value(a->scalar, b, i)) <
                    1e-9 + 500 * epsilon_of(a->scalar));
    return report.chosen.direct;
}

static weft_options with(weft_factorization factorization, bool least_squares) {
    return (weft_options){.solver = WEFT_METHOD_FIXED_POINT,
                          .precond = WEFT_PRECOND_DIRECT,
                          .direct = {factorization, .least_squares = least_squares}};
}

/* The second solve is on new values, and so uses the numeric half alone. */
static weft_direct_options check(shape kind, weft_scalar scalar, int64_t n,
                                 weft_factorization factorization) {
    weft_host_csr a = make(kind, scalar, n);
    const weft_options options = with(factorization, kind == DEFECTIVE && n > 20);
    weft_matrix *matrix;
    weft_solver *solver;
    assert_ok(weft_matrix_from_host(test_queue, &a, &matrix));
    assert_ok(weft_solver_create(matrix, &options, &solver));
    const weft_direct_options used = check_solve(solver, &a);
    for (int64_t k = 0; k < a.offsets[n]; ++k)
        set_value(scalar, a.values, k, -1.5 * get_value(scalar, a.values, k));
    assert_ok(weft_copy(test_queue, weft_matrix_csr(matrix).values, a.values,
                        a.offsets[n] * weft_scalar_size(scalar)));
    assert_ok(weft_matrix_values_changed(matrix));
    check_solve(solver, &a);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    return used;
}

/* Other devices compile slowly, and only hold the matrix. */
static int scalars_to_test(void) {
    return on_backend("cpu") ? 4 : 1;
}

TEST(dense_lu_and_qr) {
    for (int i = 0; i < scalars_to_test(); ++i) {
        const weft_scalar scalar = all_scalars[i];
        for (shape kind = GENERAL; kind <= NO_DIAGONAL; ++kind) {
            check(kind, scalar, 45, WEFT_FACTOR_LU);
            check(kind, scalar, 45, WEFT_FACTOR_QR);
        }
        assert_int_equal(check(GENERAL, scalar, 1, WEFT_FACTOR_AUTO).factorization, WEFT_FACTOR_LU);
        assert_int_equal(check(DEFECTIVE, scalar, 20, WEFT_FACTOR_AUTO).factorization,
                         WEFT_FACTOR_QR);
    }
}

TEST(sparse_factorizations) {
    if (!weft_has_sparse_direct())
        skip();
    static const weft_factorization expected[] = {WEFT_FACTOR_KLU, WEFT_FACTOR_CHOLMOD,
                                                  WEFT_FACTOR_CHOLMOD, WEFT_FACTOR_UMFPACK};
    for (int i = 0; i < scalars_to_test(); ++i) {
        const weft_scalar scalar = all_scalars[i];
        for (shape kind = GENERAL; kind <= NO_DIAGONAL; ++kind) {
            const weft_direct_options used = check(kind, scalar, 100, WEFT_FACTOR_AUTO);
            assert_int_equal(used.factorization, expected[kind]);
            assert_true(used.shift == 0);
            check(kind, scalar, 100, WEFT_FACTOR_KLU);
            check(kind, scalar, 100, WEFT_FACTOR_UMFPACK);
        }
        assert_true(check(SINGULAR, scalar, 100, WEFT_FACTOR_AUTO).shift > 0);
        assert_true(check(DEFECTIVE, scalar, 100, WEFT_FACTOR_AUTO).least_squares);
    }
}

/* [0 A; A A], of which UMFPACK would make one large problem. */
TEST(a_block_triangular_matrix_is_factorized_by_blocks) {
    if (!weft_has_sparse_direct() || !on_backend("cpu"))
        skip();
    const weft_host_csr block = gallery_matrix("poisson7", 14, WEFT_F64);
    const int32_t n = (int32_t)block.rows;
    const int64_t entries = 3 * block.offsets[n], rows = 2 * block.rows;
    const weft_host_csr a = blank_matrix(WEFT_F64, rows, rows, entries);
    for (int64_t row = 0, count = 0; row < rows; a.offsets[++row] = count)
        for (int32_t first = row < n ? n : 0; first < rows; first += n)
            for (int64_t k = block.offsets[row % n]; k < block.offsets[row % n + 1]; ++k) {
                a.columns[count] = first + block.columns[k];
                ((double *)a.values)[count++] = ((const double *)block.values)[k];
            }
    const weft_options options = with(WEFT_FACTOR_AUTO, false);
    weft_matrix *matrix;
    weft_solver *solver;
    assert_ok(weft_matrix_from_host(test_queue, &a, &matrix));
    assert_ok(weft_solver_create(matrix, &options, &solver));
    assert_int_equal(check_solve(solver, &a).factorization, WEFT_FACTOR_KLU);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
}

TEST(refusals) {
    const weft_host_csr a = make(GENERAL, WEFT_F64, 50);
    weft_matrix *matrix;
    weft_solver *solver;
    assert_ok(weft_matrix_from_host(test_queue, &a, &matrix));
    weft_options options = with(WEFT_FACTOR_CHOLMOD, false);
    assert_fails(weft_solver_create(matrix, &options, &solver), WEFT_UNSUPPORTED,
                 weft_has_sparse_direct() ? "Hermitian" : "SuiteSparse");
    options = with(WEFT_FACTOR_LU, false);
    options.direct.max_flops = 1000;
    assert_fails(weft_solver_create(matrix, &options, &solver), WEFT_UNSUPPORTED, "flops");
    weft_matrix_destroy(matrix);
}

DEVICE_TESTS(cmocka_unit_test(dense_lu_and_qr), cmocka_unit_test(sparse_factorizations),
             cmocka_unit_test(a_block_triangular_matrix_is_factorized_by_blocks),
             cmocka_unit_test(refusals))
