/* Other people's files, where ../shared has them. */
#include "support/host_matrices.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void need_shared(void) {
    if (access("../shared/formats", R_OK) != 0) {
        print_message("skipped: ../shared is absent\n");
        skip();
    }
}

static const char *fault_of(const char *path) {
    static const char *const faults[][2] = {
        {"/array_rows.mtx", "column-major"},
        {"/count.mtx", "declares 4 entries, but the file ends after 3"},
        {"/cholmod_cha.mtx", ":6: the diagonal of a hermitian matrix is real"},
        {"/fmm_longdouble_coordinate.mtx", ":4: 1E310 is too large"},
        {"/lagraph_matrix_fp64.mtx", "infinity"},
        {"/lagraph_skew_fp64.mtx", "infinity"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (strstr(path, faults[i][0]))
            return faults[i][1];
    return NULL;
}

TEST(every_small_file_is_read_or_refused_for_its_fault) {
    need_shared();
    glob_t found;
    assert_int_equal(glob("../shared/{formats,cases}/*.mtx*", GLOB_BRACE, NULL, &found), 0);
    for (char **path = found.gl_pathv; *path; path++) {
        if (fault_of(*path)) {
            assert_refused(*path, fault_of(*path));
            continue;
        }
        weft_host_csr matrix;
        assert_ok(weft_read_matrix(*path, &matrix));
        assert_canonical(&matrix);
        weft_host_csr_free(&matrix);
    }
    globfree(&found);
}

static void read_shared(const char *folder, const char *name, const char *suffix,
                        weft_host_csr *matrix) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "../shared/%s/%s%s", folder, name, suffix);
    assert_ok(weft_read_matrix(path, matrix));
}

TEST(twins_are_equal) {
    static const char *const twins[][2] = {{"fmm_coordinate_symmetric_row", "_general.mtx"},
                                           {"fmm_coordinate_symmetric_row", "_general_zero.mtx"},
                                           {"fmm_coordinate_skew_symmetric_row", "_general.mtx"},
                                           {"fmm_coordinate_hermitian_row", "_general.mtx"},
                                           {"fmm_coordinate_pattern_symmetric_row", "_general.mtx"},
                                           {"fmm_array_symmetric", "_general.mtx"},
                                           {"fmm_array_skew-symmetric", "_general.mtx"},
                                           {"fmm_array_hermitian", "_general.mtx"},
                                           {"fmm_eye3", "_array.mtx"},
                                           {"fmm_eye3", "_pattern.mtx"},
                                           {"fmm_nist_ex1", "_more_freeformat.mtx"},
                                           {"fmm_vector_coordinate", "_dupes.mtx"},
                                           {"lagraph_west0067", "_jumbled.mtx"},
                                           {"lagraph_west0067", "_noheader.mtx"}};
    need_shared();
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++) {
        weft_host_csr first, second;
        read_shared("formats", twins[i][0], ".mtx", &first);
        read_shared("formats", twins[i][0], twins[i][1], &second);
        assert_same_csr(&first, &second);
        weft_host_csr_free(&first);
        weft_host_csr_free(&second);
    }
}

TEST(real_matrices_have_their_listed_sizes) {
    need_shared();
    size_t size;
    char *index = file_bytes("../shared/matrices/index.tsv", &size),
         *rest = strchr(index, '\n') + 1;
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        weft_host_csr matrix;
        read_shared("matrices", strsep(&line, "\t"), ".mtx.gz", &matrix);
        assert_canonical(&matrix);
        assert_int_equal(matrix.rows, strtol(line, &line, 10));
        assert_int_equal(matrix.offsets[matrix.rows], strtol(line, &line, 10));
        weft_host_csr_free(&matrix);
    }
    free(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_file_is_read_or_refused_for_its_fault),
        cmocka_unit_test(twins_are_equal),
        cmocka_unit_test(real_matrices_have_their_listed_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
