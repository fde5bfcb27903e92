/* Host matrices for tests, and serial arithmetic on them in long double complex. */
#ifndef TEST_MATRICES_H
#define TEST_MATRICES_H

#include "support/device_test.h"

#include <weft/matrix.h>

#include <complex.h>

typedef long double _Complex exact;

extern const weft_scalar all_scalars[4];

exact get_value(weft_scalar scalar, const void *values, int64_t index);
/* A real type keeps the real part. */
void set_value(weft_scalar scalar, void *values, int64_t index, exact value);
double epsilon_of(weft_scalar scalar);

/* All of these arrays last until the end of the test. */

/* Seeded values with both parts in [-1, 1). */
void *random_values(weft_scalar scalar, int64_t count, uint64_t seed);

/* Zeros, with room for `entries`, for the test to fill in. */
weft_host_csr blank_matrix(weft_scalar scalar, int64_t rows, int64_t cols, int64_t entries);

/* A matrix whose row r has up to `length(r)` entries in seeded places. */
weft_host_csr random_matrix(weft_scalar scalar, int64_t rows, int64_t cols, int (*length)(int64_t),
                            uint64_t seed);

/* Takes over a matrix that Weft made. */
weft_host_csr keep_matrix(weft_host_csr *made);

weft_host_csr gallery_matrix(const char *name, int64_t size, weft_scalar scalar);

/* Row `row` of A x. `size` gets the sum of its terms' magnitudes, which bounds its rounding. */
exact row_product(const weft_host_csr *a, const void *x, int64_t row, double *size);

/* Checks the device's y = alpha A x + beta y against the host's `a`. */
void check_product(weft_matrix *matrix, const weft_host_csr *a);

#endif
