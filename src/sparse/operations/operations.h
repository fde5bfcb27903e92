/* The operations on bare CSR arrays, without checks, and what their front ends share.
 *
 * A function that builds a CSR leaves whatever it has allocated there, even if it fails. So clear
 * the CSR first, and give it to weft_finish_matrix or weft_csr_free afterwards. */
#ifndef WEFT_SPARSE_OPERATIONS_H
#define WEFT_SPARSE_OPERATIONS_H

#include "sparse/matrix.h"
#include "sparse/operations/entries.h"

#include <weft/algorithms.h>
#include <weft/operations.h>

/* ---- Products, transposes and sums ---- */

/* Builds C = A B. */
weft_status weft_csr_multiply(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                              const weft_csr *b, weft_csr *c);
/* Writes the values of A B on C's pattern, and fails if that lacks an entry. */
weft_status weft_csr_multiply_values(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                     const weft_csr *b, const weft_csr *c);

/* On a CPU, sums the rows of A that each row of `groups` lists, with column j moved to map[j],
 * which is below `cols`, or dropped if that is -1. Builds C if it is clear, and else writes its
 * values. */
weft_status weft_csr_collapse_cpu(weft_queue *queue, weft_scalar scalar, const weft_csr *groups,
                                  const weft_csr *a, const int32_t *map, int64_t cols, weft_csr *c);

/* Builds the pattern of A^T, with room for values; then fills those in. */
weft_status weft_csr_transpose_pattern(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                       weft_csr *t);
weft_status weft_csr_transpose_values(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                      bool conjugate, const weft_csr *t);

/* Both, for a matrix with the queue and type of `model`. */
weft_status weft_transpose_like(const weft_matrix *model, const weft_csr *a, bool conjugate,
                                weft_matrix **transposed);

/* A CPU's way to the pattern, and perhaps the values with it. */
weft_status weft_csr_transpose_cpu(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                   bool with_values, bool conjugate, weft_csr *t);

/* Builds the pattern of A + A^T for a square A, without values. */
weft_status weft_csr_graph(weft_queue *queue, const weft_csr *a, weft_csr *graph);

/* ---- Building ---- */

/* Turns the rows' lengths, held in place of the offsets, into offsets, and sizes the CSR. */
weft_status weft_sum_lengths(weft_queue *queue, weft_scalar scalar, weft_csr *csr);

/* Sorts the CSR's columns, and the row of each in `rows`, by row, and fills in its offsets. The
 * sort is stable. Rows go up to `highest`; entries in the one after the last are left over at the
 * end. */
weft_status weft_group_by_row(weft_queue *queue, int32_t *rows, int64_t highest,
                              const weft_csr *csr);

/* Makes a matrix like `model` from the CSR if `status` is good, and frees the CSR otherwise. */
weft_status weft_finish_matrix(weft_status status, const weft_matrix *model, weft_csr *csr,
                               weft_matrix **matrix);

/* The matrix's pattern with new room for values. weft_finish_values gives those to the matrix if
 * `status` is good and they are finite, and frees them in any case. */
weft_status weft_start_values(const weft_matrix *matrix, weft_csr *trial);
weft_status weft_finish_values(weft_status status, weft_matrix *matrix, const weft_csr *trial);

weft_status weft_longest_row(weft_queue *queue, const weft_csr *csr, int64_t *longest);

/* The first row that stores no diagonal entry, or INT64_MAX. */
weft_status weft_find_absent_diagonal(const weft_matrix *matrix, int64_t *row);

/* ---- Checks. `what` names the operation, and starts the message. ---- */

/* Clears the place for the result, and checks it and the operand. */
weft_status weft_check_operation(const char *what, const weft_matrix *a, weft_matrix **result);
/* Checks two operands, which must share a queue and a type. */
weft_status weft_check_alike(const char *what, const weft_matrix *a, const weft_matrix *b);
weft_status weft_check_square(const char *what, const weft_matrix *a);
weft_status weft_check_coefficient(const weft_matrix *matrix, const char *name, weft_c128 number);
/* Checks one column of the matrix's type, on its device. */
weft_status weft_check_column(const weft_matrix *matrix, const char *name, weft_vector vector,
                              int64_t rows);

/* ---- Launching ---- */

/* For a kernel whose items each work through a row. */
static inline weft_domain weft_over_rows(const weft_csr *csr) {
    return weft_with_cost(weft_range(csr->rows), weft_row_cost(csr));
}

#endif
