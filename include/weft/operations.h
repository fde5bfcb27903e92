/* Operations on matrices, for every scalar type. They run on the device of their operands, which
 * must share one queue and one type, and they give the same bits on every run.
 *
 * A call that makes a matrix stores it in its last argument, or NULL if it fails. Entries that
 * cancel stay in the pattern. A call that changes a matrix keeps its pattern and its arrays, and
 * changes nothing if it is refused. A result that overflows is refused, naming the entry. */
#ifndef WEFT_OPERATIONS_H
#define WEFT_OPERATIONS_H

#include <weft/matrix.h>

WEFT_BEGIN_API

/* ---- Products and sums ---- */

/* C = A B. */
weft_status weft_matrix_multiply(const weft_matrix *a, const weft_matrix *b, weft_matrix **c);

/* The numeric half alone: C gets the values of A B, whose entries must all be in C's pattern. */
weft_status weft_matrix_multiply_values(const weft_matrix *a, const weft_matrix *b, weft_matrix *c);

/* C = R (A P). If `ap` is not NULL it gets A P, for weft_matrix_triple_product_values. */
weft_status weft_matrix_triple_product(const weft_matrix *r, const weft_matrix *a,
                                       const weft_matrix *p, weft_matrix **ap, weft_matrix **c);

/* The numeric half alone. `ap` gives the pattern of A P, and is not changed. */
weft_status weft_matrix_triple_product_values(const weft_matrix *r, const weft_matrix *a,
                                              const weft_matrix *p, const weft_matrix *ap,
                                              weft_matrix *c);

/* C = alpha A + beta B, on the union of the patterns. */
weft_status weft_matrix_add(weft_c128 alpha, const weft_matrix *a, weft_c128 beta,
                            const weft_matrix *b, weft_matrix **c);

/* C = A + shift I. C stores its whole diagonal, also where A does not. */
weft_status weft_matrix_add_identity(const weft_matrix *a, weft_c128 shift, weft_matrix **c);

/* ---- Transposes ---- */

typedef enum { WEFT_TRANSPOSE, WEFT_CONJUGATE_TRANSPOSE } weft_transposition;

/* C = A^T or A^H. */
weft_status weft_matrix_transpose(const weft_matrix *a, weft_transposition how, weft_matrix **c);

/* y = alpha op(A) x + beta y, as weft_matrix_apply_add. The matrix keeps op(A) beside itself. The
 * first call makes it and the first after new values refills it; only those two wait. */
weft_status weft_matrix_apply_transposed(weft_matrix *matrix, weft_transposition how,
                                         weft_c128 alpha, weft_vector x, weft_c128 beta,
                                         weft_vector y);

/* ---- Changes in place ---- */

typedef enum { WEFT_ALL_ENTRIES, WEFT_DIAGONAL, WEFT_OFF_DIAGONAL } weft_part;

/* Multiplies the stored entries of a part by `factor`. */
weft_status weft_matrix_scale(weft_matrix *matrix, weft_part part, weft_c128 factor);

/* A = diag(left) A diag(right). Either may be NULL, for the identity. */
weft_status weft_matrix_scale_by(weft_matrix *matrix, const weft_vector *left,
                                 const weft_vector *right);

/* Adds `shift` to the stored entries of a part. WEFT_DIAGONAL gives A + shift I, and so refuses a
 * matrix that lacks a diagonal entry: weft_matrix_add_identity takes those. */
weft_status weft_matrix_shift(weft_matrix *matrix, weft_part part, weft_c128 shift);

/* ---- Parts. Indices count from 0, whatever the matrix's base. ---- */

/* Fills a device vector of min(rows, cols) entries with the diagonal; 0 where it is not stored. */
weft_status weft_matrix_diagonal(const weft_matrix *matrix, weft_vector diagonal);

/* The same with reciprocals. Refuses a diagonal entry that has none, naming its row. */
weft_status weft_matrix_inverse_diagonal(const weft_matrix *matrix, weft_vector inverse);

/* The entries with column - row at most, or at least, `diagonal`. With 0 these are the triangles
 * with the main diagonal; -1 and 1 give the strict ones. */
weft_status weft_matrix_lower(const weft_matrix *a, int64_t diagonal, weft_matrix **c);
weft_status weft_matrix_upper(const weft_matrix *a, int64_t diagonal, weft_matrix **c);

/* The `rows` x `cols` block that starts at (first_row, first_col). */
weft_status weft_matrix_block(const weft_matrix *a, int64_t first_row, int64_t first_col,
                              int64_t rows, int64_t cols, weft_matrix **c);

/* C(i, j) = A(row_list[i], col_list[j]). The lists are on the device, in any order and without
 * repeats. NULL stands for 0, 1, 2 and so on. */
weft_status weft_matrix_submatrix(const weft_matrix *a, const int32_t *row_list, int64_t rows,
                                  const int32_t *col_list, int64_t cols, weft_matrix **c);

/* ---- Orderings of square matrices. Those that are found use the pattern of A + A^T. ---- */

/* C(i, j) = A(order[i], order[j]), for a permutation on the device. */
weft_status weft_matrix_permute(const weft_matrix *a, const int32_t *order, weft_matrix **c);

/* Fills `order`, on the device or the host, with the reverse Cuthill-McKee ordering, which brings
 * the entries near the diagonal. The search itself runs on the host. */
weft_status weft_matrix_rcm(const weft_matrix *matrix, int32_t *order);

/* Gives each row a colour from 0 to `*count` - 1 in the device array `colours`, so that no entry
 * joins two rows of one colour. Every device finds the same colours. */
weft_status weft_matrix_colour(const weft_matrix *matrix, int32_t *colours, int32_t *count);

/* ---- Statistics ---- */

typedef struct {
    int64_t rows, cols, entries;
    int64_t stored_zeros;
    int64_t shortest_row, longest_row, empty_rows;
    int64_t lower_bandwidth, upper_bandwidth; /* the furthest entries from the diagonal */
    int64_t zero_diagonals;                   /* absent, or stored as 0 */
    /* Rows whose diagonal entry is not 0 and is in magnitude at least, or more than, the sum of
     * the others. A difference within that sum's rounding counts as none. */
    int64_t dominant_rows, strictly_dominant_rows;
    int64_t unmatched_entries; /* (i, j) is stored and (j, i) is not */
    /* The last two compare values exactly, and take an absent entry for 0. */
    bool pattern_symmetric, symmetric, hermitian;
    double smallest_magnitude, largest_magnitude; /* of the entries that are not 0; 0 if none */
} weft_statistics;

/* Measures a matrix on its device. */
weft_status weft_matrix_statistics(const weft_matrix *matrix, weft_statistics *statistics);

/* Counts the entries in each `size` x `size` block. `counts` is a host array of ceil(rows / size)
 * rows of ceil(cols / size). */
weft_status weft_matrix_count_blocks(const weft_matrix *matrix, int64_t size, int64_t *counts);

/* Draws the pattern in an SVG file, which replaces an old one only once it is whole. Fuller blocks
 * are darker. `title` is UTF-8 text, or NULL. */
weft_status weft_matrix_write_picture(const weft_matrix *matrix, const char *title,
                                      const char *path);

WEFT_END_API

#endif
