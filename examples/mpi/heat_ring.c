/* Heat on a doubly periodic plate, cut into strips: mpirun -n 4 build/examples/heat_ring
 * Each step updates a strip's inner rows while its edge rows travel to the neighbours. */
#include <weft/kernel.h>
WEFT_MODULE(heat_ring)

enum { WIDTH = 64, HEIGHT = 240, STEPS = 100 };

/* A wave that diffusion damps without changing its shape. */
WEFT_INLINE double wave(int64_t y, int64_t x) {
    const double turn = 6.283185307179586;
    return sin(turn * (double)y / (double)HEIGHT) * cos(turn * (double)x / (double)WIDTH);
}

/* A strip's rows are 1 to n. Rows 0 and n + 1 are ghosts. */
WEFT_KERNEL(start, (int64_t, first), (double *, u)) {
    WEFT_FOR(j, i)
        u[j * WIDTH + i] = wave(first + j - 1, i);
}

WEFT_KERNEL(diffuse, (const double *, u), (double *, next)) {
    WEFT_FOR(j, i) {
        const double *row = u + j * WIDTH;
        next[j * WIDTH + i] = 0.2 * (row[i] + row[i - WIDTH] + row[i + WIDTH] +
                                     row[(i + 1) % WIDTH] + row[(i + WIDTH - 1) % WIDTH]);
    }
}

WEFT_KERNEL(compare, (int64_t, first), (double, damping), (const double *, u),
            WEFT_MAX(double, error)) {
    WEFT_FOR(j, i)
        weft_reduce_max(error, fabs(u[j * WIDTH + i] - damping * wave(first + j - 1, i)));
}
WEFT_END_MODULE

#include <weft/mpi.h>

static int rank, ranks;

static int64_t first_row(int of_rank) {
    return (int64_t)HEIGHT * of_rank / ranks;
}

static int64_t rows_of(int of_rank) {
    return first_row(of_rank + 1) - first_row(of_rank);
}

static weft_status plan_halo(weft_mpi *mpi, weft_mpi_halo **halo) {
    const int above = (rank + ranks - 1) % ranks, below = (rank + 1) % ranks;
    const int64_t n = rows_of(rank);
    weft_mpi_ghost ghosts[2 * WIDTH];
    for (int i = 0; i < WIDTH; ++i) {
        ghosts[i] = (weft_mpi_ghost){i, rows_of(above) * WIDTH + i, above};
        ghosts[WIDTH + i] = (weft_mpi_ghost){(n + 1) * WIDTH + i, WIDTH + i, below};
    }
    return weft_mpi_halo_create(mpi, (n + 2) * WIDTH, ghosts, 2 * WIDTH, halo);
}

static weft_status simulate(weft_mpi *mpi, weft_mpi_halo *halo, double *u[2], double *error) {
    weft_queue *queue = weft_mpi_queue(mpi);
    const int64_t n = rows_of(rank);
    if (n < 2)
        return weft_fail(WEFT_INVALID_VALUE, "the plate is too small for %d ranks", ranks);
    WEFT_TRY(weft_new(queue, &u[0], (n + 2) * WIDTH));
    WEFT_TRY(weft_new(queue, &u[1], (n + 2) * WIDTH));
    const weft_domain strip = weft_span2(1, n + 1, 0, WIDTH);
    WEFT_TRY(start(queue, strip, first_row(rank), u[0]));
    for (int t = 0; t < STEPS; ++t) {
        double *now = u[t % 2], *next = u[1 - t % 2];
        WEFT_TRY(weft_mpi_halo_begin(halo, now, sizeof *now));
        WEFT_TRY(diffuse(queue, weft_span2(2, n, 0, WIDTH), now, next));
        WEFT_TRY(weft_mpi_halo_end(halo));
        WEFT_TRY(diffuse(queue, weft_span2(1, 2, 0, WIDTH), now, next));
        WEFT_TRY(diffuse(queue, weft_span2(n, n + 1, 0, WIDTH), now, next));
    }
    const double turn = 2 * acos(-1);
    const double factor = 0.2 * (1 + 2 * cos(turn / HEIGHT) + 2 * cos(turn / WIDTH));
    WEFT_TRY(compare(queue, strip, first_row(rank), pow(factor, STEPS), u[STEPS % 2], error));
    return weft_mpi_max(mpi, error, 1);
}

int main(int argc, char **argv) {
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    weft_mpi *mpi;
    weft_mpi_halo *halo = NULL;
    double *u[2] = {NULL, NULL}, error = 1;
    weft_status status = weft_mpi_create(MPI_COMM_WORLD, NULL, &mpi);
    status = status ? status : plan_halo(mpi, &halo);
    status = status ? status : simulate(mpi, halo, u, &error);
    status = weft_mpi_agree(mpi, status);
    if (rank == 0 && status)
        fprintf(stderr, "%s\n", weft_message());
    else if (rank == 0)
        printf("%d steps on %d ranks differ from the formula by %.1e\n", STEPS, ranks, error);
    weft_mpi_halo_destroy(halo);
    for (int i = 0; mpi && i < 2; ++i)
        weft_free(weft_mpi_queue(mpi), u[i]);
    weft_mpi_destroy(mpi);
    MPI_Finalize();
    return status || error > 1e-12;
}
