/* The arrays of the classic formats, for users' kernels. */
#include "sparse/formats/formats.h"

static weft_status arrays_of(weft_matrix *matrix, weft_format format, const void *view,
                             layout *arrays) {
    WEFT_TRY(weft_need_entries(matrix, "access to a format's arrays"));
    if (!view)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the arrays is NULL");
    if (weft_matrix_format(matrix) != format)
        return weft_fail(WEFT_INVALID_VALUE,
                         "the matrix's format is %s, not %s: call weft_matrix_convert first",
                         weft_format_name(weft_matrix_format(matrix)), weft_format_name(format));
    WEFT_TRY(weft_matrix_analyse(matrix));
    *arrays = weft_classic(matrix)->arrays;
    return WEFT_OK;
}

static weft_ell ell_part(const layout *a) {
    return (weft_ell){a->whole.csr.rows, a->whole.csr.cols, a->slots, a->indices, a->values};
}

static weft_coo coo_part(const layout *a) {
    const weft_csr *part = &a->ragged.csr;
    return (weft_coo){a->whole.csr.rows, a->whole.csr.cols, part->entries,
                      a->row_indices,    part->columns,     part->values};
}

weft_status weft_matrix_dense(weft_matrix *matrix, weft_dense *dense) {
    layout a;
    WEFT_TRY(arrays_of(matrix, WEFT_FORMAT_DENSE, dense, &a));
    *dense = (weft_dense){a.whole.csr.rows, a.whole.csr.cols, a.values};
    return WEFT_OK;
}

weft_status weft_matrix_mcsr(weft_matrix *matrix, weft_mcsr *mcsr) {
    layout a;
    WEFT_TRY(arrays_of(matrix, WEFT_FORMAT_MCSR, mcsr, &a));
    const weft_csr part = a.ragged.csr;
    *mcsr = (weft_mcsr){part.rows, part.entries, part.offsets, part.columns, part.values};
    return WEFT_OK;
}

weft_status weft_matrix_bcsr(weft_matrix *matrix, weft_bcsr *bcsr) {
    layout a;
    WEFT_TRY(arrays_of(matrix, WEFT_FORMAT_BCSR, bcsr, &a));
    const weft_csr blocks = a.ragged.csr;
    *bcsr = (weft_bcsr){blocks.rows,    blocks.cols,    blocks.entries, a.block_size,
                        blocks.offsets, blocks.columns, a.values};
    return WEFT_OK;
}

weft_status weft_matrix_coo(weft_matrix *matrix, weft_coo *coo) {
    layout a;
    WEFT_TRY(arrays_of(matrix, WEFT_FORMAT_COO, coo, &a));
    *coo = coo_part(&a);
    return WEFT_OK;
}

weft_status weft_matrix_dia(weft_matrix *matrix, weft_dia *dia) {
    layout a;
    WEFT_TRY(arrays_of(matrix, WEFT_FORMAT_DIA, dia, &a));
    *dia = (weft_dia){a.whole.csr.rows, a.whole.csr.cols, a.slots, a.indices, a.values};
    return WEFT_OK;
}

weft_status weft_matrix_ell(weft_matrix *matrix, weft_ell *ell) {
    layout a;
    WEFT_TRY(arrays_of(matrix, WEFT_FORMAT_ELL, ell, &a));
    *ell = ell_part(&a);
    return WEFT_OK;
}

weft_status weft_matrix_hyb(weft_matrix *matrix, weft_hyb *hyb) {
    layout a;
    WEFT_TRY(arrays_of(matrix, WEFT_FORMAT_HYB, hyb, &a));
    *hyb = (weft_hyb){ell_part(&a), coo_part(&a)};
    return WEFT_OK;
}
