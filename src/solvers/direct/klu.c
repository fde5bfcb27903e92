/* KLU: block triangular form, then a left-looking LU of each block. It uses no BLAS. */
#include "solvers/direct/suitesparse.h"

#ifdef WEFT_SUITESPARSE_LIBRARIES
#include <klu.h>

/* clang-format off */
#define FUNCTIONS(F) \
    F(klu_defaults) F(klu_analyze) F(klu_factor) F(klu_z_factor) F(klu_tsolve) F(klu_z_tsolve) \
    F(klu_free_symbolic) F(klu_free_numeric)
/* clang-format on */
SUITESPARSE_LIBRARY(klu, KLU_MAIN_VERSION, FUNCTIONS);

typedef struct {
    klu_common common;
    klu_symbolic *symbolic;
    klu_numeric *numeric;
} state;

bool weft_has_sparse_direct(void) {
    return !weft_load_suitesparse(&library);
}

static weft_status failure(const state *self) {
    const int code = self->common.status;
    return weft_suitesparse_failure("KLU", code == KLU_OUT_OF_MEMORY || code == KLU_TOO_LARGE,
                                    code);
}

static weft_status analyse(direct_factors *factors, const direct_matrix *a) {
    WEFT_TRY(weft_load_suitesparse(&library));
    state *self = factors->data = calloc(1, sizeof *self);
    if (!self)
        return weft_no_host_memory();
    klu.klu_defaults(&self->common);
    self->common.scale = -1; /* the matrix is scaled and checked already */
    self->symbolic = klu.klu_analyze(a->rows, a->offsets, a->columns, &self->common);
    if (!self->symbolic)
        return failure(self);
    factors->flops = self->symbolic->est_flops;
    factors->entries = self->symbolic->lnz + self->symbolic->unz;
    factors->splits = self->symbolic->maxblock <= a->rows / 2;
    factors->broke_down = self->symbolic->structural_rank < a->rows;
    return WEFT_OK;
}

static weft_status factor(direct_factors *factors, const direct_matrix *a) {
    state *self = factors->data;
    klu.klu_free_numeric(&self->numeric, &self->common);
    self->numeric = (a->parts == 2 ? klu.klu_z_factor : klu.klu_factor)(
        a->offsets, a->columns, a->values, self->symbolic, &self->common);
    factors->broke_down = self->common.status == KLU_SINGULAR;
    if (self->numeric)
        factors->entries = (double)self->numeric->lnz + self->numeric->unz + self->numeric->nzoff;
    return self->numeric || factors->broke_down ? WEFT_OK : failure(self);
}

static weft_status solve(direct_factors *factors, const direct_matrix *a, double *x) {
    state *self = factors->data;
    const bool solved =
        a->parts == 2
            ? klu.klu_z_tsolve(self->symbolic, self->numeric, a->rows, 1, x, false, &self->common)
            : klu.klu_tsolve(self->symbolic, self->numeric, a->rows, 1, x, &self->common);
    return solved ? WEFT_OK : failure(self);
}

static void release(direct_factors *factors) {
    state *self = factors->data;
    klu.klu_free_numeric(&self->numeric, &self->common);
    klu.klu_free_symbolic(&self->symbolic, &self->common);
    free(self);
}

const direct_engine weft_klu_engine = {"KLU", analyse, factor, solve, release};
#endif
