/* Files and gallery problems in parts, against the same on one rank. */
#include "group.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const names[] = {"a.mtx", "a.mtx.gz", "a.petsc", "a.petsc.gz", "a.csr"};
enum { NAMES = sizeof names / sizeof *names };

/* The same on all ranks. */
static const char *path_for(const char *name) {
    int owner = getpid();
    MPI_Bcast(&owner, 1, MPI_INT, 0, comm);
    char *path = host_array(128);
    snprintf(path, 128, "/tmp/weft-test-%d-%s", owner, name);
    return path;
}

static void remove_file(const char *path) {
    MPI_Barrier(comm);
    assert_true(rank || !unlink(path));
}

static const char *file_with(const char *text) {
    const char *path = path_for("text.mtx");
    FILE *file = rank ? NULL : fopen(path, "w");
    assert_true(rank || (file && fputs(text, file) >= 0 && !fclose(file)));
    MPI_Barrier(comm);
    return path;
}

RANKS_TEST(gallery_parts_make_up_the_whole, 2) {
    for (int i = 0; weft_gallery_name(i); ++i) {
        const char *name = weft_gallery_name(i);
        const int64_t size = strcmp(name, "elastic") != 0 ? 13 : 5;
        const weft_host_csr a = gallery_matrix(name, size, WEFT_F64);
        weft_matrix *matrix;
        assert_ok(weft_mpi_gallery(mpi, name, size, ranks == 3 ? own_rows(a.rows) : WEFT_MPI_EVEN,
                                   &matrix));
        check_rows(matrix, &a);
        weft_matrix_destroy(matrix);
    }
}

static void compare_dense(const char *path, const weft_host_dense *whole) {
    weft_host_dense part;
    const int64_t first = first_row(whole->rows, rank), rows = own_rows(whole->rows);
    assert_ok(weft_mpi_read_dense(mpi, path, rows, &part));
    assert_true(part.rows == rows && part.cols == whole->cols && part.scalar == whole->scalar);
    for (int64_t k = 0; k < rows * part.cols; ++k)
        assert_true(
            get_value(part.scalar, part.values, k) ==
            get_value(part.scalar, whole->values, k / rows * whole->rows + first + k % rows));
    weft_host_dense_free(&part);
}

/* What one rank refuses, or what is not square, the ranks refuse too. */
static void compare_readers(const char *path) {
    weft_host_csr a;
    weft_matrix *matrix;
    const bool refused = weft_read_matrix(path, &a);
    const weft_status status = weft_mpi_read_matrix(mpi, path, WEFT_MPI_EVEN, &matrix);
    check_same_outcome(status);
    if (refused || a.rows != a.cols)
        assert_fails(status, WEFT_BAD_FILE, path);
    else {
        assert_ok(status);
        check_rows(matrix, &a);
    }
    weft_matrix_destroy(matrix);
    weft_host_dense dense = {0};
    if (!refused && a.rows * a.cols < 2000 && !weft_read_dense(path, &dense))
        compare_dense(path, &dense);
    weft_host_dense_free(&dense);
    weft_host_csr_free(&a);
}

static int five(int64_t row) {
    return row % 9 ? 5 : 0;
}

#define BANNER "%%MatrixMarket matrix "

RANKS_TEST(files_are_read_in_parts, 3) {
    for (int i = 0; i < 2 * NAMES; ++i) {
        const weft_host_csr a = random_matrix(i % 2 ? WEFT_C128 : WEFT_F64, 40, 40, five, i);
        const char *path = path_for(names[i / 2]);
        assert_ok(weft_mpi_agree(mpi, rank ? WEFT_OK : weft_write_matrix(path, &a)));
        compare_readers(path);
        MPI_Barrier(comm);
        assert_true(rank || !truncate(path, 1000));
        MPI_Barrier(comm);
        compare_readers(path);
        remove_file(path);
    }
    const char *const texts[] = {
        BANNER "coordinate real symmetric\r\n3 3 4\r\n1 1 2\r\n1 2 -1\r\n% note\r\n3 2 5\r\n3 3 1",
        BANNER "coordinate real symmetric\n3 3 4\n1 1 2\n1 3 -1\n2 2 1\n3 1 5\n",
        BANNER "coordinate complex hermitian\r2 2 2\r1 1 2 0\r2 1 1 3\r",
        BANNER "array real skew-symmetric\n4 4\n1\n2\n3\n0\n5\n6\n",
        BANNER "array complex hermitian\n2 2\n1 0\n2 1\n3 1\n",
        BANNER "array real general\n3 2\n1\n2\n3\n4\n0\n6\n",
        BANNER "coordinate pattern general\n2 2 3\n1 1\n2 2\n",
        BANNER "coordinate real general\n2 2 0",
        "2 2 2\n1 1 1\n2 1 1\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; ++i) {
        const char *path = file_with(texts[i]);
        compare_readers(path);
        remove_file(path);
    }
    const char *path =
        file_with(BANNER "coordinate real general\n3 3 4\n1 1 1\n2 2 1\n3 3 1\n3 x 1\n");
    weft_matrix *matrix;
    assert_all_fail(weft_mpi_read_matrix(mpi, path, WEFT_MPI_EVEN, &matrix), WEFT_BAD_FILE,
                    "text.mtx:6: \"x\" is not");
    assert_all_fail(weft_mpi_read_matrix(mpi, rank ? "/nonexistent" : path, WEFT_MPI_EVEN, &matrix),
                    WEFT_BAD_FILE, ranks > 1 ? "cannot open" : "is not");
    remove_file(path);
}

RANKS_TEST(shared_files_read_as_on_one_rank, 4) {
    glob_t found;
    if (!on_backend("cpu") || glob("../shared/formats/*.mtx*", 0, NULL, &found)) {
        print_message("skipped: it is for the CPU, and needs ../shared\n");
        return;
    }
    for (size_t i = 0; i < found.gl_pathc; ++i)
        compare_readers(found.gl_pathv[i]);
    globfree(&found);
}

RANKS_TEST(files_are_written_in_parts, 3) {
    enum { ROWS = 50 };
    const int64_t first = first_row(ROWS, rank), rows = own_rows(ROWS);
    for (int i = 0; i < NAMES; ++i) {
        const bool plain = i == NAMES - 1; /* rocALUTION's format has one real column */
        const weft_scalar scalar = plain ? WEFT_F64 : WEFT_C128;
        const size_t size = weft_scalar_size(scalar);
        const weft_host_dense whole = {ROWS, plain ? 1 : 3, scalar,
                                       random_values(scalar, 3 * ROWS, i)};
        const weft_host_dense part = {rows, whole.cols, scalar, host_array(3 * rows * size)};
        for (int64_t j = 0; j < whole.cols; ++j)
            memcpy((char *)part.values + j * rows * size,
                   (char *)whole.values + (j * ROWS + first) * size, rows * size);
        const char *path = path_for(names[i]);
        assert_ok(weft_mpi_write_dense(mpi, path, &part));
        if (rank == ranks - 1)
            set_value(scalar, part.values, 0, INFINITY);
        assert_all_fail(weft_mpi_write_dense(mpi, path, &part), WEFT_INVALID_VALUE, "infinite");
        weft_host_dense read;
        assert_ok(weft_read_dense(path, &read));
        assert_true(read.rows == ROWS && read.cols == whole.cols);
        assert_memory_equal(read.values, whole.values, ROWS * whole.cols * size);
        weft_host_dense_free(&read);
        compare_dense(path, &whole);
        assert_all_fail(weft_mpi_read_dense(mpi, path, rows + 1, &read), WEFT_BAD_FILE,
                        "has 50 rows");
        remove_file(path);
        assert_all_fail(weft_mpi_write_dense(mpi, "/nonexistent/x.mtx", &whole), WEFT_BAD_FILE,
                        "cannot write");
    }
}
