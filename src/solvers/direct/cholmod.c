/* CHOLMOD: supernodal Cholesky, or L D L^H without pivoting where the factor is very sparse or the
 * diagonal has both signs. The transpose that it is given is the conjugate. */
#include "solvers/direct/suitesparse.h"

#ifdef WEFT_SUITESPARSE_LIBRARIES
#include <cholmod.h>

/* clang-format off */
#define FUNCTIONS(F) \
    F(cholmod_start) F(cholmod_finish) F(cholmod_analyze) F(cholmod_factorize) F(cholmod_solve2) \
    F(cholmod_free_factor) F(cholmod_free_dense)
/* clang-format on */
SUITESPARSE_LIBRARY(cholmod, CHOLMOD_MAIN_VERSION, FUNCTIONS);

typedef struct {
    cholmod_common common;
    cholmod_factor *factor;
    cholmod_dense *x, *work[2];
} state;

static weft_status failure(const state *self) {
    const int code = self->common.status;
    return weft_suitesparse_failure(
        "CHOLMOD", code == CHOLMOD_OUT_OF_MEMORY || code == CHOLMOD_TOO_LARGE, code);
}

static int type_of(const direct_matrix *a) {
    return a->parts == 2 ? CHOLMOD_COMPLEX : CHOLMOD_REAL;
}

static cholmod_sparse view_of(const direct_matrix *a) {
    return (cholmod_sparse){.nrow = a->rows,
                            .ncol = a->rows,
                            .nzmax = a->offsets[a->rows],
                            .p = a->offsets,
                            .i = a->columns,
                            .x = a->values,
                            .stype = 1,
                            .itype = CHOLMOD_INT,
                            .xtype = type_of(a),
                            .dtype = CHOLMOD_DOUBLE,
                            .sorted = true,
                            .packed = true};
}

static weft_status analyse(direct_factors *factors, const direct_matrix *a) {
    if (!a->hermitian)
        return weft_fail(WEFT_UNSUPPORTED, "CHOLMOD needs a Hermitian matrix");
    WEFT_TRY(weft_load_suitesparse(&library));
    state *self = factors->data = calloc(1, sizeof *self);
    if (!self)
        return weft_no_host_memory();
    cholmod_common *common = &self->common;
    cholmod.cholmod_start(common);
    common->print = 0;
    common->nmethods = 1; /* METIS would cost more than it saves, and reseeds the caller's rand() */
    common->method[0].ordering = CHOLMOD_AMD;
    common->supernodal_switch = 64; /* flops for each entry; its own 40 is too eager */
    common->quick_return_if_not_posdef = true;
    if (a->negative_diagonals || a->zero_diagonals)
        common->supernodal = CHOLMOD_SIMPLICIAL;
    cholmod_sparse view = view_of(a);
    self->factor = cholmod.cholmod_analyze(&view, common);
    factors->flops = common->fl;
    factors->entries = common->lnz;
    return self->factor ? WEFT_OK : failure(self);
}

static bool has_positive_pivots(const cholmod_factor *factor, int parts) {
    const int *starts = factor->p;
    for (size_t j = 0; !factor->is_ll && j < factor->n; ++j)
        if (!(((const double *)factor->x)[(int64_t)starts[j] * parts] > 0))
            return false;
    return true;
}

static weft_status factor(direct_factors *factors, const direct_matrix *a) {
    state *self = factors->data;
    cholmod_sparse view = view_of(a);
    /* The triangle that it need transpose only once. */
    view.stype = self->factor->is_super ? 1 : -1;
    const serial_section section = weft_enter_serial();
    cholmod.cholmod_factorize(&view, self->factor, &self->common);
    weft_leave_serial(section);
    if (self->common.status < CHOLMOD_OK)
        return failure(self);
    factors->broke_down = self->common.status == CHOLMOD_NOT_POSDEF;
    factors->definite = !factors->broke_down && has_positive_pivots(self->factor, a->parts);
    factors->unpivoted = !factors->definite;
    return WEFT_OK;
}

static void conjugate(const direct_matrix *a, double *x) {
    for (int64_t i = 0; a->parts == 2 && i < a->rows; ++i)
        x[2 * i + 1] = -x[2 * i + 1];
}

static weft_status solve(direct_factors *factors, const direct_matrix *a, double *x) {
    state *self = factors->data;
    cholmod_dense b = {.nrow = a->rows,
                       .ncol = 1,
                       .nzmax = a->rows,
                       .d = a->rows,
                       .x = x,
                       .xtype = type_of(a),
                       .dtype = CHOLMOD_DOUBLE};
    conjugate(a, x);
    const serial_section section = weft_enter_serial();
    const bool solved = cholmod.cholmod_solve2(CHOLMOD_A, self->factor, &b, NULL, &self->x, NULL,
                                               &self->work[0], &self->work[1], &self->common);
    weft_leave_serial(section);
    if (!solved)
        return failure(self);
    memcpy(x, self->x->x, sizeof *x * a->rows * a->parts);
    conjugate(a, x);
    return WEFT_OK;
}

static void release(direct_factors *factors) {
    state *self = factors->data;
    cholmod.cholmod_free_dense(&self->x, &self->common);
    cholmod.cholmod_free_dense(&self->work[0], &self->common);
    cholmod.cholmod_free_dense(&self->work[1], &self->common);
    cholmod.cholmod_free_factor(&self->factor, &self->common);
    cholmod.cholmod_finish(&self->common);
    free(self);
}

const direct_engine weft_cholmod_engine = {"CHOLMOD", analyse, factor, solve, release};
#endif
