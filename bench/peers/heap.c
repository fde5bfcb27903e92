#include "heap.h"

#include "../heap_sizes.h"

#include <stdlib.h>

void peer_allocate(int64_t n, int stride, int32_t **blocks) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < n; ++i)
        if (is_chosen(i, stride) && (blocks[i] = malloc(request_bytes(i))))
            *blocks[i] = (int32_t)i;
}

void peer_free(int64_t n, int stride, int32_t **blocks) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < n; ++i)
        if (is_chosen(i, stride))
            free(blocks[i]);
}
