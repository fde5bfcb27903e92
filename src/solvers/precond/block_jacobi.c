/* Block Jacobi. The diagonal blocks' inverses are a sparse matrix,
 * so applying them is a product. */
#define WEFT_SINGLE_ISA 1
#include "solvers/precond/numbers.h"
WEFT_MODULE(block_jacobi)

enum { LARGEST_BLOCK = 32, USUAL_BLOCK = 4 };

WEFT_INLINE bool repeats_pattern(weft_csr a, int64_t row) {
    const int64_t count = row_entries(a, row), begin = weft_csr_start(a, row);
    bool same = row_entries(a, row - 1) == count;
    for (int64_t k = begin; same && k < begin + count; ++k)
        same = a.columns[k] == a.columns[k - count];
    return same;
}

/* Bit s - 1 is set if rows change their pattern only at multiples of s. */
WEFT_KERNEL(find_block_sizes, (weft_csr, a), WEFT_AND(uint32_t, sizes)) {
    uint32_t left = ~0U;
    WEFT_FOR(row) {
        if (left == 1 || repeats_pattern(a, row))
            continue;
        for (uint32_t size = 2; size <= LARGEST_BLOCK; ++size)
            if (left >> (size - 1) & 1 && (uint32_t)row % size)
                left ^= 1U << (size - 1);
        weft_reduce_and(sizes, left);
    }
}

/* The last block may be smaller. */
WEFT_KERNEL(lay_out_blocks, (weft_csr, m), (int64_t, size)) {
    WEFT_FOR(row) {
        const int64_t first = row / size * size, width = weft_min(size, m.rows - first);
        const int64_t begin = first * size + (row - first) * width;
        new_offsets(m)[row] = begin;
        for (int64_t j = 0; j < width && row < m.rows; ++j)
            new_columns(m)[begin + j] = (int32_t)(first + j);
    }
}

/* A block by rows, within an array of values. */
typedef struct {
    value_type type;
    void *values;
    int64_t start;
    int width;
} dense_block;

WEFT_INLINE weft_c128 block_at(dense_block b, int i, int j) {
    return load_value(b.type, b.values, b.start + i * b.width + j);
}

WEFT_INLINE void set_block(dense_block b, int i, int j, weft_c128 value) {
    store_value(b.type, b.values, b.start + i * b.width + j, value);
}

WEFT_INLINE void swap_in_block(dense_block b, int i, int j, int other_i, int other_j) {
    const weft_c128 kept = block_at(b, i, j);
    set_block(b, i, j, block_at(b, other_i, other_j));
    set_block(b, other_i, other_j, kept);
}

WEFT_INLINE void eliminate_column(dense_block b, int k) {
    const weft_c128 inverse = reciprocal_of(b.type, block_at(b, k, k));
    set_block(b, k, k, weft_complex(1, 0));
    for (int j = 0; j < b.width; ++j)
        set_block(b, k, j, product_of(b.type, inverse, block_at(b, k, j)));
    for (int i = 0; i < b.width; ++i) {
        if (i == k)
            continue;
        const weft_c128 factor = block_at(b, i, k);
        set_block(b, i, k, weft_czero());
        for (int j = 0; j < b.width; ++j)
            set_block(b, i, j,
                      weft_csub(block_at(b, i, j), product_of(b.type, factor, block_at(b, k, j))));
    }
}

/* Gauss-Jordan in place, with partial pivoting. False if the block is singular. */
WEFT_INLINE bool invert_block(dense_block b) {
    uint8_t pivots[LARGEST_BLOCK];
    double column_sizes[LARGEST_BLOCK];
    for (int j = 0; j < b.width; ++j) {
        column_sizes[j] = 0;
        for (int i = 0; i < b.width; ++i)
            column_sizes[j] = weft_max(column_sizes[j], modulus_of(b.type, block_at(b, i, j)));
    }
    for (int k = 0; k < b.width; ++k) {
        int best = k;
        for (int i = k + 1; i < b.width; ++i)
            if (modulus_of(b.type, block_at(b, i, k)) > modulus_of(b.type, block_at(b, best, k)))
                best = i;
        const weft_c128 pivot = block_at(b, best, k);
        if (!is_invertible(b.type, pivot) ||
            modulus_of(b.type, pivot) <= cancellation_of(b.type) * column_sizes[k])
            return false;
        pivots[k] = (uint8_t)best;
        for (int j = 0; j < b.width; ++j)
            swap_in_block(b, k, j, best, j);
        eliminate_column(b, k);
    }
    for (int k = b.width; k-- > 0;)
        for (int i = 0; i < b.width; ++i)
            swap_in_block(b, i, k, i, pivots[k]);
    return true;
}

/* Rows are scaled alike before pivots are chosen. A singular block gets plain Jacobi. */
WEFT_KERNEL(invert_blocks, (weft_csr, a), (value_type, type), (int64_t, size),
            (const void *, jacobi), (void *, values), WEFT_SUM(int64_t, singular)) {
    WEFT_FOR(block) {
        const int64_t first = block * size;
        const dense_block b = {type, values, first * size, (int)weft_min(size, a.rows - first)};
        double scales[LARGEST_BLOCK];
        for (int i = 0; i < b.width; ++i) {
            scales[i] = row_scale_of(type, a, first + i);
            for (int j = 0; j < b.width; ++j)
                set_block(b, i, j,
                          weft_cscale(scales[i], entry_or_zero(type, a, first + i, first + j)));
        }
        const bool inverted = invert_block(b);
        weft_reduce_sum(singular, !inverted);
        for (int i = 0; i < b.width; ++i)
            for (int j = 0; j < b.width; ++j)
                set_block(b, i, j,
                          inverted ? weft_cscale(scales[j], block_at(b, i, j))
                          : i == j ? load_value(type, jacobi, first + i)
                                   : weft_czero());
    }
}
WEFT_END_MODULE

#include "solvers/precond/kinds.h"

#include <weft/kernel/bits.h>

_Static_assert((int)LARGEST_BLOCK == WEFT_LARGEST_BLOCK,
               "the kernels must have room for any block");

typedef struct {
    weft_matrix *inverse;
    int64_t singular;
} block_jacobi;

static weft_status detect_size(const weft_matrix *a, int64_t *size) {
    uint32_t sizes;
    WEFT_TRY(
        find_block_sizes(a->queue, weft_with_cost(weft_span(1, a->csr.rows), 8), a->csr, &sizes));
    const int largest = weft_bit_width(sizes);
    *size = largest > 1 ? largest : USUAL_BLOCK;
    return WEFT_OK;
}

static weft_status lay_out(const weft_matrix *a, int64_t size, weft_csr *m) {
    const int64_t rows = a->csr.rows, rest = rows % size;
    WEFT_TRY(weft_start_csr(a->queue, rows, rows, m));
    WEFT_TRY(weft_size_csr(a->queue, a->scalar, (rows - rest) * size + rest * rest, m));
    return lay_out_blocks(a->queue, weft_with_cost(weft_range(rows + 1), (double)size), *m, size);
}

static weft_status refresh(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    block_jacobi *data = self->data;
    const int64_t size = self->options.precond_options.block_size;
    const weft_domain blocks = weft_with_cost(weft_range((a->csr.rows + size - 1) / size),
                                              (double)(size * size * size + 16));
    void *jacobi;
    WEFT_TRY(weft_new_values(a, a->csr.rows, &jacobi));
    weft_status status = weft_invert_diagonal(a, jacobi, NULL);
    if (!status)
        status = invert_blocks(a->queue, blocks, a->csr, VALUE_TYPE(a->scalar), size, jacobi,
                               data->inverse->csr.values, &data->singular);
    weft_free(a->queue, jacobi);
    return status ? status : weft_take_inverse(self, data->inverse);
}

static weft_status build(weft_preconditioner *self) {
    int64_t *size = &self->options.precond_options.block_size;
    if (!*size)
        WEFT_TRY(detect_size(self->matrix, size));
    WEFT_TRY(weft_new_precond_data(self, sizeof(block_jacobi)));
    weft_csr m = {0};
    WEFT_TRY(weft_finish_matrix(lay_out(self->matrix, *size, &m), self->matrix, &m,
                                &((block_jacobi *)self->data)->inverse));
    self->keeps_symmetry = self->hermitian;
    return refresh(self);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    return weft_multiply_onto(((block_jacobi *)self->data)->inverse, 1, r, NULL, z);
}

static void release(weft_preconditioner *self) {
    if (self->data)
        weft_matrix_destroy(((block_jacobi *)self->data)->inverse);
    free(self->data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    snprintf(text, capacity, "blocks of %" PRId64 " rows, %" PRId64 " singular",
             self->options.precond_options.block_size, ((block_jacobi *)self->data)->singular);
}

const weft_precond_kind weft_block_jacobi_kind = {build, refresh, apply, release, describe};
