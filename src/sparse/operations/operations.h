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

/* Builds the union of two patterns, with room for values. */
weft_status weft_csr_union(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                           const weft_csr *b, weft_csr *c);

/* Builds the pattern of A + A^T for a square A, without values. */
weft_status weft_csr_graph(weft_queue *queue, const weft_csr *a, weft_csr *graph);

/* ---- Building ---- */

/* What weft_start_csr and weft_size_csr take for a pattern that needs no values. */
#define WEFT_PATTERN_ONLY ((weft_scalar)(WEFT_C64 + 1))

/* Gives a CSR its sizes and room for its offsets. */
weft_status weft_start_csr(weft_queue *queue, int64_t rows, int64_t cols, weft_csr *csr);
/* Gives it room for this many entries. */
weft_status weft_size_csr(weft_queue *queue, weft_scalar scalar, int64_t entries, weft_csr *csr);
/* Turns the rows' lengths, held in place of the offsets, into offsets, and sizes the CSR. */
weft_status weft_sum_lengths(weft_queue *queue, weft_scalar scalar, weft_csr *csr);

/* Makes a matrix like `model` from the CSR if `status` is good, and frees the CSR otherwise. */
weft_status weft_finish_matrix(weft_status status, const weft_matrix *model, weft_csr *csr,
                               weft_matrix **matrix);

/* The matrix's pattern with new room for values. weft_finish_values gives those to the matrix if
 * `status` is good and they are finite, and frees them in any case. */
weft_status weft_start_values(const weft_matrix *matrix, weft_csr *trial);
weft_status weft_finish_values(weft_status status, weft_matrix *matrix, const weft_csr *trial);

weft_status weft_longest_row(weft_queue *queue, const weft_csr *csr, int64_t *longest);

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
