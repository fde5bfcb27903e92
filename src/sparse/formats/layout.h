/* One description for all the classic formats. Each is a padded array of values, a ragged part with
 * row offsets, or both:
 *
 *   DENSE, ELL, DIA   padded, with `slots` values for each row
 *   COO, MCSR         ragged; MCSR's diagonal comes before the first row
 *   HYB               ELL, and a ragged COO
 *   BCSR              padded blocks, with the pattern of blocks as its ragged part */
#ifndef WEFT_SPARSE_LAYOUT_H
#define WEFT_SPARSE_LAYOUT_H

#include "sparse/product/product.h"

#include <weft/kernel/layouts.h>
WEFT_EMBED("sparse/formats/layout.h")

typedef struct {
    csr_form whole; /* the matrix's own CSR */
    csr_form ragged;
    void *values;
    int32_t *indices;     /* ELL's columns, or DIA's offsets */
    int32_t *row_indices; /* of the ragged part, as COO */
    int64_t slots;
    int32_t format, block_size;
    int32_t lane_bits; /* log2 of the lanes that share a row, on a wide device */
} layout;

WEFT_INLINE bool has_slots(int format) {
    return format == WEFT_FORMAT_DENSE || format == WEFT_FORMAT_DIA || format == WEFT_FORMAT_ELL ||
           format == WEFT_FORMAT_HYB;
}

/* A row of blocks that would hold up a product goes by the CSR, which cuts long rows up. */
WEFT_INLINE bool is_long_block_row(layout form, int64_t blocks) {
    return blocks > form.whole.long_rows.limit;
}

#endif
