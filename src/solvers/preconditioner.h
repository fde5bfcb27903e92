/* What every preconditioner provides, and how solvers and other preconditioners use one. */
#ifndef WEFT_SOLVERS_PRECONDITIONER_H
#define WEFT_SOLVERS_PRECONDITIONER_H

#include "sparse/matrix.h"

#include <weft/solver.h>

typedef struct weft_preconditioner weft_preconditioner;

typedef struct {
    /* Both halves of the set-up. It fills in `data`, the flags, and the options that were left to
     * it. `release` is called even if it fails. WEFT_UNSUPPORTED says that the matrix does not suit
     * it, such as for a zero pivot. */
    weft_status (*build)(weft_preconditioner *self);
    /* Optional: the numeric half, for new values. Without it the preconditioner is built again. */
    weft_status (*refresh)(weft_preconditioner *self);
    /* z = M^-1 r, on two device arrays with room for the ghosts. It allocates nothing, and keeps
     * the owned entries of r. It may run under the queue's guard, which skips launches alone. */
    weft_status (*apply)(weft_preconditioner *self, const void *r, void *z);
    void (*release)(weft_preconditioner *self);
    /* Optional: lines for a person on what was built. */
    void (*describe)(const weft_preconditioner *self, char *text, size_t capacity);

} weft_precond_kind;

struct weft_preconditioner {
    const weft_precond_kind *kind;
    weft_matrix *matrix;
    weft_options options;
    bool hermitian; /* whether the matrix is, on all ranks */
    void *data;

    bool keeps_symmetry; /* M is Hermitian, and definite if the matrix is: CG may use it */
    bool varies;         /* M is not one fixed linear map, so the method must be a flexible one */
    bool waits;          /* `apply` involves the host, so it cannot go in a graph or a batch */
    /* Optional: the least that new values need if all else is to be kept. */
    weft_status (*keep)(weft_preconditioner *self);

    weft_options asked;
    uint64_t version; /* of the matrix, when it was last brought up to date */
    /* Iterations for each digit gained: just after it was built, just after its numeric half was
     * last done, and in the latest solve. */
    double first_pace, fresh_pace, last_pace;
    bool stale; /* it has been kept for values that it was not made from */

    /* Optional: `apply` for eight interleaved columns. Before each solve with it, `widen` takes the
     * memory for that. It keeps none if it gives WEFT_OUT_OF_MEMORY, or WEFT_UNSUPPORTED. */
    weft_status (*widen)(weft_preconditioner *self);
    weft_status (*apply_interleaved)(weft_preconditioner *self, const void *r, void *z);
};

/* Builds the preconditioner that `options->precond` names, which must not be WEFT_PRECOND_AUTO. */
weft_status weft_precond_create(weft_matrix *matrix, const weft_options *options, bool hermitian,
                                weft_preconditioner **made);

/* Follows a change of the matrix's values, as options.reuse says. If it fails, destroy `self`. */
weft_status weft_precond_update(weft_preconditioner *self, bool hermitian);

/* Hears of a solve that took `iterations` to multiply the residual by `reduction`. */
void weft_precond_observe(weft_preconditioner *self, int64_t iterations, double reduction);

/* NULL is accepted. */
void weft_precond_destroy(weft_preconditioner *self);

static inline weft_status weft_precond_apply(weft_preconditioner *self, const void *r, void *z) {
    return self->kind->apply(self, r, z);
}

/* The kind behind a name: see precond/kinds.c. NULL if there is none. */
const weft_precond_kind *weft_precond_kind_of(weft_precond precond);

#endif
