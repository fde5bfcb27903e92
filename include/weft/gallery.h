/* Model problems of any size, for tests and benchmarks. */
#ifndef WEFT_GALLERY_H
#define WEFT_GALLERY_H

#include <weft/host_matrix.h>

WEFT_BEGIN_API

/* Makes a WEFT_F64 matrix on size^3 points. All but convect7 are symmetric positive definite.
 *
 *   poisson7   the 7-point Laplacian
 *   poisson27  the 27-point operator of HPCG
 *   porous7    flow through rock whose permeability spans four decades
 *   convect7   upwind convection-diffusion in a swirling flow
 *   elastic    linear elasticity, 3 unknowns a point
 *   cloud      diffusion among random points, each joined to its 12 nearest
 *   powerlaw   a graph Laplacian with a few very long rows and no locality; singular below size 6
 *
 * Free it with weft_host_csr_free. On failure `out` is cleared. */
weft_status weft_gallery(const char *name, int64_t size, weft_host_csr *out);

/* The name of problem `index`, counted from 0, or NULL past the last. */
const char *weft_gallery_name(int index);

WEFT_END_API

#endif
