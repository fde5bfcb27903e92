/* Which factorization a matrix gets, and what follows if it breaks down. */
#include "solvers/direct/direct.h"
#include "sparse/host_arrays.h"

enum {
    TINY_ROWS = 32,        /* dense work is the quickest up to here */
    LONG_ROW = 12,         /* entries, as from finite elements */
    FLOPS_FOR_BLAS = 80,   /* for each entry of L and U: with more, dense blocks pay */
    GAIN_FROM_BLAS = 5,    /* in flops a second, where they do */
    FLOPS_FOR_PIVOTS = 400 /* the same for L D L^H of an indefinite matrix, against LU */
};
static const double FLOPS_FOR_FRONTS = 1e6; /* fewer do not repay a second analysis */
static const double TOLERATED_BACKWARD_ERROR = 1e-11;
static const double LEAST_SQUARES_SHIFT = 1e-8; /* it acts through its square */

const direct_engine *weft_direct_engine(weft_factorization kind) {
    static const direct_engine *const engines[] = {[WEFT_FACTOR_CHOLMOD] = &weft_cholmod_engine,
                                                   [WEFT_FACTOR_KLU] = &weft_klu_engine,
                                                   [WEFT_FACTOR_UMFPACK] = &weft_umfpack_engine,
                                                   [WEFT_FACTOR_LU] = &weft_lu_engine,
                                                   [WEFT_FACTOR_QR] = &weft_qr_engine};
    return engines[kind];
}

void weft_direct_drop_factors(direct_solver *solver) {
    if (solver->factors.data)
        weft_direct_engine(solver->kind)->release(&solver->factors);
    solver->factors = (direct_factors){0};
}

static weft_status analyse(direct_solver *solver, weft_factorization kind) {
    weft_direct_drop_factors(solver);
    solver->kind = kind;
    return weft_direct_engine(kind)->analyse(&solver->factors, &solver->a);
}

/* The backward error of one solve. The right-hand side is real, and so is what is measured. */
static weft_status measure_error(direct_solver *solver, double *error) {
    const direct_matrix *a = &solver->a;
    const double *x = solver->x;
    for (int64_t i = 0; i < (int64_t)a->rows * a->parts; ++i)
        solver->x[i] = i % a->parts ? 0 : noise(i, 0);
    WEFT_TRY(weft_direct_engine(solver->kind)->solve(&solver->factors, a, solver->x));
    double residual = 0, size = 0;
    for (int64_t row = 0; row < a->rows; ++row) {
        double sum = -noise(row * a->parts, 0);
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
            for (int part = 0; part < a->parts; ++part) {
                const double term =
                    a->values[k * a->parts + part] * x[(int64_t)a->columns[k] * a->parts + part];
                sum += part ? -term : term;
                size += fabs(term);
            }
        residual += fabs(sum);
    }
    *error = residual / size;
    return WEFT_OK;
}

static weft_status check_cost(const direct_solver *solver, const weft_direct_options *options) {
    const direct_factors *factors = &solver->factors;
    const int parts = solver->a.parts;
    const double flops = factors->flops * parts * parts;
    if (options->max_flops > 0 && flops > options->max_flops)
        return weft_fail(WEFT_UNSUPPORTED, "%s would take %.2g flops, which is more than %.2g",
                         weft_direct_engine(solver->kind)->name, flops, options->max_flops);
    const double bytes = factors->entries * parts * sizeof(double);
    if (bytes > weft_host_memory() / 2)
        return weft_fail(WEFT_OUT_OF_MEMORY, "%s's factors would take %.3g GB of the host's %.3g",
                         weft_direct_engine(solver->kind)->name, bytes / 1e9,
                         weft_host_memory() / 1e9);
    return WEFT_OK;
}

static weft_status factor(direct_solver *solver, const weft_direct_options *options) {
    WEFT_TRY(check_cost(solver, options));
    WEFT_TRY(weft_direct_engine(solver->kind)->factor(&solver->factors, &solver->a));
    if (solver->factors.broke_down || !solver->factors.unpivoted || options->factorization)
        return WEFT_OK;
    double error;
    WEFT_TRY(measure_error(solver, &error));
    solver->factors.broke_down = !(error <= TOLERATED_BACKWARD_ERROR);
    return WEFT_OK;
}

static weft_status run(direct_solver *solver, weft_factorization kind,
                       const weft_direct_options *options) {
    WEFT_TRY(analyse(solver, kind));
    return solver->factors.broke_down ? WEFT_OK : factor(solver, options);
}

static double density(const direct_factors *factors) {
    return factors->flops / factors->entries;
}

/* KLU orders for pivots on the diagonal. Where many are missing it fills in several times more than
 * it foresaw, while UMFPACK's order allows for pivoting. */
static weft_status run_sparse_lu(direct_solver *solver, const weft_direct_options *options) {
    const direct_matrix *a = &solver->a;
    const bool must_pivot = a->zero_diagonals > a->rows / 10;
    const bool long_rows = a->offsets[a->rows] / a->rows >= LONG_ROW;
    if (must_pivot && (long_rows || (!a->hermitian && a->zero_diagonals > a->rows / 2)))
        return run(solver, WEFT_FACTOR_UMFPACK, options);
    WEFT_TRY(analyse(solver, WEFT_FACTOR_KLU));
    if (solver->factors.broke_down)
        return WEFT_OK;
    if (solver->factors.flops <= FLOPS_FOR_FRONTS ||
        density(&solver->factors) * a->parts * (must_pivot ? 4 : 1) <= FLOPS_FOR_BLAS)
        return factor(solver, options);
    WEFT_TRY(check_cost(solver, options)); /* which spares the second analysis */
    const direct_factors by_blocks = solver->factors;
    WEFT_TRY(analyse(solver, WEFT_FACTOR_UMFPACK));
    /* UMFPACK does not see the blocks of a block triangular matrix. */
    if (by_blocks.splits && solver->factors.flops > GAIN_FROM_BLAS * by_blocks.flops)
        return run(solver, WEFT_FACTOR_KLU, options);
    return factor(solver, options);
}

static weft_status run_best(direct_solver *solver, const weft_direct_options *options) {
    const direct_matrix *a = &solver->a;
    const direct_factors *factors = &solver->factors;
    if (a->rows <= TINY_ROWS || (a->rows <= WEFT_MOST_DENSE_ROWS && !weft_has_sparse_direct())) {
        WEFT_TRY(run(solver, WEFT_FACTOR_LU, options));
        return factors->broke_down ? run(solver, WEFT_FACTOR_QR, options) : WEFT_OK;
    }
    if (a->hermitian && !a->zero_diagonals) {
        WEFT_TRY(analyse(solver, WEFT_FACTOR_CHOLMOD));
        if (!a->negative_diagonals || density(factors) <= FLOPS_FOR_PIVOTS) {
            WEFT_TRY(factor(solver, options));
            if (!factors->broke_down)
                return WEFT_OK;
        }
    }
    return run_sparse_lu(solver, options);
}

static weft_status fetch(direct_solver *solver, const weft_matrix *matrix, double shift,
                         const weft_direct_options *options) {
    if (!options->least_squares)
        return weft_direct_fetch(matrix, shift, &solver->a);
    WEFT_TRY(weft_direct_fetch(matrix, 0, &solver->a));
    return weft_direct_augment(&solver->a, shift > 0 ? shift : LEAST_SQUARES_SHIFT);
}

static weft_status attempt(direct_solver *solver, const weft_matrix *matrix, double shift,
                           const weft_direct_options *options) {
    WEFT_TRY(fetch(solver, matrix, shift, options));
    return options->factorization ? run(solver, options->factorization, options)
                                  : run_best(solver, options);
}

weft_status weft_direct_factor(direct_solver *solver, const weft_matrix *matrix,
                               const weft_direct_options *options) {
    WEFT_TRY(attempt(solver, matrix, options->shift, options));
    if (solver->factors.broke_down && solver->a.shift == 0)
        WEFT_TRY(attempt(solver, matrix, WEFT_SINGULAR_SHIFT, options));
    if (!solver->factors.broke_down)
        return WEFT_OK;
    return weft_fail(WEFT_UNSUPPORTED, "%s broke down, even with a shift of %g: the matrix is %s",
                     weft_direct_engine(solver->kind)->name, solver->a.shift,
                     solver->kind == WEFT_FACTOR_CHOLMOD ? "not definite" : "singular");
}

weft_status weft_direct_refactor(direct_solver *solver, const weft_matrix *matrix,
                                 const weft_direct_options *options) {
    /* A shift that the old values needed may harm the new ones. */
    if (solver->a.shift == options->shift || options->least_squares) {
        WEFT_TRY(fetch(solver, matrix, options->shift, options));
        if (solver->kind != WEFT_FACTOR_CHOLMOD || solver->a.hermitian) {
            WEFT_TRY(
                factor(solver, &(weft_direct_options){.factorization = options->factorization}));
            if (!solver->factors.broke_down)
                return WEFT_OK;
        }
    }
    return weft_direct_factor(solver, matrix, options);
}
