/* No preconditioner, Jacobi's, and the caller's own. */
#include "solvers/precond/kinds.h"

static void release_nothing(weft_preconditioner *self) {
    (void)self;
}

static weft_status build_none(weft_preconditioner *self) {
    self->keeps_symmetry = true;
    return WEFT_OK;
}

static weft_status apply_none(weft_preconditioner *self, const void *r, void *z) {
    const weft_matrix *a = self->matrix;
    return weft_vector_axpby(a->queue, weft_complex(1, 0), weft_rows_of(a, r), weft_czero(),
                             weft_rows_of(a, z));
}

const weft_precond_kind weft_none_kind = {
    .build = build_none, .apply = apply_none, .release = release_nothing};

/* Jacobi's data is the inverse diagonal, on the device. */
static weft_status refresh_jacobi(weft_preconditioner *self) {
    return weft_invert_diagonal(self->matrix, self->data, NULL);
}

static weft_status build_jacobi(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    if (!weft_has_diagonal(a))
        return weft_fail(WEFT_UNSUPPORTED,
                         "jacobi needs the diagonal, which this matrix-free matrix was not given");
    self->keeps_symmetry = self->hermitian;
    WEFT_TRY(weft_new_values(a, a->csr.rows, &self->data));
    return refresh_jacobi(self);
}

static weft_status apply_jacobi(weft_preconditioner *self, const void *r, void *z) {
    const weft_matrix *a = self->matrix;
    return weft_vector_pointwise(a->queue, weft_rows_of(a, self->data), weft_rows_of(a, r),
                                 weft_rows_of(a, z));
}

static void release_jacobi(weft_preconditioner *self) {
    weft_free(self->matrix->queue, self->data);
}

const weft_precond_kind weft_jacobi_kind = {.build = build_jacobi,
                                            .refresh = refresh_jacobi,
                                            .apply = apply_jacobi,
                                            .release = release_jacobi};

static weft_status build_user(weft_preconditioner *self) {
    const weft_user_precond *own = &self->options.precond_options.user;
    if (!own->apply)
        return weft_fail(
            WEFT_INVALID_VALUE,
            "the preconditioner 'user' needs a function in precond_options.user.apply");
    self->keeps_symmetry = own->symmetric;
    self->varies = own->varies;
    self->waits = !own->recordable;
    return own->setup ? own->setup(own->user, self->matrix) : WEFT_OK;
}

static weft_status apply_user(weft_preconditioner *self, const void *r, void *z) {
    const weft_user_precond *own = &self->options.precond_options.user;
    return own->apply(own->user, self->matrix->queue, r, z);
}

const weft_precond_kind weft_user_kind = {
    .build = build_user, .apply = apply_user, .release = release_nothing};
