#ifndef BENCH_PEERS_PATTERNS_H
#define BENCH_PEERS_PATTERNS_H

#include <stdint.h>

void openmp_triad(int64_t n, double *a, const double *b, const double *c);
double openmp_sum(int64_t n, const double *x);
double openmp_sum3(int64_t n, const double *x);
void openmp_stencil(int64_t n, const double *u, double *v);

#endif
