/* Algorithms on whole arrays in a device's memory. None waits unless it returns something to the
 * host, all can be recorded in a graph, and results have the same bits on every run. */
#ifndef WEFT_ALGORITHMS_H
#define WEFT_ALGORITHMS_H

#include <weft/memory.h>

WEFT_BEGIN_API

typedef enum {
    WEFT_INT32,
    WEFT_UINT32,
    WEFT_INT64,
    WEFT_UINT64,
    WEFT_FLOAT,
    WEFT_DOUBLE
} weft_type;

/* Sets each of `n` elements of `size` bytes to the host's `*value`, which is read at once. */
weft_status weft_fill(weft_queue *queue, void *array, const void *value, size_t size, int64_t n);

/* out[i] is the sum of in[0..i), or of in[0..i]. `out` may be `in`. Integers wrap around. */
weft_status weft_exclusive_scan(weft_queue *queue, weft_type type, const void *in, void *out,
                                int64_t n);
weft_status weft_inclusive_scan(weft_queue *queue, weft_type type, const void *in, void *out,
                                int64_t n);

/* Sorts into ascending order; for floating types that is IEEE 754's total order. */
weft_status weft_sort(weft_queue *queue, weft_type type, void *keys, int64_t n);

/* Also moves a value of `value_size` bytes with each key. Equal keys keep their order. */
weft_status weft_sort_by_key(weft_queue *queue, weft_type key_type, void *keys, void *values,
                             size_t value_size, int64_t n);

/* The same in fewer passes, for integer keys from 0 to 2^key_bits - 1. */
weft_status weft_sort_by_key_bits(weft_queue *queue, weft_type key_type, void *keys, void *values,
                                  size_t value_size, int64_t n, int key_bits);

WEFT_END_API

#endif
