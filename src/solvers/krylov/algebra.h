/* The kernels that the less common methods are made of: linear combinations, with factors that are
 * read from the device, and batches of inner products. */
#ifndef WEFT_SOLVERS_KRYLOV_ALGEBRA_H
#define WEFT_SOLVERS_KRYLOV_ALGEBRA_H

#include "solvers/krylov/state.h"
WEFT_EMBED("solvers/krylov/algebra.h")

enum {
    MAX_TERMS = 32,
    DOT_BATCH = 16, /* the real numbers that one launch sums */
    CPU_CHUNK = 512,
    CHUNK = WEFT_HOST ? CPU_CHUNK : 1 /* the rows of an item */
};

/* A NULL factor is 1. A vector whose factor is 0 is not read. */
typedef struct {
    const weft_c128 *factor;
    const void *vector;
} krylov_term;

typedef struct {
    void *result;
    void *scaled; /* optional: gets `scaling` times the result */
    krylov_scaling scaling;
    int32_t definite; /* the scaling's signs are dropped */
    int32_t count;
    krylov_term terms[MAX_TERMS];
} krylov_combination;

/* Stands for conj(left) . right. */
typedef struct {
    const void *left, *right;
} krylov_pair;

typedef struct {
    krylov_pair pairs[DOT_BATCH];
    int32_t count;
} krylov_pairs;

/* What a method's scalar steps work on. */
typedef struct {
    krylov_state *state;
    void *scalars;
    const double *dots;
    int32_t parts; /* real numbers in each of those */
} krylov_step;

WEFT_INLINE weft_c128 dot_at(krylov_step on, int index) {
    return weft_complex(on.dots[index * on.parts], on.parts == 2 ? on.dots[2 * index + 1] : 0);
}

WEFT_INLINE weft_c128 negated(weft_c128 a) {
    return weft_cscale(-1, a);
}

/* c - a b */
WEFT_INLINE weft_c128 minus_product(weft_c128 c, weft_c128 a, weft_c128 b) {
    return weft_csub(c, weft_cmul(a, b));
}

/* Passes a factor on, and stops the method if it cannot be used. */
WEFT_INLINE weft_c128 checked(krylov_step on, weft_c128 factor) {
    if (!is_usable(factor))
        stop_lane(on.state, 0, BROKE_DOWN);
    return factor;
}

#endif
