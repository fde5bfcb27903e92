/* Walking the same row of two matrices together. */
#ifndef WEFT_SPARSE_MERGE_H
#define WEFT_SPARSE_MERGE_H

#include "sparse/operations/entries.h"
WEFT_EMBED("sparse/operations/merge.h")

typedef struct {
    int64_t a, a_end, b, b_end; /* the entries that are left */
    int64_t in_a, in_b;         /* each matrix's entry in the present column, or -1 */
    int32_t column;
} row_pair;

WEFT_INLINE row_pair start_pair(weft_csr a, weft_csr b, int64_t row) {
    const row_pair pair = {weft_csr_start(a, row),
                           weft_csr_start(a, row + 1),
                           weft_csr_start(b, row),
                           weft_csr_start(b, row + 1),
                           -1,
                           -1,
                           0};
    return pair;
}

/* Moves to the next column that either row has. False if there is none. */
WEFT_INLINE bool next_column(weft_csr a, weft_csr b, row_pair *pair) {
    const int32_t of_a = pair->a < pair->a_end ? weft_csr_column(a, pair->a) : INT32_MAX;
    const int32_t of_b = pair->b < pair->b_end ? weft_csr_column(b, pair->b) : INT32_MAX;
    pair->in_a = pair->in_b = -1;
    if (of_a < of_b)
        pair->column = of_a, pair->in_a = pair->a++;
    else if (of_b < of_a)
        pair->column = of_b, pair->in_b = pair->b++;
    else if (of_a < INT32_MAX)
        pair->column = of_a, pair->in_a = pair->a++, pair->in_b = pair->b++;
    else
        return false;
    return true;
}

#endif
