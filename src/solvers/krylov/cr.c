/* Conjugate residuals, for Hermitian matrices. With z = M^-1 r, and q = A p by recurrence:
 *
 *     rho = (z, A z),  p = z + (rho / rho_old) p,  alpha = rho / (q, M^-1 q),
 *     d += alpha p,  r -= alpha q,  z -= alpha M^-1 q */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/algebra.h"
WEFT_MODULE(conjugate_residuals)

enum { BETA, ALPHA, TEST };

typedef struct {
    weft_c128 alpha, minus_alpha, beta;
    double rho, norm2;
} cr_scalars;

WEFT_KERNEL(cr_step, (krylov_step, on), (int, which)) {
    cr_scalars *c = (cr_scalars *)on.scalars;
    WEFT_FOR(i) {
        if (which == BETA) {
            c->beta = real_number(c->rho != 0 ? summed(on.state, 0).re / c->rho : 0);
            c->rho = summed(on.state, 0).re;
        } else if (which == ALPHA) {
            c->alpha = checked(on, real_number(c->rho / dot_at(on, 0).re));
            c->minus_alpha = negated(c->alpha);
        } else
            end_iteration(on.state, 0, c->norm2, true);
    }
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"

enum { R, SPARE, Z, P, Q, VECTORS };

static krylov_needs needs(const krylov_work *work) {
    (void)work;
    return (krylov_needs){VECTORS, sizeof(cr_scalars), .dots = 1};
}

static weft_status start(krylov_work *work) {
    return weft_krylov_precondition(work, work->vectors.items[R], work->vectors.items[Z]);
}

static weft_status iterate(krylov_work *work, int phase) {
    (void)phase;
    void **v = work->vectors.items;
    cr_scalars *c = work->scalars;
    WEFT_TRY(weft_krylov_multiply(work, v[Z], v[SPARE], v[Z]));
    WEFT_TRY(STEP(work, cr_step, BETA));
    WEFT_TRY(SET(work, v[P], {NULL, v[Z]}, {&c->beta, v[P]}));
    WEFT_TRY(COMBINE(work, v[Q], .terms = {{NULL, v[SPARE]}, {&c->beta, v[Q]}},
                     .preconditioned = v[SPARE]));
    WEFT_TRY(DOTS(work, {v[Q], v[SPARE]}));
    WEFT_TRY(STEP(work, cr_step, ALPHA));
    WEFT_TRY(ADD_TO(work, work->now.d, &c->alpha, v[P]));
    WEFT_TRY(ADD_TO(work, v[Z], &c->minus_alpha, v[SPARE]));
    WEFT_TRY(
        COMBINE(work, v[R], .terms = {{NULL, v[R]}, {&c->minus_alpha, v[Q]}}, .norm2 = &c->norm2));
    WEFT_TRY(STEP(work, cr_step, TEST));
    return weft_krylov_keep(work);
}

const krylov_method weft_cr_method = {needs, start, iterate, .can_stall = true,
                                      .wants_definite = true};
