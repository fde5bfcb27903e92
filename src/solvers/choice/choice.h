/* The automatic choice: facts about the matrix give a plan, which is a list of stages from the
 * cheapest to the sturdiest. Every decision rests on counts that all ranks share. */
#ifndef WEFT_SOLVERS_CHOICE_H
#define WEFT_SOLVERS_CHOICE_H

#include "solvers/solver.h"

#include <weft/choice.h>

typedef struct {
    double rows, entries; /* on all ranks */
    double zero_diagonals;
    double spread;   /* the largest row's size over the smallest's */
    bool one_signed; /* the diagonal is, in its real parts */
    bool hermitian;
    bool diffusive; /* nearly all the weight off the diagonal has the other sign */
    int block_size; /* rows that share their pattern; 1 if there are no blocks */
} matrix_facts;

static inline bool weft_is_distributed(const weft_matrix *matrix) {
    return matrix->space;
}

/* Takes one pass over the diagonal and a sample of the rows. It keeps no memory. */
weft_status weft_inspect(weft_solver *solver, matrix_facts *facts);

/* ||r|| / ||x|| after each row is divided by its size: the backward error if all rows count alike.
 */
weft_status weft_scaled_residual(weft_solver *solver, const void *x, const void *r, double *scaled);

/* Whether constants are in the null space of a Hermitian matrix, and b has too much of one for the
 * round's target. That is the usual way for a large system to have no solution. */
weft_status weft_lacks_zero_mean(weft_solver *solver, const matrix_facts *facts,
                                 const weft_round *round, bool *lacks);

/* A factorization then takes about a millisecond. */
static inline bool weft_is_small(const matrix_facts *facts) {
    return facts->entries <= 3e4;
}

/* With rows this unlike, a residual of 1e-8 may leave the small ones without three good digits. */
static inline bool weft_is_badly_scaled(const matrix_facts *facts) {
    return facts->spread > 1e5;
}

typedef struct {
    weft_precond precond;
    const char *reason;
    /* A stage with a budget of iterations is on trial: it is left as soon as its pace says that it
     * would need more. The pace is first judged after `first_look` of them. */
    int64_t budget, first_look;
    bool if_it_pays;         /* multigrid: it is skipped if Jacobi should do better */
    double max_flops, shift; /* of a direct solve */
    bool least_squares;
    double drop_tol, max_fill; /* of ILUT */
} choice_stage;

enum { MAX_STAGES = 16, MAX_METHODS = 3 };

typedef struct {
    choice_stage stages[MAX_STAGES];
    int count;
    bool may_factor; /* a direct solve is cheap enough to try on a mere doubt */
} choice_plan;

choice_plan weft_make_plan(const weft_solver *solver, const matrix_facts *facts);

/* The method for a stage's `attempt`, once its preconditioner is built. AUTO if there is no more.
 */
weft_method weft_method_for(const weft_solver *solver, const matrix_facts *facts, int attempt);

#endif
