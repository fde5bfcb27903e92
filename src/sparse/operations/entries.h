/* What the kernels of the matrix operations share. */
#ifndef WEFT_SPARSE_ENTRIES_H
#define WEFT_SPARSE_ENTRIES_H

#include "sparse/assembly/chunks.h"
#include "sparse/vector/any_scalar.h"
WEFT_EMBED("sparse/operations/entries.h")

/* Runs a statement for each entry `k`, which is in `row`. Launch it with OVER_ENTRIES. */
#define FOR_ENTRIES(csr, row, k) \
    FOR_CHUNKS(chunk_, row)      \
    FOR_CHUNK(csr, chunk_, row, k)

/* The first three arguments of such a launch. */
#define OVER_ENTRIES(queue, csr) queue, ENTRY_CHUNKS((csr)->entries), *(csr)

/* Runs a statement for each entry `k` of one row. */
#define FOR_ROW(csr, row, k)                                                             \
    for (int64_t k = weft_csr_start(csr, row), k##_end = weft_csr_start(csr, (row) + 1); \
         k < k##_end; ++k)

WEFT_INLINE int64_t row_entries(weft_csr csr, int64_t row) {
    return weft_csr_start(csr, row + 1) - weft_csr_start(csr, row);
}

WEFT_INLINE weft_c128 entry_or_zero(value_type type, weft_csr csr, int64_t row, int64_t column) {
    const int64_t entry = weft_csr_find(csr, row, column);
    return entry < 0 ? weft_czero() : load_value(type, csr.values, entry);
}

/* The arrays of a CSR that is being built, which has 64-bit offsets and base 0. */
WEFT_INLINE int64_t *new_offsets(weft_csr csr) {
    return (int64_t *)csr.offsets;
}

WEFT_INLINE int32_t *new_columns(weft_csr csr) {
    return (int32_t *)csr.columns;
}

#endif
