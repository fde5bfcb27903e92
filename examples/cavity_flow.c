/* cavity_flow [CELLS [STEPS]]: incompressible flow in a square whose lid slides to the right, at
 * Reynolds number 100. Writes its speed to cavity_flow.ppm.
 *
 * Each step advances the velocity explicitly on a staggered grid, and then projects it: multigrid
 * solves for the pressure whose gradient takes the divergence away. With walls all round, that
 * matrix is singular. */
#include <weft/weft.h>
WEFT_MODULE(cavity_flow)

/* Cells are 1 to n each way, with a layer of ghosts. u is on a cell's right face and v on its top.
 * Lengths are in cells. */
typedef WEFT_VIEW(double) field;
typedef struct {
    field u, v;
} velocity;

/* Each cell has five entries. One that would cross a wall is a 0 on the diagonal. */
WEFT_KERNEL(list_laplacian, (int, n), (int32_t *, rows), (int32_t *, columns), (double *, values)) {
    WEFT_FOR(j, i) {
        const int32_t cell = (int32_t)weft_linear_id(), strides[5] = {0, -1, 1, -n, n};
        const bool open[5] = {false, i != 0, i != n - 1, j != 0, j != n - 1};
        for (int64_t k = 0, first = 5 * (int64_t)cell; k < 5; ++k) {
            rows[first + k] = cell;
            columns[first + k] = open[k] ? cell + strides[k] : cell;
            values[first + k] = k ? -open[k] : open[1] + open[2] + open[3] + open[4];
        }
    }
}

/* The ghosts make the fluid at each wall move with it. */
WEFT_KERNEL(stick_to_walls, (velocity, w), (int, n)) {
    WEFT_FOR(k) {
        weft_at(w.u, 0, k) = -weft_at(w.u, 1, k);
        weft_at(w.u, n + 1, k) = 2 - weft_at(w.u, n, k);
        weft_at(w.v, k, 0) = -weft_at(w.v, k, 1);
        weft_at(w.v, k, n + 1) = -weft_at(w.v, k, n);
    }
}

/* Diffusion less advection of a component, where the fluid moves at (u, v). */
WEFT_INLINE double rate(WEFT_CONTEXT, field f, int64_t j, int64_t i, double u, double v,
                        double viscosity) {
    const double west = weft_at(f, j, i - 1), east = weft_at(f, j, i + 1);
    const double south = weft_at(f, j - 1, i), north = weft_at(f, j + 1, i);
    return viscosity * (west + east + south + north - 4 * weft_at(f, j, i)) -
           (u * (east - west) + v * (north - south)) / 2;
}

WEFT_INLINE double mean_of_four(WEFT_CONTEXT, field f, int64_t j, int64_t i) {
    return (weft_at(f, j, i) + weft_at(f, j, i + 1) + weft_at(f, j + 1, i) +
            weft_at(f, j + 1, i + 1)) /
           4;
}

WEFT_KERNEL(advance, (velocity, w), (velocity, next), (int, n), (double, dt), (double, viscosity)) {
    WEFT_FOR(j, i) {
        const double u = weft_at(w.u, j, i), v_at_u = mean_of_four(WEFT_HERE, w.v, j - 1, i);
        const double v = weft_at(w.v, j, i), u_at_v = mean_of_four(WEFT_HERE, w.u, j, i - 1);
        if (i < n)
            weft_at(next.u, j, i) = u + dt * rate(WEFT_HERE, w.u, j, i, u, v_at_u, viscosity);
        if (j < n)
            weft_at(next.v, j, i) = v + dt * rate(WEFT_HERE, w.v, j, i, u_at_v, v, viscosity);
    }
}

WEFT_KERNEL(find_inflow, (velocity, w), (double *, inflow), WEFT_MAX(double, largest)) {
    WEFT_FOR(j, i) {
        const double net = weft_at(w.u, j, i - 1) - weft_at(w.u, j, i) + weft_at(w.v, j - 1, i) -
                           weft_at(w.v, j, i);
        inflow[weft_linear_id()] = net;
        weft_reduce_max(largest, fabs(net));
    }
}

WEFT_KERNEL(project, (velocity, next), (const double *, p), (int, n), (velocity, w)) {
    WEFT_FOR(j, i) {
        const int64_t cell = weft_linear_id();
        if (i < n)
            weft_at(w.u, j, i) = weft_at(next.u, j, i) - (p[cell + 1] - p[cell]);
        if (j < n)
            weft_at(w.v, j, i) = weft_at(next.v, j, i) - (p[cell + n] - p[cell]);
    }
}

WEFT_KERNEL(find_speed, (velocity, w), (int, n), (double *, speed), WEFT_MIN(double, backflow)) {
    WEFT_FOR(j, i) {
        speed[weft_linear_id()] = hypot(weft_at(w.u, j, i - 1) + weft_at(w.u, j, i),
                                        weft_at(w.v, j - 1, i) + weft_at(w.v, j, i)) /
                                  2;
        weft_reduce_min(backflow, i == n / 2 ? weft_at(w.u, j, i) : 0);
    }
}
WEFT_END_MODULE

#include "picture.h"

typedef struct {
    int n;
    int64_t cells;
    weft_queue *queue;
    velocity now, next;
    double *storage, *pressure, *inflow, *speed;
    weft_matrix *laplacian;
    weft_solver *solver;
} cavity;

static weft_status make_laplacian(cavity *c) {
    const int64_t count = 5 * c->cells;
    int32_t *rows = NULL, *columns = NULL;
    double *values = NULL;
    weft_status status = weft_new(c->queue, &rows, count);
    status = status ? status : weft_new(c->queue, &columns, count);
    status = status ? status : weft_new(c->queue, &values, count);
    if (!status)
        status = list_laplacian(c->queue, weft_range2(c->n, c->n), c->n, rows, columns, values);
    const weft_entries entries = {.rows = c->cells,
                                  .cols = c->cells,
                                  .count = count,
                                  .scalar = WEFT_F64,
                                  .row_indices = rows,
                                  .columns = columns,
                                  .values = values,
                                  .index_bytes = 4};
    status = status ? status : weft_matrix_assemble(c->queue, &entries, &c->laplacian, NULL);
    weft_free_all(c->queue, rows, columns, values);
    return status;
}

static weft_status set_up(cavity *c) {
    const int64_t side = c->n + 2;
    c->cells = (int64_t)c->n * c->n;
    WEFT_TRY(weft_queue_create(NULL, &c->queue));
    WEFT_TRY(weft_new_zeroed(c->queue, &c->storage, 4 * side * side));
    field *const fields[] = {&c->now.u, &c->now.v, &c->next.u, &c->next.v};
    for (int k = 0; k < 4; ++k)
        WEFT_TRY(
            weft_view_wrap(fields[k], c->storage + k * side * side, WEFT_ROW_MAJOR, side, side));
    WEFT_TRY(weft_new_zeroed(c->queue, &c->pressure, c->cells));
    WEFT_TRY(weft_new(c->queue, &c->inflow, c->cells));
    WEFT_TRY(weft_new_pinned(c->queue, &c->speed, c->cells));
    WEFT_TRY(make_laplacian(c));
    /* As the flow settles, the last pressure is an ever better first guess. */
    const weft_options options = {.precond = WEFT_PRECOND_AMG,
                                  .warm_start = true,
                                  .tol = 1e-6,
                                  .multigrid.constant_null_space = true};
    return weft_solver_create(c->laplacian, &options, &c->solver);
}

static weft_status run(cavity *c, int steps) {
    const int n = c->n;
    const weft_domain cells = weft_span2(1, n + 1, 1, n + 1);
    const double viscosity = n / 100.0, dt = fmin(fmin(0.2 / viscosity, viscosity), 0.5);
    int64_t iterations = 0;
    for (int step = 0; step < steps; ++step) {
        WEFT_TRY(stick_to_walls(c->queue, weft_span(1, n), c->now, n));
        WEFT_TRY(advance(c->queue, cells, c->now, c->next, n, dt, viscosity));
        WEFT_TRY(find_inflow(c->queue, cells, c->next, c->inflow, NULL));
        weft_report report;
        WEFT_TRY(weft_solver_solve(c->solver, weft_vector_of(c->inflow, c->cells),
                                   weft_vector_of(c->pressure, c->cells), &report));
        WEFT_TRY(project(c->queue, cells, c->next, c->pressure, n, c->now));
        iterations += report.iterations;
    }
    double divergence, backflow;
    WEFT_TRY(find_inflow(c->queue, cells, c->now, c->inflow, &divergence));
    WEFT_TRY(find_speed(c->queue, cells, c->now, n, c->speed, &backflow));
    printf("at time %.2f, after %d steps of %.1f iterations: the return flow is %.3f of the lid's "
           "speed, and the divergence at most %.0e\n",
           steps * dt / n, steps, (double)iterations / steps, -backflow, divergence);
    return divergence < 1e-6 && backflow < 0
               ? write_picture("cavity_flow.ppm", c->speed, n, 0.7)
               : weft_fail(WEFT_NOT_CONVERGED, "the flow is compressed, or does not return");
}

int main(int argc, char **argv) {
    cavity c = {.n = 40};
    int steps = 30;
    const bool failed = read_count(argc, argv, 1, 40000, &c.n) ||
                        read_count(argc, argv, 2, 100000000, &steps) || set_up(&c) ||
                        run(&c, steps);
    if (failed)
        fprintf(stderr, "cavity_flow: %s\n", weft_message());
    weft_solver_destroy(c.solver);
    weft_matrix_destroy(c.laplacian);
    weft_free_all(c.queue, c.storage, c.pressure, c.inflow, c.speed);
    weft_queue_destroy(c.queue);
    return failed;
}
