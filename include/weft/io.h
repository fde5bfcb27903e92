/* Matrix files: Matrix Market, PETSc binary and rocALUTION binary, each also with gzip.
 * docs/files.md has the forms that are accepted, and the limits. */
#ifndef WEFT_IO_H
#define WEFT_IO_H

#include <weft/host_matrix.h>

WEFT_BEGIN_API

/* Reads a file or pipe, whose content tells its format, as WEFT_F64 or WEFT_C128. Symmetric storage
 * is expanded, duplicates are summed in file order, and the zeros of a dense file are dropped.
 * Free the result with weft_host_csr_free. On failure `out` is cleared, and the message is
 * "FILE:LINE: cause" for text and "FILE: cause" otherwise. */
weft_status weft_read_matrix(const char *path, weft_host_csr *out);

/* Reads a vector or several, such as right-hand sides, in the same way. What a sparse file leaves
 * out is 0. Where a PETSc file has a vector after its matrix, that vector is read.
 * Free the result with weft_host_dense_free. */
weft_status weft_read_dense(const char *path, weft_host_dense *out);

/* Writes a matrix of any scalar type so that it reads back to the same bits. The name chooses the
 * format: .petsc, .csr (rocALUTION) or else Matrix Market, each compressed if .gz follows. An old
 * file is replaced only once the new one is whole. NaN and infinity are refused. */
weft_status weft_write_matrix(const char *path, const weft_host_csr *matrix);

/* Writes a vector or several in the same way. rocALUTION's format holds one real vector only. */
weft_status weft_write_dense(const char *path, const weft_host_dense *matrix);

WEFT_END_API

#endif
