/* The CSR form, which needs no second copy, and the long rows that all forms share. */
#define WEFT_SINGLE_ISA 1 /* its loops are gathers and chains of additions, which gain nothing */
#include "sparse/product/product.h"
WEFT_MODULE(long_rows)

WEFT_INLINE int64_t pieces_of(weft_csr csr, int64_t row, int64_t limit) {
    const int64_t entries = weft_csr_start(csr, row + 1) - weft_csr_start(csr, row);
    return entries > limit ? (entries + PIECE_ENTRIES - 1) / PIECE_ENTRIES : 0;
}

WEFT_KERNEL(count_pieces, (weft_csr, csr), (int64_t, limit), (int32_t *, counts),
            WEFT_SUM(int64_t, total), WEFT_MAX(int64_t, longest)) {
    WEFT_FOR(row) {
        weft_reduce_max(longest, weft_csr_start(csr, row + 1) - weft_csr_start(csr, row));
        weft_reduce_sum(total, pieces_of(csr, row, limit));
        if (counts)
            counts[row] = (int32_t)pieces_of(csr, row, limit);
    }
}

WEFT_KERNEL(list_pieces, (weft_csr, csr), (const int32_t *, firsts), (weft_long_rows, rows)) {
    WEFT_FOR(row)
        for (int32_t index = 0; index < pieces_of(csr, row, rows.limit); ++index) {
            const weft_piece piece = {(int32_t)row, index};
            rows.pieces[firsts[row] + index] = piece;
        }
}

WEFT_KERNEL(count_distant, (weft_csr, csr), (int64_t, reach), WEFT_SUM(int, distant)) {
    WEFT_FOR(i) {
        const int64_t entry = (int64_t)(scramble(i + 1) % csr.entries);
        const int64_t distance = weft_csr_column(csr, entry) - weft_csr_row_of(csr, entry);
        weft_reduce_sum(distant, distance > reach || distance < -reach);
    }
}
WEFT_END_MODULE

#include "sparse/matrix.h"

#include <weft/algorithms.h>

#define KERNELS "sparse/product/csr_kernels.h"
#include "sparse/each_scalar.h"

/* Two to four entries for each lane, and fewer if the matrix is too small to fill the device. */
static int lane_bits_for(const weft_csr *csr) {
    const double length = weft_row_cost(csr), to_fill = 65536 / ((double)csr->rows + 1);
    const double wanted = fmax(length / 4, fmin(length, to_fill));
    int bits = 0;
    while (bits < 5 && 1 << bits < wanted)
        ++bits;
    return bits;
}

static weft_status list_long_rows(weft_matrix *matrix, weft_long_rows *rows, int32_t **firsts) {
    weft_queue *queue = matrix->queue;
    const weft_csr csr = matrix->csr;
    WEFT_TRY(count_pieces(queue, weft_range(csr.rows), csr, rows->limit, NULL, &rows->count,
                          &rows->longest));
    if (!rows->count)
        return WEFT_OK;
    WEFT_TRY(weft_new(queue, firsts, csr.rows));
    WEFT_TRY(weft_new(queue, &rows->pieces, rows->count));
    WEFT_TRY(weft_new_values(matrix, rows->count, &rows->sums));
    WEFT_TRY(count_pieces(queue, weft_range(csr.rows), csr, rows->limit, *firsts, NULL, NULL));
    WEFT_TRY(weft_exclusive_scan(queue, WEFT_INT32, *firsts, *firsts, csr.rows));
    return list_pieces(queue, weft_range(csr.rows), csr, *firsts, *rows);
}

/* A row holds up a GPU's warp long before it upsets a CPU's balance. */
static int least_long_row_limit(const weft_matrix *matrix) {
    if (!weft_is_wide(matrix->queue))
        return 4096;
    return matrix->csr.entries < WEFT_LATENCY_BOUND_ENTRIES ? 16 << lane_bits_for(&matrix->csr)
                                                            : 64;
}

weft_status weft_find_long_rows(weft_matrix *matrix) {
    if (matrix->long_rows.limit)
        return WEFT_OK;
    const double usual = 4 * weft_row_cost(&matrix->csr);
    weft_long_rows rows = {.limit = (int64_t)fmax(usual, least_long_row_limit(matrix))};
    int32_t *firsts = NULL;
    const weft_status status = list_long_rows(matrix, &rows, &firsts);
    weft_free(matrix->queue, firsts);
    if (status) {
        weft_free(matrix->queue, rows.pieces);
        weft_free(matrix->queue, rows.sums);
    } else
        matrix->long_rows = rows;
    return status;
}

weft_status weft_multiply_long_rows(weft_matrix *matrix, const void *x) {
    const weft_long_rows *rows = &matrix->long_rows;
    if (!rows->count)
        return WEFT_OK;
    const weft_domain teams = weft_teams(rows->count, weft_is_wide(matrix->queue) ? 64 : 1, 0);
    return FOR_SCALAR(matrix->scalar, multiply_pieces)(
        matrix->queue, weft_with_cost(teams, PIECE_ENTRIES), matrix->csr, *rows, x);
}

weft_status weft_is_scattered(const weft_matrix *matrix, int64_t reach, bool *scattered) {
    enum { SAMPLE = 256 };
    int distant = 0;
    if (matrix->csr.entries && matrix->csr.cols > reach)
        WEFT_TRY(count_distant(matrix->queue, weft_range(SAMPLE), matrix->csr, reach, &distant));
    *scattered = distant > SAMPLE * 2 / 3;
    return WEFT_OK;
}

static weft_status build(weft_matrix *matrix) {
    matrix->form_bytes = weft_csr_bytes(matrix);

    return weft_find_long_rows(matrix);
}

static weft_status refill(weft_matrix *matrix) {
    (void)matrix;
    return WEFT_OK;
}

static weft_status multiply(weft_matrix *matrix, const weft_product *product, double *dots) {
    csr_form form = weft_csr_form_of(matrix);
    form.lane_bits = lane_bits_for(&matrix->csr);
    /* One launch does it all, unless a row is too much for one team. */
    if (weft_is_wide(matrix->queue) && form.long_rows.longest <= 4 * PIECE_ENTRIES)
        form.long_teams = (int32_t)form.long_rows.count;
    else
        WEFT_TRY(weft_multiply_long_rows(matrix, product->x));
    if (!weft_is_wide(matrix->queue))
        return LAUNCH_EITHER(matrix, csr_cpu, weft_row_blocks(&form.csr), form, product, dots);
    const int team_rows = BLOCK_ROWS >> form.lane_bits;
    const weft_domain teams =
        weft_teams(form.long_teams + (form.csr.rows + team_rows - 1) / team_rows, BLOCK_ROWS,
                   (BLOCK_ROWS + 32) * weft_scalar_size(matrix->scalar));
    return LAUNCH_EITHER(matrix, csr_wide, teams, form, product, dots);
}

const weft_form weft_csr_form = {"csr", build, refill, NULL, multiply, true};
