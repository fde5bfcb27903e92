/* Sparse matrices on a device. A matrix belongs to the queue that it was made on. It always holds
 * its entries as CSR, with each row's columns ascending,
 * and may hold a second form for products. */
#ifndef WEFT_MATRIX_H
#define WEFT_MATRIX_H

#include <weft/kernel/csr.h>
#include <weft/vector.h>

WEFT_BEGIN_API

typedef struct weft_matrix weft_matrix;

/* Makes a matrix on the caller's device arrays, without copying them. They must outlive it.
 * Offsets and columns that are out of range or order, NaN and infinity are refused by name. */
weft_status weft_matrix_borrow(weft_queue *queue, weft_scalar scalar, const weft_csr *csr,
                               weft_matrix **matrix);

/* Makes a matrix from a copy of host arrays, with the same checks, except that a row's columns may
 * be in any order and repeat, as in weft_matrix_assemble. */
weft_status weft_matrix_from_host(weft_queue *queue, const weft_host_csr *host,
                                  weft_matrix **matrix);

/* Copies the matrix to new host arrays. Free them with weft_host_csr_free. */
weft_status weft_matrix_to_host(const weft_matrix *matrix, weft_host_csr *host);

/* NULL is accepted. */
void weft_matrix_destroy(weft_matrix *matrix);

/* The matrix's sizes and arrays, for kernels. A kernel may write new values on the same pattern:
 * weft_csr_find gives an entry's place. Call weft_matrix_values_changed afterwards. */
weft_csr weft_matrix_csr(const weft_matrix *matrix);
weft_scalar weft_matrix_scalar(const weft_matrix *matrix);
weft_queue *weft_matrix_queue(const weft_matrix *matrix);

/* Checks the new values, and brings products and solvers up to date with them. */
weft_status weft_matrix_values_changed(weft_matrix *matrix);

/* Prepares the matrix for products: finds the most compact lossless form that is worth having. The
 * first product does so by itself, but it waits, so call this before recording a graph. */
weft_status weft_matrix_analyse(weft_matrix *matrix);

/* The form that products use, such as "csr", "patterns" or "sliced", and the bytes that it holds.
 * Before the analysis that is the CSR. */
const char *weft_matrix_format_name(const weft_matrix *matrix);
size_t weft_matrix_format_bytes(const weft_matrix *matrix);

/* y = A x, and y = alpha A x + beta y, for each column. x and y must not overlap. If beta is 0, y
 * is not read. Real matrices refuse a factor with an imaginary part. Neither waits. */
weft_status weft_matrix_apply(weft_matrix *matrix, weft_vector x, weft_vector y);
weft_status weft_matrix_apply_add(weft_matrix *matrix, weft_c128 alpha, weft_vector x,
                                  weft_c128 beta, weft_vector y);

WEFT_END_API

#endif
