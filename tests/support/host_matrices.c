#include "host_matrices.h"

#include <dlfcn.h>
#include <ftw.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

static char folder[] = "/tmp/weft-files-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static char path[PATH_MAX];
    if (!path[0]) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

const char *scratch_bytes(const char *name, const void *bytes, size_t count) {
    const char *path = scratch_path(name);
    remove(path); /* truncating it would wait for the disk */
    gzFile file = gzopen(path, strstr(name, ".gz") ? "wb1" : "wbT");
    assert_non_null(file);
    assert_int_equal(gzfwrite(bytes, 1, count, file), count);
    assert_int_equal(gzclose(file), Z_OK);
    return path;
}

const char *scratch_text(const char *name, const char *text) {
    return scratch_bytes(name, text, strlen(text));
}

char *file_bytes(const char *path, size_t *count) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    *count = (size_t)status.st_size;
    char *bytes = calloc(*count + 1, 1);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(bytes, 1, *count, file), *count);
    fclose(file);
    return bytes;
}

/* OpenMP is private to the library, so tests do not link with it. */
void use_host_threads(int count) {
    void (*set_threads)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "omp_set_num_threads");
    if (set_threads)
        set_threads(count);
    else
        fail_msg("the library has not loaded OpenMP");
}

uint64_t random_bits(void) {
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

void assert_canonical(const weft_host_csr *matrix) {
    bool sound = matrix->offsets[0] == 0;
    for (int64_t row = 0; row < matrix->rows; row++) {
        sound &= matrix->offsets[row] <= matrix->offsets[row + 1];
        int32_t previous = -1;
        for (int64_t k = matrix->offsets[row]; k < matrix->offsets[row + 1]; k++) {
            sound &= matrix->columns[k] > previous && matrix->columns[k] < matrix->cols;
            previous = matrix->columns[k];
        }
    }
    assert_true(sound);
}

void assert_same_csr(const weft_host_csr *got, const weft_host_csr *wanted) {
    assert_int_equal(got->rows, wanted->rows);
    assert_int_equal(got->cols, wanted->cols);
    assert_int_equal(got->scalar, wanted->scalar);
    assert_memory_equal(got->offsets, wanted->offsets, (size_t)(got->rows + 1) * sizeof(int64_t));
    const size_t entries = (size_t)got->offsets[got->rows];
    assert_memory_equal(got->columns, wanted->columns, entries * sizeof(int32_t));
    assert_memory_equal(got->values, wanted->values, entries * weft_scalar_size(got->scalar));
}

static double stored_number(const weft_host_csr *matrix, int64_t row, int64_t column, int parts,
                            int part) {
    for (int64_t k = matrix->offsets[row]; k < matrix->offsets[row + 1]; k++)
        if (matrix->columns[k] == column)
            return ((const double *)matrix->values)[k * parts + part];
    return 0;
}

void assert_reads_as(const char *path, weft_host_dense wanted) {
    weft_host_csr sparse;
    weft_host_dense dense;
    assert_ok(weft_read_matrix(path, &sparse));
    assert_ok(weft_read_dense(path, &dense));
    assert_canonical(&sparse);
    assert_true(sparse.rows == wanted.rows && dense.rows == wanted.rows);
    assert_true(sparse.cols == wanted.cols && dense.cols == wanted.cols);
    assert_true(sparse.scalar == wanted.scalar && dense.scalar == wanted.scalar);
    const int parts = wanted.scalar == WEFT_C128 ? 2 : 1;
    const double *number = wanted.values, *by_columns = dense.values;
    for (int64_t row = 0; row < wanted.rows; row++)
        for (int64_t column = 0; column < wanted.cols; column++)
            for (int part = 0; part < parts; part++, number++)
                if (stored_number(&sparse, row, column, parts, part) != *number ||
                    by_columns[(row + column * dense.rows) * parts + part] != *number)
                    fail_msg("%s: entry (%d, %d) is not %g", path, (int)row, (int)column, *number);
    weft_host_csr_free(&sparse);
    weft_host_dense_free(&dense);
}

void assert_refused(const char *path, const char *text) {
    weft_host_csr matrix = {.rows = 1};
    assert_fails(weft_read_matrix(path, &matrix), WEFT_BAD_FILE, text);
    assert_memory_equal(weft_message(), path, strlen(path));
    assert_true(!matrix.rows && !matrix.offsets && !matrix.columns && !matrix.values);
}
