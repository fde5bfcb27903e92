/* The work of bench/heap.c with the C library's malloc and free. */
#ifndef BENCH_PEERS_HEAP_H
#define BENCH_PEERS_HEAP_H

#include <stdint.h>

void peer_allocate(int64_t n, int stride, int32_t **blocks);
void peer_free(int64_t n, int stride, int32_t **blocks);

#endif
