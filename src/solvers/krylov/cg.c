/* Conjugate gradients, for definite Hermitian matrices. With z = M^-1 r:
 *
 *     rho = (r, z),  p = z + (rho / rho_old) p,  q = A p,  alpha = rho / (p, q),
 *     d += alpha p,  r -= alpha q
 *
 * Flexible CG makes p conjugate to the last one whatever z is: p = z - (q, z) / (p, q) p.
 * Fixed-point iteration has p = z and a fixed alpha. */
#include "solvers/krylov/cg_steps.h"
WEFT_MODULE(cg_steps)

WEFT_KERNEL(cg_step, (krylov_step, on), (cg_rule, rule), (int, which)) {
    WEFT_FOR(i)
        for (int index = 0; index < on.state->width; ++index)
            take_cg_step(on.state, index, rule, which);
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"

#define WIDTH 1
#define KERNELS "solvers/krylov/cg_kernels.h"
#include "sparse/each_scalar.h"
#undef WIDTH
#define WIDTH 8
#define KERNELS "solvers/krylov/cg_kernels.h"
#include "sparse/each_scalar.h"
#undef WIDTH

enum { R, Q, P = CG_DIRECTION, Z };

/* With a diagonal M, flexible CG is CG. */
static bool is_flexible(const krylov_work *work) {
    return work->now.method == &weft_fcg_method && work->preconditioner;
}

static krylov_needs needs(const krylov_work *work) {
    return (krylov_needs){.vectors = is_flexible(work) ? 4 : 3};
}

weft_status weft_krylov_descend(krylov_work *work, void *r, const void *q) {
    return SUM_ON_LANES(work, cg_descend, work->state, work->now.scaling, r, q);
}

/* alpha is 0 as yet, so a descent along p = 0 only sums. */
weft_status weft_cg_start(krylov_work *work, cg_stepper step) {
    void **v = work->vectors.items;
    WEFT_TRY(weft_memset(work->matrix->queue, v[P], 0, weft_vector_bytes(work)));
    if (is_flexible(work)) /* the first projection reads q, for a sum that is not used */
        return weft_memset(work->matrix->queue, v[Q], 0, weft_vector_bytes(work));
    if (work->preconditioner)
        return WEFT_OK;
    WEFT_TRY(weft_krylov_descend(work, v[R], v[P]));
    return step(work, CG_BETA);
}

weft_status weft_cg_iterate(krylov_work *work, cg_stepper step) {
    void **v = work->vectors.items;
    void *z = v[!work->preconditioner ? R : is_flexible(work) ? Z : Q];
    if (work->preconditioner) {
        WEFT_TRY(weft_precondition_lanes(work, v[R], z));
        WEFT_TRY(SUM_ON_LANES(work, cg_project, v[R], v[Q], z));
        WEFT_TRY(step(work, CG_BETA));
    }
    WEFT_TRY(ON_LANES(work, cg_direction, work->state, work->now.scaling, z, v[P], work->now.d,
                      work->now.kept));
    WEFT_TRY(weft_krylov_multiply(work, v[P], v[Q], v[P]));
    WEFT_TRY(step(work, CG_ALPHA));
    WEFT_TRY(weft_krylov_descend(work, v[R], v[Q]));
    return step(work, work->preconditioner ? CG_TEST : CG_TEST | CG_BETA);
}

static weft_status step(krylov_work *work, int which) {
    const double relaxation = work->options->relaxation != 0 ? work->options->relaxation : 1;
    const cg_rule rule = {is_flexible(work),
                          work->now.method == &weft_fixed_point_method ? relaxation : 0};
    return STEP(work, cg_step, rule, which);
}

static weft_status start(krylov_work *work) {
    return weft_cg_start(work, step);
}

static weft_status iterate(krylov_work *work, int phase) {
    (void)phase;
    return weft_cg_iterate(work, step);
}

const krylov_method weft_cg_method = {needs, start, iterate, .direction = P, .together = true};
const krylov_method weft_fcg_method = {needs, start, iterate, .direction = P, .together = true};
const krylov_method weft_fixed_point_method = {
    needs, start, iterate, .direction = P, .can_stall = true, .together = true, .literal = true};
