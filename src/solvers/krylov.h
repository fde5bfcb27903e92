/* What the Krylov methods' kernels share. A method solves A d = r from d = 0, with ||r|| = 1, and
 * keeps all its scalars on the device, so that the host need not wait for any of them. */
#ifndef WEFT_SOLVERS_KRYLOV_H
#define WEFT_SOLVERS_KRYLOV_H

#include "sparse/scalar.h"
WEFT_EMBED("solvers/krylov.h")

typedef enum { RUNNING, REACHED_TARGET, OUT_OF_ITERATIONS, STALLED, BROKE_DOWN } krylov_stop;

typedef struct {
    double sums[3]; /* of the latest reduction: an inner product's two parts, and a squared norm */
    weft_c128 rho, alpha, beta, omega;
    weft_c128 owed; /* d still lacks this multiple of p */
    double target2; /* for the squared residual */
    double kept2;   /* the squared residual of `kept` */
    int64_t iterations, limit, kept_at;
    int64_t patience; /* iterations with no progress before giving up */
    int32_t stop;     /* a krylov_stop, and the queue's guard */
    int32_t keep;     /* this iteration's d is the best so far */
} krylov_state;

typedef struct {
    void *d, *kept; /* the correction, and a copy from when the residual was least */
    void *r, *p, *q;
    void *shadow, *t, *scaled_p, *scaled_s; /* BiCGStab's */
    const void *inverse_diagonal;           /* NULL for no preconditioner */
} krylov_vectors;

#define AT(vector) ((scalar_t *)(vector))[i]
#define PRECONDITIONED(vectors, value) \
    ((vectors).inverse_diagonal ? s_mul(AT((vectors).inverse_diagonal), value) : (value))
#define SUM_RESULTS WEFT_SUM(double, re), WEFT_SUM(double, im), WEFT_SUM(double, norm2)
#define SUM_POINTERS(state) (state)->sums, (state)->sums + 1, (state)->sums + 2

/* Adds conj(a) b and |r|^2 to a kernel's SUM_RESULTS. */
#define ADD_SUMS(a, b, r)                      \
    do {                                       \
        const weft_c128 inner = s_inner(a, b); \
        weft_reduce_sum(re, inner.re);         \
        if (IS_COMPLEX)                        \
            weft_reduce_sum(im, inner.im);     \
        weft_reduce_sum(norm2, s_norm2(r));    \
    } while (0)

WEFT_INLINE weft_c128 summed(const krylov_state *state) {
    return weft_complex(state->sums[0], state->sums[1]);
}

/* Whether a recurrence can go on with this factor. */
WEFT_INLINE bool is_usable(weft_c128 factor) {
    return s_finite_c128(factor) && (factor.re != 0 || factor.im != 0);
}

/* The stopping test, at the end of an iteration whose squared residual is in the sums. */
WEFT_INLINE void end_iteration(krylov_state *state, bool can_go_on) {
    const double norm2 = state->sums[2];
    ++state->iterations;
    /* Copying d at each halving of the residual costs a few passes in all. */
    state->keep = norm2 < state->kept2 / 4;
    if (state->keep) {
        state->kept2 = norm2;
        state->kept_at = state->iterations;
    }
    const bool stalled = state->iterations - 2 * state->kept_at > state->patience;
    state->stop = norm2 <= state->target2             ? REACHED_TARGET
                  : !can_go_on || !(norm2 < 1e36)     ? BROKE_DOWN
                  : state->iterations >= state->limit ? OUT_OF_ITERATIONS
                  : stalled                           ? STALLED
                                                      : RUNNING;
}

#endif
