/* Solving A x = b.
 *
 *     weft_solver_create(A, NULL, &solver);
 *     weft_solver_solve(solver, weft_vector_of(b, n), weft_vector_of(x, n), &report);
 */
#ifndef WEFT_SOLVER_H
#define WEFT_SOLVER_H

#include <weft/direct.h>
#include <weft/multigrid.h>
#include <weft/preconditioners.h>

WEFT_BEGIN_API

typedef enum {
    WEFT_METHOD_AUTO,
    WEFT_METHOD_CG,
    WEFT_METHOD_BICGSTAB,
    WEFT_METHOD_FCG, /* flexible CG */
    WEFT_METHOD_FIXED_POINT,
    WEFT_METHOD_GMRES,
    WEFT_METHOD_FGMRES, /* flexible GMRES */
    WEFT_METHOD_MINRES,
    WEFT_METHOD_CR,
    WEFT_METHOD_BICGSTAB_L,
    WEFT_METHOD_QMRCGSTAB,
    WEFT_METHOD_IDR,
    WEFT_METHOD_CHEBYSHEV,
    WEFT_METHOD_PIPELINED_CG,
    WEFT_METHOD_DEFECT_CORRECTION /* fixed-point iteration on a solver in single precision */
} weft_method;

/* Hears of each iteration of a column, counted from 1, with the method's own estimate of
 * ||b - A x|| / ||b||. On a GPU the calls come in batches.
 * A result other than 0 cancels the solve. */
typedef int (*weft_progress)(void *user, int64_t column, int64_t iteration, double residual);

/* What is kept of the preconditioner when the matrix's values change. */
typedef enum {
    WEFT_REUSE_AUTO,    /* as much as does not slow the solves */
    WEFT_REUSE_ALL,     /* all of it */
    WEFT_REUSE_PATTERN, /* its symbolic half */
    WEFT_REUSE_NOTHING
} weft_reuse;

/* A member left at 0 has its default. */
typedef struct {
    weft_method solver; /* a method that is named is never swapped for another */
    weft_precond precond;
    double tol;       /* for ||b - A x|| / ||b||: 1e-8, or 1e-5 in single precision */
    int64_t max_iter; /* 10 times the rows, and at least 10,000 */
    bool warm_start;  /* x holds a first guess; otherwise it is not read */
    weft_reuse reuse;
    weft_precond_options precond_options;
    double abs_tol;     /* a solve also ends once ||b - A x|| is down to this */
    double initial_tol; /* or down to this part of what it was for the first guess */
    int64_t restart;    /* GMRES's basis vectors: 30 */
    double relaxation;  /* the factor on a step of fixed-point iteration: 1 */
    weft_multigrid_options multigrid;
    int64_t bicgstab_degree; /* the l of BiCGStab(l): 2 */
    int64_t idr_shadows;     /* the s of IDR(s): 4 */
    double eig_min,
        eig_max; /* Chebyshev iteration's bounds on the eigenvalues of M^-1 A: estimated */
    /* The solver within WEFT_PRECOND_SOLVER, and within defect correction, where its preconditioner
     * is `precond`. It runs 10 iterations with Jacobi; or with a tolerance, at most 1,000. */
    weft_method inner_solver;
    weft_precond inner_precond;
    int64_t inner_iter;
    double inner_tol; /* none, or 1e-4 in defect correction */
    weft_progress progress;
    void *progress_user;
    weft_direct_options direct;
    /* The vectors of earlier solutions that improve the first guess in a solve of one column, or 1
     * for none: 6 with warm_start and multigrid, and otherwise 1. */
    int64_t guess_history;
} weft_options;

/* Sets an option from text, by its name on the command line: weft_options_set(&o, "tol", "1e-10").
 * An unknown name or value is an error that lists the known ones. */
weft_status weft_options_set(weft_options *options, const char *name, const char *value);

/* The options' names and one-line descriptions, by index. NULL past the last. */
const char *weft_option_name(int index);
const char *weft_option_help(int index);
/* The values that an option can take, ended by NULL. NULL for a number. */
const char *const *weft_option_choices(int index);

/* Writes an option's value as weft_options_set takes it. */
weft_status weft_options_get(const weft_options *options, const char *name, char *value,
                             size_t capacity);

typedef enum {
    WEFT_CONVERGED,
    WEFT_ITERATION_LIMIT,
    WEFT_STAGNATED,
    WEFT_BREAKDOWN,
    WEFT_PRECISION_LIMIT, /* the method converges, but rounding keeps the true residual above tol */
    WEFT_SINGULAR,        /* the matrix is singular, and b is outside its range */
    WEFT_CANCELLED
} weft_ending;

/* "converged", "iteration limit" and so on. */
const char *weft_ending_name(weft_ending ending);

typedef struct {
    weft_ending ending;
    int64_t iterations;
    double residual; /* ||b - A x|| / ||b||, recomputed from the x that is returned */
    /* ||b - A x|| / (||A|| ||x|| + ||b||), with ||A|| estimated from below. After convergence it is
     * not worked out: this is then `residual`, which bounds it. */
    double backward_error;
    weft_options chosen; /* with no choice left open; the method is the one that ran last */
} weft_report;

typedef struct weft_solver weft_solver;

/* Does the set-up. The matrix must outlive the solver, which follows it when its values change.
 * `options` may be NULL. */
weft_status weft_solver_create(weft_matrix *matrix, const weft_options *options,
                               weft_solver **solver);

/* Solves for each column of b. b and x may be in host or device memory. `reports` may be NULL, or
 * has room for one report for each column. It returns when x is there.
 * WEFT_NOT_CONVERGED leaves in x the best finite solution found, and a message on what to try. */
weft_status weft_solver_solve(weft_solver *solver, weft_vector b, weft_vector x,
                              weft_report *reports);

/* The relative residuals of a column of the latest solve: that of the first guess, then the
 * method's estimate after each iteration. They last until the next solve. NULL if there is no such
 * column. */
const double *weft_solver_history(const weft_solver *solver, int64_t column, int64_t *count);

/* z = M^-1 r for each column, with the solver's preconditioner alone. r may have any scale, and r
 * and z may be in host or device memory. It returns when z is there. */
weft_status weft_solver_precondition(weft_solver *solver, weft_vector r, weft_vector z);

/* Writes lines for a person on the preconditioner that was built, cut to `capacity` bytes. */
weft_status weft_solver_describe(const weft_solver *solver, char *text, size_t capacity);

/* NULL is accepted. */
void weft_solver_destroy(weft_solver *solver);

WEFT_END_API

#endif
