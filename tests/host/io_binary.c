/* PETSc's and rocALUTION's files, put together byte by byte from their descriptions. */
#include "support/host_matrices.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { PETSC_VECTOR = 1211214, PETSC_MATRIX = 1211216 };

static unsigned char bytes[512];
static size_t size;
static bool big_endian;

static void start(const char *title) {
    size = strlen(title);
    memcpy(bytes, title, size + 1);
    big_endian = size == 0 || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
}

static void put(int width, const void *words, size_t total) {
    for (size_t offset = 0; offset < total; offset += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)words + offset, sizeof word);
        for (int i = 0; i < width; i++)
            bytes[size++] = (unsigned char)(word >> 8 * (big_endian ? width - 1 - i : i));
    }
}
#define INTEGERS(width, ...) put(width, (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}))
#define DOUBLES(...) put(8, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))

static const char *file(void) {
    return scratch_bytes("a.bin", bytes, size);
}

/* The bytes are those of this matrix, as read and as written, and no part of them is a file. */
static void assert_is_the_sample(const char *name) {
    assert_reads_as(file(), REAL(2, 3, 1, 0, 2, 0, 3, 0));
    weft_host_csr matrix;
    assert_ok(weft_read_matrix(file(), &matrix));
    assert_ok(weft_write_matrix(scratch_path(name), &matrix));
    weft_host_csr_free(&matrix);
    size_t count;
    char *written = file_bytes(scratch_path(name), &count);
    assert_int_equal(count, size);
    assert_memory_equal(written, bytes, size);
    free(written);
    while (size-- > 0)
        assert_refused(file(), "");
}

TEST(petsc_matrices) {
    start("");
    INTEGERS(4, PETSC_MATRIX, 2, 3, 3, 2, 1, 0, 2, 1);
    DOUBLES(1, 2, 3);
    assert_is_the_sample("a.petsc");

    start("");
    INTEGERS(8, PETSC_MATRIX, 1, 2, 3, 3, 1, 0, 1);
    DOUBLES(1, 2, 3, 4, 5, 6);
    assert_reads_as(file(), COMPLEX(1, 2, 3, 4, 6, 8));

    start("");
    INTEGERS(4, PETSC_MATRIX, 2, 3, -1);
    DOUBLES(1, 2, 3, 4, 5, 6);
    assert_reads_as(file(), REAL(2, 3, 1, 2, 3, 4, 5, 6));
}

TEST(a_petsc_system_has_its_matrix_and_right_hand_side) {
    start("");
    INTEGERS(4, PETSC_MATRIX, 1, 1, 1, 1, 0);
    DOUBLES(2);
    for (int vector = 0; vector < 2; vector++) {
        INTEGERS(4, PETSC_VECTOR, 1);
        DOUBLES(7 + vector);
    }
    weft_host_csr matrix;
    weft_host_dense rhs;
    assert_ok(weft_read_matrix(file(), &matrix));
    assert_ok(weft_read_dense(file(), &rhs));
    assert_true(matrix.scalar == WEFT_F64 && *(double *)matrix.values == 2);
    assert_true(rhs.scalar == WEFT_F64 && *(double *)rhs.values == 7);
    weft_host_csr_free(&matrix);
    weft_host_dense_free(&rhs);
}

static void assert_petsc_refused(int rows, int entries, int length, int64_t column, double value,
                                 const char *text) {
    start("");
    INTEGERS(8, PETSC_MATRIX, rows, 1, entries, length, column);
    DOUBLES(value);
    assert_refused(file(), text);
}

TEST(petsc_faults) {
    assert_petsc_refused(-1, 1, 1, 0, 1, "the size is -1 x 1");
    assert_petsc_refused(INT32_MAX, 1, 1, 0, 1, "ends within its row lengths");
    assert_petsc_refused(1, INT32_MAX, INT32_MAX, 0, 1, "ends within its column indices");
    assert_petsc_refused(1, 2, 1, 0, 1, "declares 2 entries, but the rows hold 1");
    assert_petsc_refused(1, 1, -1, 0, 1, "has length -1");
    assert_petsc_refused(1, 1, 1, 1, 1, "has column 1, outside 0 to 0");
    assert_petsc_refused(1, 1, 1, (int64_t)1 << 32, 1, "4294967296 is too large");
    assert_petsc_refused(1, 1, 1, 0, NAN, "is NaN or infinite");
    DOUBLES(1, 2);
    assert_refused(file(), "stray bytes");
}

static void start_rocalution(const char *title, int version) {
    start(title);
    INTEGERS(4, version);
}

TEST(rocalution_matrices) {
    const char *title = "#rocALUTION binary csr file\n";
    start_rocalution(title, 30000);
    INTEGERS(8, 2, 3, 3);
    INTEGERS(4, 0, 2, 3, 0, 2, 1);
    DOUBLES(1, 2, 3);
    assert_is_the_sample("a.csr");

    start_rocalution(title, 10602);
    INTEGERS(4, 1, 2, 2, 0, 2, 1, 0);
    DOUBLES(1, 2, 3, 4);
    assert_reads_as(file(), COMPLEX(1, 2, 3, 4, 1, 2));

    start_rocalution(title, 10602);
    INTEGERS(4, 2, 2, 1, 0, 5, 1, 0);
    DOUBLES(1);
    assert_refused(file(), "ends before it starts");
}

TEST(rocalution_vectors) {
    for (int width = 4; width <= 8; width += 4) {
        start_rocalution("#rocALUTION binary vector file\n", width == 4 ? 20000 : 30200);
        INTEGERS(width, 2);
        DOUBLES(1.5, -2);
        assert_reads_as(file(), REAL(2, 1, 1.5, -2));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(petsc_matrices),
        cmocka_unit_test(a_petsc_system_has_its_matrix_and_right_hand_side),
        cmocka_unit_test(petsc_faults),
        cmocka_unit_test(rocalution_matrices),
        cmocka_unit_test(rocalution_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
