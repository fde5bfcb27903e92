/* A preconditioner's life, and how it follows a matrix whose values change. */
#include "solvers/preconditioner.h"
#include "support/array.h"

#include <stdlib.h>

/* Solves may slow by this much before the numeric half is done again, and before both are. */
static const double TOLERATED_SLOWING = 1.15, TOLERATED_AGEING = 1.3;

static weft_status build(weft_preconditioner *self, bool hermitian) {
    *self = (weft_preconditioner){.kind = self->kind,
                                  .matrix = self->matrix,
                                  .options = self->asked,
                                  .hermitian = hermitian,
                                  .asked = self->asked,
                                  .version = self->matrix->version};
    return self->kind->build(self);
}

weft_status weft_precond_create(weft_matrix *matrix, const weft_options *options, bool hermitian,
                                weft_preconditioner **made) {
    *made = NULL;
    const weft_precond_kind *kind = weft_precond_kind_of(options->precond);
    if (!kind)
        return weft_fail(WEFT_INVALID_VALUE, "%d is not a preconditioner", (int)options->precond);
    weft_preconditioner *self = malloc(sizeof *self);
    if (!self)
        return weft_no_host_memory();
    *self = (weft_preconditioner){.kind = kind, .matrix = matrix, .asked = *options};
    const weft_status status = build(self, hermitian);
    if (status)
        weft_precond_destroy(self);
    else
        *made = self;
    return status;
}

/* Only multigrid is costly enough, and forgiving enough, to be kept by default. */
static weft_reuse choose_reuse(const weft_preconditioner *self) {
    if (self->asked.reuse != WEFT_REUSE_AUTO)
        return self->asked.reuse;
    if (self->asked.precond != WEFT_PRECOND_AMG)
        return WEFT_REUSE_PATTERN;
    if (self->fresh_pace > TOLERATED_AGEING * self->first_pace)
        return WEFT_REUSE_NOTHING;
    return self->fresh_pace > 0 && self->last_pace <= TOLERATED_SLOWING * self->fresh_pace
               ? WEFT_REUSE_ALL
               : WEFT_REUSE_PATTERN;
}

weft_status weft_precond_update(weft_preconditioner *self, bool hermitian) {
    if (self->version == self->matrix->version)
        return WEFT_OK;
    self->version = self->matrix->version;
    const weft_reuse reuse = hermitian == self->hermitian ? choose_reuse(self) : WEFT_REUSE_NOTHING;
    self->stale = reuse == WEFT_REUSE_ALL;
    if (self->stale)
        return self->keep ? self->keep(self) : WEFT_OK;
    self->fresh_pace = 0;
    if (reuse == WEFT_REUSE_PATTERN && self->kind->refresh)
        return self->kind->refresh(self);
    self->kind->release(self);
    return build(self, hermitian);
}

void weft_precond_observe(weft_preconditioner *self, int64_t iterations, double reduction) {
    if (!iterations)
        return;
    /* The first iterations of any solve gain little, which must not count against a short one. */
    self->last_pace = (double)iterations / (1 + fmax(-log10(reduction), 0));
    if (!self->stale && self->fresh_pace == 0)
        self->fresh_pace = self->last_pace;
    if (self->first_pace == 0)
        self->first_pace = self->last_pace;
}

void weft_precond_destroy(weft_preconditioner *self) {
    if (self)
        self->kind->release(self);
    free(self);
}
