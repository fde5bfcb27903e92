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

/* Ranks may have unlike devices, and must still choose alike. */
static inline bool weft_is_on_one_gpu(const weft_solver *solver) {
    return !weft_is_distributed(solver->matrix) &&
           weft_device_describe(weft_queue_device(solver->queue))->kind == WEFT_DEVICE_GPU;
}

/* Takes one pass over the diagonal and a sample of the rows. It keeps no memory. */
weft_status weft_inspect(weft_solver *solver, matrix_facts *facts);

/* ||r|| / ||x|| after each row is divided by its size:
 * the backward error if all rows count alike. */
weft_status weft_scaled_residual(weft_solver *solver, const void *x, const void *r, double *scaled);

/* ||M^-1 r|| / ||x||, which is near the error in x if M is near A. The matrix must be whole. */
weft_status weft_preconditioned_residual(weft_solver *solver, const void *x, const void *r,
                                         double *scaled);

/* Whether constants are in the null space of a Hermitian matrix, and b has too much of one for the
 * round's target. That is the usual way for a large system to have no solution. */
weft_status weft_lacks_zero_mean(weft_solver *solver, const matrix_facts *facts,
                                 const weft_round *round, bool *lacks);

/* A factorization then takes a few milliseconds. */
static inline bool weft_is_small(const matrix_facts *facts) {
    return facts->entries <= 3e4;
}

/* On a mesh of this size, multigrid and threads overtake a factorization. */
static inline bool weft_outgrows_factors(double entries) {
    return entries > 3e5;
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
    bool if_it_pays;         /* multigrid: it is put off if Jacobi should do better */
    bool earned;             /* by earlier solves: the stage after it works too, but slowly */
    double max_flops, shift; /* of a direct solve */
    bool least_squares;
    double drop_tol, max_fill; /* of ILUT */
} choice_stage;

enum { MAX_STAGES = 16, MAX_METHODS = 3 };

typedef struct {
    choice_stage stages[MAX_STAGES]; /* the first is the one in use */
    int count;
    bool may_factor; /* a direct solve is cheap enough to try on a mere doubt */
} choice_plan;

choice_plan weft_make_plan(const weft_solver *solver, const matrix_facts *facts);
void weft_put_stage_first(choice_plan *plan, choice_stage stage);
void weft_drop_first_stage(choice_plan *plan);

/* For a first stage that has `if_it_pays`:
 * samples the graph, and changes the plan if it does not. */
weft_status weft_weigh_multigrid(const weft_solver *solver, const matrix_facts *facts,
                                 choice_plan *plan);
choice_stage weft_multigrid_stage(const matrix_facts *facts, const char *reason);

/* The method for a stage's `attempt`, once its preconditioner is built.
 * AUTO if there is no more. */
weft_method weft_method_for(const weft_solver *solver, const matrix_facts *facts, int attempt);

/* ---- A solver that is used again. Work is counted in CG iterations with Jacobi. ---- */

typedef struct {
    double solves, work, digits;
} choice_effort;

typedef struct {
    choice_effort stage, values; /* since the stage began, and since the values changed in it */
    double rival_pace;           /* the work for each digit, before multigrid was earned */
    double solves_to_repay;      /* an earned factorization */
    double refused_flops;        /* the highest limit that a factorization did not meet */
    bool tried_multigrid;
} choice_account;

/* Books a column that the chosen method took `iterations` for, in which it gained `digits`. */
void weft_book_column(choice_account *account, const weft_solver *solver, double iterations,
                      double digits);

/* Whether the solves so far would have paid for a stage that is quicker for each, and which. */
bool weft_earn_stage(choice_account *account, const weft_solver *solver, const matrix_facts *facts,
                     choice_stage *earned);

/* Whether earned multigrid has proved slower than the stage behind it was. */
bool weft_multigrid_disappoints(const choice_account *account);

#endif
