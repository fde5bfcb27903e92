#include "sparse/host_arrays.h"

#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_THRESHOLD = 8 << 20 };

double weft_host_memory(void) {
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

/* With small pages, first touching an array costs more than computing its contents. The advice
 * covers the allocator's whole mapping, since one that is split can no longer grow in place. */
static void prefer_huge_pages(char *array) {
    const size_t lead = (uintptr_t)array % (size_t)sysconf(_SC_PAGESIZE);
    madvise(array - lead, lead + malloc_usable_size(array), MADV_HUGEPAGE);
}

void *weft_host_resize(void *array, int64_t count, size_t item_size) {
    const double bytes = fmax((double)count * (double)item_size, 1);
    const bool large = bytes >= HUGE_PAGE_THRESHOLD;
    void *resized = large && bytes > weft_host_memory() ? NULL : realloc(array, (size_t)bytes);
    if (!resized)
        weft_fail(WEFT_OUT_OF_MEMORY, "cannot allocate %.0f bytes of host memory", bytes);
    else if (large)
        prefer_huge_pages(resized);
    return resized;
}

weft_status weft_host_csr_reserve(weft_host_csr *matrix, int64_t entries) {
    int32_t *columns = weft_host_resize(matrix->columns, entries, sizeof *columns);
    if (!columns)
        return WEFT_OUT_OF_MEMORY;
    matrix->columns = columns;
    void *values = weft_host_resize(matrix->values, entries, weft_scalar_size(matrix->scalar));
    if (!values)
        return WEFT_OUT_OF_MEMORY;
    matrix->values = values;
    return WEFT_OK;
}

void weft_host_lengths_to_offsets(int64_t *offsets, int64_t rows) {
    offsets[0] = 0;
    for (int64_t row = 0; row < rows; row++)
        offsets[row + 1] += offsets[row];
}

int64_t weft_host_row_of(const weft_host_csr *matrix, int64_t entry) {
    int64_t low = 0, high = matrix->rows;
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (matrix->offsets[middle] <= entry)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

weft_status weft_host_check_shape(int64_t rows, int64_t cols, weft_scalar scalar) {
    WEFT_TRY(weft_check_scalar(scalar));
    if (rows < 0 || cols < 0 || rows > INT32_MAX || cols > INT32_MAX)
        return weft_fail(WEFT_INVALID_VALUE,
                         "the size is %" PRId64 " x %" PRId64 ", but each must be from 0 to %d",
                         rows, cols, INT32_MAX);
    return WEFT_OK;
}

weft_range_of_rows weft_even_share(int64_t rows, int part, int parts) {
    int64_t unit = 60; /* whole points, if they have 2 to 6 unknowns */
    while (unit > 1 && (60 % unit || rows % unit || rows / unit < 4 * (int64_t)parts))
        --unit;
    const int64_t units = rows / unit;
    return (weft_range_of_rows){units * part / parts * unit, units * (part + 1) / parts * unit};
}

/* The first entry that is NaN or infinite, or `count`. */
static int64_t first_not_finite(const void *values, weft_scalar scalar, int64_t count) {
    const int parts = weft_scalar_parts(scalar);
    int64_t first = count * parts;
#pragma omp parallel for reduction(min : first) if (count > WEFT_HOST_PARALLEL_ITEMS)
    for (int64_t i = 0; i < count * parts; i++)
        if (!isfinite(weft_host_number(values, scalar, i)) && i < first)
            first = i;
    return first / parts;
}

weft_status weft_host_not_finite(int64_t row, int64_t column) {
    return weft_fail(WEFT_INVALID_VALUE,
                     "entry (%" PRId64 ", %" PRId64 "), counted from 1, is NaN or infinite",
                     row + 1, column + 1);
}

static weft_status check_offsets(const weft_host_csr *matrix) {
    if (!matrix->offsets)
        return weft_fail(WEFT_INVALID_VALUE, "the matrix has no row offsets");
    if (matrix->offsets[0] != 0)
        return weft_fail(WEFT_INVALID_VALUE, "the row offsets start at %" PRId64 ", not at 0",
                         matrix->offsets[0]);
    for (int64_t row = 0; row < matrix->rows; row++)
        if (matrix->offsets[row + 1] < matrix->offsets[row])
            return weft_fail(WEFT_INVALID_VALUE,
                             "row %" PRId64 ", counted from 0, ends before it starts", row);
    return WEFT_OK;
}

weft_status weft_host_csr_check(const weft_host_csr *matrix) {
    WEFT_TRY(weft_host_check_shape(matrix->rows, matrix->cols, matrix->scalar));
    WEFT_TRY(check_offsets(matrix));
    const int64_t entries = matrix->offsets[matrix->rows];
    if (entries == 0)
        return WEFT_OK;
    if (!matrix->columns || !matrix->values)
        return weft_fail(WEFT_INVALID_VALUE, "the matrix has no columns or no values");
    for (int64_t k = 0; k < entries; k++)
        if (matrix->columns[k] < 0 || matrix->columns[k] >= matrix->cols)
            return weft_fail(WEFT_INVALID_VALUE,
                             "row %" PRId64 " has column %d, outside 0 to %" PRId64,
                             weft_host_row_of(matrix, k), matrix->columns[k], matrix->cols - 1);
    const int64_t bad = first_not_finite(matrix->values, matrix->scalar, entries);
    return bad < entries ? weft_host_not_finite(weft_host_row_of(matrix, bad), matrix->columns[bad])
                         : WEFT_OK;
}

weft_status weft_host_dense_check(const weft_host_dense *matrix) {
    WEFT_TRY(weft_host_check_shape(matrix->rows, matrix->cols, matrix->scalar));
    if (matrix->rows == 0 || matrix->cols == 0)
        return WEFT_OK;
    if (!matrix->values)
        return weft_fail(WEFT_INVALID_VALUE, "the matrix has no values");
    const int64_t entries = matrix->rows * matrix->cols;
    const int64_t bad = first_not_finite(matrix->values, matrix->scalar, entries);
    return bad < entries ? weft_host_not_finite(bad % matrix->rows, bad / matrix->rows) : WEFT_OK;
}
