/* The "sliced" form, for matrices without patterns.
 *
 * Within each block, rows are sorted by length and cut into slices, whose entries are stored slot
 * by slot: neighbouring lanes read neighbouring memory and finish together. A slice's first slots
 * hold columns as 16-bit distances from the row, and the rest as 32 bits. Where every row is made
 * of runs of consecutive columns, as with dense blocks, a slot holds one column for a whole run. */
#ifndef WEFT_SPARSE_SLICED_H
#define WEFT_SPARSE_SLICED_H

#include "sparse/product/product.h"
WEFT_EMBED("sparse/product/sliced.h")

enum { WIDE_SLICE = 32, CPU_SLICE = 8, MAX_RUN = 6, MAX_SLOTS = 255 };

/* A place in a sorted block. */
typedef struct __attribute__((aligned(2))) {
    uint8_t row;   /* within the block */
    uint8_t slots; /* 0 also for a long row, which is read from the CSR */
} sliced_lane;

typedef struct {
    csr_form others;
    sliced_lane *lanes;
    int64_t *first_slot,
        *first_half; /* of each slice and past the last; a far slot is two halves */
    int16_t *columns;
    void *values;
    int32_t height, run;
    int32_t blocks_each; /* for a thread of a wide device */
} sliced_form;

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

WEFT_INLINE bool is_near(int64_t row, int32_t column) {
    return column - row >= INT16_MIN && column - row <= INT16_MAX;
}

#if WEFT_HOST
#include "sparse/matrix.h"

weft_status weft_sliced_multiply_wide(weft_matrix *matrix, const weft_product *product,
                                      double *dots);
weft_status weft_sliced_multiply_cpu(weft_matrix *matrix, const weft_product *product,
                                     double *dots);
#endif

#endif
