/* The direct solver as a preconditioner: z = A^-1 r, up to rounding and any shift. */
#include "solvers/direct/direct.h"

#include "solvers/option_table.h"
#include "sparse/vector/any_scalar.h"

static const char *const factorizations[] = {"auto", "cholmod", "klu", "umfpack", "lu", "qr", NULL};

const weft_option weft_direct_section[] = {
    {"factorization", CHOICE, offsetof(weft_options, direct.factorization), factorizations,
     .help = "direct: how to factorize; lu and qr are dense (auto)"},
    {"direct-shift", REAL, offsetof(weft_options, direct.shift),
     .help = "direct: a relative shift of the diagonal (none, unless the matrix is singular)"},
    {"least-squares", FLAG, offsetof(weft_options, direct.least_squares), weft_flag_names,
     .help = "direct: true for regularised least squares, which suit any singular matrix"},
    {"direct-max-flops", REAL, offsetof(weft_options, direct.max_flops),
     .help = "direct: refuses a factorization that is predicted to take more (no limit)"},
    {0}};

static weft_status finish(weft_preconditioner *self, weft_status status) {
    const direct_solver *solver = self->data;
    self->options.direct =
        (weft_direct_options){solver->kind, solver->a.shift, self->asked.direct.least_squares, 0};
    self->keeps_symmetry = solver->a.hermitian;
    return status;
}

static weft_status build(weft_preconditioner *self) {
    const weft_matrix *matrix = self->matrix;
    WEFT_TRY(weft_need_entries(matrix, "a direct solve"));
    direct_solver *solver = self->data = calloc(1, sizeof *solver);
    if (!solver)
        return weft_no_host_memory();
    self->waits = true;
    solver->x = malloc(((matrix->csr.rows << self->asked.direct.least_squares) + 1) *
                       weft_scalar_parts(matrix->scalar) * sizeof(double));
    solver->staged = malloc((matrix->csr.rows + 1) * weft_scalar_size(matrix->scalar));
    if (!solver->x || !solver->staged)
        return weft_no_host_memory();
    return finish(self, weft_direct_factor(solver, matrix, &self->asked.direct));
}

static weft_status refresh(weft_preconditioner *self) {
    return finish(self, weft_direct_refactor(self->data, self->matrix, &self->asked.direct));
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    direct_solver *solver = self->data;
    const direct_matrix *a = &solver->a;
    const value_type own = VALUE_TYPE(self->matrix->scalar), wide = {a->parts, false};
    const int64_t rows = self->matrix->csr.rows, extra = a->rows - rows; /* of least squares */
    const size_t bytes = rows * weft_scalar_size(self->matrix->scalar);
    WEFT_TRY(weft_copy(self->matrix->queue, solver->staged, r, bytes));
    for (int32_t i = 0; i < rows; ++i)
        store_value(wide, solver->x, i,
                    weft_cscale(a->row_scale[i], load_value(own, solver->staged, i)));
    memset(solver->x + rows * a->parts, 0, extra * a->parts * sizeof *solver->x);
    WEFT_TRY(weft_direct_engine(solver->kind)->solve(&solver->factors, a, solver->x));
    for (int32_t i = 0; i < rows; ++i)
        store_value(own, solver->staged, i,
                    weft_cscale(a->column_scale[i], load_value(wide, solver->x, extra + i)));
    return weft_copy(self->matrix->queue, z, solver->staged, bytes);
}

static void release(weft_preconditioner *self) {
    direct_solver *solver = self->data;
    if (!solver)
        return;
    weft_direct_drop_factors(solver);
    weft_direct_free(&solver->a);
    free(solver->x);
    free(solver->staged);
    free(solver);
    self->data = NULL;
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    const direct_solver *solver = self->data;
    const direct_factors *factors = &solver->factors;
    char shift[48] = "";
    if (solver->a.shift > 0)
        snprintf(shift, sizeof shift, ", %s %g",
                 self->asked.direct.least_squares ? "least squares damped by"
                                                  : "the diagonal shifted by",
                 solver->a.shift);
    snprintf(text, capacity,
             "%s on the host%s%s: %.0f entries in the factors, %.2g flops foreseen\n",
             weft_direct_engine(solver->kind)->name, factors->definite ? ", definite" : "", shift,
             factors->entries, factors->flops * solver->a.parts * solver->a.parts);
}

const weft_precond_kind weft_direct_kind = {build, refresh, apply, release, describe};
