/* Writing each format and scalar type, and casting between the types. */
#include "support/host_matrices.h"

#include <weft/gallery.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const names[] = {"a.mtx", "a.mtx.gz", "a.petsc", "a.PETSC.GZ",
                                    "a.csr", "a.csr.gz", "a"};
enum { NAMES = sizeof names / sizeof *names };

static void assert_round_trip(const char *name, const weft_host_csr *matrix) {
    weft_host_csr read;
    assert_ok(weft_write_matrix(scratch_path(name), matrix));
    assert_ok(weft_read_matrix(scratch_path(name), &read));
    assert_ok(weft_host_csr_cast(&read, matrix->scalar));
    assert_same_csr(&read, matrix);
    weft_host_csr_free(&read);
}

static void *numbers_of(weft_scalar scalar) {
    static double doubles[] = {0.1, -0.0, 1e-310, 3, -1e300, 2.0 / 3, 0, 7, 1e17, -1, 5, 6};
    static float floats[] = {0.1F, -0.0F, 1e-42F, 3, -1e38F, 2.0F / 3, 0, 7, 1e17F, -1, 5, 6};
    return scalar == WEFT_F32 || scalar == WEFT_C64 ? (void *)floats : (void *)doubles;
}

TEST(matrices_read_back_to_the_same_bits) {
    for (int i = 0; i < NAMES; i++) {
        for (weft_scalar scalar = WEFT_F64; scalar <= WEFT_C64; scalar++)
            assert_round_trip(names[i],
                              &(weft_host_csr){4, INT32_MAX, scalar, (int64_t[]){0, 0, 3, 4, 4},
                                               (int32_t[]){0, 9, INT32_MAX - 1, 2},
                                               numbers_of(scalar)});
        assert_round_trip(names[i], &(weft_host_csr){.offsets = (int64_t[]){0}});
    }
}

static void assert_dense_round_trip(const char *name, weft_host_dense matrix) {
    weft_host_dense read;
    assert_ok(weft_write_dense(scratch_path(name), &matrix));
    assert_ok(weft_read_dense(scratch_path(name), &read));
    assert_ok(weft_host_dense_cast(&read, matrix.scalar));
    assert_true(read.rows == matrix.rows && read.cols == matrix.cols);
    assert_memory_equal(read.values, matrix.values,
                        (size_t)(read.rows * read.cols) * weft_scalar_size(read.scalar));
    weft_host_dense_free(&read);
}

TEST(vectors_read_back_to_the_same_bits) {
    for (int i = 0; i < NAMES; i++)
        for (weft_scalar scalar = WEFT_F64; scalar <= WEFT_C64; scalar++)
            for (int cols = 1; cols <= 2; cols++) {
                const weft_host_dense matrix = {3, cols, scalar, numbers_of(scalar)};
                if (strstr(names[i], ".csr") && (cols > 1 || scalar >= WEFT_C128))
                    assert_fails(weft_write_dense(scratch_path(names[i]), &matrix),
                                 WEFT_UNSUPPORTED, "one real column");
                else
                    assert_dense_round_trip(names[i], matrix);
            }
}

TEST(large_files_do_not_depend_on_the_thread_count) {
    weft_host_csr matrix;
    assert_ok(weft_gallery("porous7", 28, &matrix));
    for (int i = 0; i < NAMES - 1; i++) {
        char *bytes[2];
        size_t sizes[2];
        for (int run = 0; run < 2; run++) {
            use_host_threads(1 + 2 * run);
            assert_round_trip(names[i], &matrix);
            bytes[run] = file_bytes(scratch_path(names[i]), &sizes[run]);
        }
        assert_int_equal(sizes[0], sizes[1]);
        assert_memory_equal(bytes[0], bytes[1], sizes[0]);
        assert_true((bytes[0][0] == 0x1f) == (i % 2 == 1));
        free(bytes[0]);
        free(bytes[1]);
    }
    if (access("/dev/full", W_OK) == 0)
        assert_fails(weft_write_matrix("/dev/full", &matrix), WEFT_BAD_FILE, "No space left");
    weft_host_csr_free(&matrix);
}

TEST(a_bad_matrix_leaves_the_old_file) {
    const char *path = scratch_path("old.mtx");
    assert_ok(weft_write_dense(path, &REAL(1, 1, 5)));
    assert_fails(weft_write_dense(path, &REAL(2, 2, 1, 2, NAN, 4)), WEFT_INVALID_VALUE,
                 "old.mtx: entry (1, 2), counted from 1, is NaN");
    weft_host_csr matrix = {
        2, 2, WEFT_F64, (int64_t[]){0, 1, 2}, (int32_t[]){0, 1}, (double[]){1, INFINITY}};
    assert_fails(weft_write_matrix(path, &matrix), WEFT_INVALID_VALUE, "entry (2, 2)");
    matrix.columns[1] = 2;
    assert_fails(weft_write_matrix(path, &matrix), WEFT_INVALID_VALUE, "row 1 has column 2");
    matrix.offsets[1] = 3;
    assert_fails(weft_write_matrix(path, &matrix), WEFT_INVALID_VALUE, "ends before it starts");
    assert_fails(weft_write_matrix(path, &(weft_host_csr){0}), WEFT_INVALID_VALUE,
                 "no row offsets");
    assert_reads_as(path, REAL(1, 1, 5));
    assert_fails(weft_write_dense(scratch_path("no/folder.mtx"), &REAL(1, 1, 5)), WEFT_BAD_FILE,
                 "cannot write");
}

TEST(a_cast_loses_nothing_but_digits) {
    const char *path = scratch_path("a.mtx");
    assert_ok(weft_write_dense(path, &COMPLEX(2, 2, 0.1, 0, 1e39, 0, 1, 2, 1, 0)));
    weft_host_csr sparse;
    weft_host_dense dense;
    assert_ok(weft_read_matrix(path, &sparse));
    assert_ok(weft_read_dense(path, &dense));
    assert_fails(weft_host_csr_cast(&sparse, WEFT_F64), WEFT_INVALID_VALUE,
                 "entry (1, 2), counted from 1, has an imaginary part");
    assert_fails(weft_host_dense_cast(&dense, WEFT_C64), WEFT_INVALID_VALUE,
                 "entry (2, 1), counted from 1, is too large");
    assert_true(sparse.scalar == WEFT_C128 && dense.scalar == WEFT_C128);
    dense.rows = dense.cols = 1;
    assert_ok(weft_host_dense_cast(&dense, WEFT_F32));
    assert_ok(weft_host_dense_cast(&dense, WEFT_C128));
    assert_memory_equal(dense.values, ((double[]){0.1F, 0}), 2 * sizeof(double));
    weft_host_csr_free(&sparse);
    weft_host_dense_free(&dense);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices_read_back_to_the_same_bits),
        cmocka_unit_test(vectors_read_back_to_the_same_bits),
        cmocka_unit_test(large_files_do_not_depend_on_the_thread_count),
        cmocka_unit_test(a_bad_matrix_leaves_the_old_file),
        cmocka_unit_test(a_cast_loses_nothing_but_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
