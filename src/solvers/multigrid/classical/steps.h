/* The steps of classical coarsening.
 * What one allocates it leaves in its result, even if it fails. */
#ifndef WEFT_CLASSICAL_STEPS_H
#define WEFT_CLASSICAL_STEPS_H

#include "solvers/multigrid/classical/classical.h"
#include "solvers/multigrid/classical/weights.h"

/* The most coarse points that are reached through one neighbour. Without a limit, a long row would
 * be copied into the rows of all that depend on it. */
enum { MOST_THROUGH_NEIGHBOUR = 16 };

typedef struct {
    int32_t *places; /* each row's among the coarse points, or FINE */
    int64_t count;
} weft_split;

weft_status weft_find_strength(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                               double threshold, weft_strength *strength);

/* PMIS. Each fine row depends on a coarse one, unless it depends on nothing. */
weft_status weft_split_rows(weft_queue *queue, const weft_csr *couplings, weft_split *split);
/* Thins the coarse points, so that each former one is within two steps of one that stays. */
weft_status weft_split_again(weft_queue *queue, const weft_csr *couplings, weft_split *split);

/* How rows of weights are cut down. */
typedef struct {
    int32_t most;            /* the largest weights that a row keeps */
    const weft_split *split; /* a coarse point's row becomes a row of the identity */
    /* The columns are rows of the matrix:
     * only the split's coarse ones count, under their places. */
    bool to_coarse;
    const double *sums; /* that the rows are scaled to; NULL for 1 */
    /* Optional, with `to_coarse`:
     * gets each row's coupling to coarse points, FLT_MAX if it is one. */
    float *totals;
    weft_scalar scalar; /* of the result */
} weft_truncation;

weft_status weft_truncate_rows(weft_queue *queue, const weft_csr *weights,
                               const weft_truncation *how, weft_csr *kept);

/* Each row's coarse neighbours, with weights that sum to 1. `totals` is as above. */
weft_status weft_coarse_neighbours(weft_queue *queue, const weft_csr *couplings,
                                   const weft_split *split, float *totals, weft_csr *neighbours);

/* The interpolations. `last` has the limit, split and type of P.
 * The first frees the couplings. */
weft_status weft_interpolate_extended(weft_queue *queue, weft_strength *strength,
                                      weft_truncation last, weft_csr *p);
weft_status weft_interpolate_in_passes(weft_queue *queue, const weft_strength *strength,
                                       weft_truncation last, weft_csr *p);

#endif
