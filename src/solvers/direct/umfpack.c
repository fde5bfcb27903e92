/* UMFPACK: multifrontal LU. Its 64-bit routines are used, as the others stop at 2 GB. */
#include "solvers/direct/suitesparse.h"

#ifdef WEFT_SUITESPARSE_LIBRARIES
#include <umfpack.h>

/* clang-format off */
#define FUNCTIONS(F) \
    F(umfpack_dl_defaults) F(umfpack_dl_symbolic) F(umfpack_zl_symbolic) F(umfpack_dl_numeric) \
    F(umfpack_zl_numeric) F(umfpack_dl_wsolve) F(umfpack_zl_wsolve) F(umfpack_dl_free_symbolic) \
    F(umfpack_zl_free_symbolic) F(umfpack_dl_free_numeric) F(umfpack_zl_free_numeric)
/* clang-format on */
SUITESPARSE_LIBRARY(umfpack, UMFPACK_MAIN_VERSION, FUNCTIONS);

typedef struct {
    bool is_complex;
    double control[UMFPACK_CONTROL], info[UMFPACK_INFO];
    SuiteSparse_long *offsets, *columns, *index_work;
    double *b, *work;
    void *symbolic, *numeric;
} state;

static weft_status outcome(SuiteSparse_long code) {
    return code >= UMFPACK_OK
               ? WEFT_OK
               : weft_suitesparse_failure("UMFPACK", code == UMFPACK_ERROR_out_of_memory, code);
}

static SuiteSparse_long *widened(const int32_t *indices, int64_t count) {
    SuiteSparse_long *wide = malloc((count + 1) * sizeof *wide);
    for (int64_t i = 0; wide && i < count; ++i)
        wide[i] = indices[i];
    return wide;
}

static weft_status allocate(state *self, const direct_matrix *a) {
    self->offsets = widened(a->offsets, a->rows + 1L);
    self->columns = widened(a->columns, a->offsets[a->rows]);
    self->index_work = malloc(sizeof *self->index_work * a->rows);
    self->b = malloc(sizeof *self->b * a->rows * a->parts);
    self->work = malloc(sizeof *self->work * a->rows * a->parts * a->parts);
    return self->offsets && self->columns && self->index_work && self->b && self->work
               ? WEFT_OK
               : weft_no_host_memory();
}

static weft_status analyse(direct_factors *factors, const direct_matrix *a) {
    WEFT_TRY(weft_load_suitesparse(&library));
    state *self = factors->data = calloc(1, sizeof *self);
    if (!self)
        return weft_no_host_memory();
    self->is_complex = a->parts == 2;
    WEFT_TRY(allocate(self, a));
    umfpack.umfpack_dl_defaults(self->control);
    self->control[UMFPACK_SCALE] = UMFPACK_SCALE_NONE;
    self->control[UMFPACK_IRSTEP] = 0;
    WEFT_TRY(outcome(
        self->is_complex
            ? umfpack.umfpack_zl_symbolic(a->rows, a->rows, self->offsets, self->columns, a->values,
                                          NULL, &self->symbolic, self->control, self->info)
            : umfpack.umfpack_dl_symbolic(a->rows, a->rows, self->offsets, self->columns, a->values,
                                          &self->symbolic, self->control, self->info)));
    /* Without pivots on the diagonal there are only upper bounds, a few times too high. */
    const double *info = self->info;
    const bool diagonal = info[UMFPACK_STRATEGY_USED] == UMFPACK_STRATEGY_SYMMETRIC;
    factors->flops = (diagonal ? info[UMFPACK_SYMMETRIC_FLOPS] : info[UMFPACK_FLOPS_ESTIMATE] / 4) /
                     (a->parts * a->parts);
    factors->entries = diagonal ? info[UMFPACK_SYMMETRIC_LUNZ]
                                : (info[UMFPACK_LNZ_ESTIMATE] + info[UMFPACK_UNZ_ESTIMATE]) / 2;
    return WEFT_OK;
}

static void free_numeric(state *self) {
    (self->is_complex ? umfpack.umfpack_zl_free_numeric
                      : umfpack.umfpack_dl_free_numeric)(&self->numeric);
}

static weft_status factor(direct_factors *factors, const direct_matrix *a) {
    state *self = factors->data;
    free_numeric(self);
    const serial_section section = weft_enter_serial();
    const SuiteSparse_long code =
        self->is_complex
            ? umfpack.umfpack_zl_numeric(self->offsets, self->columns, a->values, NULL,
                                         self->symbolic, &self->numeric, self->control, self->info)
            : umfpack.umfpack_dl_numeric(self->offsets, self->columns, a->values, self->symbolic,
                                         &self->numeric, self->control, self->info);
    weft_leave_serial(section);
    factors->broke_down = code == UMFPACK_WARNING_singular_matrix;
    factors->entries = self->info[UMFPACK_LNZ] + self->info[UMFPACK_UNZ];
    return outcome(code);
}

static weft_status solve(direct_factors *factors, const direct_matrix *a, double *x) {
    state *self = factors->data;
    memcpy(self->b, x, sizeof *x * a->rows * a->parts);
    return outcome(self->is_complex
                       ? umfpack.umfpack_zl_wsolve(UMFPACK_Aat, NULL, NULL, NULL, NULL, x, NULL,
                                                   self->b, NULL, self->numeric, self->control,
                                                   NULL, self->index_work, self->work)
                       : umfpack.umfpack_dl_wsolve(UMFPACK_Aat, NULL, NULL, NULL, x, self->b,
                                                   self->numeric, self->control, NULL,
                                                   self->index_work, self->work));
}

static void release(direct_factors *factors) {
    state *self = factors->data;
    free_numeric(self);
    (self->is_complex ? umfpack.umfpack_zl_free_symbolic
                      : umfpack.umfpack_dl_free_symbolic)(&self->symbolic);
    free(self->offsets);
    free(self->columns);
    free(self->index_work);
    free(self->b);
    free(self->work);
    free(self);
}

const direct_engine weft_umfpack_engine = {"UMFPACK", analyse, factor, solve, release};
#endif
