/* The host's side of the radix sort's two shapes. */
#ifndef WEFT_ALGORITHMS_SORT_H
#define WEFT_ALGORITHMS_SORT_H

#include "algorithms/front.h"
#include "algorithms/sort/radix.h"

WEFT_EMBED("algorithms/sort/radix.h")

/* Pass p moves the pairs from side p % 2 to the other. */
typedef struct {
    weft_queue *queue;
    void *keys[2], *values[2];
    int key_size, value_size;
    int64_t n;
    key_order order;
} weft_sort_job;

/* Each runs all of a job's passes: on a CPU, and on a wide device. */
weft_status weft_sort_chunks(const weft_sort_job *job);
weft_status weft_sort_tiles(const weft_sort_job *job);

/* Calls the instance of `f` that each_pair.h made for the job. */
#define BY_PAIR(f, job) \
    ((job)->key_size == 4 ? BY_VALUE(f##_uint32_t, job) : BY_VALUE(f##_uint64_t, job))
#define BY_VALUE(f, job) \
    ((job)->value_size == 0 ? f##_0(job) : (job)->value_size == 4 ? f##_4(job) : f##_8(job))

#endif
