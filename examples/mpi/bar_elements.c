/* -u'' = 1 on (0, 1) with u = 0 at both ends, by linear finite elements:
 *     mpirun -n 4 build/examples/bar_elements
 * Each rank lists the entries of its own elements.
 * The last of those reaches the next rank's row. */
#include <weft/mpi.h>
#include <weft/weft.h>

enum { OWN = 50, MOST_ENTRIES = 4 * (OWN + 1) };

typedef struct {
    int64_t rows[MOST_ENTRIES], columns[MOST_ENTRIES], count;
    double values[MOST_ENTRIES];
    int64_t loaded[MOST_ENTRIES], load_count;
    double loads[MOST_ENTRIES];
} contributions;

/* Element e joins the unknowns e and e + 1. Those at -1 and n are the fixed ends. */
static void add_element(contributions *list, int64_t e, int64_t n) {
    const double h = 1.0 / (double)(n + 1);
    for (int64_t row = weft_max(e, 0); row <= e + 1 && row < n; ++row) {
        list->loaded[list->load_count] = row;
        list->loads[list->load_count++] = h / 2;
        for (int64_t column = weft_max(e, 0); column <= e + 1 && column < n; ++column) {
            list->rows[list->count] = row;
            list->columns[list->count] = column;
            list->values[list->count++] = (row == column ? 1 : -1) / h;
        }
    }
}

static weft_status solve(weft_mpi *mpi, int64_t first, int64_t n, weft_matrix **a, weft_vector *b,
                         weft_solver **solver, double *error) {
    static contributions list;
    for (int64_t e = first ? first : -1; e < first + OWN; ++e)
        add_element(&list, e, n);
    const weft_entries entries = {.rows = OWN,
                                  .count = list.count,
                                  .scalar = WEFT_F64,
                                  .row_indices = list.rows,
                                  .columns = list.columns,
                                  .values = list.values,
                                  .index_bytes = sizeof(int64_t)};
    WEFT_TRY(weft_mpi_assemble(mpi, &entries, a, NULL));
    WEFT_TRY(weft_vector_create(weft_mpi_queue(mpi), WEFT_F64, OWN, 1, b));
    WEFT_TRY(
        weft_mpi_add_to_vector(mpi, *b, list.loaded, weft_vector_of(list.loads, list.load_count)));
    double u[OWN];
    WEFT_TRY(weft_solver_create(*a, NULL, solver));
    WEFT_TRY(weft_solver_solve(*solver, *b, weft_vector_of(u, OWN), NULL));
    *error = 0;
    for (int i = 0; i < OWN; ++i) {
        const double x = (double)(first + i + 1) / (double)(n + 1);
        *error = fmax(*error, fabs(u[i] - x * (1 - x) / 2));
    }
    return weft_mpi_max(mpi, error, 1);
}

int main(int argc, char **argv) {
    int threading, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    weft_mpi *mpi;
    weft_matrix *a = NULL;
    weft_vector b = {0};
    weft_solver *solver = NULL;
    double error = 1;
    weft_status status = weft_mpi_create(MPI_COMM_WORLD, NULL, &mpi);
    if (!status)
        status = weft_mpi_agree(mpi, solve(mpi, rank * OWN, ranks * OWN, &a, &b, &solver, &error));
    if (rank == 0 && status)
        fprintf(stderr, "%s\n", weft_message());
    else if (rank == 0)
        printf("%d unknowns on %d ranks are within %.1e of x (1 - x) / 2\n", ranks * OWN, ranks,
               error);
    weft_solver_destroy(solver);
    weft_matrix_destroy(a);
    if (mpi)
        weft_vector_destroy(weft_mpi_queue(mpi), &b);
    weft_mpi_destroy(mpi);
    MPI_Finalize();
    return status || error > 1e-7;
}
