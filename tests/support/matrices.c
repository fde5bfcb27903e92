#include "support/matrices.h"

#include <weft/gallery.h>

#include <stdlib.h>

const weft_scalar all_scalars[4] = {WEFT_F64, WEFT_F32, WEFT_C128, WEFT_C64};

exact get_value(weft_scalar scalar, const void *values, int64_t index) {
    return scalar == WEFT_F64    ? ((const double *)values)[index]
           : scalar == WEFT_F32  ? ((const float *)values)[index]
           : scalar == WEFT_C128 ? ((const double _Complex *)values)[index]
                                 : ((const float _Complex *)values)[index];
}

void set_value(weft_scalar scalar, void *values, int64_t index, exact value) {
    if (scalar == WEFT_F64)
        ((double *)values)[index] = (double)creall(value);
    else if (scalar == WEFT_F32)
        ((float *)values)[index] = (float)creall(value);
    else if (scalar == WEFT_C128)
        ((double _Complex *)values)[index] = (double _Complex)value;
    else
        ((float _Complex *)values)[index] = (float _Complex)value;
}

double epsilon_of(weft_scalar scalar) {
    return scalar == WEFT_F64 || scalar == WEFT_C128 ? DBL_EPSILON : FLT_EPSILON;
}

static double centred(uint64_t index) {
    return (double)(test_random(index) >> 11) * 0x1p-52 - 1;
}

void *random_values(weft_scalar scalar, int64_t count, uint64_t seed) {
    void *values = host_array(count * weft_scalar_size(scalar));
    for (int64_t i = 0; i < count; ++i)
        set_value(scalar, values, i,
                  centred((seed << 32) + 2 * i) + I * centred((seed << 32) + 2 * i + 1));
    return values;
}

weft_host_csr blank_matrix(weft_scalar scalar, int64_t rows, int64_t cols, int64_t entries) {
    return (weft_host_csr){.rows = rows,
                           .cols = cols,
                           .scalar = scalar,
                           .offsets = host_array((rows + 1) * sizeof(int64_t)),
                           .columns = host_array(entries * sizeof(int32_t)),
                           .values = host_array(entries * weft_scalar_size(scalar))};
}

weft_host_csr random_matrix(weft_scalar scalar, int64_t rows, int64_t cols, int (*length)(int64_t),
                            uint64_t seed) {
    weft_host_csr a = {rows, cols, scalar, host_array((rows + 1) * sizeof *a.offsets), NULL, NULL};
    for (int64_t row = 0; row < rows; ++row)
        a.offsets[row + 1] = a.offsets[row] + weft_min(length(row), cols);
    a.columns = host_array(a.offsets[rows] * sizeof *a.columns);
    /* One column from each of the row's equal stretches, so that they ascend. */
    for (int64_t row = 0; row < rows; ++row)
        for (int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
            const int64_t stretch = cols / (a.offsets[row + 1] - a.offsets[row]);
            a.columns[k] =
                (int32_t)((k - a.offsets[row]) * stretch + test_random((seed << 33) + k) % stretch);
        }
    a.values = random_values(scalar, a.offsets[rows], seed);
    return a;
}

static void *kept(const void *array, size_t bytes) {
    return memcpy(host_array(bytes), array, bytes);
}

weft_host_csr keep_matrix(weft_host_csr *made) {
    weft_host_csr a = *made;
    const int64_t entries = a.offsets[a.rows];
    a.offsets = kept(made->offsets, (a.rows + 1) * sizeof *a.offsets);
    a.columns = kept(made->columns, entries * sizeof *a.columns);
    a.values = kept(made->values, entries * weft_scalar_size(a.scalar));
    weft_host_csr_free(made);
    return a;
}

weft_host_csr gallery_matrix(const char *name, int64_t size, weft_scalar scalar) {
    weft_host_csr made;
    assert_ok(weft_gallery(name, size, &made));
    assert_ok(weft_host_csr_cast(&made, scalar));
    return keep_matrix(&made);
}

static double magnitude(exact value) {
    return (double)(fabsl(creall(value)) + fabsl(cimagl(value)));
}

exact row_product(const weft_host_csr *a, const void *x, int64_t row, double *size) {
    exact sum = 0;
    *size = 0;
    for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k) {
        const exact term =
            get_value(a->scalar, a->values, k) * get_value(a->scalar, x, a->columns[k]);
        sum += term;
        *size += magnitude(term);
    }
    return sum;
}

void check_product(weft_matrix *matrix, const weft_host_csr *a) {
    const weft_scalar scalar = a->scalar;
    const size_t bytes = weft_scalar_size(scalar);
    const void *x = random_values(scalar, a->cols, 101),
               *start = random_values(scalar, a->rows, 102);
    const double turn = scalar == WEFT_C128 || scalar == WEFT_C64 ? 0.25 : 0;
    void *y = to_device(start, a->rows * bytes);
    assert_ok(
        weft_matrix_apply_add(matrix, weft_complex(2, turn),
                              weft_vector_wrap(scalar, to_device(x, a->cols * bytes), a->cols, 1),
                              weft_complex(-0.5, turn), weft_vector_wrap(scalar, y, a->rows, 1)));
    y = from_device(y, a->rows * bytes);
    for (int64_t row = 0; row < a->rows; ++row) {
        double size;
        const exact expected = (2 + turn * I) * row_product(a, x, row, &size) +
                               (-0.5 + turn * I) * get_value(scalar, start, row);
        const double error = magnitude(get_value(scalar, y, row) - expected);
        if (!(error <= 20 * epsilon_of(scalar) * (size + 1)))
            fail_msg("%s, scalar type %d: row %" PRId64 " is off by %g",
                     weft_matrix_format_name(matrix), (int)scalar, row, error);
    }
}
