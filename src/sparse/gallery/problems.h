/* The gallery's generators. Each takes a size that has been checked and a cleared matrix, which the
 * caller frees on failure. */
#ifndef WEFT_SPARSE_GALLERY_PROBLEMS_H
#define WEFT_SPARSE_GALLERY_PROBLEMS_H

#include "sparse/host_assembly.h"

typedef weft_status weft_generator(int n, weft_host_csr *out);

weft_generator weft_make_poisson7, weft_make_poisson27, weft_make_porous7, weft_make_convect7,
    weft_make_elastic, weft_make_cloud, weft_make_powerlaw;

/* Independent sequences of random numbers. */
typedef enum {
    WEFT_STREAM_ROCK = 1,
    WEFT_STREAM_GRAIN,
    WEFT_STREAM_MODULUS,
    WEFT_STREAM_POINT,
    WEFT_STREAM_LABEL,
    WEFT_STREAM_TARGET,
    WEFT_STREAM_WEIGHT,
    WEFT_STREAM_GROUND
} weft_gallery_stream;

/* A value in [0, 1): the output of splitmix64 for the state index + stream * 2^40. */
static inline double weft_gallery_uniform(int64_t index, weft_gallery_stream stream) {
    uint64_t z = (uint64_t)index + ((uint64_t)stream << 40) + 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return (double)(int64_t)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

#endif
