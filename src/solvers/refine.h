/* One column's solve, as the outer loop and its helpers see it. */
#ifndef WEFT_SOLVERS_REFINE_H
#define WEFT_SOLVERS_REFINE_H

#include "solvers/solver.h"

typedef struct {
    weft_solver *solver;
    int64_t column;
    const void *b;
    void *x; /* on the device like b, and with room for the ghosts */
    double b_norm, r_norm;
    double first, enough; /* relative residuals: of the guess, and one that meets a tolerance */
    double start;         /* and the one that the iterations start from */
    bool from_zero;       /* x is 0 and r is b, so x itself can hold the correction */
    bool is_probe;        /* its iterations are none of the caller's solve */
    bool misled;          /* a method has claimed a gain that the true residual did not bear out */
    int failures, fruitless;
    int64_t heard; /* iterations of this round that are in the history */
    weft_round round;
} refinement;

/* Measures b and the guess, given `solver`, `column`, `b` and `x`. */
weft_status weft_begin_column(refinement *solve);
/* Runs the rounds that are still needed, and says how the column ended. */
weft_status weft_end_column(refinement *solve, weft_report *report);

/* Leaves b - A x in the method's first vector, and its norm in `r_norm`. */
weft_status weft_find_residual(refinement *solve);
/* Where r is. */
const void *weft_residual_of(const refinement *solve);

/* Sets a lane of `work` for a round that goes to the round's target, or uses up its budget. */
weft_status weft_aim_round(const refinement *solve, krylov_work *work, int lane);
weft_status weft_run_round(refinement *solve);
/* Takes x + r_norm d if that is better. */
weft_status weft_offer_correction(refinement *solve, const void *d);

/* Corrects the guess from the solver's earlier solutions, and adds this one to them. */
weft_status weft_improve_guess(refinement *solve);
weft_status weft_remember_solution(const refinement *solve, weft_report *report);

/* A krylov_listener's function for an array of refinements, one for each lane. */
weft_status weft_hear_progress(void *solves, const krylov_state *state, bool *cancel);
/* Readies the histories and the ranks for a solve. */
weft_status weft_begin_progress(weft_solver *solver, int64_t columns);

/* Fills in the backward error of a column that did not converge, and corrects its ending. */
weft_status weft_diagnose(const refinement *solve, weft_report *report);

#endif
