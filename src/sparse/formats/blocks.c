/* The pattern of BCSR: the first entry of each block lists it, and assembly sorts that list. */
#define WEFT_SINGLE_ISA 1
#include "sparse/assembly/chunks.h"
WEFT_MODULE(format_blocks)

WEFT_INLINE bool opens_block(weft_csr csr, int32_t row, int64_t k, int32_t size) {
    const int32_t left = weft_csr_column(csr, k) / size * size;
    if (k > weft_csr_start(csr, row) && weft_csr_column(csr, k - 1) >= left)
        return false;
    for (int32_t above = row / size * size; above < row; ++above) {
        const int64_t next = weft_csr_lower_bound(csr, above, left);
        if (next < weft_csr_start(csr, above + 1) && weft_csr_column(csr, next) - left < size)
            return false;
    }
    return true;
}

WEFT_KERNEL(count_blocks, (weft_csr, csr), (int32_t, size), (int64_t *, counts),
            WEFT_SUM(int64_t, total)) {
    FOR_CHUNKS(chunk, row) {
        int64_t count = 0;
        FOR_CHUNK(csr, chunk, row, k)
        count += opens_block(csr, (int32_t)row, k, size);
        counts[chunk] = count;
        weft_reduce_sum(total, count);
    }
}

WEFT_KERNEL(list_blocks, (weft_csr, csr), (int32_t, size), (const int64_t *, before),
            (int32_t *, block_rows), (int32_t *, block_columns)) {
    FOR_CHUNKS(chunk, row) {
        int64_t block = before[chunk];
        FOR_CHUNK(csr, chunk, row, k)
        if (opens_block(csr, (int32_t)row, k, size)) {
            block_rows[block] = (int32_t)row / size;
            block_columns[block++] = weft_csr_column(csr, k) / size;
        }
    }
}
WEFT_END_MODULE

#include "sparse/formats/formats.h"

#include <weft/algorithms.h>
#include <weft/assembly.h>

enum { LARGEST_DEFAULT = 8 };

static bool divides(int size, const weft_csr *csr) {
    return csr->rows % size == 0 && csr->cols % size == 0;
}

static double bytes_of(const weft_matrix *matrix, int size, int64_t blocks) {
    const int64_t offsets = matrix->csr.rows / size + 1;
    const double block_bytes = (double)size * size * (double)weft_scalar_size(matrix->scalar);
    return (double)blocks * (block_bytes + sizeof(int32_t)) + (double)offsets * sizeof(int64_t);
}

static weft_status choose_size(const weft_matrix *matrix, int64_t *counts, int32_t *chosen) {
    const weft_csr csr = matrix->csr;
    *chosen = matrix->block_size;
    if (*chosen && !divides(*chosen, &csr))
        return weft_fail(WEFT_UNSUPPORTED, "its sizes are not multiples of the block size %d",
                         *chosen);
    double least = INFINITY;
    for (int size = 2; size <= LARGEST_DEFAULT && !matrix->block_size; ++size) {
        if (!divides(size, &csr))
            continue;
        int64_t blocks;
        WEFT_TRY(
            count_blocks(matrix->queue, ENTRY_CHUNKS(csr.entries), csr, size, counts, &blocks));
        if (bytes_of(matrix, size, blocks) < least)
            least = bytes_of(matrix, size, blocks), *chosen = size;
    }
    if (*chosen)
        return WEFT_OK;
    return weft_fail(WEFT_UNSUPPORTED, "its sizes are not multiples of any block size from 2 to %d",
                     LARGEST_DEFAULT);
}

static weft_status find_blocks(weft_matrix *matrix, int64_t *counts, int32_t **list) {
    weft_queue *queue = matrix->queue;
    const weft_csr csr = matrix->csr;
    classic_form *form = weft_classic(matrix);
    WEFT_TRY(choose_size(matrix, counts, &form->arrays.block_size));
    const int size = form->arrays.block_size;
    int64_t blocks;
    WEFT_TRY(count_blocks(queue, ENTRY_CHUNKS(csr.entries), csr, size, counts, &blocks));
    char cause[80];
    snprintf(cause, sizeof cause, "filling out %" PRId64 " blocks of %d x %d", blocks, size, size);
    WEFT_TRY(weft_admit_form(matrix, bytes_of(matrix, size, blocks), cause));

    WEFT_TRY(weft_exclusive_scan(queue, WEFT_INT64, counts, counts, CHUNK_COUNT(csr.entries)));
    WEFT_TRY(weft_new(queue, list, 2 * blocks + 1));
    WEFT_TRY(
        list_blocks(queue, ENTRY_CHUNKS(csr.entries), csr, size, counts, *list, *list + blocks));
    const weft_entries pattern = {.rows = csr.rows / size,
                                  .cols = csr.cols / size,
                                  .count = blocks,
                                  .scalar = WEFT_F32,
                                  .row_indices = *list,
                                  .columns = *list + blocks,
                                  .index_bytes = sizeof **list};
    WEFT_TRY(weft_matrix_assemble(queue, &pattern, &form->ragged, NULL));
    weft_free(queue, form->ragged->csr.values);
    form->ragged->csr.values = NULL;
    return weft_alloc_padded(matrix, blocks * size * size);
}

weft_status weft_shape_bcsr(weft_matrix *matrix) {
    int64_t *counts;
    int32_t *list = NULL;
    WEFT_TRY(weft_new(matrix->queue, &counts, CHUNK_COUNT(matrix->csr.entries)));
    const weft_status status = find_blocks(matrix, counts, &list);
    weft_free(matrix->queue, counts);
    weft_free(matrix->queue, list);
    return status;
}
