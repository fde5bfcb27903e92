/* A multigrid hierarchy. coarsen.h makes its levels, and cycle.h runs on them.
 *
 * The set-up works in the matrix's own precision, so that rounding cannot spoil a coarse operator.
 * The cycle then gets rounded copies of all the operators, times one factor. */
#ifndef WEFT_SOLVERS_MULTIGRID_HIERARCHY_H
#define WEFT_SOLVERS_MULTIGRID_HIERARCHY_H

#include "solvers/multigrid/multigrid.h"
#include "solvers/multigrid/ranks.h"
#include "solvers/precond/gauss_seidel.h"
#include "sparse/operations/operations.h"
#include "sparse/ranks.h"

enum { MAX_LEVELS = 32, MAX_MODES = 12, MAX_SWEEPS = 16, MAX_DENSE_ROWS = 512 };
enum { K_DOTS = 6 }; /* the real numbers that a K-cycle sums after each visit */

typedef struct {
    int32_t *map; /* each row's aggregate, or -1. It has room for the ghosts. */
    int64_t rows, count;
    int64_t ghosts;   /* other ranks' aggregates, which the map numbers after these */
    weft_csr members; /* a pattern with a row for each aggregate; clear until it is listed */
} weft_aggregates;

/* What leads from a level to the next: plain aggregates, or a prolongator and a restriction. */
typedef struct {
    weft_aggregates plain;
    weft_matrix *p, *r;
    bool borrows_p, borrows_r;
    weft_matrix *rounded_p, *rounded_r;
    weft_csr ap;             /* A P, which is kept once the values have changed */
    weft_coarsening made_by; /* AUTO if the user gave it */
    weft_crossing crossing;
} weft_grid_transfer;

/* A level's near-null space, by column, and its unknowns at a node. Without values it is the
 * constant in each unknown. */
typedef struct {
    void *values;
    int count, block;
} weft_modes;

/* What a cycle works in on one level. */
typedef struct {
    void *b, *x, *spare;
    void *second; /* for a second visit */
} weft_level_vectors;

typedef struct {
    weft_matrix *matrix; /* the finest is the caller's */
    weft_grid_transfer down;

    /* For the set-up: each row's sum of sizes, with its diagonal's sign; and what that would be if
     * nothing had cancelled on the way from the finest level. */
    rough_real *sums, *uncancelled;
    double least_sum, most_sum;
    double condition; /* the largest ratio of the two, which is about the matrix's condition */

    weft_matrix *rounded, *product; /* the second is the first, or `matrix` */
    double boost;                   /* on a correction from plain aggregates */
    double unit;                    /* `product` times this is the level's operator */
    void *weights;                  /* the smoother's, for each row */
    double steps[MAX_SWEEPS];       /* and for each sweep */
    int sweeps;
    weft_gauss_seidel *colours; /* NULL for the other smoothers */

    weft_cycle visit; /* how the level above solves on this one */
    weft_level_vectors vectors;
    void *image, *second_image; /* for a K-cycle */
    double *dots;
} weft_level;

typedef struct {
    weft_queue *queue;
    const weft_multigrid_options *options;
    bool hermitian;
    weft_scalar scalar, cycle_scalar;
    bool rounds; /* whether the cycle has copies */
    double factor;
    weft_level levels[MAX_LEVELS];
    int count;
    int64_t updates; /* times that the values have changed since it was built */
    void *inverse;   /* of the coarsest level, in double precision; NULL if that is only smoothed */
    weft_vector null_space; /* orthonormal */
    weft_c128 *null_part;
    weft_level_vectors interleaved[MAX_LEVELS]; /* clear until a solve has several columns */
} weft_hierarchy;

/* Fills in the options that are left open. */
void weft_settle_multigrid(weft_multigrid_options *options, bool hermitian, bool wide,
                           const weft_modes *modes);

/* A view of the matrix without its `reach`. */
static inline weft_graph_view weft_view_of(weft_scalar scalar, const weft_csr *csr,
                                           double strength) {
    return (weft_graph_view){*csr, VALUE_TYPE(scalar), NULL, strength, false};
}

/* A row whose sum has shrunk to this share of `uncancelled` is nothing but rounding. */
static inline double weft_void_share(weft_scalar scalar) {
    return weft_is_single(scalar) ? 2e-6 : 1e-12;
}

void weft_describe_hierarchy(const weft_preconditioner *self, char *text, size_t capacity);

/* Allocates `*array`, unless it is there. */
static inline weft_status weft_need_array(weft_queue *queue, int64_t count, size_t size,
                                          void *array) {
    return *(void **)array ? WEFT_OK : weft_alloc(queue, WEFT_MEMORY_DEVICE, count, size, array);
}

#endif
