/* Linear elasticity with trilinear cubes of random stiffness, held one cell past the face x = 0:
 *     K[a,i; b,j] = integral of lambda d_i N_a d_j N_b + mu d_j N_a d_i N_b
 *                               + mu delta_ij grad N_a . grad N_b
 * Axes are in (z, y, x) order, and so are the bits of a corner's number. */
#include "sparse/gallery/stencil.h"

#include <math.h>
#include <string.h>

enum { CORNERS = 8, AXES = 3, BLOCK = AXES * AXES };

static const double poisson_ratio = 0.3;

static int side_of(int corner, int axis) {
    return corner >> (AXES - 1 - axis) & 1;
}

/* The gradient of a corner's shape function at the Gauss point nearest to corner `gauss`. */
static void shape_gradient(int corner, int gauss, double *gradient) {
    for (int along = 0; along < AXES; along++) {
        gradient[along] = 2 * side_of(corner, along) - 1;
        for (int axis = 0; axis < AXES; axis++) {
            const bool near = side_of(corner, axis) == side_of(gauss, axis);
            if (axis != along)
                gradient[along] *= 0.5 + (near ? 1 : -1) / sqrt(12);
        }
    }
}

/* The block that couples corners a and b of a unit cube with Young's modulus 1. */
static void corner_stiffness(int a, int b, double *block) {
    const double lambda = poisson_ratio / ((1 + poisson_ratio) * (1 - 2 * poisson_ratio));
    const double mu = 1 / (2 * (1 + poisson_ratio));
    memset(block, 0, BLOCK * sizeof *block);
    for (int gauss = 0; gauss < CORNERS; gauss++) {
        double u[AXES], v[AXES];
        shape_gradient(a, gauss, u);
        shape_gradient(b, gauss, v);
        const double dot = u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
        for (int i = 0; i < AXES; i++)
            for (int j = 0; j < AXES; j++)
                block[i * AXES + j] +=
                    (lambda * (u[i] * v[j]) + mu * (u[j] * v[i]) + (i == j ? mu * dot : 0)) /
                    CORNERS;
    }
}

/* Cell (z, y, x) has the point (z, y, x) as its last corner. */
static double cell_modulus(int n, int z, int y, int x) {
    if (z == 0 || z == n || y == 0 || y == n || x == n)
        return 0;
    return 1 + weft_gallery_uniform((z * (n + 1) + y) * (n + 1) + x, WEFT_STREAM_MODULUS);
}

static void elastic(const weft_stencil *stencil, weft_grid_point at, double *blocks) {
    memset(blocks, 0, sizeof *blocks * WEFT_STENCIL_CUBE * BLOCK);
    const double *stiffness = stencil->data;
    for (int a = 0; a < CORNERS; a++) {
        const double modulus = cell_modulus(stencil->n, at.z + 1 - side_of(a, 0),
                                            at.y + 1 - side_of(a, 1), at.x + 1 - side_of(a, 2));
        for (int b = 0; b < CORNERS; b++) {
            int slot = 0;
            for (int axis = 0; axis < AXES; axis++)
                slot = 3 * slot + 1 + side_of(b, axis) - side_of(a, axis);
            for (int k = 0; k < BLOCK; k++)
                blocks[slot * BLOCK + k] += modulus * *stiffness++;
        }
    }
}

weft_status weft_make_elastic(int n, weft_range_of_rows share, weft_host_csr *out) {
    double stiffness[CORNERS * CORNERS * BLOCK], *block = stiffness;
    for (int a = 0; a < CORNERS; a++)
        for (int b = 0; b < CORNERS; b++, block += BLOCK)
            corner_stiffness(a, b, block);
    return weft_stencil_matrix(
        &(weft_stencil){n, WEFT_STENCIL_CUBE, AXES, elastic, stiffness, share}, out);
}
