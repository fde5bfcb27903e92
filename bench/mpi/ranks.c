/* What each rank holds and sends: mpirun -n RANKS bench_ranks PROBLEM SIZE [OPTION VALUE]...
 * Prints the largest count over the ranks, for b = 1. None is a time. The problem is one of the
 * gallery's, which are cut into slabs, or "cubes":
 * poisson7 with a cube of that side on each rank. */
#include <weft/mpi.h>
#include <weft/weft.h>

#include <stdlib.h>
#include <string.h>

enum {
    ROWS,
    GHOSTS,
    PEAK_MB,
    NEIGHBOURS,
    SETUP,
    STEP = SETUP + 3,
    MEAN_MESSAGES = STEP + 3,
    COUNTS
};

typedef struct {
    int64_t side;
    int grid[3]; /* of the ranks */
} cubes;

/* The global number of a point, or -1 outside the grid. */
static int64_t number_of(const cubes *all, const int64_t point[3]) {
    int64_t owner = 0, within = 0;
    for (int axis = 2; axis >= 0; --axis) {
        if (point[axis] < 0 || point[axis] >= all->grid[axis] * all->side)
            return -1;
        owner = owner * all->grid[axis] + point[axis] / all->side;
        within = within * all->side + point[axis] % all->side;
    }
    return owner * all->side * all->side * all->side + within;
}

static int64_t list_row(const cubes *all, int owner, int64_t row, int64_t *columns,
                        double *values) {
    int64_t centre[3], count = 0;
    for (int axis = 0; axis < 3; row /= all->side, owner /= all->grid[axis++])
        centre[axis] = owner % all->grid[axis] * all->side + row % all->side;
    for (int arm = -3; arm <= 3; ++arm) {
        int64_t point[3] = {centre[0], centre[1], centre[2]};
        if (arm)
            point[abs(arm) - 1] += arm / abs(arm);
        columns[count] = number_of(all, point);
        values[count] = arm ? -1 : 6;
        count += columns[count] >= 0;
    }
    return count;
}

static weft_status make_cubes(weft_mpi *mpi, int64_t side, weft_matrix **matrix) {
    if (side < 1 || side > 1000)
        return weft_fail(WEFT_INVALID_VALUE, "a cube's side must be from 1 to 1000");
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    cubes all = {.side = side};
    MPI_Dims_create(ranks, 3, all.grid);
    const int64_t rows = side * side * side;
    int64_t *offsets = calloc(rows + 1, sizeof *offsets),
            *columns = calloc(rows, 7 * sizeof *columns);
    double *values = calloc(rows, 7 * sizeof *values);
    weft_status status = weft_fail(WEFT_OUT_OF_MEMORY, "out of host memory");
    if (offsets && columns && values) {
        for (int64_t row = 0, k = 0; row < rows; offsets[++row] = k)
            k += list_row(&all, rank, row, columns + k, values + k);
        const weft_entries entries = {.rows = rows,
                                      .count = offsets[rows],
                                      .scalar = WEFT_F64,
                                      .offsets = offsets,
                                      .columns = columns,
                                      .values = values,
                                      .index_bytes = sizeof *columns};
        status = weft_mpi_assemble(mpi, &entries, matrix, NULL);
    }
    free(offsets);
    free(columns);
    free(values);
    return status;
}

static void note_traffic(weft_mpi *mpi, weft_mpi_traffic *since, double share, double *counts) {
    const weft_mpi_traffic now = weft_mpi_count_traffic(mpi);
    counts[0] = share * (double)(now.messages - since->messages);
    counts[1] = share * (double)(now.bytes - since->bytes) / 1e3;
    counts[2] = share * (double)(now.reductions - since->reductions);
    *since = now;
}

static weft_status count(weft_mpi *mpi, weft_matrix *matrix, const weft_options *options,
                         weft_solver **solver, weft_vector *both, weft_report *report,
                         double *counts) {
    weft_queue *queue = weft_mpi_queue(mpi);
    const weft_mpi_rows own = weft_mpi_rows_of(matrix);
    WEFT_TRY(weft_memory_trim(queue));
    WEFT_TRY(weft_vector_create(queue, WEFT_F64, own.rows, 2, both));
    WEFT_TRY(weft_vector_fill(queue, weft_complex(1, 0), *both));
    weft_mpi_traffic since = weft_mpi_count_traffic(mpi);
    WEFT_TRY(weft_solver_create(matrix, options, solver));
    note_traffic(mpi, &since, 1, counts + SETUP);
    WEFT_TRY(weft_solver_solve(*solver, weft_vector_column(*both, 0), weft_vector_column(*both, 1),
                               report));
    note_traffic(mpi, &since, 1 / (double)weft_max(report->iterations, 1), counts + STEP);
    counts[ROWS] = (double)own.rows;
    counts[GHOSTS] = (double)own.ghosts;
    counts[PEAK_MB] = (double)weft_memory_usage(weft_queue_device(queue)).peak / 1e6;
    counts[NEIGHBOURS] = since.most_neighbours;
    counts[MEAN_MESSAGES] = counts[STEP];
    WEFT_TRY(weft_mpi_sum(mpi, counts + MEAN_MESSAGES, 1));
    return weft_mpi_max(mpi, counts, COUNTS);
}

static weft_status run(weft_mpi *mpi, int argc, char **argv, weft_report *report, double *counts) {
    if (argc < 3 || argc % 2 == 0)
        return weft_fail(WEFT_INVALID_VALUE, "usage: bench_ranks PROBLEM SIZE [OPTION VALUE]...");
    weft_options options = {0};
    for (int i = 3; i < argc; i += 2)
        WEFT_TRY(weft_options_set(&options, argv[i], argv[i + 1]));
    weft_matrix *matrix = NULL;
    const int64_t size = strtol(argv[2], NULL, 10);
    WEFT_TRY(strcmp(argv[1], "cubes") == 0
                 ? make_cubes(mpi, size, &matrix)
                 : weft_mpi_gallery(mpi, argv[1], size, WEFT_MPI_EVEN, &matrix));
    weft_solver *solver = NULL;
    weft_vector both = {0};
    const weft_status status = count(mpi, matrix, &options, &solver, &both, report, counts);
    weft_vector_destroy(weft_mpi_queue(mpi), &both);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    return status;
}

int main(int argc, char **argv) {
    int threading, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    weft_mpi *mpi;
    weft_report report = {0};
    double counts[COUNTS] = {0};
    weft_status status = weft_mpi_create(MPI_COMM_WORLD, NULL, &mpi);
    status = status ? status : weft_mpi_agree(mpi, run(mpi, argc, argv, &report, counts));
    if (rank == 0 && status)
        fprintf(stderr, "%s\n", weft_message());
    else if (rank == 0)
        printf("%s %s: ranks %d, iterations %d, rows %.0f, ghosts %.0f, peak MB %.1f, neighbours "
               "%.0f; messages, kB, reductions: set-up %.0f %.0f %.0f, iteration %.1f %.1f %.1f; "
               "mean messages an iteration %.1f; buffers %s\n",
               argv[1], argv[2], ranks, (int)report.iterations, counts[ROWS], counts[GHOSTS],
               counts[PEAK_MB], counts[NEIGHBOURS], counts[SETUP], counts[SETUP + 1],
               counts[SETUP + 2], counts[STEP], counts[STEP + 1], counts[STEP + 2],
               counts[MEAN_MESSAGES] / ranks,
               weft_mpi_count_traffic(mpi).device_buffers ? "direct" : "staged");
    weft_mpi_destroy(mpi);
    MPI_Finalize();
    return status != WEFT_OK;
}
