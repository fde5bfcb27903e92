/* What a Krylov method provides, and what it works with. */
#ifndef WEFT_SOLVERS_KRYLOV_H
#define WEFT_SOLVERS_KRYLOV_H

#include "solvers/krylov/state.h"
#include "solvers/preconditioner.h"
#include "support/array.h"

typedef struct krylov_work krylov_work;

typedef struct {
    int vectors; /* r is the first, and the second must be free once the method has finished */
    int scalars;
    int period; /* iterations until the launches repeat themselves; 0 is 1 */
} krylov_needs;

typedef struct {
    krylov_needs (*needs)(const krylov_work *work);
    /* Readies the vectors and scalars, once r and d are set. */
    weft_status (*start)(krylov_work *work);
    /* Queues one iteration. `phase` counts them, modulo the period. */
    weft_status (*iterate)(krylov_work *work, int phase);
    /* Optional: completes d after the stop, from what is on the device alone. */
    weft_status (*finish)(krylov_work *work);
    int direction;  /* the vector that `owed` multiplies */
    bool can_stall; /* its error need not fall, so it may never finish */
    bool monotone;  /* its last iterate is its best, so it has no use for `kept` */
    bool together;  /* it can run several lanes */
} krylov_method;

/* All that the recorded launches depend on, besides the vectors and the options. */
typedef struct {
    const krylov_method *method;
    const weft_form *form_kind;
    const void *form;
    uint64_t matrix_version, preconditioner_version;
    int64_t restart;
    void *d, *kept; /* the correction, and NULL or a copy from when the residual was least */
    krylov_scaling scaling;
} krylov_setting;

struct krylov_work {
    weft_matrix *matrix;
    const weft_options *options;
    weft_preconditioner *preconditioner; /* NULL where `scaling` is all of it */
    krylov_setting now, recorded;
    int width;   /* lanes, which are interleaved in each vector */
    int attempt; /* restarts after a failure, which a method may answer by varying its start */

    krylov_state *state;
    WEFT_ARRAY(void *) vectors; /* each with room for the ghosts */
    weft_c128 *scalars;
    krylov_needs needs;
    WEFT_ARRAY(weft_graph *) graphs; /* by phase */
};

/* Hears of iterations, and may set `*cancel`. */
typedef struct {
    weft_status (*hear)(void *user, const krylov_state *state, bool *cancel);
    void *user;
} krylov_listener;

/* NULL if there is no such method. */
const krylov_method *weft_krylov_method(weft_method method);

extern const krylov_method weft_cg_method, weft_fcg_method, weft_fixed_point_method,
    weft_bicgstab_method;

/* Makes sure of the first `count` vectors. */
weft_status weft_krylov_need_vectors(krylov_work *work, int count);
/* Makes sure of all that the method needs. */
weft_status weft_krylov_allocate(krylov_work *work);
void weft_krylov_drop_graphs(krylov_work *work);
/* Frees all but the state. */
void weft_krylov_release(krylov_work *work);

/* Gives a lane its target, limit and patience. */
weft_status weft_krylov_aim(krylov_work *work, int lane, double target, int64_t limit,
                            int64_t patience);

/* Iterates until all lanes have stopped or the listener cancels, and gives the state then. */
weft_status weft_krylov_run(krylov_work *work, krylov_listener listener, krylov_state *state);

/* y = A x, and the state's sums get conj(w) . y and y . y over all ranks. */
weft_status weft_krylov_multiply(krylov_work *work, const void *x, void *y, const void *w);

/* r -= alpha q. The sums get (r, M^-1 r) for a diagonal M, and (r, r). */
weft_status weft_krylov_descend(krylov_work *work, void *r, const void *q);

/* Launches a typed kernel over the rows. */
#define ON_ROWS(work, name, ...)             \
    FOR_SCALAR((work)->matrix->scalar, name) \
    ((work)->matrix->queue, weft_range((work)->matrix->csr.rows), __VA_ARGS__)

/* The same for one that ends with SUM_RESULTS, which become the state's sums over all ranks. */
#define SUM_ON_ROWS(work, name, ...) \
    weft_then_sum(work, ON_ROWS(work, name, __VA_ARGS__, SUM_POINTERS((work)->state)))

/* Launches a kernel on the state as one item, for the scalar steps between those. */
#define STEP(work, name, ...) name((work)->matrix->queue, weft_range(1), (work)->state, __VA_ARGS__)

static inline weft_status weft_then_sum(const krylov_work *work, weft_status launched) {
    return launched ? launched
                    : weft_sum_over_ranks(work->matrix, work->state->sums, 3 * work->width);
}

#endif
