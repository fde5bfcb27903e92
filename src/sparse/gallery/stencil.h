/* Matrices on a grid of n^3 points, numbered with x fastest. */
#ifndef WEFT_SPARSE_GALLERY_STENCIL_H
#define WEFT_SPARSE_GALLERY_STENCIL_H

#include "sparse/gallery/problems.h"

enum { WEFT_STENCIL_FACES = 7, WEFT_STENCIL_CUBE = 27, WEFT_STENCIL_MAX_BLOCK = 3 };

typedef struct {
    int z, y, x;
} weft_grid_point;

typedef struct weft_stencil weft_stencil;
struct weft_stencil {
    int n;
    int points; /* WEFT_STENCIL_FACES or WEFT_STENCIL_CUBE, the centre included */
    int block;  /* unknowns at each point */
    /* Gives a row-major block for each neighbour, on the grid or off it, in (z, y, x) order. */
    void (*coefficients)(const weft_stencil *stencil, weft_grid_point at, double *blocks);
    const double *data;
    weft_range_of_rows share; /* the points to make rows for */
};

/* Neighbours off the grid are dropped. */
weft_status weft_stencil_matrix(const weft_stencil *stencil, weft_host_csr *out);

#endif
