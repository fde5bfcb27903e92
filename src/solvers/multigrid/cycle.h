/* Readying and running a hierarchy's cycle. */
#ifndef WEFT_SOLVERS_MULTIGRID_CYCLE_H
#define WEFT_SOLVERS_MULTIGRID_CYCLE_H

#include "solvers/multigrid/hierarchy.h"

/* Readies the cycle for the measured levels, or for new values in the finest alone. */
weft_status weft_prepare_cycle(weft_hierarchy *hierarchy);
weft_status weft_prepare_finest(weft_hierarchy *hierarchy);
void weft_release_cycle(weft_queue *queue, weft_level *level);
/* Readies it for interleaved columns as well, as a preconditioner's `widen` does. */
weft_status weft_widen_cycle(weft_hierarchy *hierarchy);
void weft_release_interleaved(weft_hierarchy *hierarchy);

weft_status weft_prepare_smoother(const weft_hierarchy *hierarchy, weft_level *level);
weft_status weft_invert_coarsest(weft_hierarchy *hierarchy);
/* `width` is 1, or COLUMNS for interleaved ones. */
weft_status weft_solve_coarsest(const weft_hierarchy *hierarchy, int width, const void *b, void *x);
weft_status weft_run_cycle(const weft_hierarchy *hierarchy, int width, const void *r, void *z);

/* What the cycle multiplies by in place of a transfer's matrices. NULL for plain aggregates. */
static inline weft_matrix *weft_cycle_p(const weft_grid_transfer *transfer) {
    return transfer->rounded_p ? transfer->rounded_p : transfer->p;
}

static inline weft_matrix *weft_cycle_r(const weft_grid_transfer *transfer) {
    return transfer->rounded_r ? transfer->rounded_r : transfer->r;
}

weft_status weft_prepare_null_space(weft_hierarchy *hierarchy);
weft_status weft_remove_null_space(const weft_hierarchy *hierarchy, void *z);

#endif
