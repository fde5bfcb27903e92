/* Scalar problems on a grid. In each, the centre balances all neighbours, also those off the grid,
 * which holds the solution at 0 there. */
#include "sparse/gallery/stencil.h"

#include <math.h>
#include <stdlib.h>

enum { ROCK_SIDE = 8 };

static void balance_centre(double *values, int points) {
    double sum = 0;
    for (int k = 0; k < points; k++)
        if (k != points / 2)
            sum += values[k];
    values[points / 2] = -sum;
}

static void poisson(const weft_stencil *stencil, weft_grid_point at, double *values) {
    (void)at;
    for (int k = 0; k < stencil->points; k++)
        values[k] = -1;
    values[stencil->points / 2] = stencil->points - 1;
}

weft_status weft_make_poisson7(int n, weft_range_of_rows share, weft_host_csr *out) {
    return weft_stencil_matrix(&(weft_stencil){n, WEFT_STENCIL_FACES, 1, poisson, NULL, share},
                               out);
}

weft_status weft_make_poisson27(int n, weft_range_of_rows share, weft_host_csr *out) {
    return weft_stencil_matrix(&(weft_stencil){n, WEFT_STENCIL_CUBE, 1, poisson, NULL, share}, out);
}

/* The grid line at which the permeabilities start: a plane before the share's first. */
static int first_line(int n, weft_range_of_rows share) {
    const int line = (int)share.first / n;
    return line > n ? line - n : 0;
}

/* Each face conducts with the harmonic mean of the permeabilities on its two sides. */
static void porous(const weft_stencil *stencil, weft_grid_point at, double *values) {
    const int n = stencil->n;
    const double *here =
        &stencil->data[(at.z * n + at.y - first_line(n, stencil->share)) * n + at.x];
    const int shifts[WEFT_STENCIL_FACES] = {
        at.z > 0 ? -n * n : 0, at.y > 0 ? -n : 0,    at.x > 0 ? -1 : 0,       0,
        at.x < n - 1 ? 1 : 0,  at.y < n - 1 ? n : 0, at.z < n - 1 ? n * n : 0};
    for (int k = 0; k < WEFT_STENCIL_FACES; k++)
        values[k] = -2 * (*here * here[shifts[k]]) / (*here + here[shifts[k]]);
    balance_centre(values, WEFT_STENCIL_FACES);
}

weft_status weft_make_porous7(int n, weft_range_of_rows share, weft_host_csr *out) {
    const int first = first_line(n, share), past = (int)(share.end / n) + n + 1;
    const int end = past < n * n ? past : n * n, points = (end - first) * n;
    double *permeability = weft_host_resize(NULL, points, sizeof *permeability);
    if (!permeability)
        return WEFT_OUT_OF_MEMORY;
#pragma omp parallel for if (points > WEFT_HOST_PARALLEL_ITEMS)
    for (int line = first; line < end; line++) {
        const int first_rock = (line / n / ROCK_SIDE * n + line % n / ROCK_SIDE) * n;
        double rock = 0;
        for (int x = 0; x < n; x++) {
            const int point = line * n + x;
            if (x % ROCK_SIDE == 0)
                rock = pow(
                    10, 4 * weft_gallery_uniform(first_rock + x / ROCK_SIDE, WEFT_STREAM_ROCK) - 2);
            permeability[point - first * n] =
                rock * (1 + 0.5 * weft_gallery_uniform(point, WEFT_STREAM_GRAIN));
        }
    }
    const weft_status status = weft_stencil_matrix(
        &(weft_stencil){n, WEFT_STENCIL_FACES, 1, porous, permeability, share}, out);
    free(permeability);
    return status;
}

/* First-order upwinding: the wind adds to the neighbour that it blows from. */
static void convect(const weft_stencil *stencil, weft_grid_point at, double *values) {
    const double *sine = stencil->data, *cosine = sine + stencil->n;
    const double wind[3] = {
        0.5 * sine[at.z] * cosine[at.x + at.y + 1],
        -2 * cosine[at.x] * sine[at.y] * sine[at.z],
        2 * sine[at.x] * cosine[at.y] * sine[at.z],
    };
    for (int axis = 0; axis < 3; axis++) {
        values[axis] = -1 - (wind[axis] > 0 ? wind[axis] : 0);
        values[WEFT_STENCIL_FACES - 1 - axis] = -1 + (wind[axis] < 0 ? wind[axis] : 0);
    }
    balance_centre(values, WEFT_STENCIL_FACES);
}

weft_status weft_make_convect7(int n, weft_range_of_rows share, weft_host_csr *out) {
    double *waves = weft_host_resize(NULL, n, 3 * sizeof *waves); /* n sines, then 2n cosines */
    if (!waves)
        return WEFT_OUT_OF_MEMORY;
    const double step = M_PI / (n + 1);
    for (int i = 0; i < n; i++)
        waves[i] = sin((i + 1) * step);
    for (int i = 0; i < 2 * n; i++)
        waves[n + i] = cos((i + 1) * step);
    const weft_status status =
        weft_stencil_matrix(&(weft_stencil){n, WEFT_STENCIL_FACES, 1, convect, waves, share}, out);
    free(waves);
    return status;
}
