/* weft-mpi solve: the command of `weft`, with the rows spread over the ranks of mpirun. */
#include "cli/solve.h"

#include <stdlib.h>
#include <weft/mpi.h>

static weft_mpi *mpi;
static weft_matrix *assembled; /* each run borrows its arrays, as `csr` */
static weft_csr csr;
static weft_vector complex_values; /* in their place, if only b or the guess is complex */

static weft_status read_part(const char *path, int64_t rows, weft_host_dense *part) {
    return weft_mpi_read_dense(mpi, path, rows, part);
}

static weft_status read_matrix(const char *source, job *work) {
    char problem[GALLERY_NAME_BYTES];
    int64_t size;
    WEFT_TRY(parse_source(source, problem, &size));
    WEFT_TRY(size ? weft_mpi_gallery(mpi, problem, size, WEFT_MPI_EVEN, &assembled)
                  : weft_mpi_read_matrix(mpi, source, WEFT_MPI_EVEN, &assembled));
    csr = weft_matrix_csr(assembled);
    double entries = (double)csr.entries;
    WEFT_TRY(weft_mpi_sum(mpi, &entries, 1));
    work->rows = weft_mpi_rows_of(assembled).total;
    work->entries = (int64_t)entries;
    work->a.scalar = weft_matrix_scalar(assembled);
    return WEFT_OK;
}

static weft_status load(const request *wanted, job *work) {
    WEFT_TRY(weft_mpi_create(MPI_COMM_WORLD, wanted->device, &mpi));
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &work->ranks);
    WEFT_TRY(weft_mpi_agree(mpi, rank ? WEFT_OK : check_outputs(wanted))); /* rank 0 writes */
    weft_queue *queue = work->queue = weft_mpi_queue(mpi);
    const double start = weft_seconds();
    WEFT_TRY(read_matrix(wanted->source, work));
    WEFT_TRY(read_vectors(wanted, csr.rows, read_part, work));
    if (work->b.scalar != work->a.scalar) {
        WEFT_TRY(weft_vector_create(queue, work->b.scalar, csr.entries, 1, &complex_values));
        WEFT_TRY(weft_vector_cast(queue, complex_values,
                                  weft_vector_wrap(work->a.scalar, csr.values, csr.entries, 1)));
        csr.values = complex_values.values;
    }
    WEFT_TRY(weft_memory_trim(queue));
    WEFT_TRY(weft_mpi_sum(mpi, NULL, 0)); /* so that no rank's reading counts as set-up */
    work->read_seconds = weft_seconds() - start;
    return WEFT_OK;
}

static weft_status make_matrix(job *work, weft_matrix **matrix) {
    return weft_mpi_borrow_like(assembled, work->b.scalar, &csr, matrix);
}

static weft_status write_solution(const request *wanted, job *work) {
    return weft_mpi_write_dense(mpi, wanted->output, &work->x);
}

static weft_status agree(weft_status status) {
    return weft_mpi_agree(mpi, status);
}

static void close_queue(weft_queue *queue) {
    weft_vector_destroy(queue, &complex_values);
    weft_matrix_destroy(assembled);
    weft_mpi_destroy(mpi);
}

static void finalize(void) {
    fflush(stdout);
    MPI_Finalize();
}

static int run(int argc, char **argv, bool prints) {
    const char *name = argc > 1 ? argv[1] : "";
    if (!strcmp(name, "solve"))
        return run_solve(
            argc - 1, argv + 1,
            &(solve_front){load, make_matrix, write_solution, prints, agree, close_queue});
    static const char usage[] = "usage: mpirun -n RANKS weft-mpi solve [--help]\n";
    const bool version = !strcmp(name, "--version");
    const bool known = version || !strcmp(name, "--help") || !strcmp(name, "-h");
    if (prints)
        fputs(version ? "weft-mpi " WEFT_VERSION "\n" : usage, known ? stdout : stderr);
    return known ? 0 : EXIT_BAD_INPUT;
}

int main(int argc, char **argv) {
    int threading, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    atexit(finalize); /* solve --help exits */
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank && !freopen("/dev/null", "w", stdout))
        return EXIT_BAD_INPUT;
    return run(argc, argv, rank == 0);
}
