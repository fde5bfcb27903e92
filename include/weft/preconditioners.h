/* The preconditioners, and the options of those with one level. See docs/preconditioners.md. */
#ifndef WEFT_PRECONDITIONERS_H
#define WEFT_PRECONDITIONERS_H

#include <weft/matrix.h>

WEFT_BEGIN_API

typedef enum {
    WEFT_PRECOND_AUTO,
    WEFT_PRECOND_NONE,
    WEFT_PRECOND_JACOBI,
    WEFT_PRECOND_AMG,
    WEFT_PRECOND_DIRECT,
    WEFT_PRECOND_SOLVER, /* an inner solver */
    WEFT_PRECOND_BLOCK_JACOBI,
    WEFT_PRECOND_GS,            /* multicoloured Gauss-Seidel */
    WEFT_PRECOND_SGS,           /* the same, forward and then backward */
    WEFT_PRECOND_ILU,           /* ILU(p), where p is `fill_level` */
    WEFT_PRECOND_IC,            /* IC(p), for a Hermitian matrix */
    WEFT_PRECOND_ITERATIVE_ILU, /* ILU(p) from fixed-point sweeps */
    WEFT_PRECOND_ILUT,          /* thresholded, with scaling, matching, ordering and pivoting */
    WEFT_PRECOND_FSAI,          /* a factored approximate inverse, for a definite matrix */
    WEFT_PRECOND_SPAI,          /* a least-squares approximate inverse */
    WEFT_PRECOND_CHEBYSHEV,
    WEFT_PRECOND_NEUMANN,
    WEFT_PRECOND_SCHWARZ,          /* additive */
    WEFT_PRECOND_RAS,              /* restricted additive Schwarz */
    WEFT_PRECOND_BLOCK_DIAGONAL,   /* of two fields */
    WEFT_PRECOND_BLOCK_TRIANGULAR, /* of two fields */
    WEFT_PRECOND_SCHUR,            /* the block LDU factorization of a saddle-point system */
    WEFT_PRECOND_DEFLATED_JACOBI,  /* with an exact correction along the constant vector */
    WEFT_PRECOND_USER
} weft_precond;

/* A caller's own preconditioner. */
typedef struct {
    /* z = M^-1 r, on device arrays, in order with the queue's other work. It must keep r. */
    weft_status (*apply)(void *user, weft_queue *queue, const void *r, void *z);
    /* Optional: called at set-up, and when the matrix's values have changed. */
    weft_status (*setup)(void *user, weft_matrix *matrix);
    void *user;
    bool symmetric;  /* M is Hermitian and definite, so CG and MINRES may use it */
    bool varies;     /* M is not one fixed linear map */
    bool recordable; /* `apply` only launches kernels, so it can go in a graph */
} weft_user_precond;

/* A member left at 0 has its default. Each preconditioner reads only those that name it. */
typedef struct {
    int64_t block_size;    /* block Jacobi: rows in a block, up to 32; detected */
    double omega;          /* Gauss-Seidel: the relaxation factor, in (0, 2); 1 */
    int64_t sweeps;        /* Gauss-Seidel: 1. Iterative ILU: 5 */
    int64_t fill_level;    /* ILU and IC: 0 */
    int64_t solve_sweeps;  /* ILU, IC and ILUT: Jacobi sweeps in place of exact triangular solves */
    double drop_tol;       /* ILUT: 1e-4 */
    double max_fill;       /* ILUT: the factors' entries over the matrix's; 20 */
    int64_t pattern_power; /* FSAI and SPAI: they have the pattern of this power of A; 1 */
    int64_t degree;        /* polynomials: products with A in one application; 3 */
    double spectral_radius; /* polynomials: a bound on that of D^-1 A; estimated */

    int64_t subdomains;         /* Schwarz: one for each 65,536 rows, and at least 2 */
    int64_t overlap;            /* Schwarz: layers of neighbours; 1. WEFT_NO_OVERLAP gives none */
    weft_precond local_precond; /* Schwarz: IC for a Hermitian matrix, else ILU */
    /* Schwarz: each row's subdomain, from 0, in a host array that lasts as long as the solver.
     * Without it subdomains are equal ranges of rows. */
    const int32_t *partition;

    /* The forms with two fields. Rows from `split` on are the second field; or those with a
     * non-zero in `fields`, a host array of one byte for each row that lasts as long as the
     * solver; or else those with a zero diagonal. */
    int64_t split;
    const uint8_t *fields;
    weft_precond first_precond, second_precond; /* IC for a Hermitian block, else ILU */

    weft_user_precond user;
} weft_precond_options;

enum { WEFT_NO_OVERLAP = -1 };

WEFT_END_API

#endif
