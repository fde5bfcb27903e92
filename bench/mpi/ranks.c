/* What each rank holds and sends: mpirun -n RANKS bench_ranks PROBLEM SIZE [OPTION VALUE]...
 * Prints the largest count over the ranks, for a gallery problem with b = 1. None is a time. */
#include <weft/mpi.h>
#include <weft/weft.h>

#include <stdlib.h>

enum { ROWS, GHOSTS, PEAK_MB, NEIGHBOURS, SETUP, STEP = SETUP + 3, COUNTS = STEP + 3 };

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
    return weft_mpi_max(mpi, counts, COUNTS);
}

static weft_status run(weft_mpi *mpi, int argc, char **argv, weft_report *report, double *counts) {
    if (argc < 3 || argc % 2 == 0)
        return weft_fail(WEFT_INVALID_VALUE, "usage: bench_ranks PROBLEM SIZE [OPTION VALUE]...");
    weft_options options = {0};
    for (int i = 3; i < argc; i += 2)
        WEFT_TRY(weft_options_set(&options, argv[i], argv[i + 1]));
    weft_matrix *matrix;
    WEFT_TRY(weft_mpi_gallery(mpi, argv[1], strtol(argv[2], NULL, 10), WEFT_MPI_EVEN, &matrix));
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
               "%.0f; messages, kB, reductions: set-up %.0f %.0f %.0f, iteration %.1f %.1f %.1f\n",
               argv[1], argv[2], ranks, (int)report.iterations, counts[ROWS], counts[GHOSTS],
               counts[PEAK_MB], counts[NEIGHBOURS], counts[SETUP], counts[SETUP + 1],
               counts[SETUP + 2], counts[STEP], counts[STEP + 1], counts[STEP + 2]);
    weft_mpi_destroy(mpi);
    MPI_Finalize();
    return status != WEFT_OK;
}
