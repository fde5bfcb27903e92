/* Properties of the gallery's problems. scripts/gallery_reference.py checks their values. */
#include "support/host_matrices.h"

#include <weft/gallery.h>

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double *dense_copy(const weft_host_csr *matrix) {
    double *dense = calloc((size_t)(matrix->rows * matrix->rows), sizeof *dense);
    for (int64_t row = 0; row < matrix->rows; row++)
        for (int64_t k = matrix->offsets[row]; k < matrix->offsets[row + 1]; k++)
            dense[row * matrix->rows + matrix->columns[k]] = ((double *)matrix->values)[k];
    return dense;
}

static bool is_symmetric(const double *a, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < i; j++)
            if (a[i * n + j] != a[j * n + i])
                return false;
    return true;
}

/* Gaussian elimination in place. For a symmetric matrix, true means positive definite. */
static bool has_positive_pivots(double *a, int64_t n) {
    for (int64_t k = 0; k < n; k++) {
        if (a[k * n + k] < 1e-9)
            return false;
        for (int64_t i = k + 1; i < n; i++)
            for (int64_t j = k + 1; a[i * n + k] != 0 && j < n; j++)
                a[i * n + j] -= a[i * n + k] / a[k * n + k] * a[k * n + j];
    }
    return true;
}

static void assert_definite(const char *name, int size) {
    weft_host_csr matrix;
    assert_ok(weft_gallery(name, size, &matrix));
    assert_canonical(&matrix);
    assert_int_equal(matrix.rows, matrix.cols);
    double *dense = dense_copy(&matrix);
    assert_true(is_symmetric(dense, matrix.rows) == (strcmp(name, "convect7") != 0));
    if (!has_positive_pivots(dense, matrix.rows))
        fail_msg("%s of size %d is not positive definite", name, size);
    free(dense);
    weft_host_csr_free(&matrix);
}

TEST(all_but_convection_are_symmetric_positive_definite) {
    int count = 0;
    for (const char *name; (name = weft_gallery_name(count)); count++)
        assert_definite(name, 6);
    assert_int_equal(count, 7);
    assert_null(weft_gallery_name(-1));
}

TEST(the_smallest_size_of_each_is_sound) {
    for (int i = 0; weft_gallery_name(i); i++) {
        weft_host_csr matrix;
        int size = 0;
        while (size < 6 && weft_gallery(weft_gallery_name(i), size, &matrix) != WEFT_OK)
            size++;
        assert_in_range(size, 1, 5);
        double *dense = dense_copy(&matrix);
        assert_canonical(&matrix);
        /* So small a powerlaw graph has no grounded vertex, which makes its last pivot 0. */
        assert_true(has_positive_pivots(dense, matrix.rows) ==
                    (strcmp(weft_gallery_name(i), "powerlaw") != 0));
        free(dense);
        weft_host_csr_free(&matrix);
    }
}

static void assert_size(const char *name, int size, int rows, int entries) {
    weft_host_csr matrix;
    assert_ok(weft_gallery(name, size, &matrix));
    assert_int_equal(matrix.rows, rows);
    assert_int_equal(matrix.offsets[rows], entries);
    weft_host_csr_free(&matrix);
}

TEST(stencils_drop_the_neighbours_off_the_grid) {
    for (int n = 2; n < 6; n++) {
        const int points = n * n * n, side = 3 * n - 2;
        assert_size("poisson7", n, points, 7 * points - 6 * n * n);
        assert_size("porous7", n, points, 7 * points - 6 * n * n);
        assert_size("convect7", n, points, 7 * points - 6 * n * n);
        assert_size("poisson27", n, points, side * side * side);
        assert_size("elastic", n, 3 * points, 9 * side * side * side);
    }
}

static double row_sum(const weft_host_csr *matrix, int64_t row) {
    double sum = 0;
    for (int64_t k = matrix->offsets[row]; k < matrix->offsets[row + 1]; k++)
        sum += ((double *)matrix->values)[k];
    return sum;
}

TEST(a_translation_strains_only_the_held_face) {
    enum { N = 5 };
    weft_host_csr matrix;
    assert_ok(weft_gallery("elastic", N, &matrix));
    for (int64_t row = 0; row < matrix.rows; row++)
        assert_true((fabs(row_sum(&matrix, row)) < 1e-13) == (row / 3 % N != 0));
    weft_host_csr_free(&matrix);
}

/* Also checks that each row of a graph Laplacian sums to 0, or to 1 where it is grounded. */
static void measure_graph(const char *name, int64_t *shortest, int64_t *longest) {
    weft_host_csr matrix;
    assert_ok(weft_gallery(name, 20, &matrix));
    *shortest = INT64_MAX, *longest = 0;
    for (int64_t row = 0; row < matrix.rows; row++) {
        const double sum = row_sum(&matrix, row);
        assert_true(fabs(sum) < 1e-9 || fabs(sum - 1) < 1e-9);
        const int64_t length = matrix.offsets[row + 1] - matrix.offsets[row];
        *shortest = length < *shortest ? length : *shortest;
        *longest = length > *longest ? length : *longest;
    }
    weft_host_csr_free(&matrix);
}

TEST(graphs_have_their_row_lengths) {
    int64_t shortest, longest;
    measure_graph("cloud", &shortest, &longest);
    assert_int_equal(shortest, 13);
    assert_in_range(longest, 14, 30);
    measure_graph("powerlaw", &shortest, &longest);
    assert_in_range(longest, 2000, 4000);
}

TEST(the_thread_count_changes_no_bit) {
    for (int i = 0; weft_gallery_name(i); i++) {
        const char *name = weft_gallery_name(i);
        const int size = strcmp(name, "elastic") == 0 ? 23 : 33;
        weft_host_csr serial, parallel;
        use_host_threads(1);
        assert_ok(weft_gallery(name, size, &serial));
        use_host_threads(5);
        assert_ok(weft_gallery(name, size, &parallel));
        assert_same_csr(&parallel, &serial);
        weft_host_csr_free(&serial);
        weft_host_csr_free(&parallel);
    }
}

TEST(bad_requests_are_refused) {
    weft_host_csr matrix = {.rows = 1};
    assert_fails(weft_gallery("poisson", 4, &matrix), WEFT_INVALID_VALUE, "cloud, powerlaw");
    assert_int_equal(matrix.rows, 0);
    assert_fails(weft_gallery("cloud", 2, &matrix), WEFT_INVALID_VALUE, "from 3 to 1290, not 2");
    assert_fails(weft_gallery("poisson7", -1, &matrix), WEFT_INVALID_VALUE, "not -1");
    assert_fails(weft_gallery("poisson7", INT64_MAX, &matrix), WEFT_INVALID_VALUE, "to 1290");
    assert_fails(weft_gallery("elastic", 895, &matrix), WEFT_INVALID_VALUE, "to 894");
    assert_fails(weft_gallery(NULL, 4, &matrix), WEFT_INVALID_VALUE, "needs a name");
}

TEST(a_size_beyond_the_memory_is_refused) {
    weft_host_csr matrix;
    if ((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) > 2e12)
        skip();
    assert_fails(weft_gallery("elastic", 894, &matrix), WEFT_OUT_OF_MEMORY, "GB of memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_but_convection_are_symmetric_positive_definite),
        cmocka_unit_test(the_smallest_size_of_each_is_sound),
        cmocka_unit_test(stencils_drop_the_neighbours_off_the_grid),
        cmocka_unit_test(a_translation_strains_only_the_held_face),
        cmocka_unit_test(graphs_have_their_row_lengths),
        cmocka_unit_test(the_thread_count_changes_no_bit),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(a_size_beyond_the_memory_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
