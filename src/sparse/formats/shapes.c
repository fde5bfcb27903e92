/* The sizes and index arrays of DENSE, MCSR, DIA, ELL, COO and HYB. */
#define WEFT_SINGLE_ISA 1
#include "sparse/assembly/chunks.h"

#include <weft/kernel/bits.h>
WEFT_MODULE(format_shapes)

WEFT_KERNEL(offsets_after_diagonal, (weft_csr, csr), (int64_t *, offsets)) {
    WEFT_FOR(row)
        offsets[row] = csr.rows + weft_csr_start(csr, row) - row;
}

/* Bit `column - row + rows` stands for a diagonal. */
WEFT_KERNEL(mark_diagonals, (weft_csr, csr), (uint32_t *, marks)) {
    FOR_CHUNKS(chunk, row)
        FOR_CHUNK(csr, chunk, row, k) {
            const int64_t bit = weft_csr_column(csr, k) - row + csr.rows;
            if (!(weft_atomic_load(&marks[bit >> 5]) >> (bit & 31) & 1))
                weft_atomic_or(&marks[bit >> 5], (uint32_t)1 << (bit & 31));
        }
}

WEFT_KERNEL(count_marks, (const uint32_t *, marks), (uint32_t *, counts),
            WEFT_SUM(int64_t, total)) {
    WEFT_FOR(word) {
        counts[word] = weft_popcount(marks[word]);
        weft_reduce_sum(total, counts[word]);
    }
}

WEFT_KERNEL(list_diagonals, (const uint32_t *, marks), (const uint32_t *, before), (int64_t, rows),
            (int32_t *, offsets)) {
    WEFT_FOR(word)
        for (uint32_t left = marks[word], slot = before[word]; left; left &= left - 1)
            offsets[slot++] = (int32_t)(word * 32 + weft_countr_zero(left) - rows);
}

/* Runs over rows + 1, so that a scan of `lengths`, which may be NULL, gives offsets. */
WEFT_KERNEL(measure_tails, (weft_csr, csr), (int64_t, width), (int64_t *, lengths),
            WEFT_SUM(int64_t, total), WEFT_MAX(int64_t, longest)) {
    WEFT_FOR(row) {
        const int64_t end = weft_csr_start(csr, weft_min(row + 1, csr.rows));
        const int64_t tail = weft_max(end - weft_csr_start(csr, row) - width, 0);
        if (lengths)
            lengths[row] = tail;
        weft_reduce_sum(total, tail);
        weft_reduce_max(longest, tail);
    }
}
WEFT_END_MODULE

#include "sparse/formats/formats.h"
#include "sparse/operations/operations.h"

enum { CAUSE_BYTES = 80 };

static double value_bytes(const weft_matrix *matrix) {
    return (double)weft_scalar_size(matrix->scalar);
}

weft_status weft_alloc_padded(weft_matrix *matrix, int64_t count) {
    layout *arrays = &weft_classic(matrix)->arrays;
    const size_t size = weft_scalar_size(matrix->scalar);
    WEFT_TRY(weft_alloc(matrix->queue, WEFT_MEMORY_DEVICE, count, size, &arrays->values));
    return weft_memset(matrix->queue, arrays->values, 0, count * size);
}

static weft_status alloc_ragged(weft_matrix *matrix, int64_t entries, int64_t **offsets) {
    weft_csr csr = {.rows = matrix->csr.rows, .cols = matrix->csr.cols, .entries = entries};
    WEFT_TRY(weft_csr_alloc(matrix->queue, matrix->scalar, &csr));
    *offsets = (int64_t *)csr.offsets;
    return weft_matrix_adopt(matrix->queue, matrix->scalar, &csr, &weft_classic(matrix)->ragged);
}

weft_status weft_shape_dense(weft_matrix *matrix) {
    const int64_t count = matrix->csr.rows * matrix->csr.cols;
    WEFT_TRY(weft_admit_form(matrix, (double)count * value_bytes(matrix), "storing every zero"));
    weft_classic(matrix)->arrays.slots = matrix->csr.cols;
    return weft_alloc_padded(matrix, count);
}

weft_status weft_shape_mcsr(weft_matrix *matrix) {
    const weft_csr csr = matrix->csr;
    if (csr.rows != csr.cols)
        return weft_fail(WEFT_UNSUPPORTED, "it is not square");
    int64_t missing, *offsets;
    WEFT_TRY(weft_find_absent_diagonal(matrix, &missing));
    if (missing < csr.rows)
        return weft_fail(WEFT_UNSUPPORTED, "row %" PRId64 " has no diagonal entry",
                         missing + csr.base);
    const double bytes = (double)csr.entries * (value_bytes(matrix) + sizeof(int32_t)) +
                         (double)(csr.rows + 1) * sizeof(int64_t);
    WEFT_TRY(weft_admit_form(matrix, bytes, "a second copy"));
    WEFT_TRY(alloc_ragged(matrix, csr.entries, &offsets));
    return offsets_after_diagonal(matrix->queue, weft_range(csr.rows + 1), csr, offsets);
}

static weft_status find_diagonals(weft_matrix *matrix, uint32_t *marks, int64_t words) {
    weft_queue *queue = matrix->queue;
    const weft_csr csr = matrix->csr;
    layout *arrays = &weft_classic(matrix)->arrays;
    uint32_t *counts = marks + words;
    WEFT_TRY(weft_memset(queue, marks, 0, words * sizeof *marks));
    WEFT_TRY(mark_diagonals(queue, ENTRY_CHUNKS(csr.entries), csr, marks));
    WEFT_TRY(count_marks(queue, weft_range(words), marks, counts, &arrays->slots));
    char cause[CAUSE_BYTES];
    snprintf(cause, sizeof cause, "storing %" PRId64 " diagonals", arrays->slots);
    const double each = (double)csr.rows * value_bytes(matrix) + sizeof(int32_t);
    WEFT_TRY(weft_admit_form(matrix, (double)arrays->slots * each, cause));
    WEFT_TRY(weft_exclusive_scan(queue, WEFT_UINT32, counts, counts, words));
    WEFT_TRY(weft_new(queue, &arrays->indices, arrays->slots));
    WEFT_TRY(list_diagonals(queue, weft_range(words), marks, counts, csr.rows, arrays->indices));
    return weft_alloc_padded(matrix, arrays->slots * csr.rows);
}

weft_status weft_shape_dia(weft_matrix *matrix) {
    const int64_t words = (matrix->csr.rows + matrix->csr.cols) / 32 + 1;
    uint32_t *marks;
    WEFT_TRY(weft_new(matrix->queue, &marks, 2 * words));
    const weft_status status = find_diagonals(matrix, marks, words);
    weft_free(matrix->queue, marks);
    return status;
}

static weft_status alloc_coo(weft_matrix *matrix, int64_t entries) {
    weft_queue *queue = matrix->queue;
    layout *arrays = &weft_classic(matrix)->arrays;
    const int64_t count = matrix->csr.rows + 1;
    int64_t *offsets;
    WEFT_TRY(weft_new(queue, &arrays->row_indices, entries));
    WEFT_TRY(alloc_ragged(matrix, entries, &offsets));
    WEFT_TRY(
        measure_tails(queue, weft_range(count), matrix->csr, arrays->slots, offsets, NULL, NULL));
    return weft_exclusive_scan(queue, WEFT_INT64, offsets, offsets, count);
}

/* They differ in how much of each row goes to ELL: all, none, or as much as the mean row has. */
weft_status weft_shape_ell_and_coo(weft_matrix *matrix) {
    const weft_csr csr = matrix->csr;
    layout *arrays = &weft_classic(matrix)->arrays;
    int64_t width = 0, tails, longest;
    if (arrays->format == WEFT_FORMAT_HYB && csr.rows)
        width = (csr.entries + csr.rows - 1) / csr.rows;
    WEFT_TRY(
        measure_tails(matrix->queue, weft_range(csr.rows + 1), csr, width, NULL, &tails, &longest));
    if (arrays->format == WEFT_FORMAT_ELL)
        width = longest, tails = 0;
    arrays->slots = width;

    const int64_t padded = width * csr.rows;
    double bytes = (double)padded * (value_bytes(matrix) + sizeof(int32_t));
    if (tails)
        bytes += (double)tails * (value_bytes(matrix) + 2 * sizeof(int32_t)) +
                 (double)(csr.rows + 1) * sizeof(int64_t);
    char cause[CAUSE_BYTES] = "a second copy";
    if (width)
        snprintf(cause, sizeof cause, "padding each row to %" PRId64 " entries", width);
    WEFT_TRY(weft_admit_form(matrix, bytes, cause));
    WEFT_TRY(weft_alloc_padded(matrix, padded));
    WEFT_TRY(weft_new(matrix->queue, &arrays->indices, padded));
    WEFT_TRY(weft_memset(matrix->queue, arrays->indices, 0xff, padded * sizeof(int32_t)));
    return tails ? alloc_coo(matrix, tails) : WEFT_OK;
}
