/* What the two shapes of a submatrix share. */
#ifndef WEFT_SPARSE_SUBMATRIX_H
#define WEFT_SPARSE_SUBMATRIX_H

#include "sparse/operations/entries.h"
WEFT_EMBED("sparse/operations/submatrix.h")

/* A choice of `count` indices below `size`. `places` gives each index's place in it, or `count`. */
typedef struct {
    const int32_t *list;
    int32_t *places;
    int64_t count, size;
} index_choice;

WEFT_INLINE int64_t chosen(index_choice choice, int64_t i) {
    return choice.list ? choice.list[i] : i;
}

#if WEFT_HOST
#include <weft/matrix.h>

/* Builds C for choices that have been checked. */
weft_status weft_submatrix_cpu(const weft_matrix *a, index_choice rows, index_choice cols,
                               weft_csr *c);
#endif

#endif
