/* A smoother's weights. Jacobi, l1-Jacobi and Chebyshev all sweep by x += step weights (b - A x):
 * Chebyshev's steps are the reciprocals of its polynomial's roots. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/graph.h"
WEFT_MODULE(multigrid_weights)

/* The reciprocal of the row's diagonal, or of its sum of sizes with the diagonal's phase. A void
 * row gets 0. */
WEFT_KERNEL(weigh_rows, (weft_graph_view, graph), (const rough_real *, sums), (bool, by_diagonal),
            (double, factor), (value_type, type), (void *, weights), WEFT_MAX(double, bound)) {
    WEFT_FOR(row) {
        const double sum = value_of(sums[row]);
        weft_c128 pivot = weft_complex(sum, 0);
        if (by_diagonal || type.parts == 2) {
            const int64_t k = weft_csr_find(graph.csr, row, row);
            const weft_c128 diagonal =
                k < 0 ? weft_czero() : load_value(graph.type, graph.csr.values, k);
            const double size = size_of(graph.type, diagonal);
            if (size > 0)
                pivot = weft_cscale(by_diagonal ? 1 : fabs(sum) / size, diagonal);
        }
        weft_reduce_max(bound, sum == 0 || !by_diagonal ? 1 : fabs(sum) / size_of(type, pivot));
        pivot = weft_cscale(factor, pivot);
        store_value(type, weights, row,
                    sum == 0          ? weft_czero()
                    : type.parts == 2 ? weft_cdiv(weft_complex(1, 0), pivot)
                                      : weft_complex(1 / pivot.re, 0));
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/cycle.h"

/* The roots of the polynomial that is least on the upper part of the spectrum, taken from both ends
 * in turn so that rounding errors do not grow. */
static void chebyshev_steps(double bound, int degree, double *steps) {
    const double low = bound / (1 + 0.9 * degree * degree);
    for (int k = 0; k < degree; ++k) {
        const int root = k % 2 ? degree - 1 - k / 2 : k / 2;
        steps[k] = 2 / (bound + low + (bound - low) * cos(M_PI * (root + 0.5) / degree));
    }
}

weft_status weft_prepare_smoother(const weft_hierarchy *hierarchy, weft_level *level) {
    const weft_matrix *matrix = level->matrix;
    const weft_smoother smoother = hierarchy->options->smoother;
    const bool finest = level == hierarchy->levels;
    level->sweeps = (int)(finest ? hierarchy->options->sweeps : hierarchy->options->coarse_sweeps);
    WEFT_TRY(weft_need_array(matrix->queue, matrix->csr.rows,
                             weft_scalar_size(hierarchy->cycle_scalar), &level->weights));
    const bool by_diagonal = smoother == WEFT_SMOOTHER_JACOBI;
    double bound = 1; /* on the eigenvalues of the weights times the matrix, by Gershgorin */
    WEFT_TRY(weigh_rows(matrix->queue, weft_range(matrix->csr.rows),
                        weft_view_of(matrix->scalar, &matrix->csr, 0), level->sums, by_diagonal,
                        hierarchy->factor, VALUE_TYPE(hierarchy->cycle_scalar), level->weights,
                        by_diagonal ? &bound : NULL));
    if (by_diagonal)
        WEFT_TRY(weft_ranks_max(matrix->space, &bound, 1));

    if (smoother == WEFT_SMOOTHER_GAUSS_SEIDEL)
        return level->colours ? weft_gauss_seidel_refresh(level->colours, matrix)
                              : weft_gauss_seidel_create(matrix, 1, &level->colours);
    if (smoother == WEFT_SMOOTHER_CHEBYSHEV)
        chebyshev_steps(bound, level->sweeps, level->steps);
    else
        for (int k = 0; k < level->sweeps; ++k)
            level->steps[k] = 1.6 / bound;
    return WEFT_OK;
}
