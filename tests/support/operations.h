/* For tests of the matrix operations. Matrices made here last until `release_matrices`. */
#ifndef TEST_OPERATIONS_H
#define TEST_OPERATIONS_H

#include "support/matrices.h"

#include <weft/operations.h>

/* A place for a matrix that the test is about to make. */
weft_matrix **new_place(void);
void release_matrices(void);

/* The matrix that a call such as weft_matrix_lower(a, 0, &result) makes. */
#define MADE(function, ...) (assert_ok(function(__VA_ARGS__, new_place())), latest_matrix())
weft_matrix *latest_matrix(void);

/* A copy on the device; and one on borrowed arrays, 1-based and with 32-bit offsets. */
weft_matrix *uploaded(const weft_host_csr *a);
weft_matrix *borrowed(const weft_host_csr *a);

/* A copy on the host, whose arrays last until the end of the test. */
weft_host_csr downloaded(const weft_matrix *matrix);

/* A real matrix from its rows, in which NAN stands for an entry that is not stored. */
weft_matrix *small_matrix(int64_t rows, int64_t cols, const double *values);
#define SMALL(rows, cols, ...) small_matrix(rows, cols, (const double[]){__VA_ARGS__})

/* A seeded permutation, on the host. */
int32_t *shuffled(int64_t count, uint64_t seed);

void assert_same_bits(const weft_matrix *matrix, const weft_host_csr *wanted);

#endif
