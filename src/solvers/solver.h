/* What a solver holds, and how its parts call each other. */
#ifndef WEFT_SOLVERS_SOLVER_H
#define WEFT_SOLVERS_SOLVER_H

#include "solvers/krylov.h"
#include "sparse/matrix.h"

#include <weft/solver.h>

struct weft_solver {
    weft_matrix *matrix;
    weft_queue *queue;
    weft_options asked, chosen;
    uint64_t version; /* of the matrix, at the set-up */
    bool ready;
    double all_rows; /* on all ranks */

    krylov_state *state;
    krylov_vectors vectors; /* each with room for the ghosts */
    void *x;                /* the best solution so far */
    void *inverse_diagonal;
};

typedef struct {
    /* Readies the vectors and scalars, once r and d are set. `attempt` counts restarts. */
    weft_status (*start)(weft_solver *solver, int attempt);
    weft_status (*iterate)(weft_solver *solver);
    bool can_stall; /* its error need not fall, so it may never finish */
} weft_krylov_method;

extern const weft_krylov_method weft_cg_method, weft_bicgstab_method;

weft_status weft_check_options(const weft_options *options);

/* Allocates `*vector`, unless it is there. */
weft_status weft_need_vector(weft_solver *solver, void **vector);

/* The numeric set-up: the preconditioner, and the choices left open. */
weft_status weft_set_up(weft_solver *solver);

/* Iterates from the `state` given until it stops, and gives the state then. */
weft_status weft_run_krylov(weft_solver *solver, weft_method method, int attempt,
                            krylov_state *state);

/* y = A x, and the state's sums get conj(w) . y and y . y over all ranks. */
weft_status weft_multiply_and_sum(weft_solver *solver, const void *x, void *y, const void *w);

/* Copies the state's sums to the host. */
weft_status weft_read_sums(weft_solver *solver, double sums[3]);

/* Solves for one device column, in `solver->x`. */
weft_status weft_solve_column(weft_solver *solver, const void *b, weft_report *report);

static inline bool weft_has_diagonal(const weft_matrix *matrix) {
    return !matrix->matrix_free || matrix->diagonal;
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

/* Launches a typed kernel as one item, for the scalar steps between those. */
#define ON_STATE(solver, name, ...) \
    FOR_SCALAR((solver)->matrix->scalar, name)((solver)->queue, weft_range(1), __VA_ARGS__)

/* As OVER_ROWS, for one that ends with SUM_RESULTS, which become the state's sums over all ranks.
 */
#define SUM_OVER_ROWS(solver, name, ...) \
    weft_then_sum(solver, OVER_ROWS(solver, name, __VA_ARGS__, SUM_POINTERS((solver)->state)))

static inline weft_status weft_then_sum(weft_solver *solver, weft_status launched) {
    return launched ? launched : weft_sum_over_ranks(solver->matrix, solver->state->sums, 3);
}

#endif
