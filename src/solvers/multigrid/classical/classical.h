/* Classical coarsening:
 * some rows become the coarse points, and the others interpolate from them. */
#ifndef WEFT_MULTIGRID_CLASSICAL_H
#define WEFT_MULTIGRID_CLASSICAL_H

#include "sparse/operations/operations.h"

typedef struct {
    double strength;     /* a strong coupling exceeds this share of its row's largest */
    int32_t max_entries; /* in a row of P; 0 keeps all */
    bool direct;         /* interpolation from neighbours alone, instead of extended+i */
    bool aggressive;     /* coarsens twice, with multipass interpolation */
} weft_classical_plan;

/* P has a's rows, ascending columns, 64-bit offsets and base 0. The caller frees *p even on
 * failure. Its weights are real: those of a complex matrix come from the sizes of the entries.
 * Ghost columns are weak. A row with a zero or strongly dominant diagonal is left to the smoother,
 * and is empty. */
weft_status weft_classical_prolongator(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                       const weft_classical_plan *plan, weft_csr *p);

#endif
