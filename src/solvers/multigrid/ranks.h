/* What multigrid needs across ranks. On one rank it is all clear, and the calls do nothing more. */
#ifndef WEFT_MULTIGRID_RANKS_H
#define WEFT_MULTIGRID_RANKS_H

#include "solvers/multigrid/graph.h"
#include "sparse/ranks.h"

/* A transfer's coarse side. */
typedef struct {
    weft_space *cols;         /* of the prolongator, and the restriction's rows */
    weft_space *wide;         /* the same with the columns of the prolongator's ghost rows */
    weft_csr all_p, unfolded; /* with ghost rows: P, and R A P */
    void *vector;             /* with room for `cols` */

    /* If the next level is on fewer ranks: the way there, and its matrix as it was made. */
    int group;
    weft_space *route;
    weft_matrix *spread;
} weft_crossing;

void weft_free_crossing(weft_queue *queue, weft_crossing *crossing);

/* Readies a tentative prolongator for smoothing: it and the optional `reach` gain their ghosts'.
 * Each of its columns will stand for `block`. */
weft_status weft_reach_across(weft_space *space, weft_scalar scalar, rough_real *reach,
                              weft_csr *tentative, int block, weft_crossing *crossing);

/* What the transfer reads and writes in place of one of the next level's vectors. */
static inline void *weft_near_side(const weft_crossing *crossing, void *coarse) {
    return crossing->vector ? crossing->vector : coarse;
}

/* From there to that vector, and back with the ghosts. An element has `size` bytes. */
weft_status weft_hand_down(const weft_crossing *crossing, size_t size, void *coarse);
weft_status weft_hand_up(const weft_crossing *crossing, size_t size, const void *coarse);

#endif
