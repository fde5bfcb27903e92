/* What each file format provides. Messages name the cause; the caller adds the file and line. */
#ifndef WEFT_IO_FORMATS_H
#define WEFT_IO_FORMATS_H

#include "io/input.h"
#include "io/output.h"
#include "io/parts.h"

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
    weft_status (*write_dense_header)(const weft_output *output, const weft_host_dense *matrix);
    weft_status (*write_dense_values)(const weft_output *output, const weft_host_dense *matrix);
    weft_status (*read_part)(weft_input *input, weft_transport *transport, weft_file_part *part);
    bool by_columns; /* the order of dense values */
} weft_file_format;

extern const weft_file_format weft_market_format, weft_petsc_format, weft_rocalution_format;

/* The format of a file that has just been opened, and of one to be written. */
weft_status weft_recognise_format(const weft_input *input, const weft_file_format **format);
const weft_file_format *weft_format_named(const char *path, bool *compressed);

/* Puts the file, and the line unless it is 0, before the message of a failure to read. */
weft_status weft_blame_file(weft_status status, const char *path, int64_t line);

void weft_drop_zeros(weft_host_triplets *list);

/* Refuses to make `places` rows or dense entries for a file that stores far fewer `entries`. */
weft_status weft_check_filled(int64_t places, const char *what, int64_t entries);

#endif
