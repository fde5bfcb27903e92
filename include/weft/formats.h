/* Choosing a matrix's format by name, and reading that format's arrays in kernels. The matrix keeps
 * its CSR beside the format, so every operation works in all of them and no conversion loses or
 * adds an entry. */
#ifndef WEFT_FORMATS_H
#define WEFT_FORMATS_H

#include <weft/kernel/layouts.h>
#include <weft/matrix.h>

WEFT_BEGIN_API

/* "auto", "dense", "csr", "mcsr", "bcsr", "coo", "dia", "ell" or "hyb". NULL for anything else. */
const char *weft_format_name(weft_format format);

/* The format with one of those names, in either case. */
weft_status weft_format_parse(const char *name, weft_format *format);

/* Zero means the default. */
typedef struct {
    /* For BCSR. By default, the one from 2 to 8 that divides the sizes and takes least memory. */
    int block_size;
    /* The most that the format may take.
     * By default 8 times the CSR's bytes, and at least 64 MiB. */
    size_t max_bytes;
} weft_format_options;

/* Builds the format on the device, and makes products use it from now on, with new values too.
 * WEFT_FORMAT_AUTO hands the choice back to the analysis. A format that would take too much memory
 * gives WEFT_OUT_OF_MEMORY, and one that cannot hold the matrix gives WEFT_UNSUPPORTED; the matrix
 * is then unchanged. Success ends the life of the old format's arrays and of graphs that use it. */
weft_status weft_matrix_convert(weft_matrix *matrix, weft_format format);
weft_status weft_matrix_convert_with(weft_matrix *matrix, weft_format format,
                                     const weft_format_options *options);

/* The format of the last conversion, or WEFT_FORMAT_AUTO. */
weft_format weft_matrix_format(const weft_matrix *matrix);

/* The arrays of a matrix that has been converted to that format, for kernels to read. To change
 * values, write them to weft_matrix_csr: weft_matrix_values_changed updates these in place. */
weft_status weft_matrix_dense(weft_matrix *matrix, weft_dense *dense);
weft_status weft_matrix_mcsr(weft_matrix *matrix, weft_mcsr *mcsr);
weft_status weft_matrix_bcsr(weft_matrix *matrix, weft_bcsr *bcsr);
weft_status weft_matrix_coo(weft_matrix *matrix, weft_coo *coo);
weft_status weft_matrix_dia(weft_matrix *matrix, weft_dia *dia);
weft_status weft_matrix_ell(weft_matrix *matrix, weft_ell *ell);
weft_status weft_matrix_hyb(weft_matrix *matrix, weft_hyb *hyb);

WEFT_END_API

#endif
