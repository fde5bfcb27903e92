/* Bringing a matrix to the host, scaled and shifted for a factorization. */
#include "solvers/direct/direct.h"

#include <weft/operations.h>

void weft_direct_free(direct_matrix *a) {
    free(a->offsets);
    free(a->columns);
    free(a->values);
    free(a->row_scale);
    free(a->column_scale);
    *a = (direct_matrix){0};
}

static weft_status download(const weft_matrix *matrix, direct_matrix *a) {
    if (matrix->csr.entries > INT32_MAX)
        return weft_fail(WEFT_UNSUPPORTED, "a direct solve takes fewer than 2^31 entries");
    weft_host_csr host;
    WEFT_TRY(weft_matrix_to_host(matrix, &host));
    a->rows = (int32_t)host.rows;
    a->parts = weft_scalar_parts(host.scalar);
    const weft_status status = weft_host_csr_cast(&host, a->parts == 2 ? WEFT_C128 : WEFT_F64);
    a->columns = host.columns;
    a->values = host.values;
    a->offsets = calloc(host.rows + 1, sizeof *a->offsets);
    a->row_scale = calloc(host.rows + 1, sizeof *a->row_scale);
    a->column_scale = calloc(host.rows + 1, sizeof *a->column_scale);
    for (int64_t row = 0; a->offsets && row <= host.rows; ++row)
        a->offsets[row] = (int32_t)host.offsets[row];
    free(host.offsets);
    return a->offsets && a->row_scale && a->column_scale ? status : weft_no_host_memory();
}

static double real_part(const direct_matrix *a, int64_t k) {
    return a->values[k * a->parts];
}

static double imaginary_part(const direct_matrix *a, int64_t k) {
    return a->parts == 2 ? a->values[2 * k + 1] : 0;
}

static double size_of(const direct_matrix *a, int64_t k) {
    return weft_max(fabs(real_part(a, k)), fabs(imaginary_part(a, k)));
}

/* Counts the diagonal's signs, and leaves each row's largest entry in its scale. */
static void measure_rows(direct_matrix *a) {
    for (int32_t row = 0; row < a->rows; ++row) {
        double largest = 0, diagonal = 0;
        for (int32_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k) {
            largest = weft_max(largest, size_of(a, k));
            if (a->columns[k] == row)
                diagonal = copysign(size_of(a, k), real_part(a, k));
        }
        a->row_scale[row] = largest;
        a->zero_diagonals += diagonal == 0;
        a->negative_diagonals += diagonal < 0;
    }
}

/* Going down the rows meets the mirror images in each row from left to right, so a cursor for each
 * row finds them. Differences at the level of rounding are left to the iterations. */
static bool is_hermitian(const direct_matrix *a, double rounding, int32_t *cursors) {
    memcpy(cursors, a->offsets, a->rows * sizeof *cursors);
    for (int32_t row = 0; row < a->rows; ++row)
        for (int32_t k = cursors[row]; k < a->offsets[row + 1]; ++k) {
            const int32_t column = a->columns[k];
            const double allowed = rounding * weft_min(a->row_scale[row], a->row_scale[column]);
            double re = real_part(a, k), im = imaginary_part(a, k);
            if (column >= row) {
                int32_t *mirror = &cursors[column];
                const int32_t end = a->offsets[column + 1];
                for (; *mirror < end && a->columns[*mirror] < row; ++*mirror)
                    if (size_of(a, *mirror) > allowed)
                        return false;
                if (*mirror < end && a->columns[*mirror] == row) {
                    re -= real_part(a, *mirror);
                    im += imaginary_part(a, (*mirror)++);
                }
            }
            if (fabs(re) + fabs(im) > allowed)
                return false;
        }
    return true;
}

/* A power of two near 1 / size, or near the square root of that. */
static double scale_for(double size, bool root) {
    /* By the bits, as ilogb and ldexp would take a twentieth of a very sparse factorization. */
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    const int bias = DBL_MAX_EXP - 1, shift = DBL_MANT_DIG - 1;
    const int exponent = size > 0 ? weft_max((int)(bits >> shift) - bias, DBL_MIN_EXP) : 0;
    bits = (uint64_t)(bias - (root ? exponent / 2 : weft_min(exponent, bias - 1))) << shift;
    memcpy(&size, &bits, sizeof size);
    return size;
}

static void find_scales(direct_matrix *a) {
    const double sign = a->negative_diagonals == a->rows ? -1 : 1;
    if (sign < 0)
        a->negative_diagonals = 0;
    for (int32_t row = 0; row < a->rows; ++row) {
        const double scale = scale_for(a->row_scale[row], a->hermitian);
        a->row_scale[row] = sign * scale;
        if (a->hermitian)
            a->column_scale[row] = scale;
        for (int32_t k = a->offsets[row]; !a->hermitian && k < a->offsets[row + 1]; ++k) {
            double *largest = &a->column_scale[a->columns[k]];
            *largest = weft_max(*largest, scale * size_of(a, k));
        }
    }
    for (int32_t column = 0; !a->hermitian && column < a->rows; ++column)
        a->column_scale[column] = scale_for(a->column_scale[column], false);
}

static void scale_and_shift(direct_matrix *a) {
    for (int32_t row = 0; row < a->rows; ++row)
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k) {
            double *value = &a->values[k * a->parts];
            for (int part = 0; part < a->parts; ++part)
                value[part] = value[part] * a->row_scale[row] * a->column_scale[a->columns[k]];
            if (a->columns[k] == row)
                *value += *value < 0 ? -a->shift : a->shift;
        }
}

weft_status weft_direct_fetch(const weft_matrix *matrix, double shift, direct_matrix *a) {
    weft_direct_free(a);
    weft_matrix *filled = NULL;
    if (shift > 0)
        WEFT_TRY(weft_matrix_add_identity(matrix, weft_czero(), &filled));
    const weft_status status = download(filled ? filled : matrix, a);
    weft_matrix_destroy(filled);
    WEFT_TRY(status);
    int32_t *cursors = malloc((a->rows + 1L) * sizeof *cursors);
    if (!cursors)
        return weft_no_host_memory();
    a->shift = shift;
    measure_rows(a);
    a->hermitian = is_hermitian(a, weft_is_single(matrix->scalar) ? FLT_EPSILON : 1e-13, cursors);
    free(cursors);
    find_scales(a);
    scale_and_shift(a);
    return WEFT_OK;
}
