/* Sweeps x = D^-1 (b - N x), where N is a strict triangle or all that is off the diagonal. They are
 * the triangular solves, their Jacobi approximations, and Gauss-Seidel. */
#ifndef WEFT_SOLVERS_PRECOND_SWEEP_H
#define WEFT_SOLVERS_PRECOND_SWEEP_H

#include "solvers/precond/kinds.h"
#include "solvers/precond/schedule.h"

typedef struct {
    sweep_launch forward;
    row_group last;
} sweep_stage;

/* Clear one before its first use. It may be freed in any state. */
typedef struct {
    weft_queue *queue;
    weft_scalar scalar;
    sweep_part part;
    sweep_rows rows;
    int32_t group_count;
    row_group *groups; /* on the device */
    WEFT_ARRAY(sweep_stage) stages;
} weft_sweep;

/* The symbolic half, for a CSR with the type and queue of `model`. `keys`, on the device, gives
 * each row's group, from 0 to `count` - 1 with none empty. Without keys the rows are taken one by
 * one. A lower triangle has a diagonal of ones. */
weft_status weft_sweep_build(const weft_matrix *model, const weft_csr *a, sweep_part part,
                             const int32_t *keys, int32_t count, weft_sweep *sweep);

/* The same with a triangle's levels as keys, where that is quicker than taking rows one by one. */
weft_status weft_sweep_build_by_levels(const weft_matrix *model, const weft_csr *a, sweep_part part,
                                       weft_sweep *sweep);

/* The numeric half. A row whose diagonal entry has no reciprocal gives 0. */
weft_status weft_sweep_fill(const weft_sweep *sweep, const weft_csr *a);

/* Goes through the groups in order, or backward. `from` must be `to`. */
weft_status weft_sweep_run(const weft_sweep *sweep, bool backward, sweep_vectors vectors);

/* Does all rows at once. `from` must not be `to`. */
weft_status weft_sweep_at_once(const weft_sweep *sweep, sweep_vectors vectors);
sweep_launch weft_launch_at_once(const weft_sweep *sweep);

/* The teams of a launch. Those of a CPU have one lane. */
weft_domain weft_sweep_teams(const weft_sweep *sweep, const sweep_launch *launch);

void weft_sweep_free(weft_sweep *sweep);

#endif
