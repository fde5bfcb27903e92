#include "sparse/gallery/stencil.h"

#include <stdlib.h>

/* The neighbours of a point that lie on the grid. */
typedef struct {
    int count;
    int slot[WEFT_STENCIL_CUBE];  /* position in the stencil */
    int shift[WEFT_STENCIL_CUBE]; /* difference in number from the centre */
} neighbours;

static bool on_grid(int coordinate, int n) {
    return coordinate >= 0 && coordinate < n;
}

static void find_neighbours(const weft_stencil *stencil, weft_grid_point at, neighbours *found) {
    const int n = stencil->n;
    found->count = 0;
    for (int cube = 0, slot = 0; cube < WEFT_STENCIL_CUBE; cube++) {
        const int dz = cube / 9 - 1, dy = cube / 3 % 3 - 1, dx = cube % 3 - 1;
        if (stencil->points == WEFT_STENCIL_FACES && abs(dz) + abs(dy) + abs(dx) > 1)
            continue;
        if (on_grid(at.z + dz, n) && on_grid(at.y + dy, n) && on_grid(at.x + dx, n)) {
            found->slot[found->count] = slot;
            found->shift[found->count++] = (dz * n + dy) * n + dx;
        }
        slot++;
    }
}

static void fill_point(const weft_stencil *stencil, weft_grid_point at, int point,
                       const neighbours *near, weft_host_csr *out) {
    double blocks[WEFT_STENCIL_CUBE * WEFT_STENCIL_MAX_BLOCK * WEFT_STENCIL_MAX_BLOCK];
    stencil->coefficients(stencil, at, blocks);
    const int block = stencil->block;
    double *values = out->values;
    for (int i = 0; i < block; i++) {
        const int64_t start = out->offsets[(point - stencil->share.first) * block + i];
        for (int j = 0; j < block; j++)
            for (int k = 0; k < near->count; k++) {
                const int64_t entry = start + (k * block + j);
                out->columns[entry] = (point + near->shift[k]) * block + j;
                values[entry] = blocks[(near->slot[k] * block + i) * block + j];
            }
    }
}

/* Fills the rows of every point or, before there is room for them, notes their lengths. */
static void sweep_grid(const weft_stencil *stencil, bool fill, weft_host_csr *out) {
    const int n = stencil->n, block = stencil->block;
    const int first = (int)stencil->share.first, end = (int)stencil->share.end;
#pragma omp parallel for if (out->rows > WEFT_HOST_PARALLEL_ITEMS)
    for (int line = first / n; line < (end + n - 1) / n; line++) {
        neighbours near = {0};
        for (int x = 0; x < n; x++) {
            const weft_grid_point at = {line / n, line % n, x};
            const int point = line * n + x;
            if (x <= 1 || x == n - 1) /* the points between have the same neighbours */
                find_neighbours(stencil, at, &near);
            if (point < first || point >= end)
                continue;
            if (fill)
                fill_point(stencil, at, point, &near, out);
            else
                for (int i = 1; i <= block; i++)
                    out->offsets[(point - first) * block + i] = (int64_t)near.count * block;
        }
    }
}

weft_status weft_stencil_matrix(const weft_stencil *stencil, weft_host_csr *out) {
    out->rows = (stencil->share.end - stencil->share.first) * stencil->block;
    out->cols = (int64_t)stencil->n * stencil->n * stencil->n * stencil->block;
    out->scalar = WEFT_F64;
    out->offsets = weft_host_resize(NULL, out->rows + 1, sizeof *out->offsets);
    if (!out->offsets)
        return WEFT_OUT_OF_MEMORY;
    sweep_grid(stencil, false, out);
    weft_host_lengths_to_offsets(out->offsets, out->rows);
    WEFT_TRY(weft_host_csr_reserve(out, out->offsets[out->rows]));
    sweep_grid(stencil, true, out);
    return WEFT_OK;
}
