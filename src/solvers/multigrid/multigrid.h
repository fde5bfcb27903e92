/* What the rest of the solvers know of multigrid. */
#ifndef WEFT_SOLVERS_MULTIGRID_H
#define WEFT_SOLVERS_MULTIGRID_H

#include "solvers/preconditioner.h"

extern const weft_precond_kind weft_multigrid_kind;
extern const char *const weft_coarsening_names[];
extern const char *const weft_cycle_names[];
extern const char *const weft_smoother_names[];

typedef enum {
    WEFT_JACOBI_SUFFICES, /* the matrix is small, or its diagonal dominates */
    WEFT_IS_EXPANDER,     /* Jacobi is slow on the constant vector alone */
    WEFT_MULTIGRID_PAYS
} weft_outlook;

/* Whether multigrid is likely to be quicker than Jacobi,
 * on a matrix whose diagonal has one sign. */
weft_status weft_multigrid_pays(const weft_matrix *matrix, weft_outlook *outlook);

#endif
