/* Making a host CSR matrix from entries in any order. No result depends on the thread count. */
#ifndef WEFT_SPARSE_HOST_ASSEMBLY_H
#define WEFT_SPARSE_HOST_ASSEMBLY_H

#include "sparse/host_arrays.h"

/* What an entry off the diagonal says about its mirror image. */
typedef enum {
    WEFT_MIRROR_NONE,
    WEFT_MIRROR_SAME,
    WEFT_MIRROR_NEGATED,
    WEFT_MIRROR_CONJUGATED
} weft_mirror;

/* 0-based entries whose indices are known to be in range. */
typedef struct {
    int64_t rows, cols, count;
    weft_scalar scalar; /* WEFT_F64 or WEFT_C128 */
    weft_mirror mirror;
    int32_t *row, *column;
    double *values; /* NULL for a bare pattern, which gives a matrix without values */
} weft_host_triplets;

/* The real (`part` 0) or imaginary part of the mirror image of an entry with that part `number`. */
static inline double weft_mirrored(weft_mirror mirror, int part, double number) {
    const bool flip = mirror == WEFT_MIRROR_NEGATED || (mirror == WEFT_MIRROR_CONJUGATED && part);
    return flip ? -number : number;
}

/* Gives the list room for `count` values, and perhaps for their indices. */
weft_status weft_host_triplets_reserve(weft_host_triplets *entries, int64_t count,
                                       bool with_indices);

WEFT_BEGIN_API /* for libweft_mpi */

void weft_host_triplets_free(weft_host_triplets *triplets);

/* Sums duplicates in the order given. Frees the triplets, whether it succeeds or not. */
weft_status weft_host_assemble(weft_host_triplets *triplets, weft_host_csr *out);

WEFT_END_API

/* Sorts each row of a double-precision matrix, and sums its duplicates in the order given. A sum
 * that overflows is refused. */
weft_status weft_host_csr_sort(weft_host_csr *matrix);

#endif
