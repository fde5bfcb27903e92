/* Gauss-Seidel, in an order of the rows by colour so that each colour's can be done at once. */
#include "solvers/precond/gauss_seidel.h"
#include "solvers/precond/sweep.h"

struct weft_gauss_seidel {
    weft_sweep sweep;
    double relaxation;
};

static weft_status colour_owned_rows(const weft_matrix *a, int32_t *colours, int32_t *count) {
    if (a->csr.cols == a->csr.rows)
        return weft_matrix_colour(a, colours, count);
    weft_matrix *block;
    WEFT_TRY(weft_matrix_block(a, 0, 0, a->csr.rows, a->csr.rows, &block));
    const weft_status status = weft_matrix_colour(block, colours, count);
    weft_matrix_destroy(block);
    return status;
}

static weft_status lay_out(const weft_matrix *a, weft_sweep *sweep) {
    int32_t *colours, count = 0;
    WEFT_TRY(weft_new(a->queue, &colours, a->csr.rows));
    weft_status status = colour_owned_rows(a, colours, &count);
    status = status ? status : weft_sweep_build(a, &a->csr, OFF_DIAGONAL, colours, count, sweep);
    weft_free(a->queue, colours);
    return status ? status : weft_sweep_fill(sweep, &a->csr);
}

weft_status weft_gauss_seidel_create(const weft_matrix *matrix, double relaxation,
                                     weft_gauss_seidel **made) {
    *made = NULL;
    WEFT_TRY(weft_need_entries(matrix, "Gauss-Seidel"));
    if (!(relaxation > 0 && relaxation < 2))
        return weft_fail(WEFT_INVALID_VALUE,
                         "Gauss-Seidel's omega must lie between 0 and 2, not %g", relaxation);
    weft_gauss_seidel *smoother = calloc(1, sizeof *smoother);
    if (!smoother)
        return weft_no_host_memory();
    smoother->relaxation = relaxation;
    const weft_status status = lay_out(matrix, &smoother->sweep);
    if (status)
        weft_gauss_seidel_destroy(smoother);
    else
        *made = smoother;
    return status;
}

weft_status weft_gauss_seidel_refresh(weft_gauss_seidel *smoother, const weft_matrix *matrix) {
    return weft_sweep_fill(&smoother->sweep, &matrix->csr);
}

weft_status weft_gauss_seidel_sweep(const weft_gauss_seidel *smoother, bool backward, const void *b,
                                    void *x) {
    return weft_sweep_run(&smoother->sweep, backward,
                          (sweep_vectors){b, x, x, smoother->relaxation});
}

void weft_gauss_seidel_destroy(weft_gauss_seidel *smoother) {
    if (smoother)
        weft_sweep_free(&smoother->sweep);
    free(smoother);
}

/* ---- As a preconditioner: some sweeps from x = 0 ---- */

static weft_status need_diagonal(const weft_matrix *a) {
    weft_diagonal_signs signs;
    WEFT_TRY(weft_invert_diagonal(a, NULL, &signs));
    if (signs.first_zero == INT64_MAX)
        return WEFT_OK;
    return weft_fail(WEFT_UNSUPPORTED,
                     "Gauss-Seidel divides by the diagonal, which is 0 in row %" PRId64
                     ": try ilut",
                     signs.first_zero + a->csr.base);
}

static weft_status build(weft_preconditioner *self) {
    weft_precond_options *options = &self->options.precond_options;
    WEFT_DEFAULT(options->sweeps, 1);
    WEFT_DEFAULT(options->omega, 1);
    self->keeps_symmetry = self->hermitian && self->options.precond == WEFT_PRECOND_SGS;
    WEFT_TRY(need_diagonal(self->matrix));
    weft_gauss_seidel *smoother;
    WEFT_TRY(weft_gauss_seidel_create(self->matrix, options->omega, &smoother));
    self->data = smoother;
    return WEFT_OK;
}

static weft_status refresh(weft_preconditioner *self) {
    WEFT_TRY(need_diagonal(self->matrix));
    return weft_gauss_seidel_refresh(self->data, self->matrix);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    WEFT_TRY(weft_vector_fill(self->matrix->queue, weft_czero(), weft_rows_of(self->matrix, z)));
    for (int64_t i = 0; i < self->options.precond_options.sweeps; ++i) {
        WEFT_TRY(weft_gauss_seidel_sweep(self->data, false, r, z));
        if (self->options.precond == WEFT_PRECOND_SGS)
            WEFT_TRY(weft_gauss_seidel_sweep(self->data, true, r, z));
    }
    return WEFT_OK;
}

static void release(weft_preconditioner *self) {
    weft_gauss_seidel_destroy(self->data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    snprintf(text, capacity, "%d colours", ((weft_gauss_seidel *)self->data)->sweep.group_count);
}

const weft_precond_kind weft_gauss_seidel_kind = {build, refresh, apply, release, describe};
