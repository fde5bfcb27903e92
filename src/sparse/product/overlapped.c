/* A distributed product that hides its exchange. While the ghosts travel, the matrix's usual form
 * multiplies with zeros in their place. The rows that have ghost columns then add those terms. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(overlapped)

WEFT_KERNEL(mark_boundary, (weft_csr, csr), (uint8_t *, marks)) {
    WEFT_FOR(row)
        marks[row] = row_entries(csr, row) &&
                     weft_csr_column(csr, weft_csr_start(csr, row + 1) - 1) >= csr.rows;
}

/* A rounded copy's CSR may be its source's, and so of another type than the vectors. */
typedef struct {
    weft_csr csr;
    value_type stored, type;
    const void *ghosts, *weights;
    weft_c128 alpha;
} ghost_terms;

WEFT_INLINE void add_row(ghost_terms terms, int32_t row, int parts, void *y) {
    const weft_csr csr = terms.csr;
    terms.stored.parts = terms.type.parts = parts;
    const int64_t start = weft_csr_start(csr, row);
    weft_c128 sum = weft_czero();
    for (int64_t k = weft_csr_start(csr, row + 1) - 1;
         k >= start && weft_csr_column(csr, k) >= csr.rows; --k) {
        const weft_c128 a = load_value(terms.stored, csr.values, k);
        const weft_c128 x =
            load_value(terms.type, terms.ghosts, weft_csr_column(csr, k) - csr.rows);
        sum = weft_cadd(sum, parts == 1 ? weft_complex(a.re * x.re, 0) : weft_cmul(a, x));
    }
    sum = weft_cmul(terms.alpha, sum);
    if (terms.weights)
        sum = weft_cmul(load_value(terms.type, terms.weights, row), sum);
    store_value(terms.type, y, row, weft_cadd(load_value(terms.type, y, row), sum));
}

/* The ends of rows are too far apart for a CPU to foresee, and nothing else reads the CSR. */
WEFT_INLINE void fetch_end_of_row(ghost_terms terms, int32_t row) {
    const int64_t end = weft_csr_start(terms.csr, row + 1);
    const int64_t first = weft_max(weft_csr_start(terms.csr, row), end - 32);
    const int size = terms.stored.parts * (terms.stored.single ? 4 : 8);
    for (int64_t k = end - 1; k >= first; k -= 8) {
        weft_prefetch(terms.csr.columns, k);
        weft_prefetch((const char *)terms.csr.values, k * size);
    }
}

WEFT_KERNEL(add_ghost_terms, (ghost_terms, terms), (const int32_t *, boundary), (int64_t, count),
            (void *, y)) {
    enum { AHEAD = 8 };
    WEFT_FOR(i) {
        if (i + AHEAD < count)
            fetch_end_of_row(terms, boundary[i + AHEAD]);
        if (terms.type.parts == 1)
            add_row(terms, boundary[i], 1, y);
        else
            add_row(terms, boundary[i], 2, y);
    }
}
WEFT_END_MODULE

#include "sparse/ranks/space.h"

#include <weft/algorithms.h>

weft_status weft_find_boundary(weft_matrix *matrix) {
    if (!weft_ghost_count(matrix->space) || matrix->boundary.rows)
        return WEFT_OK;
    weft_queue *queue = matrix->queue;
    const int64_t rows = matrix->csr.rows;
    uint8_t *marks;
    WEFT_TRY(weft_new(queue, &marks, rows));
    int32_t *list = NULL;
    weft_status status = weft_new(queue, &list, weft_min(rows, matrix->csr.entries));
    status = status ? status : mark_boundary(queue, weft_range(rows), matrix->csr, marks);
    if (!status)
        status = weft_select_indices(queue, WEFT_INT32, marks, list, rows, &matrix->boundary.count);
    if (matrix->boundary.count > rows / 4) /* too little is left to hide anything behind */
        matrix->boundary.count = 0;
    status = status ? status : weft_new(queue, &matrix->boundary.rows, matrix->boundary.count);
    if (!status)
        status = weft_copy_async(queue, matrix->boundary.rows, list,
                                 matrix->boundary.count * sizeof *list);
    weft_free(queue, marks);
    weft_free(queue, list);
    matrix->boundary.count = status ? 0 : matrix->boundary.count;
    return status;
}

weft_status weft_multiply_overlapped(weft_matrix *matrix, const weft_product *product) {
    weft_space *space = matrix->space;
    const size_t size = weft_scalar_size(matrix->scalar), bytes = space->ghosts * size;
    char *in_x = (char *)product->x + space->owned * size;
    char *arrived = space->buffer + space->shared * size;
    weft_transfer transfer;
    WEFT_TRY(weft_exchange_begin(space, product->x, arrived, size, &transfer));
    weft_status status = weft_memset(matrix->queue, in_x, 0, bytes);
    status = status ? status : matrix->kind->multiply(matrix, product, NULL);
    const weft_status ended = weft_exchange_end(&transfer);
    WEFT_TRY(status ? status : ended);
    WEFT_TRY(weft_copy_async(matrix->queue, in_x, arrived, bytes));
    const value_type type = VALUE_TYPE(matrix->scalar);
    ghost_terms terms = {matrix->csr, type, type, arrived, product->weights, product->alpha};
    if (matrix->narrowed.factor != 0) {
        terms.stored.single = matrix->narrowed.source_is_single;
        terms.alpha = weft_cscale(matrix->narrowed.factor, terms.alpha);
    }
    return add_ghost_terms(matrix->queue, weft_with_cost(weft_range(matrix->boundary.count), 16),
                           terms, matrix->boundary.rows, matrix->boundary.count, product->y);
}
