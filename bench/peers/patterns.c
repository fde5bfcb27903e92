/* The loops of ../patterns.c in plain OpenMP. The sums are allowed to vectorise. */
#include "patterns.h"

void openmp_triad(int64_t n, double *a, const double *b, const double *c) {
#pragma omp parallel for
    for (int64_t i = 0; i < n; ++i)
        a[i] = b[i] + 3 * c[i];
}

double openmp_sum(int64_t n, const double *x) {
    double total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < n; ++i)
        total += x[i];
    return total;
}

double openmp_sum3(int64_t n, const double *x) {
    double total = 0;
#pragma omp parallel for collapse(2) reduction(+ : total)
    for (int64_t k = 0; k < n; ++k)
        for (int64_t j = 0; j < n; ++j) {
#pragma omp simd reduction(+ : total)
            for (int64_t i = 0; i < n; ++i)
                total += x[(k * n + j) * n + i];
        }
    return total;
}

void openmp_stencil(int64_t n, const double *u, double *v) {
#pragma omp parallel for collapse(2)
    for (int64_t k = 1; k < n - 1; ++k)
        for (int64_t j = 1; j < n - 1; ++j)
            for (int64_t i = 1; i < n - 1; ++i) {
                const int64_t c = (k * n + j) * n + i;
                v[c] = u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - n * n] + u[c + n * n] -
                       6 * u[c];
            }
}
