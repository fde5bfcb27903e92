/* Each preconditioner's M^-1 as a dense matrix, straight from its definition. */
#ifndef TEST_DENSE_PRECONDITIONERS_H
#define TEST_DENSE_PRECONDITIONERS_H

#include "support/matrices.h"

enum { DENSE_LIMIT = 32 };

typedef struct {
    int rows, cols;
    double _Complex at[DENSE_LIMIT][DENSE_LIMIT];
} dense;

#define EACH_ENTRY(m, i, j)            \
    for (int i = 0; i < (m).rows; ++i) \
        for (int j = 0; j < (m).cols; ++j)

dense dense_inverse(dense a);

/* An entry of 0 is one that is not stored. The options leave nothing open, except that the inner
 * preconditioners may be AUTO, for ILU(0). Gauss-Seidel needs the rows' `colours`, and so cannot be
 * an inner one. */
dense dense_preconditioner(const dense *a, const weft_options *options, const int32_t *colours);

/* The iterations that CG with this M^-1 takes to bring the residual of b down by `tol`. */
int dense_cg_iterations(const dense *a, const dense *m, const double _Complex *b, double tol);

#endif
