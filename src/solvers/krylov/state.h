/* What the Krylov methods' kernels share. A method solves A d = r from d = 0, with ||r|| = 1, and
 * keeps all its scalars on the device, so that the host need not wait for any of them. */
#ifndef WEFT_SOLVERS_KRYLOV_STATE_H
#define WEFT_SOLVERS_KRYLOV_STATE_H

#include "sparse/product/columns.h"
WEFT_EMBED("solvers/krylov/state.h")

enum {
    TOGETHER = COLUMNS, /* the right-hand sides that can share their iterations */
    HISTORY = 64        /* the most iterations between two looks from the host */
};

typedef enum {
    RUNNING,
    REACHED_TARGET,
    OUT_OF_ITERATIONS,
    STALLED,
    BROKE_DOWN,
    CANCELLED
} krylov_stop;

/* One right-hand side's scalars. */
typedef struct {
    weft_c128 rho, alpha, beta, omega;
    weft_c128 owed; /* d still lacks this multiple of the direction */
    double norm2;   /* of the residual, squared like the next two */
    double target2;
    double kept2; /* when it last halved, which is when `kept` is written */
    int64_t iterations, limit, kept_at;
    int64_t patience; /* iterations with no progress before giving up */
    int32_t stop;     /* a krylov_stop */
    int32_t keep;     /* this iteration's d is the best so far */
} krylov_lane;

typedef struct {
    /* Of the latest reduction:
     * an inner product's two parts and a squared norm, each for all lanes. */
    double sums[3 * TOGETHER];
    int32_t width; /* lanes in use */
    int32_t done;  /* all of them have stopped: the queue's guard */
    int32_t skip; /* the guard of a part that is not always needed: the copy to `kept`, as a rule */
    krylov_lane lanes[TOGETHER];
    double history[HISTORY * TOGETHER]; /* a ring of `norm2`, by iteration and then lane */
} krylov_state;

/* M^-1, where it is diagonal. Kernels apply it as they go. */
typedef struct {
    const void *diagonal; /* if NULL, M^-1 is `factor` */
    double factor;
} krylov_scaling;

#define AT(vector) ((scalar_t *)(vector))[i]
#define SCALE_OF(scaling, row)                                        \
    ((scaling).diagonal ? ((const scalar_t *)(scaling).diagonal)[row] \
                        : s_narrow(weft_complex((scaling).factor, 0)))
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

WEFT_INLINE weft_c128 real_number(double value) {
    return weft_complex(value, 0);
}

WEFT_INLINE weft_c128 summed(const krylov_state *state, int lane) {
    return weft_complex(state->sums[lane], state->sums[state->width + lane]);
}

WEFT_INLINE double summed_norm2(const krylov_state *state, int lane) {
    return state->sums[2 * state->width + lane];
}

/* From the sums of the squares of tiny, usual and huge entries, the outer two scaled by 2^+-600. */
WEFT_INLINE double norm_from_sums(const double *sums) {
    return sums[0] == 0 && sums[2] == 0
               ? sqrt(sums[1])
               : hypot(hypot(sqrt(sums[0]) * 0x1p-600, sqrt(sums[1])), sqrt(sums[2]) * 0x1p600);
}

/* A power of two near a size, or 1 for 0. Its reciprocal is finite too. */
WEFT_INLINE double unit_near(double size) {
    return size > 0 ? ldexp(1.0, ilogb(fmin(fmax(size, 0x1p-1022), 0x1p1022))) : 1;
}

/* Whether a recurrence can go on with this factor. */
WEFT_INLINE bool is_usable(weft_c128 factor) {
    return s_finite_c128(factor) && (factor.re != 0 || factor.im != 0);
}

WEFT_INLINE void stop_lane(krylov_state *state, int index, krylov_stop why) {
    state->lanes[index].stop = why;
    int32_t done = 1;
    for (int i = 0; i < state->width; ++i)
        done &= state->lanes[i].stop != RUNNING;
    state->done = done;
    state->skip = 1;
}

/* The stopping test of every method, at the end of an iteration. */
WEFT_INLINE void end_iteration(krylov_state *state, int index, double norm2, bool can_go_on) {
    krylov_lane *lane = &state->lanes[index];
    state->history[lane->iterations++ % HISTORY * state->width + index] = lane->norm2 = norm2;
    /* Copying d at each halving of the residual costs a few passes in all. */
    lane->keep = norm2 < lane->kept2 / 4;
    state->skip = !lane->keep;
    if (lane->keep) {
        lane->kept2 = norm2;
        lane->kept_at = lane->iterations;
    }
    if (norm2 <= lane->target2)
        stop_lane(state, index, REACHED_TARGET);
    else if (!can_go_on || !(norm2 < 1e36))
        stop_lane(state, index, BROKE_DOWN);
    else if (lane->iterations >= lane->limit)
        stop_lane(state, index, OUT_OF_ITERATIONS);
    else if (lane->iterations - 2 * lane->kept_at > lane->patience)
        stop_lane(state, index, STALLED);
}

/* Whether the lane is running. If not, it is set to stand still while the others go on. */
WEFT_INLINE bool takes_part(krylov_lane *lane) {
    if (lane->stop) {
        lane->alpha = lane->beta = lane->omega = lane->owed = weft_czero();
        lane->keep = 0;
    }
    return !lane->stop;
}

#endif
