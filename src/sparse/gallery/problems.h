/* The gallery's generators. Each takes a size that has been checked, the points whose rows are
 * wanted, and a cleared matrix, which the caller frees on failure. */
#ifndef WEFT_SPARSE_GALLERY_PROBLEMS_H
#define WEFT_SPARSE_GALLERY_PROBLEMS_H

#include "sparse/host_assembly.h"

typedef weft_status weft_generator(int n, weft_range_of_rows share, weft_host_csr *out);

weft_generator weft_make_poisson7, weft_make_poisson27, weft_make_porous7, weft_make_convect7,
    weft_make_elastic, weft_make_cloud, weft_make_powerlaw;

WEFT_BEGIN_API /* for libweft_mpi */

/* One of `parts` shares of weft_gallery's rows, which starts at row `*first`. */
weft_status weft_gallery_part(const char *name, int64_t size, int part, int parts,
                              weft_host_csr *out, int64_t *first);

WEFT_END_API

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
