#include "group.h"

#include <stdlib.h>
#include <unistd.h>

MPI_Comm comm;
weft_mpi *mpi;
int rank, ranks;

/* Ranks that sit a test out sleep, and leave the cores to the others. */
static void wait_for_all(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        usleep(2000);
}

void run_on_groups(void (*body)(void), int least) {
    int all;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &all);
    for (ranks = weft_min(least, all); ranks <= all; ++ranks) {
        MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
        if (rank < ranks) {
            assert_ok(weft_mpi_adopt(comm, test_queue, &mpi));
            body();
            weft_mpi_destroy(mpi);
            MPI_Comm_free(&comm);
        }
        wait_for_all();
    }
}

int64_t first_row(int64_t total, int of_rank) {
    const int empty = ranks == 3 ? 0 : ranks > 3 ? 2 : ranks;
    const int64_t before = of_rank - (of_rank > empty), busy = ranks - (empty < ranks);
    return total * before * (before + 1) / (busy * (busy + 1));
}

int64_t own_rows(int64_t total) {
    return first_row(total, rank + 1) - first_row(total, rank);
}

weft_matrix *distribute_nodes(const weft_host_csr *a, int unknowns) {
    const int64_t first = first_row(a->rows / unknowns, rank) * unknowns;
    const int64_t rows = own_rows(a->rows / unknowns) * unknowns;
    const int64_t start = a->offsets[first];
    int64_t *offsets = host_array((rows + 1) * sizeof *offsets);
    for (int64_t row = 0; row <= rows; ++row)
        offsets[row] = a->offsets[first + row] - start;
    const weft_entries entries = {.rows = rows,
                                  .cols = a->cols,
                                  .count = offsets[rows],
                                  .scalar = a->scalar,
                                  .offsets = offsets,
                                  .columns = a->columns + start,
                                  .values = (char *)a->values + start * weft_scalar_size(a->scalar),
                                  .index_bytes = 4,
                                  .offset_bytes = 8};
    weft_matrix *matrix;
    assert_ok(weft_mpi_assemble(mpi, &entries, &matrix, NULL));
    return matrix;
}

void check_rows(const weft_matrix *matrix, const weft_host_csr *a) {
    const weft_mpi_rows own = weft_mpi_rows_of(matrix);
    assert_int_equal(own.total, a->rows);
    int64_t *ghosts = host_array(own.ghosts * sizeof *ghosts);
    assert_ok(weft_mpi_ghost_columns(matrix, ghosts));
    weft_host_csr got;
    assert_ok(weft_matrix_to_host(matrix, &got));
    assert_int_equal(got.scalar, a->scalar);
    const weft_csr whole = {a->rows, a->cols, 0, a->offsets, a->columns, .offset_bytes = 8};
    for (int64_t row = 0; row < own.rows; ++row) {
        const int64_t *wanted = a->offsets + own.first + row;
        assert_int_equal(got.offsets[row + 1] - got.offsets[row], wanted[1] - wanted[0]);
        for (int64_t k = got.offsets[row]; k < got.offsets[row + 1]; ++k) {
            const int32_t column = got.columns[k];
            assert_true(k == got.offsets[row] || got.columns[k - 1] < column);
            const int64_t at =
                weft_csr_find(whole, own.first + row,
                              column < own.rows ? own.first + column : ghosts[column - own.rows]);
            assert_true(at >= 0);
            assert_true(get_value(a->scalar, got.values, k) == get_value(a->scalar, a->values, at));
        }
    }
    weft_host_csr_free(&got);
}

void *whole_vector(weft_scalar scalar, const void *own, int64_t rows, int64_t total) {
    const size_t size = weft_scalar_size(scalar);
    char *whole = host_array(total * size);
    int64_t end;
    MPI_Scan(&rows, &end, 1, MPI_INT64_T, MPI_SUM, comm);
    memcpy(whole + (end - rows) * size, own, rows * size);
    MPI_Allreduce(MPI_IN_PLACE, whole, (int)(total * size), MPI_BYTE, MPI_BOR, comm);
    return whole;
}

void check_same_outcome(weft_status status) {
    char own[512], first[sizeof own];
    snprintf(own, sizeof own, "%d %.480s", (int)status, status ? weft_message() : "");
    memcpy(first, own, sizeof own);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, comm);
    assert_string_equal(own, first);
}

int main(int argc, char **argv) {
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* the other ranks would wait for one that went on */
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank && !freopen("/dev/null", "w", stdout))
        return 1;
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
#define LIST_TEST(name) cmocka_unit_test(name),
    struct CMUnitTest tests[] = {ALL_TESTS(LIST_TEST)};
    const int failed = run_device_tests(tests, sizeof tests / sizeof *tests);
    MPI_Finalize();
    return failed;
}
