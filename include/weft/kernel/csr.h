/* Compressed sparse rows as kernels see them. */
#ifndef WEFT_KERNEL_CSR_H
#define WEFT_KERNEL_CSR_H

#include <weft/kernel.h>

/* The arrays are in device memory. */
typedef struct {
    int64_t rows, cols, entries;
    const void *offsets; /* rows + 1 of them, each of `offset_bytes` */
    const int32_t *columns;
    void *values;
    int32_t offset_bytes; /* 4 or 8 */
    int32_t base;         /* 0, or 1 if offsets and columns count from 1 */
} weft_csr;

/* The place of a row's first entry, from 0. It ends where the next row starts. */
WEFT_INLINE int64_t weft_csr_start(weft_csr csr, int64_t row) {
    return (csr.offset_bytes == 8 ? ((const int64_t *)csr.offsets)[row]
                                  : ((const int32_t *)csr.offsets)[row]) -
           csr.base;
}

/* An entry's column, from 0. */
WEFT_INLINE int32_t weft_csr_column(weft_csr csr, int64_t entry) {
    return csr.columns[entry] - csr.base;
}

/* The place of the first entry of the row whose column is at least `column`, or the row's end. */
WEFT_INLINE int64_t weft_csr_lower_bound(weft_csr csr, int64_t row, int64_t column) {
    int64_t low = weft_csr_start(csr, row), high = weft_csr_start(csr, row + 1);
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (weft_csr_column(csr, middle) < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The place of the entry at (row, column), or -1 if it is not stored. */
WEFT_INLINE int64_t weft_csr_find(weft_csr csr, int64_t row, int64_t column) {
    const int64_t entry = weft_csr_lower_bound(csr, row, column);
    return entry < weft_csr_start(csr, row + 1) && weft_csr_column(csr, entry) == column ? entry
                                                                                         : -1;
}

/* The row that holds an entry. */
WEFT_INLINE int64_t weft_csr_row_of(weft_csr csr, int64_t entry) {
    int64_t low = 0, high = csr.rows - 1;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (weft_csr_start(csr, middle + 1) <= entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
