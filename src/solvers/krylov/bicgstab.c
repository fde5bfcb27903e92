/* BiCGStab, for any square matrix, preconditioned on the right so that r is the true residual:
 *
 *     q = A M^-1 p,  alpha = rho / (shadow, q),  s = r - alpha q,
 *     t = A M^-1 s,  omega = (t, s) / (t, t),    r = s - omega t,
 *     d += M^-1 (alpha p + omega s),  rho' = (shadow, r),
 *     p = r + (rho' / rho) (alpha / omega) (p - omega q) */
#include "solvers/krylov/bicgstab_steps.h"
#include "solvers/krylov/krylov.h"

#define WIDTH 1
#define KERNELS "solvers/krylov/bicgstab_kernels.h"
#include "sparse/each_scalar.h"
#undef WIDTH
#define WIDTH 8
#define KERNELS "solvers/krylov/bicgstab_kernels.h"
#include "sparse/each_scalar.h"
#undef WIDTH

enum { R, Q, P, SHADOW, AS, SCALED_P, SCALED_S, VECTORS }; /* AS is t */

static krylov_needs needs(const krylov_work *work) {
    (void)work;
    return (krylov_needs){.vectors = VECTORS};
}

/* Several lanes always store it. Under a preconditioner it equals p, so that takes it. */
static void *fused_scaled_p(const krylov_work *work) {
    void **v = work->vectors.items;
    return !work->preconditioner ? v[SCALED_P] : work->width > 1 ? v[P] : NULL;
}

/* The lanes' scalars are 0 as yet, so a step along p = 0 only sums, and the next p is r. */
static weft_status start(krylov_work *work) {
    void **v = work->vectors.items;
    WEFT_TRY(weft_memset(work->matrix->queue, v[P], 0, weft_vector_bytes(work)));
    WEFT_TRY(weft_krylov_shadow(work, v[SHADOW]));
    WEFT_TRY(SUM_ON_LANES(work, bicgstab_residual, work->state, v[R], v[P], v[SHADOW], v[P], v[P],
                          work->now.d));
    WEFT_TRY(STEP(work, bicgstab_step, FIRST_RHO));
    return ON_LANES(work, bicgstab_direction, work->state, work->now.scaling, v[R], v[R], v[P],
                    fused_scaled_p(work), NULL, NULL);
}

/* A preconditioner costs enough to test s before it is applied. */
static weft_status half_step(krylov_work *work) {
    void **v = work->vectors.items;
    if (!work->preconditioner)
        return ON_LANES(work, bicgstab_half, work->state, work->now.scaling, v[R], v[Q],
                        v[SCALED_S]);
    WEFT_TRY(weft_krylov_descend(work, v[R], v[Q]));
    WEFT_TRY(STEP(work, bicgstab_step, HALF_TEST));
    return weft_precondition_lanes(work, v[R], v[SCALED_S]);
}

static weft_status iterate(krylov_work *work, int phase) {
    (void)phase;
    void **v = work->vectors.items;
    if (work->preconditioner)
        WEFT_TRY(weft_precondition_lanes(work, v[P], v[SCALED_P]));
    WEFT_TRY(weft_krylov_multiply(work, v[SCALED_P], v[Q], v[SHADOW]));
    WEFT_TRY(STEP(work, bicgstab_step, ALPHA));
    WEFT_TRY(half_step(work));
    WEFT_TRY(weft_krylov_multiply(work, v[SCALED_S], v[AS], v[R]));
    WEFT_TRY(STEP(work, bicgstab_step, OMEGA));
    WEFT_TRY(SUM_ON_LANES(work, bicgstab_residual, work->state, v[R], v[AS], v[SHADOW], v[SCALED_P],
                          v[SCALED_S], work->now.d));
    WEFT_TRY(STEP(work, bicgstab_step, BETA));
    return ON_LANES(work, bicgstab_direction, work->state, work->now.scaling, v[R], v[Q], v[P],
                    fused_scaled_p(work), work->now.d, work->now.kept);
}

const krylov_method weft_bicgstab_method = {
    needs, start, iterate, .direction = SCALED_P, .can_stall = true, .together = true};
