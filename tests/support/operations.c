#include "support/operations.h"

enum { MAX_MATRICES = 1024 };

static weft_matrix *matrices[MAX_MATRICES];
static int matrix_count;

weft_matrix **new_place(void) {
    assert_true(matrix_count < MAX_MATRICES);
    matrices[matrix_count] = NULL;
    return &matrices[matrix_count++];
}

weft_matrix *latest_matrix(void) {
    return matrices[matrix_count - 1];
}

void release_matrices(void) {
    while (matrix_count)
        weft_matrix_destroy(matrices[--matrix_count]);
}

weft_matrix *uploaded(const weft_host_csr *a) {
    return MADE(weft_matrix_from_host, test_queue, a);
}

weft_matrix *borrowed(const weft_host_csr *a) {
    const int64_t entries = a->offsets[a->rows];
    int32_t *offsets = host_array((a->rows + 1) * 4), *columns = host_array(entries * 4);
    for (int64_t row = 0; row <= a->rows; ++row)
        offsets[row] = (int32_t)a->offsets[row] + 1;
    for (int64_t k = 0; k < entries; ++k)
        columns[k] = a->columns[k] + 1;
    weft_csr csr = {a->rows, a->cols, entries, .offset_bytes = 4, .base = 1};
    csr.offsets = to_device(offsets, (a->rows + 1) * 4);
    csr.columns = to_device(columns, entries * 4);
    csr.values = to_device(a->values, entries * weft_scalar_size(a->scalar));
    return MADE(weft_matrix_borrow, test_queue, a->scalar, &csr);
}

weft_host_csr downloaded(const weft_matrix *matrix) {
    weft_host_csr made;
    assert_ok(weft_matrix_to_host(matrix, &made));
    return keep_matrix(&made);
}

weft_matrix *small_matrix(int64_t rows, int64_t cols, const double *values) {
    const weft_host_csr a = blank_matrix(WEFT_F64, rows, cols, rows * cols);
    double *stored = a.values;
    int64_t count = 0;
    for (int64_t i = 0; i < rows * cols; ++i) {
        a.columns[count] = (int32_t)(i % cols);
        stored[count] = values[i];
        count += !isnan(values[i]);
        a.offsets[i / cols + 1] = count;
    }
    return uploaded(&a);
}

int32_t *shuffled(int64_t count, uint64_t seed) {
    int32_t *order = host_array(count * sizeof *order);
    for (int32_t i = 0; i < count; ++i) {
        const uint64_t other = test_random((seed << 32) + i) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

void assert_same_bits(const weft_matrix *matrix, const weft_host_csr *wanted) {
    const weft_host_csr got = downloaded(matrix);
    const int64_t entries = got.offsets[got.rows];
    assert_true(got.rows == wanted->rows && got.cols == wanted->cols);
    assert_false(memcmp(got.offsets, wanted->offsets, (got.rows + 1) * sizeof *got.offsets));
    assert_false(memcmp(got.columns, wanted->columns, entries * sizeof *got.columns));
    assert_false(memcmp(got.values, wanted->values, entries * weft_scalar_size(got.scalar)));
}
