/* The "sliced" form, for matrices without patterns.
 *
 * Within each block, rows are sorted by length and cut into slices, whose entries are stored slot
 * by slot: neighbouring lanes read neighbouring memory and finish together. A slice's first slots
 * hold columns as 16-bit distances from the row, and the rest as 32 bits. Where every row is made
 * of runs of consecutive columns, as with dense blocks, a slot holds one column for a whole run.
 *
 * If columns are scattered over an x that outgrows a GPU's cache, the matrix is cut into panels of
 * columns, each sliced on its own, so that one pass reads only a part of x. */
#ifndef WEFT_SPARSE_SLICED_H
#define WEFT_SPARSE_SLICED_H

#include "sparse/product/product.h"
WEFT_EMBED("sparse/product/sliced.h")

enum { WIDE_SLICE = 32, CPU_SLICE = 8, MAX_RUN = 6, MAX_SLOTS = 254, MAX_PANELS = 4 };

/* The `slots` of a long row, which the last panel reads from the CSR. */
enum { FROM_CSR = 255 };

/* A place in a sorted block. */
typedef struct __attribute__((aligned(2))) {
    uint8_t row; /* within the block */
    uint8_t slots;
} sliced_lane;

typedef struct {
    csr_form others;
    sliced_lane *lanes;
    int64_t *first_slot,
        *first_half; /* of each slice and past the last; a far slot is two halves */
    int16_t *columns;
    void *values;
    int64_t first_column, end_column;
    int32_t height, run;
    int32_t max_entries; /* a longer row is read from the CSR */
    int32_t blocks_each; /* for a thread of a wide device */
} sliced_form;           /* one panel */

/* One lane's view of its slice. Its slot k is `height` elements further on for each k. */
typedef struct {
    int16_t *near;
    int32_t *far; /* from slot `near_slots` on */
    int64_t first_value;
    int near_slots;
} slice_view;

WEFT_INLINE slice_view view_slice(sliced_form form, int64_t slice, int height, int lane) {
    const int64_t slot = form.first_slot[slice], half = form.first_half[slice];
    slice_view view;
    view.near_slots =
        (int)(2 * (form.first_slot[slice + 1] - slot) - (form.first_half[slice + 1] - half));
    view.near = form.columns + half * height + lane;
    view.far = (int32_t *)(form.columns + (half + view.near_slots) * height) + lane;
    view.first_value = slot * form.run * height + lane;
    return view;
}

/* The place of the row's first entry at or past one of the panel's edges. */
WEFT_INLINE int64_t panel_edge(sliced_form form, int64_t row, int64_t column) {
    const weft_csr csr = form.others.csr;
    return column == 0 || column == csr.cols ? weft_csr_start(csr, row + (column != 0))
                                             : weft_csr_lower_bound(csr, row, column);
}

WEFT_INLINE bool is_near(int64_t row, int32_t column) {
    return column - row >= INT16_MIN && column - row <= INT16_MAX;
}

#if WEFT_HOST
#include "sparse/matrix.h"

weft_status weft_sliced_multiply_wide(weft_matrix *matrix, const sliced_form *panel,
                                      const weft_product *product, double *dots);
weft_status weft_sliced_multiply_cpu(weft_matrix *matrix, const sliced_form *panel,
                                     const weft_product *product, double *dots);
#endif

#endif
