/* Linear systems for the solvers' tests. b and x are in host memory. */
#ifndef TEST_SYSTEMS_H
#define TEST_SYSTEMS_H

#include "support/matrices.h"

typedef struct {
    weft_matrix *matrix;
    weft_solver *solver;
} test_system;

test_system open_system(const weft_host_csr *a, weft_options options);
void close_system(test_system system);

/* ||b - A x|| / ||b||, in serial code. */
double true_residual(const weft_host_csr *a, const void *b, const void *x);

/* Sets up, solves and cleans up. */
weft_status solve_system(const weft_host_csr *a, weft_options options, const void *b, void *x,
                         weft_report *report);

/* The same, and checks that it converges to the residual that it reports. */
weft_report check_solves(const weft_host_csr *a, weft_options options, const void *b);

/* Multiplies entry (i, j) by exp(I (i - j)), which keeps the eigenvalues and makes it truly
 * complex. */
void twist(const weft_host_csr *a);

/* [a b; c d] */
weft_host_csr two_by_two(const double values[4]);

#endif
