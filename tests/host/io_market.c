/* The forms of Matrix Market that are read, and the faults that are refused. */
#include "support/host_matrices.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BANNER(words) "%%MatrixMarket matrix " words "\n"
#define GENERAL BANNER("coordinate real general")
#define SYMMETRIC BANNER("coordinate real symmetric")
#define ARRAY BANNER("array real general")

static const char *file(const char *text) {
    return scratch_text("a.mtx", text);
}

TEST(spellings_of_one_matrix) {
    static const char *const texts[] = {
        GENERAL "2 2 3\n1 1 40\n1 2 -0.25\n2 1 3\n",
        GENERAL "2 2 3\n2 1 3\n1 2 -.25\n1 1 40.",
        GENERAL "2 2 3\r\n1 1 4.0D+01\r\n1 2 -2.5d-1\r\n2 1 +3E0\r\n",
        GENERAL "2 2 3\r1 1 40\r1 2 -0.25\r2 1 3\r",
        GENERAL
        "%\n\n 2\t2  3 % sizes\n\n\t1\t1\t40\t\n % note\n1 2 -0.25 # too\n2 1 3\n\n \n% end",
        GENERAL "2. 2.0 3.0e+00\n1.000e+00 +1 40\n01 2.0 -0.25\n2 1 3\n",
        GENERAL "2 2 5\n1 1 30\n1 2 -0.25\n2 1 1\n1 1 10\n2 1 2\n",
        "\xef\xbb\xbf  %MATRIXMARKET Matrix COORDINATE Double\n2 2 3\n1 1 40\n1 2 -.25\n2 1 3\n",
        "% title\n%% MatrixMarket matrix coordinate general\n2 2 3\n1 1 40\n1 2 -.25\n2 1 3\n",
        "2 2 3\n1 1 40\n1 2 -0.25\n2 1 3\n",
        ARRAY "% MatrixMarket by columns\n2 2\n40\n3\n-0.25\n0\n",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_reads_as(file(texts[i]), REAL(2, 2, 40, -0.25, 3, 0));
        assert_reads_as(scratch_text("a.gz", texts[i]), REAL(2, 2, 40, -0.25, 3, 0));
    }
}

TEST(symmetric_storage_is_expanded) {
    const weft_host_dense wanted = REAL(3, 3, 1, 2, 0, 2, 0, 3, 0, 3, 4);
    assert_reads_as(file(SYMMETRIC "3 3 4\n1 1 1\n2 1 2\n3 2 3\n3 3 4\n"), wanted);
    assert_reads_as(file(SYMMETRIC "3 3 4\n1 1 1\n1 2 2\n2 3 3\n3 3 4\n"), wanted);
    assert_reads_as(file(SYMMETRIC "3 3 5\n1 1 1\n1 2 1\n3 2 3\n1 2 1\n3 3 4\n"), wanted);
    assert_reads_as(file(BANNER("array integer symmetric") "3 3\n1\n2\n0\n0\n3\n4\n"), wanted);
    assert_reads_as(file(BANNER("coordinate pattern symmetric") "2 2 2\n2 1\n2 2\n"),
                    REAL(2, 2, 0, 1, 1, 1));
    assert_reads_as(file(BANNER("coordinate real skew-symmetric") "2 2 2\n2 1 5\n1 1 0\n"),
                    REAL(2, 2, 0, -5, 5, 0));
    assert_reads_as(file(BANNER("array real skew-symmetric") "3 3\n1\n2\n3\n"),
                    REAL(3, 3, 0, -1, -2, 1, 0, -3, 2, 3, 0));
}

TEST(complex_symmetries_differ) {
    assert_reads_as(file(BANNER("coordinate complex symmetric") "2 2 1\n2 1 3 4\n"),
                    COMPLEX(2, 2, 0, 0, 3, 4, 3, 4, 0, 0));
    assert_reads_as(file(BANNER("coordinate complex skew-symmetric") "2 2 1\n2 1 3 4\n"),
                    COMPLEX(2, 2, 0, 0, -3, -4, 3, 4, 0, 0));
    assert_reads_as(file(BANNER("coordinate complex hermitian") "2 2 2\n1 2 3 4\n2 2 1 1e-17\n"),
                    COMPLEX(2, 2, 0, 0, 3, 4, 3, -4, 1, 1e-17));
    assert_reads_as(file(BANNER("array complex hermitian") "2 2\n1 0\n0 4\n2 0\n"),
                    COMPLEX(2, 2, 1, 0, 0, -4, 0, 4, 2, 0));
}

TEST(vectors_and_empty_matrices) {
    assert_reads_as(file("%%MatrixMarket vector array real general\n3\n1\n0\n2\n"),
                    REAL(3, 1, 1, 0, 2));
    assert_reads_as(file("%%MatrixMarket vector coordinate real general\n3 3\n3 1\n1 1\n3 1\n"),
                    REAL(3, 1, 1, 0, 2));
    assert_reads_as(file(GENERAL "1 2 0\n"), REAL(1, 2, 0, 0));
    assert_reads_as(file(SYMMETRIC "0 0 0"), REAL(0, 0, 0));
    assert_reads_as(file(ARRAY "3 0\n"), REAL(3, 0, 0));
}

static int64_t entries_in(const char *text) {
    weft_host_csr matrix;
    assert_ok(weft_read_matrix(file(text), &matrix));
    const int64_t entries = matrix.offsets[matrix.rows];
    weft_host_csr_free(&matrix);
    return entries;
}

TEST(only_stored_zeros_are_kept) {
    assert_int_equal(entries_in(GENERAL "2 2 3\n1 1 0\n2 2 1\n2 2 -1\n"), 2);
    assert_int_equal(entries_in(ARRAY "2 2\n0\n1\n-0\n0\n"), 1);
}

TEST(faults_name_their_line_and_cause) {
    static const char *const faults[][2] = {
        {"", "a.mtx: the file is empty"},
        {"row,col,value\n", ":1: not a Matrix Market"},
        {"\xff\xfe%", "UTF-16"},
        {"BZh91AY", "bzip2"},
        {BANNER("coordinate real symetric"), ":1: unknown word \"symetric\""},
        {BANNER("coordinate real complex"), ":1: \"complex\" clashes"},
        {BANNER("real general"), ":1: the banner says neither"},
        {BANNER("array pattern general"), ":1: a pattern has no values"},
        {GENERAL "% nothing\n", ":2: the file ends before its size line"},
        {GENERAL "2 2\n", ":2: the size line must be \"ROWS COLUMNS ENTRIES\", but it ends"},
        {ARRAY "2 2 4\n", ":2: the size line must be \"ROWS COLUMNS\", but it has \"4\""},
        {GENERAL "2 -2 1\n", "has \"-2\""},
        {GENERAL "2 2 99999999999999999999\n", ":2: the size line"},
        {GENERAL "2 2147483648 0\n", ":2: the size is 2 x 2147483648"},
        {SYMMETRIC "2 3 0\n", ":2: a symmetric matrix must be square"},
        {GENERAL "2 2 2\n1 1 1\n",
         ":3: the size line declares 2 entries, but the file ends after 1"},
        {GENERAL "2 2 1\n1 1 1\n\n2 2 1\n", ":5: more entries than the 1"},
        {BANNER("array real symmetric") "2 2\n1\n2\n2\n1\n", "only the lower triangle"},
        {GENERAL "2 2 1\r\n\r\n0 1 1\r\n", ":4: row 0 is outside 1 to 2: Matrix Market counts"},
        {GENERAL "2 2 1\r\r1 3 1\r", ":4: column 3 is outside 1 to 2"},
        {GENERAL "2 2 1\n-1 1 1\n", ":3: row -1 is outside"},
        {GENERAL "2 2 1\n18446744073709551617 1 1\n", "is not an index"},
        {GENERAL "2 2 1\n1 1.5\n", ":3: \"1.5\" is not an index"},
        {GENERAL "2 2000000 1\n1 1.23457e+06 1\n", "with all its digits"},
        {GENERAL "2 2 1\n1 1\n", ":3: the line ends early"},
        {GENERAL "2 2 1\n1 1 1 2\n", ":3: \"2\" is one word too many"},
        {BANNER("coordinate pattern general") "2 2 1\n1 1 5\n", "calls for \"ROW COLUMN\""},
        {BANNER("coordinate complex general") "2 2 1\n1 1 5\n", "ROW COLUMN REAL IMAGINARY"},
        {ARRAY "2 2\n1 2\n0 1\n", "column-major"},
        {GENERAL "2 2 1\n1 1 1,5\n", ":3: \"1,5\" is not a number; numbers take a decimal point"},
        {GENERAL "2 2 1\n1 1 NaN\n", "NaN and infinity are not accepted"},
        {GENERAL "2 2 1\n1 1 1.#INF\n", "\"1.#INF\" is not a number"},
        {GENERAL "2 2 1\n1 1 5%\n", "\"5%\" is not a number"},
        {GENERAL "2 2 1\n1 1 1.5e",
         "not a number; the line has no end, so the file may be truncated"},
        {GENERAL "2 2 1\n1 1 1.5-2\n", "\"1.5-2\" is not a number"},
        {GENERAL "2 2 1\n1 1 0x10\n", "\"0x10\" is not a number"},
        {GENERAL "2 2 1\n1 1 \xe2\x88\x92.5\n", "\"\\xe2\\x88\\x92.5\" is not a number"},
        {GENERAL "2 2 1\n1 1 -1e309\n", ":3: -1e309 is too large"},
        {GENERAL "2 2 2\n2 1 1e308\n2 1 1e308\n",
         "(2, 1), counted from 1, is NaN or infinite once"},
        {SYMMETRIC "2 2 3\n2 1 5\n2 2 1\n1 2 5\n", ":5: a symmetric file stores one triangle"},
        {"2 2 2\n1 1 1\n2 1 5\n", ":3: the entries fill one triangle only"},
        {BANNER("coordinate real skew-symmetric") "2 2 1\n2 2 1\n", ":3: the diagonal"},
        {BANNER("coordinate complex hermitian") "2 2 1\n2 2 1 1\n", ":3: the diagonal"},
        {BANNER("array complex hermitian") "2 2\n1 0\n\n1 1\n1 1\n", ":6: the diagonal"},
        {ARRAY "3 1\n1.250000e+02\n2.500000e+02\n3.750000e+0", ":5: the file looks truncated"},
        {ARRAY "3 1\n0.1234567890123456\n0.12345678901234567\n0.12", "looks truncated"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_refused(file(faults[i][0]), faults[i][1]);
}

TEST(a_whole_last_line_needs_no_line_end) {
    assert_reads_as(file(ARRAY "3 1\n1.250000e+02\n2.500000e+02\n3.750000e+02"),
                    REAL(3, 1, 125, 250, 375));
    assert_reads_as(file(ARRAY "3 1\n1.25\n2.75\n3"), REAL(3, 1, 1.25, 2.75, 3));
    assert_reads_as(file(ARRAY "2 1\n1.000000\n2.000000\n% end"), REAL(2, 1, 1, 2));
}

TEST(paths_that_are_no_files) {
    assert_refused(scratch_path("missing.mtx"), "cannot open: No such file");
    assert_refused(scratch_path(""), "cannot read: Is a directory");
    weft_host_csr matrix;
    assert_fails(weft_read_matrix(NULL, &matrix), WEFT_INVALID_VALUE, "NULL");
}

TEST(pipes_are_read) {
    static const char *const names[] = {"a.mtx", "a.gz"};
    for (int i = 0; i < 2; i++) {
        size_t count;
        char *bytes = file_bytes(scratch_text(names[i], ARRAY "1 1\n7\n"), &count), path[32];
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        assert_int_equal(write(ends[1], bytes, count), count);
        close(ends[1]);
        free(bytes);
        snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
        weft_host_dense vector;
        assert_ok(weft_read_dense(path, &vector));
        assert_true(*(double *)vector.values == 7);
        weft_host_dense_free(&vector);
        close(ends[0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_of_one_matrix),
        cmocka_unit_test(symmetric_storage_is_expanded),
        cmocka_unit_test(complex_symmetries_differ),
        cmocka_unit_test(vectors_and_empty_matrices),
        cmocka_unit_test(only_stored_zeros_are_kept),
        cmocka_unit_test(faults_name_their_line_and_cause),
        cmocka_unit_test(a_whole_last_line_needs_no_line_end),
        cmocka_unit_test(paths_that_are_no_files),
        cmocka_unit_test(pipes_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
