/* The options of algebraic multigrid, the preconditioner WEFT_PRECOND_AMG. */
#ifndef WEFT_MULTIGRID_H
#define WEFT_MULTIGRID_H

#include <weft/matrix.h>

WEFT_BEGIN_API

typedef enum {
    WEFT_COARSENING_AUTO,
    WEFT_COARSENING_PLAIN,    /* aggregates of a node and its neighbours */
    WEFT_COARSENING_PAIRWISE, /* aggregates made by pairing three times */
    WEFT_COARSENING_SMOOTHED, /* plain aggregates, with a smoothed prolongator */
    WEFT_COARSENING_CLASSICAL /* PMIS */
} weft_coarsening;

typedef enum { WEFT_INTERPOLATION_EXTENDED, WEFT_INTERPOLATION_DIRECT } weft_interpolation;

typedef enum { WEFT_CYCLE_AUTO, WEFT_CYCLE_V, WEFT_CYCLE_W, WEFT_CYCLE_F, WEFT_CYCLE_K } weft_cycle;

typedef enum {
    WEFT_SMOOTHER_AUTO,
    WEFT_SMOOTHER_JACOBI,
    WEFT_SMOOTHER_L1_JACOBI,
    WEFT_SMOOTHER_CHEBYSHEV,
    WEFT_SMOOTHER_GAUSS_SEIDEL
} weft_smoother;

/* The least precision that the cycle may use. It uses more wherever the matrix needs more. */
typedef enum {
    WEFT_PRECISION_AUTO,
    WEFT_PRECISION_FULL,
    WEFT_PRECISION_SINGLE,
    WEFT_PRECISION_HALF
} weft_precision;

/* A member left at 0 has its default. Vectors and matrices must outlive the solver. */
typedef struct {
    weft_coarsening coarsening;
    weft_interpolation interpolation; /* of classical coarsening */
    weft_cycle cycle;
    weft_smoother smoother;
    weft_precision precision;
    double strength; /* the share of a row's strongest coupling below which one is weak */
    int64_t
        aggressive; /* first levels that are plain, if smoothed; or coarsened twice, if classical */
    int64_t row_entries;   /* the most in a row of a classical prolongator */
    int64_t sweeps;        /* of the smoother, before and after; or Chebyshev's degree */
    int64_t coarse_sweeps; /* the same below the finest level */
    int64_t cycle_levels;  /* those below the finest that a W, F or K cycle may visit twice */
    int64_t max_levels;
    int64_t coarse_rows; /* a level with no more is solved directly */
    int64_t block_size;  /* unknowns at a node, numbered together */

    /* Vectors that the matrix nearly annihilates, up to 12, in host or device memory. Or, for
     * elasticity, a row for each node and 2 or 3 real columns, which give the rigid-body modes. */
    weft_vector near_null_space, coordinates;

    /* What a singular matrix annihilates: the constant, or these columns. The solution then gains
     * no part of it. Singular systems are solved without, but to any one of their solutions. */
    bool constant_null_space;
    weft_vector null_space;

    /* The first levels of the hierarchy, finest first. Weft makes the rest. Without `restrictions`,
     * they are the prolongators' conjugate transposes. */
    weft_matrix *const *prolongators, *const *restrictions;
    int64_t given_levels;
} weft_multigrid_options;

WEFT_END_API

#endif
