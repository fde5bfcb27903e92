/* ILU(0) as plain serial loops, on a CSR with 32-bit offsets and the whole diagonal. */
#ifndef BENCH_PEERS_PRECONDITIONERS_H
#define BENCH_PEERS_PRECONDITIONERS_H

#include <stdint.h>

typedef struct {
    int32_t rows;
    int32_t *offsets, *columns, *diagonal;
    double *values; /* A's, and then the factors' with the pivots' reciprocals */
} plain_factors;

/* `places` has an element for each row, and they are all 0 before and after. */
void plain_ilu(plain_factors f, int32_t *places);
void plain_solve(plain_factors f, const double *r, double *z);

#endif
