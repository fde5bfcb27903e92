/* The options of the direct solver, WEFT_PRECOND_DIRECT. See docs/direct.md. */
#ifndef WEFT_DIRECT_H
#define WEFT_DIRECT_H

#include <weft/status.h>

#include <stdbool.h>

WEFT_BEGIN_API

typedef enum {
    WEFT_FACTOR_AUTO,
    WEFT_FACTOR_CHOLMOD, /* Cholesky or L D L^H without pivoting, for a Hermitian matrix */
    WEFT_FACTOR_KLU,     /* LU, for factors that stay very sparse */
    WEFT_FACTOR_UMFPACK, /* multifrontal LU */
    WEFT_FACTOR_LU,      /* dense, with partial pivoting */
    WEFT_FACTOR_QR       /* dense, with column pivoting: least squares for a singular matrix */
} weft_factorization;

/* A member left at 0 has its default. */
typedef struct {
    weft_factorization factorization;
    /* Added to the diagonal, relative to the row's size. By default there is none, unless a pivot
     * is zero. Iterations on the matrix itself remove its effect. */
    double shift;
    /* Factorizes a system of twice the size that gives regularised least squares, which suits any
     * singular matrix. The shift is then 1e-8 by default. */
    bool least_squares;
    double max_flops; /* a factorization that is predicted to take more is refused; no limit */
} weft_direct_options;

/* Whether this build has SuiteSparse, and can load it. Without it only the dense ones work. */
bool weft_has_sparse_direct(void);

WEFT_END_API

#endif
