/* heat_flow [RINGS [STEPS]]: a laser circles over an insulated disc. Writes heat_flow.ppm.
 *
 * dT/dt = div(k grad T) + q, with k = (1 + T) / 50, by linear triangles and backward Euler. As k
 * follows T, a kernel assembles new values at each step. Only the mesh and the picture are made on
 * the host. */
#include <weft/weft.h>
WEFT_MODULE(heat_flow)

typedef struct {
    double x, y;
} point;

typedef struct {
    point *nodes;
    int32_t *corners; /* three for each triangle, anticlockwise */
} mesh;

/* The side opposite a corner. Turned and over twice the area, it is that corner's gradient. */
WEFT_INLINE point side_of(mesh m, int64_t triangle, int corner) {
    const point from = m.nodes[m.corners[3 * triangle + (corner + 1) % 3]];
    const point to = m.nodes[m.corners[3 * triangle + (corner + 2) % 3]];
    return WEFT_LITERAL(point){to.x - from.x, to.y - from.y};
}

WEFT_INLINE double area_of(mesh m, int64_t triangle) {
    const point a = side_of(m, triangle, 0), b = side_of(m, triangle, 1);
    return (a.x * b.y - a.y * b.x) / 2;
}

/* Each triangle has nine entries. Weft sums those that share a place. */
WEFT_KERNEL(place_entries, (mesh, m), (int32_t *, rows), (int32_t *, columns), (double *, shares)) {
    WEFT_FOR(t) {
        weft_assert(area_of(m, t) > 0, "triangle {} is inside out", t);
        for (int k = 0; k < 9; ++k) {
            rows[9 * t + k] = m.corners[3 * t + k / 3];
            columns[9 * t + k] = m.corners[3 * t + k % 3];
        }
        for (int k = 0; k < 3; ++k)
            shares[3 * t + k] = area_of(m, t) / 3;
    }
}

/* Lumped mass over the time step, plus stiffness. */
WEFT_KERNEL(fill_entries, (mesh, m), (const double *, temperature), (double, dt),
            (double *, values)) {
    WEFT_FOR(t) {
        const int32_t *c = m.corners + 3 * t;
        const double mean = (temperature[c[0]] + temperature[c[1]] + temperature[c[2]]) / 3;
        const double conductivity = (1 + mean) / 50, area = area_of(m, t);
        for (int k = 0; k < 9; ++k) {
            const point a = side_of(m, t, k / 3), b = side_of(m, t, k % 3);
            values[9 * t + k] = conductivity * (a.x * b.x + a.y * b.y) / (4 * area) +
                                (k / 3 == k % 3 ? area / (3 * dt) : 0);
        }
    }
}

WEFT_KERNEL(load, (mesh, m), (const double *, mass), (const double *, temperature), (point, laser),
            (double, dt), (double *, b), WEFT_SUM(double, power)) {
    WEFT_FOR(i) {
        const double dx = m.nodes[i].x - laser.x, dy = m.nodes[i].y - laser.y;
        const double source = 60 * mass[i] * exp(-60 * (dx * dx + dy * dy));
        b[i] = mass[i] * temperature[i] / dt + source;
        weft_reduce_sum(power, source);
    }
}

WEFT_KERNEL(take_stock, (const double *, mass), (const double *, temperature),
            WEFT_SUM(double, heat), WEFT_MAX(double, peak)) {
    WEFT_FOR(i) {
        weft_reduce_sum(heat, mass[i] * temperature[i]);
        weft_reduce_max(peak, temperature[i]);
    }
}
WEFT_END_MODULE

#include "picture.h"

enum { PIXELS = 256 };
static const double turn = 6.283185307179586;

typedef struct {
    int64_t nodes, triangles;
    mesh host, device;
    weft_queue *queue;
    double *mass, *temperature, *b, *values, *on_host;
    weft_matrix *matrix;
    weft_assembly *assembly;
    weft_solver *solver;
} simulation;

/* Ring r has 6 r nodes, each a little out of place. */
static int32_t node_at(int ring, int place) {
    return ring ? 1 + 3 * ring * (ring - 1) + place % (6 * ring) : 0;
}

static void mesh_disc(mesh m, int rings) {
    int32_t *corner = m.corners;
    m.nodes[0] = (point){0, 0};
    for (int ring = 1; ring <= rings; ++ring) {
        const int outer = 6 * ring, inner = outer - 6;
        for (int i = 0; i < outer; ++i) {
            const double angle = turn * (i + 0.15 * sin(7.0 * i * ring)) / outer;
            const double radius = (ring + (ring < rings) * 0.15 * cos(5.0 * i * ring)) / rings;
            m.nodes[node_at(ring, i)] = (point){radius * cos(angle), radius * sin(angle)};
        }
        /* Each triangle moves on along the ring that is behind. */
        for (int in = 0, out = 0; in < inner || out < outer;) {
            *corner++ = node_at(ring - 1, in);
            *corner++ = node_at(ring, out);
            const bool outside = (2 * out + 1) * inner < (2 * in + 1) * outer;
            *corner++ = outside && out < outer ? node_at(ring, ++out) : node_at(ring - 1, ++in);
        }
    }
}

static weft_status make_arrays(simulation *s, int rings) {
    s->nodes = node_at(rings + 1, 0);
    s->triangles = 6 * (int64_t)rings * rings;
    WEFT_TRY(weft_new_pinned(s->queue, &s->host.nodes, s->nodes));
    WEFT_TRY(weft_new_pinned(s->queue, &s->host.corners, 3 * s->triangles));
    WEFT_TRY(weft_new_pinned(s->queue, &s->on_host, s->nodes));
    mesh_disc(s->host, rings);
    WEFT_TRY(weft_new_copy(s->queue, &s->device.nodes, s->host.nodes, s->nodes));
    WEFT_TRY(weft_new_copy(s->queue, &s->device.corners, s->host.corners, 3 * s->triangles));
    WEFT_TRY(weft_new_zeroed(s->queue, &s->mass, s->nodes));
    WEFT_TRY(weft_new_zeroed(s->queue, &s->temperature, s->nodes));
    WEFT_TRY(weft_new(s->queue, &s->b, s->nodes));
    return weft_new(s->queue, &s->values, 9 * s->triangles);
}

/* `indices` has room for the entries' rows and columns. */
static weft_status assemble(simulation *s, double dt, int32_t *indices) {
    const weft_domain triangles = weft_range(s->triangles);
    const int64_t count = 9 * s->triangles;
    WEFT_TRY(place_entries(s->queue, triangles, s->device, indices, indices + count, s->values));
    weft_scatter *to_nodes;
    WEFT_TRY(weft_scatter_create(s->queue, WEFT_INT32, s->device.corners, NULL, 3 * s->triangles,
                                 s->nodes, &to_nodes));
    const weft_status status = weft_scatter_add_typed(to_nodes, s->values, s->mass, 1);
    weft_scatter_destroy(to_nodes);
    WEFT_TRY(status);

    WEFT_TRY(fill_entries(s->queue, triangles, s->device, s->temperature, dt, s->values));
    const weft_entries entries = {.rows = s->nodes,
                                  .cols = s->nodes,
                                  .count = count,
                                  .scalar = WEFT_F64,
                                  .row_indices = indices,
                                  .columns = indices + count,
                                  .values = s->values,
                                  .index_bytes = 4};
    return weft_matrix_assemble(s->queue, &entries, &s->matrix, &s->assembly);
}

static weft_status set_up(simulation *s, int rings, double dt) {
    WEFT_TRY(weft_queue_create(NULL, &s->queue));
    WEFT_TRY(make_arrays(s, rings));
    int32_t *indices;
    WEFT_TRY(weft_new(s->queue, &indices, 18 * s->triangles));
    const weft_status status = assemble(s, dt, indices);
    weft_free(s->queue, indices);
    WEFT_TRY(status);
    return weft_solver_create(s->matrix, &(weft_options){.warm_start = true}, &s->solver);
}

/* Interpolates the temperature at the pixels inside one triangle. */
static void draw_triangle(const simulation *s, int64_t t, double *pixels) {
    const int32_t *c = s->host.corners + 3 * t;
    const point first = s->host.nodes[c[0]];
    const int reach = 2 + (int)(2 * PIXELS / sqrt((double)s->triangles / 6));
    const int j0 = (int)((first.y + 1) * PIXELS / 2), i0 = (int)((first.x + 1) * PIXELS / 2);
    for (int j = j0 > reach ? j0 - reach : 0; j < j0 + reach && j < PIXELS; ++j)
        for (int i = i0 > reach ? i0 - reach : 0; i < i0 + reach && i < PIXELS; ++i) {
            double value = 0;
            for (int k = 0; k < 3; ++k) {
                const point side = side_of(s->host, t, k), end = s->host.nodes[c[(k + 1) % 3]];
                const double dx = (2 * i + 1.0) / PIXELS - 1 - end.x;
                const double dy = (2 * j + 1.0) / PIXELS - 1 - end.y;
                const double weight = (side.x * dy - side.y * dx) / (2 * area_of(s->host, t));
                value += weight < -1e-9 ? NAN : weight * s->on_host[c[k]];
            }
            if (!isnan(value))
                pixels[j * PIXELS + i] = value;
        }
}

static weft_status draw(const simulation *s, double peak) {
    static double pixels[PIXELS * PIXELS];
    for (int i = 0; i < PIXELS * PIXELS; ++i)
        pixels[i] = NAN;
    WEFT_TRY(weft_copy(s->queue, s->on_host, s->temperature, s->nodes * sizeof(double)));
    for (int64_t t = 0; t < s->triangles; ++t)
        draw_triangle(s, t, pixels);
    return write_picture("heat_flow.ppm", pixels, PIXELS, peak);
}

static weft_status run(simulation *s, int steps, double dt) {
    const weft_domain nodes = weft_range(s->nodes), triangles = weft_range(s->triangles);
    double given = 0, power, heat, peak;
    int64_t iterations = 0;
    for (int step = 1; step <= steps; ++step) {
        const point laser = {0.6 * cos(turn * step * dt), 0.6 * sin(turn * step * dt)};
        WEFT_TRY(fill_entries(s->queue, triangles, s->device, s->temperature, dt, s->values));
        WEFT_TRY(weft_assembly_update(s->assembly, s->values));
        WEFT_TRY(
            load(s->queue, nodes, s->device, s->mass, s->temperature, laser, dt, s->b, &power));
        weft_report report;
        WEFT_TRY(weft_solver_solve(s->solver, weft_vector_of(s->b, s->nodes),
                                   weft_vector_of(s->temperature, s->nodes), &report));
        given += power * dt;
        iterations += report.iterations;
    }
    WEFT_TRY(take_stock(s->queue, nodes, s->mass, s->temperature, &heat, &peak));
    printf("%" PRId64 " nodes, %d steps of %.1f iterations: the peak is %.3f, and the disc holds "
           "%.6f of the heat that it was given\n",
           s->nodes, steps, (double)iterations / steps, peak, heat / given);
    return fabs(heat / given - 1) < 1e-4 ? draw(s, peak)
                                         : weft_fail(WEFT_NOT_CONVERGED, "heat is not conserved");
}

int main(int argc, char **argv) {
    const double duration = 0.75;
    int rings = 20, steps = 24;
    simulation s = {0};
    const bool failed = read_count(argc, argv, 1, 10000, &rings) ||
                        read_count(argc, argv, 2, 1000000, &steps) ||
                        set_up(&s, rings, duration / steps) || run(&s, steps, duration / steps);
    if (failed)
        fprintf(stderr, "heat_flow: %s\n", weft_message());
    weft_solver_destroy(s.solver);
    weft_assembly_destroy(s.assembly);
    weft_matrix_destroy(s.matrix);
    weft_free_all(s.queue, s.host.nodes, s.host.corners, s.device.nodes, s.device.corners, s.mass,
                  s.temperature, s.b, s.values, s.on_host);
    weft_queue_destroy(s.queue);
    return failed;
}
