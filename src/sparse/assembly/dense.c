/* A matrix from a dense array. Rows are cut into strips, so that a few wide ones fill a device. */
#define WEFT_SINGLE_ISA 1
#include "sparse/vector/any_scalar.h"

#include <weft/kernel/csr.h>
WEFT_MODULE(from_dense)

enum { STRIP = 128 };

typedef struct {
    const void *values;
    int64_t cols, strips, row_stride, column_stride;
    value_type type;
} dense_array;

/* Counts each strip's entries into `places`. Given arrays in `csr`, stores them at `places`. */
WEFT_KERNEL(take_entries, (dense_array, array), (int64_t *, places), (weft_csr, csr),
            WEFT_SUM(int64_t, total)) {
    WEFT_FOR(strip, row) {
        int64_t *place = &places[row * array.strips + strip], next = csr.offsets ? *place : 0;
        if (csr.offsets && strip == 0)
            ((int64_t *)csr.offsets)[row] = next;
        for (int64_t j = strip * STRIP; j < weft_min((strip + 1) * STRIP, array.cols); ++j) {
            const weft_c128 value = load_value(array.type, array.values,
                                               row * array.row_stride + j * array.column_stride);
            if (value.re == 0 && value.im == 0)
                continue;
            if (csr.offsets) {
                ((int32_t *)csr.columns)[next] = (int32_t)j;
                store_value(array.type, csr.values, next, value);
            }
            ++next;
        }
        if (!csr.offsets) {
            *place = next;
            weft_reduce_sum(total, next);
        }
    }
}
WEFT_END_MODULE

#include "sparse/assembly/assembly.h"
#include "sparse/host_arrays.h"

#include <weft/algorithms.h>

static weft_status compress(weft_queue *queue, weft_scalar scalar, dense_array array,
                            int64_t *places, weft_csr *csr) {
    const weft_domain strips = weft_with_cost(weft_range2(array.strips, csr->rows), STRIP);
    WEFT_TRY(take_entries(queue, strips, array, places, *csr, &csr->entries));
    WEFT_TRY(weft_exclusive_scan(queue, WEFT_INT64, places, places, csr->rows * array.strips));
    WEFT_TRY(weft_csr_alloc(queue, scalar, csr));
    WEFT_TRY(take_entries(queue, strips, array, places, *csr, NULL));
    WEFT_TRY(
        weft_fill(queue, (int64_t *)csr->offsets + csr->rows, &csr->entries, sizeof(int64_t), 1));
    return weft_check_values(queue, scalar, csr);
}

weft_status weft_matrix_from_dense(weft_queue *queue, weft_scalar scalar, int64_t rows,
                                   int64_t cols, weft_layout order, const void *values,
                                   weft_matrix **matrix) {
    WEFT_TRY(weft_check_making(queue, rows && cols ? values : "", matrix));
    WEFT_TRY(weft_host_check_shape(rows, cols, scalar));
    if (order != WEFT_COLUMN_MAJOR && order != WEFT_ROW_MAJOR)
        return weft_fail(WEFT_INVALID_VALUE, "%d is not WEFT_COLUMN_MAJOR or WEFT_ROW_MAJOR",
                         (int)order);
    dense_array array = {.values = values,
                         .cols = cols,
                         .strips = weft_max((cols + STRIP - 1) / STRIP, 1),
                         .row_stride = order == WEFT_ROW_MAJOR ? cols : 1,
                         .column_stride = order == WEFT_ROW_MAJOR ? 1 : rows,
                         .type = VALUE_TYPE(scalar)};
    weft_csr csr = {.rows = rows, .cols = cols};
    void *copy = NULL;
    int64_t *places = NULL;
    weft_status status =
        weft_stage(queue, &array.values, rows * cols, weft_scalar_size(scalar), &copy);
    status = status ? status : weft_new(queue, &places, rows * array.strips);
    status = status ? status : compress(queue, scalar, array, places, &csr);
    weft_free(queue, copy);
    weft_free(queue, places);
    if (status)
        weft_csr_free(queue, &csr);
    return status ? status : weft_matrix_adopt(queue, scalar, &csr, matrix);
}
