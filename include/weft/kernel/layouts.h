/* The classic matrix formats as kernels see them. All arrays are in device memory and count from
 * 0, and `values` has the matrix's scalar type. The layouts are those of rocALUTION. */
#ifndef WEFT_KERNEL_LAYOUTS_H
#define WEFT_KERNEL_LAYOUTS_H

#include <weft/kernel.h>

typedef enum {
    WEFT_FORMAT_AUTO, /* whatever the analysis chooses */
    WEFT_FORMAT_DENSE,
    WEFT_FORMAT_CSR,
    WEFT_FORMAT_MCSR,
    WEFT_FORMAT_BCSR,
    WEFT_FORMAT_COO,
    WEFT_FORMAT_DIA,
    WEFT_FORMAT_ELL,
    WEFT_FORMAT_HYB
} weft_format;

/* The order that dense matrices have, as a constant that #if can test. The values are those of
 * weft_layout. */
#define WEFT_DENSE_COLUMN_MAJOR 1
#define WEFT_DENSE_ROW_MAJOR 0
#define WEFT_DENSE_ORDER WEFT_DENSE_COLUMN_MAJOR

/* Entry (i, j) is values[weft_dense_index(i, j, rows, cols)]. */
typedef struct {
    int64_t rows, cols;
    const void *values;
} weft_dense;

/* The first `rows` entries are the diagonal. The rest of row i is from offsets[i] up to
 * offsets[i + 1], so the offsets run from `rows` to `entries`. */
typedef struct {
    int64_t rows, entries;
    const int64_t *offsets;
    const int32_t *columns;
    const void *values;
} weft_mcsr;

/* CSR of square blocks, which zeros fill out. The sizes, offsets and columns count blocks.
 * Entry (i, j) of a block is values[weft_bcsr_index(block, i, j, block_size)]. */
typedef struct {
    int64_t block_rows, block_cols, blocks, block_size;
    const int64_t *offsets;
    const int32_t *columns;
    const void *values;
} weft_bcsr;

/* Triplets, sorted by row and then by column. */
typedef struct {
    int64_t rows, cols, entries;
    const int32_t *row_indices, *columns;
    const void *values;
} weft_coo;

/* values[weft_dia_index(i, slot, rows, diagonals)] is entry (i, i + offsets[slot]), or 0 where that
 * is absent or outside the matrix. The offsets ascend. */
typedef struct {
    int64_t rows, cols, diagonals;
    const int32_t *offsets;
    const void *values;
} weft_dia;

/* A row's entries are at weft_ell_index(i, slot, rows, width), in order of column. Its unused slots
 * come last, with column -1 and value 0. */
typedef struct {
    int64_t rows, cols, width;
    const int32_t *columns;
    const void *values;
} weft_ell;

/* ELL as wide as the mean row, rounded up, and the rest of each longer row as COO. */
typedef struct {
    weft_ell ell;
    weft_coo coo;
} weft_hyb;

/* ---- Index helpers: functions, so each argument is evaluated once, and 64-bit throughout ---- */

/* The place of (i, j) in a rows x cols array of either order. */
WEFT_INLINE int64_t weft_column_major_index(int64_t i, int64_t j, int64_t rows, int64_t cols) {
    (void)cols;
    return i + j * rows;
}

WEFT_INLINE int64_t weft_row_major_index(int64_t i, int64_t j, int64_t rows, int64_t cols) {
    (void)rows;
    return i * cols + j;
}

/* The places in Weft's own arrays: i + j * rows, and slot * rows + row. */
WEFT_INLINE int64_t weft_dense_index(int64_t i, int64_t j, int64_t rows, int64_t cols) {
    return weft_column_major_index(i, j, rows, cols);
}

WEFT_INLINE int64_t weft_ell_index(int64_t row, int64_t slot, int64_t rows, int64_t width) {
    return weft_column_major_index(row, slot, rows, width);
}

WEFT_INLINE int64_t weft_dia_index(int64_t row, int64_t slot, int64_t rows, int64_t diagonals) {
    return weft_column_major_index(row, slot, rows, diagonals);
}

/* Blocks follow one another, and each is column-major. */
WEFT_INLINE int64_t weft_bcsr_index(int64_t block, int64_t i, int64_t j, int64_t block_size) {
    return block * block_size * block_size + weft_column_major_index(i, j, block_size, block_size);
}

/* The row-major alternatives, for arrays of your own: i * cols + j, and row * slots + slot. */
WEFT_INLINE int64_t weft_dense_index_row_major(int64_t i, int64_t j, int64_t rows, int64_t cols) {
    return weft_row_major_index(i, j, rows, cols);
}

WEFT_INLINE int64_t weft_ell_index_row_major(int64_t row, int64_t slot, int64_t rows,
                                             int64_t width) {
    return weft_row_major_index(row, slot, rows, width);
}

WEFT_INLINE int64_t weft_dia_index_row_major(int64_t row, int64_t slot, int64_t rows,
                                             int64_t diagonals) {
    return weft_row_major_index(row, slot, rows, diagonals);
}

#endif
