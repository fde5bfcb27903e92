/* The algorithms as they are usually written in plain OpenMP. */
#ifndef BENCH_PEERS_ALGORITHMS_H
#define BENCH_PEERS_ALGORITHMS_H

#include <stdint.h>

void peer_scan(const double *in, double *out, int64_t n);
void peer_sort(uint32_t *keys, uint32_t *spare, int64_t n);
int64_t peer_select(const double *in, const uint8_t *flags, double *out, int64_t n);
void peer_histogram(const uint32_t *values, int64_t n, int64_t *counts, int64_t bins);

#endif
