/* The device arrays of a CSR. */
#include "sparse/matrix.h"

weft_status weft_start_csr(weft_queue *queue, int64_t rows, int64_t cols, weft_csr *csr) {
    *csr = (weft_csr){rows, cols, .offset_bytes = sizeof(int64_t)};
    return weft_alloc(queue, WEFT_MEMORY_DEVICE, rows + 1, sizeof(int64_t), &csr->offsets);
}

weft_status weft_size_csr(weft_queue *queue, weft_scalar scalar, int64_t entries, weft_csr *csr) {
    csr->entries = entries;
    WEFT_TRY(weft_new(queue, &csr->columns, entries));
    if (scalar == WEFT_PATTERN_ONLY)
        return WEFT_OK;
    return weft_alloc(queue, WEFT_MEMORY_DEVICE, entries, weft_scalar_size(scalar), &csr->values);
}

weft_status weft_csr_alloc(weft_queue *queue, weft_scalar scalar, weft_csr *csr) {
    const int64_t entries = csr->entries;
    weft_status status = weft_start_csr(queue, csr->rows, csr->cols, csr);
    status = status ? status : weft_size_csr(queue, scalar, entries, csr);
    if (status)
        weft_csr_free(queue, csr);
    return status;
}

void weft_csr_free(weft_queue *queue, weft_csr *csr) {
    weft_free(queue, csr->offsets);
    weft_free(queue, csr->columns);
    weft_free(queue, csr->values);
    csr->offsets = csr->columns = csr->values = NULL;
}
