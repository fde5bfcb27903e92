/* Conjugate gradients, for definite Hermitian matrices. With z = M^-1 r:
 *
 *     rho = (r, z),  p = z + (rho / rho_old) p,  q = A p,  alpha = rho / (p, q),
 *     d += alpha p,  r -= alpha q
 *
 * Flexible CG makes p conjugate to the last one whatever z is: p = z - (q, z) / (p, q) p.
 * Fixed-point iteration has p = z and a fixed alpha. */
#include "solvers/krylov/cg_steps.h"
#include "solvers/krylov/krylov.h"

#define KERNELS "solvers/krylov/cg_kernels.h"
#include "sparse/each_scalar.h"

enum { R, Q, P, Z };

/* With a diagonal M, flexible CG is CG. */
static cg_rule rule_of(const krylov_work *work) {
    const double relaxation = work->options->relaxation != 0 ? work->options->relaxation : 1;
    return (cg_rule){.flexible = work->now.method == &weft_fcg_method && work->preconditioner,
                     .fixed_step = work->now.method == &weft_fixed_point_method ? relaxation : 0};
}

static krylov_needs needs(const krylov_work *work) {
    return (krylov_needs){.vectors = rule_of(work).flexible ? 4 : 3};
}

weft_status weft_krylov_descend(krylov_work *work, void *r, const void *q) {
    return SUM_ON_ROWS(work, cg_descend, work->state, work->now.scaling, r, q);
}

/* alpha is 0 as yet, so a descent along p = 0 only sums. */
static weft_status start(krylov_work *work) {
    void **v = work->vectors.items;
    const weft_matrix *matrix = work->matrix;
    WEFT_TRY(weft_memset(matrix->queue, v[P], 0,
                         matrix->csr.rows * work->width * weft_scalar_size(matrix->scalar)));
    if (work->preconditioner)
        return WEFT_OK;
    WEFT_TRY(weft_krylov_descend(work, v[R], v[P]));
    return STEP(work, cg_beta, rule_of(work));
}

static weft_status iterate(krylov_work *work, int phase) {
    (void)phase;
    void **v = work->vectors.items;
    const cg_rule rule = rule_of(work);
    void *z = v[!work->preconditioner ? R : rule.flexible ? Z : Q];
    if (work->preconditioner) {
        WEFT_TRY(weft_precond_apply(work->preconditioner, v[R], z));
        WEFT_TRY(SUM_ON_ROWS(work, cg_project, v[R], v[Q], z));
        WEFT_TRY(STEP(work, cg_beta, rule));
    }
    WEFT_TRY(ON_ROWS(work, cg_direction, work->state, work->now.scaling, z, v[P], work->now.d,
                     work->now.kept));
    WEFT_TRY(weft_krylov_multiply(work, v[P], v[Q], v[P]));
    WEFT_TRY(STEP(work, cg_alpha, rule));
    WEFT_TRY(weft_krylov_descend(work, v[R], v[Q]));
    return STEP(work, cg_test, rule, !work->preconditioner);
}

const krylov_method weft_cg_method = {needs, start, iterate, .direction = P, .together = true};
const krylov_method weft_fcg_method = {needs, start, iterate, .direction = P, .together = true};
const krylov_method weft_fixed_point_method = {
    needs, start, iterate, .direction = P, .can_stall = true, .together = true};
