/* Diffusion among n^3 random points of the unit cube, in Morton order. Each is joined to its 12
 * nearest with weight 1 / (0.1 + (n d)^2), and those within 1 / n of a wall are grounded. */
#include "sparse/gallery/graph.h"

#include <stdlib.h>

/* A point is the nearest to itself, which gives its row a diagonal entry. */
enum { AXES = 3, NEAREST = 12 + 1, MORTON_BITS = 10 };

/* In units of the mean spacing 1 / n. The first ball holds about 20 points. */
static const double first_radius = 1.7, radius_growth = 1.25;

typedef struct {
    int n;
    double (*points)[AXES];
    weft_host_csr cells; /* the points in each cell of an n^3 grid */
} point_cloud;

/* The nearest points seen so far, by ascending squared distance. */
typedef struct {
    int count;
    double squares[NEAREST];
    int32_t *points;
} shortlist;

static double random_coordinate(int64_t point, int axis) {
    return weft_gallery_uniform(AXES * point + axis, WEFT_STREAM_POINT);
}

static double morton_key(int64_t point) {
    uint32_t code = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const uint32_t cell = (uint32_t)(random_coordinate(point, axis) * (1 << MORTON_BITS));
        for (int bit = 0; bit < MORTON_BITS; bit++)
            code |= (cell >> bit & 1) << (AXES * bit + axis);
    }
    return (double)code / (1 << AXES * MORTON_BITS);
}

static int cell_along(double coordinate, int n) {
    const int cell = (int)(coordinate * n);
    return cell < 0 ? 0 : cell < n ? cell : n - 1;
}

static int32_t cell_of(int64_t point, const void *context) {
    const point_cloud *cloud = context;
    int32_t cell = 0;
    for (int axis = 0; axis < AXES; axis++)
        cell = cell * cloud->n + cell_along(cloud->points[point][axis], cloud->n);
    return cell;
}

static weft_status scatter_points(point_cloud *cloud, int32_t count) {
    cloud->points = weft_host_resize(NULL, count, sizeof *cloud->points);
    if (!cloud->points)
        return WEFT_OUT_OF_MEMORY;
    weft_host_csr order;
    WEFT_TRY(weft_graph_order(count, morton_key, &order));
#pragma omp parallel for if (count > WEFT_HOST_PARALLEL_ITEMS)
    for (int32_t point = 0; point < count; point++)
        for (int axis = 0; axis < AXES; axis++)
            cloud->points[point][axis] = random_coordinate(order.columns[point], axis);
    weft_host_csr_free(&order);
    return weft_graph_group(count, count, cell_of, cloud, &cloud->cells);
}

static double squared_distance(const double *a, const double *b) {
    const double d[AXES] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

static void offer(shortlist *best, int32_t point, double square) {
    if (best->count == NEAREST && square >= best->squares[NEAREST - 1])
        return;
    int slot = best->count < NEAREST ? best->count++ : NEAREST - 1;
    for (; slot > 0 && best->squares[slot - 1] > square; slot--) {
        best->squares[slot] = best->squares[slot - 1];
        best->points[slot] = best->points[slot - 1];
    }
    best->squares[slot] = square;
    best->points[slot] = point;
}

static void search_ball(const point_cloud *cloud, const double *centre, double radius,
                        shortlist *best) {
    const int n = cloud->n;
    int low[AXES], high[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        low[axis] = cell_along(centre[axis] - radius, n);
        high[axis] = cell_along(centre[axis] + radius, n);
    }
    best->count = 0;
    for (int i = low[0]; i <= high[0]; i++)
        for (int j = low[1]; j <= high[1]; j++) {
            const int64_t *line = cloud->cells.offsets + (int64_t)(i * n + j) * n;
            for (int64_t k = line[low[2]]; k < line[high[2] + 1]; k++) {
                const int32_t point = cloud->cells.columns[k];
                const double square = squared_distance(centre, cloud->points[point]);
                if (square < radius * radius)
                    offer(best, point, square);
            }
        }
}

static void join_nearest(const void *context, int32_t point, weft_host_triplets *edges,
                         int64_t slot) {
    const point_cloud *cloud = context;
    shortlist best = {.points = edges->column + slot};
    double radius = first_radius / cloud->n;
    while (best.count < NEAREST) {
        search_ball(cloud, cloud->points[point], radius, &best);
        radius *= radius_growth;
    }
    for (int k = 0; k < NEAREST; k++)
        edges->row[slot + k] = point;
}

static void weigh_row(const point_cloud *cloud, int32_t row, weft_host_csr *matrix) {
    const double *here = cloud->points[row], n = cloud->n;
    double *values = matrix->values;
    for (int64_t k = matrix->offsets[row]; k < matrix->offsets[row + 1]; k++)
        values[k] = -1 / (0.1 + n * n * squared_distance(here, cloud->points[matrix->columns[k]]));
    bool at_wall = false;
    for (int axis = 0; axis < AXES; axis++)
        at_wall |= here[axis] < 1 / n || 1 - here[axis] < 1 / n;
    weft_graph_balance_row(matrix, row, at_wall);
}

weft_status weft_make_cloud(int n, weft_range_of_rows share, weft_host_csr *out) {
    const int32_t count = n * n * n;
    point_cloud cloud = {.n = n};
    weft_status status = scatter_points(&cloud, count);
    if (!status)
        status = weft_graph_matrix(
            &(weft_graph_source){count, NEAREST, false, join_nearest, &cloud}, share, out);
    if (!status)
        status = weft_host_csr_reserve(out, out->offsets[count]);
    if (!status) {
#pragma omp parallel for if (count > WEFT_HOST_PARALLEL_ITEMS)
        for (int64_t row = share.first; row < share.end; row++)
            weigh_row(&cloud, (int32_t)row, out);
        weft_graph_keep_rows(out, share);
    }
    free(cloud.points);
    weft_host_csr_free(&cloud.cells);
    return status;
}
