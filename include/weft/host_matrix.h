/* Matrices as plain host arrays: what files and the gallery produce, and what files are made of. */
#ifndef WEFT_HOST_MATRIX_H
#define WEFT_HOST_MATRIX_H

#include <weft/status.h>

#include <stddef.h>
#include <stdint.h>

WEFT_BEGIN_API

/* The type of a matrix's or vector's entries. A complex entry is its real, then imaginary part. */
typedef enum { WEFT_F64, WEFT_F32, WEFT_C128, WEFT_C64 } weft_scalar;

/* Bytes in one entry. */
size_t weft_scalar_size(weft_scalar scalar);

/* Compressed sparse rows, 0-based, each row's columns ascending and distinct. */
typedef struct {
    int64_t rows, cols;
    weft_scalar scalar;
    int64_t *offsets; /* rows + 1 of them; the last is the number of entries */
    int32_t *columns;
    void *values;
} weft_host_csr;

/* A column-major array. A vector has one column. */
typedef struct {
    int64_t rows, cols;
    weft_scalar scalar;
    void *values;
} weft_host_dense;

/* Free the arrays of a matrix that Weft made, and clear it. A cleared matrix is accepted. */
void weft_host_csr_free(weft_host_csr *matrix);
void weft_host_dense_free(weft_host_dense *matrix);

/* Change the scalar type of a matrix that Weft made, rounding to nearest. A value too large for the
 * new type, or with an imaginary part that it cannot hold, is refused and nothing changes. */
weft_status weft_host_csr_cast(weft_host_csr *matrix, weft_scalar scalar);
weft_status weft_host_dense_cast(weft_host_dense *matrix, weft_scalar scalar);

WEFT_END_API

#endif
