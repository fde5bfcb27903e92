/* Solves with incomplete factors. */
#include "solvers/precond/factors.h"

static weft_status build_triangle(const weft_matrix *model, const weft_csr *lu, sweep_part part,
                                  bool levels, weft_sweep *sweep) {
    return levels ? weft_sweep_build_by_levels(model, lu, part, sweep)
                  : weft_sweep_build(model, lu, part, NULL, 0, sweep);
}

weft_status weft_factors_build(const weft_preconditioner *self, const weft_csr *lu,
                               bool lower_levels, weft_factors *factors) {
    factors->sweeps = self->options.precond_options.solve_sweeps;
    for (int i = 0; i < 2 && factors->sweeps; ++i)
        WEFT_TRY(weft_new_values(self->matrix, lu->rows, &factors->work[i]));
    WEFT_TRY(build_triangle(self->matrix, lu, STRICT_LOWER, lower_levels || !factors->sweeps,
                            &factors->lower));
    return build_triangle(self->matrix, lu, STRICT_UPPER, !factors->sweeps, &factors->upper);
}

/* Each triangle starts from x = D^-1 b,
 * so that for a Hermitian matrix one is the other's adjoint. */
static weft_status solve_by_jacobi(const weft_factors *factors, const void *r, void *z) {
    const void *y = r, *x = NULL;
    for (int64_t i = 0; i < factors->sweeps; ++i) {
        WEFT_TRY(
            weft_sweep_at_once(&factors->lower, (sweep_vectors){r, y, factors->work[i % 2], 1}));
        y = factors->work[i % 2];
    }
    for (int64_t left = factors->sweeps; left >= 0; --left) {
        void *to = left % 2 ? factors->work[factors->sweeps % 2] : z;
        WEFT_TRY(weft_sweep_at_once(&factors->upper, (sweep_vectors){y, x, to, 1}));
        x = to;
    }
    return WEFT_OK;
}

weft_status weft_factors_solve(const weft_factors *factors, const void *r, void *z) {
    if (factors->sweeps)
        return solve_by_jacobi(factors, r, z);
    WEFT_TRY(weft_sweep_run(&factors->lower, false, (sweep_vectors){r, z, z, 1}));
    return weft_sweep_run(&factors->upper, false, (sweep_vectors){z, z, z, 1});
}

/* Good pivots do not rule out entries that grow along a triangle. The trial's right-hand side is
 * the pivots, which has the scale of the matrix. */
static weft_status try_solve(const weft_factors *factors, const weft_matrix *lu, void *x,
                             double *largest) {
    WEFT_TRY(weft_matrix_diagonal(lu, weft_rows_of(lu, x)));
    WEFT_TRY(weft_factors_solve(factors, x, x));
    return weft_vector_norm_max(lu->queue, weft_rows_of(lu, x), largest);
}

weft_status weft_factors_fill(const weft_preconditioner *self, const weft_csr *lu,
                              const weft_factors *factors) {
    WEFT_TRY(weft_sweep_fill(&factors->lower, lu));
    WEFT_TRY(weft_sweep_fill(&factors->upper, lu));
    const weft_matrix view = {
        .queue = self->matrix->queue, .scalar = self->matrix->scalar, .csr = *lu};
    void *x;
    double largest = 0;
    WEFT_TRY(weft_new_values(&view, lu->rows, &x));
    const weft_status status = try_solve(factors, &view, x, &largest);
    weft_free(view.queue, x);
    return status || isfinite(largest) ? status : weft_refuse_unstable(self);
}

weft_status weft_refuse_unstable(const weft_preconditioner *self) {
    return weft_fail(WEFT_UNSUPPORTED, "the factors of %s are unstable, and overflow: try %s",
                     weft_precond_names[self->options.precond],
                     self->options.precond == WEFT_PRECOND_ILUT
                         ? "a smaller drop-tol and a larger max-fill"
                         : "ilut");
}

void weft_factors_describe(const weft_preconditioner *self, const weft_factors *factors,
                           int64_t replaced_pivots, char *text, size_t capacity) {
    const weft_csr *a = &self->matrix->csr;
    const int64_t entries =
        factors->lower.rows.csr.entries + factors->upper.rows.csr.entries + a->rows;
    char levels[48] = "";
    if (!factors->sweeps && factors->lower.group_count && factors->upper.group_count)
        snprintf(levels, sizeof levels, ", %d + %d levels", factors->lower.group_count,
                 factors->upper.group_count);
    snprintf(text, capacity,
             "%" PRId64 " entries (%.2f of the matrix's)%s, %" PRId64 " pivots replaced", entries,
             (double)entries / (double)weft_max(a->entries, 1), levels, replaced_pivots);
}

void weft_factors_free(weft_queue *queue, weft_factors *factors) {
    weft_sweep_free(&factors->lower);
    weft_sweep_free(&factors->upper);
    weft_free(queue, factors->work[0]);
    weft_free(queue, factors->work[1]);
}
