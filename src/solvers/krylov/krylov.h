/* What a Krylov method provides, and what it works with. */
#ifndef WEFT_SOLVERS_KRYLOV_H
#define WEFT_SOLVERS_KRYLOV_H

#include "solvers/krylov/algebra.h"
#include "solvers/preconditioner.h"
#include "support/array.h"

enum { MAX_RESTART = 1000, MAX_POLYNOMIAL = 8, MAX_SHADOWS = 16 };

typedef struct krylov_work krylov_work;

typedef struct {
    int vectors; /* r is the first, and the second must be free once the method has finished */
    size_t scalar_bytes; /* of its own, which start as zeros */
    int dots;            /* the most in a batch */
    size_t spare_bytes;  /* after the scalars, and not cleared */
    int period;          /* iterations until the launches repeat themselves; 0 is 1 */
} krylov_needs;

typedef struct {
    krylov_needs (*needs)(const krylov_work *work);
    /* Readies the vectors and scalars, once r and d are set. */
    weft_status (*start)(krylov_work *work);
    /* Queues one iteration. `phase` counts them, modulo the period. */
    weft_status (*iterate)(krylov_work *work, int phase);
    /* Optional: completes d after the stop, from what is on the device alone. */
    weft_status (*finish)(krylov_work *work);
    int direction;       /* the vector that `owed` multiplies */
    bool can_stall;      /* its error need not fall, so it may never finish */
    bool monotone;       /* its last iterate is its best, so it has no use for `kept` */
    bool together;       /* it can run several lanes */
    bool literal;        /* its options speak of M^-1 A, so no factor may stand in for M = I */
    bool wants_definite; /* Jacobi is to take the moduli of the diagonal */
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
    void *scalars;
    double *dots; /* these two share an allocation */
    size_t room;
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
    weft_bicgstab_method, weft_gmres_method, weft_fgmres_method, weft_minres_method, weft_cr_method,
    weft_bicgstab_l_method, weft_qmrcgstab_method, weft_idr_method, weft_chebyshev_method,
    weft_pipelined_cg_method;

/* ---- Memory, and running a method ---- */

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

/* Whether iterations can be queued with no wait between them. */
bool weft_krylov_can_queue(const krylov_work *work);
/* Queues the start, `count` iterations and the finish, with no wait. */
weft_status weft_krylov_queue(krylov_work *work, int64_t count);

/* ---- What methods are made of ---- */

/* weft_multiply for a product with a w, in the faster of two ways. */
weft_status weft_multiply_with_dots(weft_matrix *matrix, weft_product product, double *dots);

/* y = A x. With a w, the state's sums get conj(w) . y and y . y over all ranks. */
weft_status weft_krylov_multiply(krylov_work *work, const void *x, void *y, const void *w);

/* r -= alpha q. The sums get (r, M^-1 r) for a diagonal M, and (r, r). */
weft_status weft_krylov_descend(krylov_work *work, void *r, const void *q);

/* The start and an iteration of a method of CG's shape, given its scalar steps: see cg_steps.h. */
typedef weft_status (*cg_stepper)(krylov_work *work, int which);
weft_status weft_cg_start(krylov_work *work, cg_stepper step);
weft_status weft_cg_iterate(krylov_work *work, cg_stepper step);

/* result = the sum of the terms and of a run of more. It may be one of the `terms`. */
typedef struct {
    void *result;
    krylov_term terms[4];
    struct {
        const weft_c128 *factors;
        void *const *vectors;
        int count;
    } run;
    void *preconditioned; /* optional: gets M^-1 result */
    double *norm2;        /* optional: gets (result, result) over all ranks */
} krylov_sum;

weft_status weft_krylov_combine(const krylov_work *work, krylov_sum wanted);
#define COMBINE(work, into, ...) \
    weft_krylov_combine(work, (krylov_sum){.result = into, __VA_ARGS__})
#define SET(work, into, ...) COMBINE(work, into, .terms = {__VA_ARGS__})
#define ADD_TO(work, into, factor, vector) SET(work, into, {NULL, into}, {factor, vector})

/* z = M^-1 r */
weft_status weft_krylov_precondition(const krylov_work *work, const void *r, void *z);

/* Inner products for the next scalar step: this rank's parts; the same over all ranks; and those of
 * each vector with w, followed by (w, w). */
weft_status weft_krylov_own_dots(const krylov_work *work, const krylov_pair *pairs, int count);
weft_status weft_krylov_dots(const krylov_work *work, const krylov_pair *pairs, int count);
weft_status weft_krylov_dots_with(const krylov_work *work, void *const *vectors, int count,
                                  const void *w);
#define DOTS(work, ...)                                        \
    weft_krylov_dots(work, (const krylov_pair[]){__VA_ARGS__}, \
                     sizeof((const krylov_pair[]){__VA_ARGS__}) / sizeof(krylov_pair))

/* Copies d to `kept`, if the stopping test has just asked for that. */
weft_status weft_krylov_keep(const krylov_work *work);

/* A copy of r. After a breakdown that has failed as a shadow, so a restart takes noise. */
weft_status weft_krylov_shadow(const krylov_work *work, void *shadow);

/* Fills the owned entries with numbers in [-1, 1),
 * each times that of `weights` if there are any. */
weft_status weft_fill_with_noise(const weft_matrix *matrix, const void *weights, int stream,
                                 void *x);

static inline krylov_step weft_krylov_step(const krylov_work *work) {
    return (krylov_step){work->state, work->scalars, work->dots,
                         weft_scalar_parts(work->matrix->scalar)};
}

static inline size_t weft_vector_bytes(const krylov_work *work) {
    return work->matrix->csr.rows * work->width * weft_scalar_size(work->matrix->scalar);
}

/* z = M^-1 r in every lane, if there is a `preconditioner`. */
static inline weft_status weft_precondition_lanes(const krylov_work *work, const void *r, void *z) {
    weft_preconditioner *self = work->preconditioner;
    return work->width == 1 ? weft_precond_apply(self, r, z) : self->apply_interleaved(self, r, z);
}

#define ON_ONE_LANE(work, name, ...)             \
    FOR_SCALAR((work)->matrix->scalar, name##_1) \
    ((work)->matrix->queue, weft_range((work)->matrix->csr.rows), __VA_ARGS__)
#define ON_ALL_LANES(work, name, ...)            \
    FOR_SCALAR((work)->matrix->scalar, name##_8) \
    ((work)->matrix->queue, weft_column_items((work)->matrix, 1), __VA_ARGS__)

/* Launches a kernel that is written as lanes.h says. */
#define ON_LANES(work, name, ...)                              \
    ((work)->width == 1 ? ON_ONE_LANE(work, name, __VA_ARGS__) \
                        : ON_ALL_LANES(work, name, __VA_ARGS__))

/* The same for one that ends with LANE_RESULTS, which become the state's sums over all ranks. */
#define SUM_ON_LANES(work, name, ...)                                                     \
    weft_then_sum(work,                                                                   \
                  (work)->width == 1                                                      \
                      ? ON_ONE_LANE(work, name, __VA_ARGS__, SUM_POINTERS((work)->state)) \
                      : ON_ALL_LANES(work, name, __VA_ARGS__, (column_dots *)(work)->state->sums))

/* Launches a scalar step: a kernel of one item. */
#define STEP(work, name, ...) \
    name((work)->matrix->queue, weft_range(1), weft_krylov_step(work), __VA_ARGS__)

static inline weft_status weft_then_sum(const krylov_work *work, weft_status launched) {
    return launched ? launched
                    : weft_sum_over_ranks(work->matrix, work->state->sums, 3 * work->width);
}

#endif
