/* Files that claim too much, never end or are damaged. */
#include "support/host_matrices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define GENERAL "%%MatrixMarket matrix coordinate real general\n"

enum { MEBIBYTE = 1 << 20 };

TEST(claimed_sizes_are_not_allocated) {
    assert_refused(scratch_text("a", GENERAL "9 9 9000000000000000000\n1 1 1\n"), "ends after 1");
    assert_refused(scratch_text("a.gz", GENERAL "2000000000 9 2000000000\n1 1 1\n"), "after 1");
    assert_refused(scratch_text("a", GENERAL "2000000000 9 1\n1 1 1\n"), ":2: 2000000000 rows");
    assert_refused(scratch_text("a", "%%MatrixMarket matrix array\n2000000000 2000000000\n1\n"),
                   "ends after 1");
    assert_refused(scratch_text("a", "%%MatrixMarket matrix array\n2000000000 0\n"), "too many");
    weft_host_dense dense;
    assert_fails(weft_read_dense(scratch_text("a", GENERAL "90000 90000 1\n1 1 1\n"), &dense),
                 WEFT_BAD_FILE, "8100000000 dense values are too many for 1 stored");
}

/* A gzip file with `head`, then `mebibytes` of `pattern` over and over. */
static const char *repeating_file(const char *head, size_t head_size, const char *pattern,
                                  int mebibytes) {
    gzFile member = gzopen(scratch_path("member.gz"), "wb9");
    for (size_t i = 0; i < MEBIBYTE; i++)
        gzputc(member, pattern[0] ? pattern[i % strlen(pattern)] : 0);
    assert_int_equal(gzclose(member), Z_OK);
    size_t count;
    char *bytes = file_bytes(scratch_path("member.gz"), &count);
    const char *path = scratch_bytes("a.gz", head, head_size);
    FILE *stream = fopen(path, "ab");
    assert_non_null(stream);
    for (int i = 0; i < mebibytes; i++)
        fwrite(bytes, 1, count, stream);
    assert_int_equal(fclose(stream), 0);
    free(bytes);
    return path;
}

TEST(endless_text_is_refused) {
    const char *head = GENERAL "1 1 1\n";
    assert_refused(repeating_file(head, strlen(head), "7", 1000), ":3: the line is longer");
    assert_refused(repeating_file(head, strlen(head), "%", 2), ":3: the line is longer");
    assert_refused(repeating_file("", 0, "% and so on and\n", 1000), "MiB of comments");
    assert_refused("/dev/zero", ":1: the line is longer");
}

TEST(enormous_expansion_is_refused) {
    const char petsc_vector[] = {0, 0x12, 0x7b, 0x4e, 0x7f, 0, 0, 0};
    assert_refused(repeating_file(petsc_vector, sizeof petsc_vector, "", 2000),
                   "expands more than");
}

TEST(damaged_gzip_is_refused) {
    size_t count;
    char *bytes = file_bytes(scratch_text("a.gz", GENERAL "1 1 1\n1 1 2.5\n"), &count);
    for (size_t kept = 2; kept < count; kept++)
        assert_refused(scratch_bytes("cut", bytes, kept), "truncated");
    assert_reads_as(scratch_bytes("padded", bytes, count + 1), REAL(1, 1, 2.5));
    bytes[count - 6] ^= 1;
    assert_refused(scratch_bytes("flipped", bytes, count), "corrupt");
    free(bytes);
}

TEST(a_cut_gzip_stream_names_the_line_where_it_ends) {
    const char *path = repeating_file("%\n", 2, "%%%\n", 5);
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    assert_int_equal(truncate(path, file.st_size - 1), 0);
    assert_refused(path, ":1310722: the gzip data ends early");
}

/* Whatever one byte is changed to, the result is a sound matrix or a refusal. */
TEST(no_damage_crashes_a_reader) {
    const weft_host_csr matrix = {
        2, 3, WEFT_F64, (int64_t[]){0, 2, 3}, (int32_t[]){0, 2, 1}, (double[]){1.5, -2e-9, 3}};
    static const char *const names[] = {"a.mtx", "a.petsc", "a.csr"};
    for (int format = 0; format < 3; format++) {
        assert_ok(weft_write_matrix(scratch_path(names[format]), &matrix));
        size_t count;
        char *bytes = file_bytes(scratch_path(names[format]), &count);
        for (size_t trial = 0; trial < 8 * count; trial++) {
            const char saved = bytes[trial / 8];
            bytes[trial / 8] = (char)random_bits();
            weft_host_csr read;
            const weft_status status = weft_read_matrix(scratch_bytes("b", bytes, count), &read);
            if (status)
                assert_int_equal(status, WEFT_BAD_FILE);
            else
                assert_canonical(&read);
            weft_host_csr_free(&read);
            bytes[trial / 8] = saved;
        }
        free(bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(claimed_sizes_are_not_allocated),
        cmocka_unit_test(endless_text_is_refused),
        cmocka_unit_test(enormous_expansion_is_refused),
        cmocka_unit_test(damaged_gzip_is_refused),
        cmocka_unit_test(a_cut_gzip_stream_names_the_line_where_it_ends),
        cmocka_unit_test(no_damage_crashes_a_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
