/* Files that span many windows and pieces, against a plain serial assembly. */
#include "support/host_matrices.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 700, ENTRIES = 200000, COMMENT_EVERY = 1000 };

typedef struct {
    const char *name, *line_end;
    bool symmetric, by_row;
    int declared, faulty; /* the count in the header, and an entry to spoil or 0 */
} sample;

/* Writes the file, and sums its entries into the row-major `sums` in the same order. */
static const char *write_sample(sample kind, double *sums) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fprintf(stream, "%%%%MatrixMarket matrix coordinate real %s\n%d %d %d\n",
            kind.symmetric ? "symmetric" : "general", SIZE, SIZE, kind.declared);
    for (int k = 1; k <= ENTRIES; k++) {
        const int row = kind.by_row ? (k - 1) / (ENTRIES / SIZE + 1) : (int)(random_bits() % SIZE);
        const int column = (int)(random_bits() % (uint64_t)(kind.symmetric ? row + 1 : SIZE));
        const double value = 1e15 / (double)(random_bits() >> (k % 40));
        fprintf(stream, "%d %d %.17g%s%s", row + 1, column + 1, value, k == kind.faulty ? "x" : "",
                kind.line_end);
        if (k % COMMENT_EVERY == 0)
            fprintf(stream, "%% so far %d%s", k, kind.line_end);
        if (sums)
            sums[row * SIZE + column] += value;
        if (sums && kind.symmetric && row != column)
            sums[column * SIZE + row] += value;
    }
    fclose(stream);
    const char *path = scratch_bytes(kind.name, text, size);
    free(text);
    return path;
}

static void assert_sums(sample kind) {
    double *sums = calloc((size_t)SIZE * SIZE, sizeof *sums);
    const char *path = write_sample(kind, sums);
    for (int threads = 1; threads <= 3; threads++) {
        use_host_threads(threads);
        weft_host_csr matrix;
        assert_ok(weft_read_matrix(path, &matrix));
        int64_t k = 0;
        for (int row = 0; row < SIZE; row++) {
            for (int column = 0; column < SIZE; column++)
                if (sums[row * SIZE + column] != 0) {
                    assert_int_equal(matrix.columns[k], column);
                    assert_true(((double *)matrix.values)[k++] == sums[row * SIZE + column]);
                }
            assert_int_equal(matrix.offsets[row + 1], k);
        }
        weft_host_csr_free(&matrix);
    }
    free(sums);
}

TEST(duplicates_are_summed_in_file_order) {
    assert_sums((sample){"a.mtx", "\n", .declared = ENTRIES});
    assert_sums((sample){"a.mtx", "\r", .by_row = true, .declared = ENTRIES});
    assert_sums((sample){"a.gz", "\r\n", .symmetric = true, .declared = ENTRIES});
}

static void assert_fault_at(sample kind, int entry, const char *cause) {
    char wanted[64];
    snprintf(wanted, sizeof wanted, ":%d: %s", 2 + entry + (entry - 1) / COMMENT_EVERY, cause);
    const char *path = write_sample(kind, NULL);
    for (int threads = 1; threads <= 3; threads++) {
        use_host_threads(threads);
        assert_refused(path, wanted);
    }
}

TEST(the_first_fault_is_named_for_every_thread_count) {
    assert_fault_at((sample){"a.mtx", "\r\n", .declared = ENTRIES, .faulty = 187654}, 187654, "\"");
    assert_fault_at((sample){"a.mtx", "\n", .declared = 150000, .faulty = 150002}, 150001, "more");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(duplicates_are_summed_in_file_order),
        cmocka_unit_test(the_first_fault_is_named_for_every_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
