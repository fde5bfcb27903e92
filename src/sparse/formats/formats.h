/* The steps of building a classic format, and its product. */
#ifndef WEFT_SPARSE_FORMATS_H
#define WEFT_SPARSE_FORMATS_H

#include "sparse/formats/layout.h"
#include "sparse/matrix.h"

#include <weft/formats.h>

/* A matrix's `form` in one of these formats. */
typedef struct {
    layout arrays;
    weft_matrix *ragged; /* owns arrays.ragged */
} classic_form;

/* Refuses a form of this size, or sets the matrix's `form_bytes`. `cause` is why it is so large. */
weft_status weft_admit_form(weft_matrix *matrix, double bytes, const char *cause);

/* Allocates `count` padded values, all 0. */
weft_status weft_alloc_padded(weft_matrix *matrix, int64_t count);

/* Each sizes the matrix's form and allocates it, and works out what weft_place_entries needs. */
weft_status weft_shape_dense(weft_matrix *matrix);
weft_status weft_shape_mcsr(weft_matrix *matrix);
weft_status weft_shape_bcsr(weft_matrix *matrix);
weft_status weft_shape_dia(weft_matrix *matrix);
weft_status weft_shape_ell_and_coo(weft_matrix *matrix); /* ELL, COO and HYB */

/* Copies the CSR's values to their places in the form, and their indices too if asked. */
weft_status weft_place_entries(weft_matrix *matrix, bool with_indices);

weft_status weft_multiply_classic(weft_matrix *matrix, const weft_product *product, double *dots);

static inline classic_form *weft_classic(const weft_matrix *matrix) {
    return matrix->form;
}

#endif
