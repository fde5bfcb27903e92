/* What the parts of the direct solver share. They work on the host, in double precision. */
#ifndef WEFT_SOLVERS_DIRECT_H
#define WEFT_SOLVERS_DIRECT_H

#include "solvers/preconditioner.h"
#include "support/array.h"

#include <stdlib.h>

/* diag(row_scale) A diag(column_scale) + shift I, by rows. The scales are powers of two that bring
 * the entries near 1. They keep a Hermitian matrix so, and make a negative diagonal positive. */
typedef struct {
    int32_t rows, parts; /* `parts` is 2 for complex values, and otherwise 1 */
    int32_t *offsets, *columns;
    double *values, *row_scale, *column_scale;
    bool hermitian;
    int32_t zero_diagonals, negative_diagonals;
    double shift;
} direct_matrix;

/* A shift stores the whole diagonal, and so may change the pattern. Free `a` even if it fails. */
weft_status weft_direct_fetch(const weft_matrix *matrix, double shift, direct_matrix *a);
void weft_direct_free(direct_matrix *a);
/* Replaces an unshifted `a` by its least-squares system. The scales keep their length. */
weft_status weft_direct_augment(direct_matrix *a, double shift);

typedef struct {
    void *data;
    double flops, entries; /* predicted by the analysis; `entries` is exact after the factoring */
    bool broke_down;       /* a pivot could not be used, so there are no factors */
    bool unpivoted;        /* of an indefinite matrix, so that they may be inaccurate */
    bool definite;
    bool splits; /* into diagonal blocks, of which none has most of the rows */
} direct_factors;

typedef struct {
    const char *name;
    weft_status (*analyse)(direct_factors *factors, const direct_matrix *a);
    weft_status (*factor)(direct_factors *factors, const direct_matrix *a);
    weft_status (*solve)(direct_factors *factors, const direct_matrix *a, double *x); /* in place */
    void (*release)(direct_factors *factors); /* called unless `data` is NULL */
} direct_engine;

extern const direct_engine weft_cholmod_engine, weft_klu_engine, weft_umfpack_engine,
    weft_lu_engine, weft_qr_engine;

typedef struct {
    direct_matrix a;
    weft_factorization kind;
    direct_factors factors;
    double *x;    /* the vector that a solve works on */
    void *staged; /* the same in the matrix's own type */
} direct_solver;

/* Chooses a factorization, and does both its halves. */
weft_status weft_direct_factor(direct_solver *solver, const weft_matrix *matrix,
                               const weft_direct_options *options);
/* The numeric half for new values, or both if the old choice does not suit them. */
weft_status weft_direct_refactor(direct_solver *solver, const weft_matrix *matrix,
                                 const weft_direct_options *options);
void weft_direct_drop_factors(direct_solver *solver);
const direct_engine *weft_direct_engine(weft_factorization kind);

/* ---- For the rest of the library ---- */

extern const weft_precond_kind weft_direct_kind;
extern const bool weft_built_with_suitesparse; /* unlike weft_has_sparse_direct, it loads nothing */

/* The shift that makes a singular matrix regular: far above rounding, and far below what counts. */
#define WEFT_SINGULAR_SHIFT 1e-12

enum { WEFT_MOST_DENSE_ROWS = 8192 };

#endif
