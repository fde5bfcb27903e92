/* A matrix's life: making it from CSR arrays, reading it back, and destroying it. */
#include "sparse/assembly/assembly.h"
#include "sparse/host_arrays.h"
#include "sparse/ranks.h"
#include "support/array.h"

#include <stdlib.h>

weft_status weft_check_matrix(const weft_matrix *matrix) {
    if (matrix)
        return WEFT_OK;
    weft_fail(WEFT_INVALID_VALUE, "the matrix is NULL");
    return WEFT_INVALID_VALUE;
}

weft_status weft_need_entries(const weft_matrix *matrix, const char *what) {
    WEFT_TRY(weft_check_matrix(matrix));
    if (!matrix->matrix_free)
        return WEFT_OK;
    return weft_fail(WEFT_UNSUPPORTED, "%s needs the entries, but the matrix is matrix-free", what);
}

static weft_status wrap(weft_queue *queue, weft_scalar scalar, const weft_csr *csr, bool owns,
                        weft_matrix **matrix) {
    *matrix = malloc(sizeof **matrix);
    if (!*matrix)
        return weft_no_host_memory();
    **matrix = (weft_matrix){.queue = queue, .scalar = scalar, .csr = *csr, .owns_csr = owns};
    return WEFT_OK;
}

weft_status weft_matrix_adopt(weft_queue *queue, weft_scalar scalar, const weft_csr *csr,
                              weft_matrix **matrix) {
    weft_csr arrays = *csr;
    const weft_status status = wrap(queue, scalar, csr, true, matrix);
    if (status)
        weft_csr_free(queue, &arrays);
    return status;
}

weft_status weft_check_making(const weft_queue *queue, const void *arrays, weft_matrix **matrix) {
    if (matrix)
        *matrix = NULL;
    if (queue && arrays && matrix)
        return WEFT_OK;
    weft_fail(WEFT_INVALID_VALUE, "the queue, the arrays or the place for the matrix is NULL");
    return WEFT_INVALID_VALUE;
}

weft_status weft_matrix_borrow(weft_queue *queue, weft_scalar scalar, const weft_csr *csr,
                               weft_matrix **matrix) {
    WEFT_TRY(weft_check_making(queue, csr, matrix));
    bool ascending;
    WEFT_TRY(weft_check_csr(queue, scalar, csr, &ascending));
    return ascending ? wrap(queue, scalar, csr, false, matrix) : weft_refuse_unsorted(queue, csr);
}

static weft_status upload(weft_queue *queue, const weft_host_csr *host, const weft_csr *csr,
                          bool *ascending) {
    WEFT_TRY(
        weft_copy(queue, (void *)csr->offsets, host->offsets, (csr->rows + 1) * sizeof(int64_t)));
    WEFT_TRY(weft_copy(queue, (void *)csr->columns, host->columns, csr->entries * sizeof(int32_t)));
    WEFT_TRY(
        weft_copy(queue, csr->values, host->values, csr->entries * weft_scalar_size(host->scalar)));
    return weft_check_csr(queue, host->scalar, csr, ascending);
}

static weft_status sorted_copy(weft_queue *queue, weft_scalar scalar, const weft_csr *csr,
                               weft_matrix **matrix) {
    const weft_entries entries = {.rows = csr->rows,
                                  .cols = csr->cols,
                                  .count = csr->entries,
                                  .scalar = scalar,
                                  .offsets = csr->offsets,
                                  .columns = csr->columns,
                                  .values = csr->values,
                                  .index_bytes = sizeof *csr->columns,
                                  .offset_bytes = csr->offset_bytes};
    return weft_matrix_assemble(queue, &entries, matrix, NULL);
}

weft_status weft_matrix_from_host(weft_queue *queue, const weft_host_csr *host,
                                  weft_matrix **matrix) {
    WEFT_TRY(weft_check_making(queue, host, matrix));
    WEFT_TRY(weft_host_check_shape(host->rows, host->cols, host->scalar));
    if (!host->offsets)
        return weft_fail(WEFT_INVALID_VALUE, "the host matrix has no offsets");
    weft_csr csr = {.rows = host->rows, .cols = host->cols, .entries = host->offsets[host->rows]};
    WEFT_TRY(weft_csr_alloc(queue, host->scalar, &csr));
    bool ascending = false;
    weft_status status = upload(queue, host, &csr, &ascending);
    if (!status && ascending)
        return weft_matrix_adopt(queue, host->scalar, &csr, matrix);
    status = status ? status : sorted_copy(queue, host->scalar, &csr, matrix);
    weft_csr_free(queue, &csr);
    return status;
}

static weft_status download(const weft_matrix *matrix, weft_host_csr *host) {
    const weft_csr *csr = &matrix->csr;
    const size_t value_bytes = csr->entries * weft_scalar_size(matrix->scalar);
    host->offsets = malloc((csr->rows + 1) * sizeof *host->offsets);
    host->columns = malloc((csr->entries + 1) * sizeof *host->columns);
    host->values = malloc(value_bytes + 1);
    if (!host->offsets || !host->columns || !host->values)
        return weft_no_host_memory();
    WEFT_TRY(
        weft_copy(matrix->queue, host->offsets, csr->offsets, (csr->rows + 1) * csr->offset_bytes));
    WEFT_TRY(weft_copy(matrix->queue, host->columns, csr->columns, csr->entries * sizeof(int32_t)));
    WEFT_TRY(weft_copy(matrix->queue, host->values, csr->values, value_bytes));
    /* From the end, so that narrow offsets can widen in place. */
    for (int64_t row = csr->rows; row >= 0; --row) {
        int32_t narrow;
        memcpy(&narrow, (const char *)host->offsets + row * sizeof narrow, sizeof narrow);
        host->offsets[row] = (csr->offset_bytes == 8 ? host->offsets[row] : narrow) - csr->base;
    }
    for (int64_t k = 0; k < csr->entries && csr->base; ++k)
        --host->columns[k];
    return WEFT_OK;
}

weft_status weft_matrix_to_host(const weft_matrix *matrix, weft_host_csr *host) {
    WEFT_TRY(weft_need_entries(matrix, "a copy to the host"));
    if (!host)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the host matrix is NULL");
    *host = (weft_host_csr){
        .rows = matrix->csr.rows, .cols = matrix->csr.cols, .scalar = matrix->scalar};
    const weft_status status = download(matrix, host);
    if (status)
        weft_host_csr_free(host);
    return status;
}

void weft_matrix_destroy(weft_matrix *matrix) {
    if (!matrix)
        return;
    weft_drop_form(matrix);
    weft_matrix_destroy(matrix->transposes[0].matrix);
    weft_matrix_destroy(matrix->transposes[1].matrix);
    weft_free_all(matrix->queue, matrix->long_rows.pieces, matrix->long_rows.sums,
                  matrix->boundary.rows);
    weft_space_release(matrix->space);
    weft_free(matrix->queue, matrix->narrowed.own_values);
    if (matrix->owns_csr)
        weft_csr_free(matrix->queue, &matrix->csr);
    free(matrix);
}

weft_csr weft_matrix_csr(const weft_matrix *matrix) {
    return matrix->csr;
}

weft_scalar weft_matrix_scalar(const weft_matrix *matrix) {
    return matrix->scalar;
}

weft_queue *weft_matrix_queue(const weft_matrix *matrix) {
    return matrix->queue;
}

weft_status weft_matrix_values_changed(weft_matrix *matrix) {
    WEFT_TRY(weft_check_matrix(matrix));
    ++matrix->version;
    if (matrix->matrix_free)
        return weft_check_operator(matrix);
    weft_status status = weft_check_values(matrix->queue, matrix->scalar, &matrix->csr);
    const bool refills = matrix->kind && matrix->kind->refill;
    if (!status && refills)
        status = matrix->kind->refill(matrix);
    if (status || !refills)
        weft_drop_form(matrix);
    return status == WEFT_UNSUPPORTED ? WEFT_OK : status;
}
