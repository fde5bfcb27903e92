/* Solves with incomplete factors L U. One CSR holds both, without L's diagonal of ones. */
#ifndef WEFT_SOLVERS_PRECOND_FACTORS_H
#define WEFT_SOLVERS_PRECOND_FACTORS_H

#include "solvers/precond/sweep.h"

/* Clear one before its first use. It may be freed in any state. */
typedef struct {
    weft_sweep lower, upper;
    int64_t sweeps; /* Jacobi sweeps for each triangle; 0 for exact solves */
    void *work[2];
} weft_factors;

/* The symbolic half. `lower` has its levels if the solves are exact, or if `lower_levels`. */
weft_status weft_factors_build(const weft_preconditioner *self, const weft_csr *lu,
                               bool lower_levels, weft_factors *factors);

/* The numeric half. It refuses factors whose solves overflow. */
weft_status weft_factors_fill(const weft_preconditioner *self, const weft_csr *lu,
                              const weft_factors *factors);
weft_status weft_refuse_unstable(const weft_preconditioner *self);

/* z = U^-1 L^-1 r. z may be r. */
weft_status weft_factors_solve(const weft_factors *factors, const void *r, void *z);

void weft_factors_describe(const weft_preconditioner *self, const weft_factors *factors,
                           int64_t replaced_pivots, char *text, size_t capacity);
void weft_factors_free(weft_queue *queue, weft_factors *factors);

/* The pattern of ILU(level), with the whole diagonal, and with A^T's too if `symmetric`. */
weft_status weft_fill_pattern(const weft_matrix *a, bool symmetric, int level,
                              weft_matrix **pattern);

#endif
