/* What a solver holds, and how its parts call each other. */
#ifndef WEFT_SOLVERS_SOLVER_H
#define WEFT_SOLVERS_SOLVER_H

#include "solvers/krylov/krylov.h"

typedef WEFT_ARRAY(double) weft_history;

enum { MAX_GUESSES = 8 };

/* What earlier solves of one column have left for guess.c. */
typedef struct {
    bool has_solved;
    int count;
    void *vectors[MAX_GUESSES]; /* the latest solution, and its backward differences */
    double *numbers;            /* on the device, for inner products and factors */
} guess_history;

struct weft_solver {
    weft_matrix *matrix;
    weft_queue *queue;
    weft_options asked;
    uint64_t version; /* of the matrix, at the set-up */
    bool ready;

    /* What weft_set_up settles. */
    weft_options chosen;
    double all_rows; /* on all ranks */
    bool hermitian;
    void *choice; /* the automatic choice's own */

    /* What weft_use_preconditioner makes: `scaling` for Jacobi and for none, or else this. */
    weft_preconditioner *preconditioner;
    krylov_scaling scaling;
    uint64_t preconditioner_version;

    krylov_state *state;
    krylov_work work, together; /* for one column, and for several */
    double norm;                /* an estimate of the matrix's, or 0 until one is needed */
    /* Made when first needed: a correction, its best copy, and room for a b or an x that cannot be
     * used where it lies. */
    void *d, *kept, *b, *x;
    guess_history guesses;
    WEFT_ARRAY(weft_history) histories; /* by column */
    bool wants_to_cancel, cancelled;    /* this rank, and all of them */
    bool polls;                         /* there are other ranks, and one of them may cancel */
};

/* ---- The seam to the automatic choice, which defines these four functions. ----
 *
 * A column is solved in rounds. Each runs the chosen method on the true residual until it stops,
 * and takes the correction if x is then better. */

typedef struct {
    /* How things stand. */
    int rounds;         /* that have run for this column */
    krylov_stop stop;   /* why the latest one ended: RUNNING before the first */
    int64_t iterations; /* in the latest one */
    int64_t all_iterations;
    double before, residual; /* ||b - A x|| / ||b|| before and after it */
    bool converged;          /* x meets the tolerances */
    const void *b, *x, *r;   /* on the device: the best x, with room for ghosts, and b - A x */

    /* What comes next, as the outer loop would have it. */
    bool go_on;         /* false after convergence, and after three rounds that gained little */
    double target;      /* the relative residual to aim at */
    int64_t budget;     /* iterations until OUT_OF_ITERATIONS; max_iter holds whatever this is */
    weft_ending ending; /* if the column ends here, unconverged */
} weft_round;

/* Called at creation and after the matrix's values have changed. It sets `all_rows`, `hermitian`
 * and `chosen` (with tol, max_iter, solver and precond settled), and calls weft_use_preconditioner.
 * It need not analyse the matrix, and should keep no vectors. */
weft_status weft_set_up(weft_solver *solver);

/* Called before a column's first round and after each one, unless it was cancelled or max_iter is
 * used up. It may change the second half of `round`, and `chosen`: a new method takes effect by
 * itself, and a new preconditioner through weft_use_preconditioner. Both last for later columns and
 * solves, and start a new count of rounds that gained little.
 * To refuse convergence it sets `go_on` and a lower `target`. From then on a correction is taken
 * if x still meets the tolerances, and the column ends as converged. */
weft_status weft_plan_round(weft_solver *solver, weft_round *round);

/* Called when a column has ended, with its residual over that of its first guess. */
void weft_note_column(weft_solver *solver, const weft_round *round, double reduction);

/* Frees `choice`. */
void weft_release_choice(weft_solver *solver);

/* Tells the runtime which modules a solve is likely to launch. */
void weft_expect_solve(const weft_matrix *matrix, weft_precond precond);

/* ---- What the choice may call. ---- */

/* Brings `preconditioner` in line with `chosen` and the matrix's values: it updates one of the same
 * name, and otherwise frees the old one first. `chosen` gets the options that it settled. After a
 * failure there is none, and another may be tried. */
weft_status weft_use_preconditioner(weft_solver *solver);

/* Allocates `*vector`, with room for the ghosts, unless it is there. */
weft_status weft_need_vector(weft_solver *solver, void **vector);

/* y = A x, and the state's sums get conj(w) . y and y . y over all ranks. */
weft_status weft_multiply_and_sum(weft_solver *solver, const void *x, void *y, const void *w);

/* Copies the state's sums to the host. */
weft_status weft_read_sums(weft_solver *solver, double sums[3]);

/* ||x|| over all ranks, safe from overflow and underflow. */
weft_status weft_norm_of(weft_solver *solver, const void *x, double *norm);

static inline double weft_epsilon_of(const weft_solver *solver) {
    return weft_scalar_epsilon(solver->matrix->scalar);
}

static inline weft_domain weft_owned_rows(const weft_solver *solver) {
    return weft_range(solver->matrix->csr.rows);
}

static inline size_t weft_owned_bytes(const weft_solver *solver) {
    return solver->matrix->csr.rows * weft_scalar_size(solver->matrix->scalar);
}

/* Launches a typed kernel over the solver's rows. */
#define OVER_ROWS(solver, name, ...)           \
    FOR_SCALAR((solver)->matrix->scalar, name) \
    ((solver)->queue, weft_owned_rows(solver), __VA_ARGS__)

/* ---- Between the solver's own files. ---- */

weft_status weft_check_options(const weft_options *options);

/* Refuse options, or a number of columns, that differ between ranks. The second also has all ranks
 * set up again if one must. */
weft_status weft_match_options(const weft_matrix *matrix, const weft_options *options);
weft_status weft_match_call(weft_solver *solver, int64_t columns);

/* Readies `work` for the chosen method and preconditioner. */
weft_status weft_ready_work(weft_solver *solver, krylov_work *work, void *d, void *kept);

/* z = M^-1 r, on device vectors with room for the ghosts. It may overwrite r. */
weft_status weft_apply_preconditioner(weft_solver *solver, void *r, void *z);

/* to = factor from, worked out in double precision. The two may be one array. */
weft_status weft_scale_values(weft_queue *queue, double factor, weft_vector from, weft_vector to);

/* Fills the three device `sums` of norm_from_sums, over all ranks. */
weft_status weft_sum_squares(const weft_matrix *matrix, const void *x, double *sums);

/* Does the set-up if the matrix has new values, and analyses it. */
weft_status weft_follow_matrix(weft_solver *solver);

/* Sets `norm` to ||A u|| / ||u|| for noise u, unless it is known. */
weft_status weft_estimate_norm(weft_solver *solver);

/* Solves for each column, given a report for each.
 * A column that does not converge is no failure. */
weft_status weft_solve_columns(weft_solver *solver, weft_vector b, weft_vector x,
                               weft_report *reports);

void weft_forget_histories(weft_solver *solver);
void weft_forget_guesses(weft_solver *solver);

#endif
