/* Checking a caller's CSR arrays on their device. Each check is spread over the entries, so a few
 * very long rows do not hold it up. */
#include <weft/kernel/csr.h>
WEFT_MODULE(check_pattern)

/* weft_csr_start for offsets that are not trusted. One below the base wraps round, and so is too
 * large. */
WEFT_INLINE uint64_t unchecked_start(weft_csr csr, int64_t row) {
    const int64_t offset = csr.offset_bytes == 8 ? ((const int64_t *)csr.offsets)[row]
                                                 : ((const int32_t *)csr.offsets)[row];
    return (uint64_t)offset - csr.base;
}

/* With columns, it also counts the rows that start no higher than the entry before them ends. */
WEFT_KERNEL(find_bad_offset, (weft_csr, csr), WEFT_MIN(int64_t, first),
            WEFT_SUM(int64_t, descents)) {
    WEFT_FOR(row) {
        const uint64_t start = unchecked_start(csr, row), total = csr.entries;
        const uint64_t end = row < csr.rows ? unchecked_start(csr, row + 1) : start;
        if (start > end || end > total || (row == 0 && start != 0) ||
            (row == csr.rows && start != total))
            weft_reduce_min(first, row);
        else if (csr.columns && start > 0 && start < end)
            weft_reduce_sum(descents, csr.columns[start] <= csr.columns[start - 1]);
    }
}

WEFT_KERNEL(find_bad_column, (weft_csr, csr), WEFT_MIN(int64_t, first),
            WEFT_SUM(int64_t, descents)) {
    WEFT_FOR(k) {
        const int64_t column = (int64_t)csr.columns[k] - csr.base;
        weft_reduce_min(first, (uint64_t)column < (uint64_t)csr.cols ? INT64_MAX : k);
        weft_reduce_sum(descents, k > 0 && csr.columns[k] <= csr.columns[k - 1]);
    }
}

WEFT_KERNEL(locate_entry, (weft_csr, csr), (int64_t, entry), WEFT_SUM(int64_t, row),
            WEFT_SUM(int64_t, column)) {
    WEFT_FOR(i) {
        weft_reduce_sum(row, weft_csr_row_of(csr, entry) + csr.base);
        weft_reduce_sum(column, csr.columns[entry]);
    }
}
WEFT_END_MODULE

#include "sparse/matrix.h"

#define KERNELS "sparse/check_kernels.h"
#include "sparse/each_scalar.h"

/* Names the entry as the caller counts. */
static weft_status refuse_entry(weft_queue *queue, const weft_csr *csr, int64_t entry,
                                const char *cause) {
    int64_t row, column;
    WEFT_TRY(locate_entry(queue, weft_range(1), *csr, entry, &row, &column));
    return weft_fail(WEFT_INVALID_VALUE,
                     "entry %" PRId64 ", at row %" PRId64 " and column %" PRId64 " of the %" PRId64
                     " x %" PRId64 " matrix, %s",
                     entry + csr->base, row, column, csr->rows, csr->cols, cause);
}

weft_status weft_find_not_finite(weft_queue *queue, weft_scalar scalar, const void *values,
                                 int64_t count, int64_t *first) {
    return FOR_SCALAR(scalar, find_bad_value)(queue, weft_range(count), values, first);
}

weft_status weft_check_values(weft_queue *queue, weft_scalar scalar, const weft_csr *csr) {
    int64_t first;
    WEFT_TRY(weft_find_not_finite(queue, scalar, csr->values, csr->entries, &first));
    return first < csr->entries ? refuse_entry(queue, csr, first, "is NaN or infinite") : WEFT_OK;
}

static weft_status check_description(weft_queue *queue, weft_scalar scalar, const weft_csr *csr) {
    WEFT_TRY(weft_check_scalar(scalar));
    if (csr->rows < 0 || csr->cols < 0 || csr->entries < 0 || csr->rows > INT32_MAX ||
        csr->cols > INT32_MAX)
        return weft_fail(WEFT_INVALID_VALUE,
                         "a %" PRId64 " x %" PRId64 " matrix of %" PRId64
                         " entries: rows and columns must be from 0 to 2^31 - 1",
                         csr->rows, csr->cols, csr->entries);
    if ((csr->offset_bytes != 4 && csr->offset_bytes != 8) || (csr->base != 0 && csr->base != 1))
        return weft_fail(WEFT_INVALID_VALUE,
                         "offset_bytes is %d and base is %d, but must be 4 or 8, and 0 or 1",
                         csr->offset_bytes, csr->base);
    WEFT_TRY(weft_check_reachable(queue, "the array of offsets", csr->offsets));
    if (!csr->entries)
        return WEFT_OK;
    WEFT_TRY(weft_check_reachable(queue, "the array of columns", csr->columns));
    return weft_check_reachable(queue, "the array of values", csr->values);
}

weft_status weft_check_offsets(weft_queue *queue, const weft_csr *csr, int64_t *descents) {
    int64_t first;
    WEFT_TRY(find_bad_offset(queue, weft_range(csr->rows + 1), *csr, &first, descents));
    if (first > csr->rows)
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE,
                     "the offsets must rise from %d to %" PRId64 ", and do not at row %" PRId64,
                     csr->base, csr->entries + csr->base, first + csr->base);
}

weft_status weft_check_csr(weft_queue *queue, weft_scalar scalar, const weft_csr *csr,
                           bool *ascending) {
    WEFT_TRY(check_description(queue, scalar, csr));
    int64_t first, between_rows, descents;
    WEFT_TRY(weft_check_offsets(queue, csr, &between_rows));
    WEFT_TRY(find_bad_column(queue, weft_range(csr->entries), *csr, &first, &descents));
    if (first < csr->entries)
        return refuse_entry(queue, csr, first, "is outside it");
    *ascending = descents == between_rows;
    return weft_check_values(queue, scalar, csr);
}
