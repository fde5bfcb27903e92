#include "algorithms/sort/sort.h"

#define TEMPLATE "algorithms/sort/chunk_kernels.h"
#include "algorithms/sort/each_pair.h"

weft_status weft_sort_chunks(const weft_sort_job *job) {
    return BY_PAIR(sort_by_chunks, job);
}
