/* The allocations that bench/heap.c and its peer both make. */
#ifndef BENCH_HEAP_SIZES_H
#define BENCH_HEAP_SIZES_H

#include <stdint.h>

static inline uint32_t mixed(int64_t i) {
    const uint32_t x = (uint32_t)i * 0x9E3779B1U;
    return (x ^ x >> 15) * 0x85EBCA77U;
}

/* From 16 to 256, in no order. */
static inline uint32_t request_bytes(int64_t i) {
    return 16 + (mixed(i) >> 8) % 241;
}

/* Every item for a stride of 1, and about half of them, scattered, for 2. */
static inline int is_chosen(int64_t i, int stride) {
    return stride == 1 || mixed(~i) >> 31;
}

#endif
