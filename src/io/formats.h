/* What each file format provides. Messages name the cause; the caller adds the file and line. */
#ifndef WEFT_IO_FORMATS_H
#define WEFT_IO_FORMATS_H

#include "io/input.h"
#include "io/output.h"
#include "sparse/host_assembly.h"

/* A matrix in the form that its file has. The caller frees both, also after a failure. */
typedef struct {
    bool wants_dense; /* set by the caller, for files that hold more than one object */
    weft_host_csr sparse;
    weft_host_dense dense; /* the one in use if it has values */
} weft_file_matrix;

typedef struct {
    const char *extension;
    bool (*recognises)(const weft_input *input);
    weft_status (*read)(weft_input *input, weft_file_matrix *out);
    weft_status (*write_sparse)(const weft_output *output, const weft_host_csr *matrix);
    weft_status (*write_dense)(const weft_output *output, const weft_host_dense *matrix);
} weft_file_format;

extern const weft_file_format weft_market_format, weft_petsc_format, weft_rocalution_format;

/* Refuses to make `places` rows or dense entries for a file that stores far fewer `entries`. */
weft_status weft_check_filled(int64_t places, const char *what, int64_t entries);

#endif
