#include <weft/host_matrix.h>

#include "sparse/host_arrays.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

size_t weft_scalar_size(weft_scalar scalar) {
    return scalar == WEFT_F32 ? 4 : scalar == WEFT_C128 ? 16 : 8;
}

void weft_host_csr_free(weft_host_csr *matrix) {
    free(matrix->offsets);
    free(matrix->columns);
    free(matrix->values);
    *matrix = (weft_host_csr){0};
}

void weft_host_dense_free(weft_host_dense *matrix) {
    free(matrix->values);
    *matrix = (weft_host_dense){0};
}

/* Stores one entry as type `to`, and tells whether it fits. */
static bool cast_entry(const void *source, weft_scalar from, void *target, weft_scalar to,
                       int64_t entry) {
    const int from_parts = weft_scalar_parts(from), to_parts = weft_scalar_parts(to);
    bool fits = true;
    for (int part = 0; part < 2; part++) {
        const double number =
            part < from_parts ? weft_host_number(source, from, entry * from_parts + part) : 0;
        if (part >= to_parts) {
            fits &= number == 0;
        } else if (weft_is_single(to)) {
            ((float *)target)[entry * to_parts + part] = (float)number;
            fits &= isfinite((float)number) || !isfinite(number);
        } else {
            ((double *)target)[entry * to_parts + part] = number;
        }
    }
    return fits;
}

/* With WEFT_INVALID_VALUE, `misfit` is the first entry that does not fit, if that is the cause. */
static weft_status cast_values(void **values, weft_scalar *scalar, weft_scalar to, int64_t count,
                               int64_t *misfit) {
    WEFT_TRY(weft_check_scalar(to));
    if (to == *scalar)
        return WEFT_OK;
    void *cast = weft_host_resize(NULL, count, weft_scalar_size(to));
    if (!cast)
        return WEFT_OUT_OF_MEMORY;
    int64_t first = count;
#pragma omp parallel for reduction(min : first) if (count > WEFT_HOST_PARALLEL_ITEMS)
    for (int64_t entry = 0; entry < count; entry++)
        if (!cast_entry(*values, *scalar, cast, to, entry) && entry < first)
            first = entry;
    if (first < count) {
        free(cast);
        *misfit = first;
        const bool imaginary = weft_scalar_parts(*scalar) > weft_scalar_parts(to) &&
                               weft_host_number(*values, *scalar, 2 * first + 1) != 0;
        return weft_fail(WEFT_INVALID_VALUE, "%s",
                         imaginary ? "has an imaginary part, which a real type cannot hold"
                                   : "is too large for single precision");
    }
    free(*values);
    *values = cast;
    *scalar = to;
    return WEFT_OK;
}

static weft_status name_misfit(int64_t row, int64_t column) {
    return weft_fail(WEFT_INVALID_VALUE, "entry (%" PRId64 ", %" PRId64 "), counted from 1, %s",
                     row + 1, column + 1, weft_message());
}

weft_status weft_host_csr_cast(weft_host_csr *matrix, weft_scalar scalar) {
    if (!matrix || !matrix->offsets)
        return weft_fail(WEFT_INVALID_VALUE, "there is no matrix to cast");
    int64_t misfit = -1;
    const weft_status status = cast_values(&matrix->values, &matrix->scalar, scalar,
                                           matrix->offsets[matrix->rows], &misfit);
    return misfit < 0 ? status
                      : name_misfit(weft_host_row_of(matrix, misfit), matrix->columns[misfit]);
}

weft_status weft_host_dense_cast(weft_host_dense *matrix, weft_scalar scalar) {
    if (!matrix)
        return weft_fail(WEFT_INVALID_VALUE, "there is no matrix to cast");
    int64_t misfit = -1;
    const weft_status status =
        cast_values(&matrix->values, &matrix->scalar, scalar, matrix->rows * matrix->cols, &misfit);
    return misfit < 0 ? status : name_misfit(misfit % matrix->rows, misfit / matrix->rows);
}
