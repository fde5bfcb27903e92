/* Multicoloured Gauss-Seidel as a smoother. Ghost columns are read as they stand: exchanging them
 * is the caller's job. A row whose diagonal entry is 0 is taken to have the solution 0. */
#ifndef WEFT_SOLVERS_PRECOND_GAUSS_SEIDEL_H
#define WEFT_SOLVERS_PRECOND_GAUSS_SEIDEL_H

#include "sparse/matrix.h"

typedef struct weft_gauss_seidel weft_gauss_seidel;

/* It keeps a copy of the entries, in the order of their colours. `relaxation` is in (0, 2). */
weft_status weft_gauss_seidel_create(const weft_matrix *matrix, double relaxation,
                                     weft_gauss_seidel **made);

/* Takes new values on the same pattern. */
weft_status weft_gauss_seidel_refresh(weft_gauss_seidel *smoother, const weft_matrix *matrix);

/* One sweep in place on the device array x. Backward is the adjoint of forward. It only launches
 * kernels. */
weft_status weft_gauss_seidel_sweep(const weft_gauss_seidel *smoother, bool backward, const void *b,
                                    void *x);

/* NULL is accepted. */
void weft_gauss_seidel_destroy(weft_gauss_seidel *smoother);

#endif
