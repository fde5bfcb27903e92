/* QMRCGStab (Chan, Gallopoulos, Simoncini, Szeto and Tong): BiCGStab, with each of its half steps
 * smoothed. For a half step of size a along z that leaves BiCGStab's residual s:
 *
 *     c = tau^2 / (tau^2 + |s|^2),  tau^2 = c |s|^2,  e = (1 - c_old) e + a z,
 *     d += c e,  r = (1 - c) r + c s */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/algebra.h"
WEFT_MODULE(qmrcgstab)

enum { BETA, ALPHA, OMEGA, SMOOTH, TEST };

typedef struct {
    weft_c128 rho, alpha, omega, for_p[2];
    weft_c128 size, minus_size; /* of the half step */
    weft_c128 weight, rest, old_rest;
    double tau2, s_norm2, norm2;
} qmr_scalars;

WEFT_KERNEL(qmr_step, (krylov_step, on), (int, which)) {
    qmr_scalars *c = (qmr_scalars *)on.scalars;
    WEFT_FOR(i) {
        const weft_c128 sum = summed(on.state, 0);
        if (which == BETA) {
            if (on.state->lanes[0].iterations) {
                c->for_p[0] = checked(
                    on, weft_cmul(weft_cdiv(dot_at(on, 0), c->rho), weft_cdiv(c->alpha, c->omega)));
                c->for_p[1] = negated(weft_cmul(c->for_p[0], c->omega));
            } else
                c->tau2 = 1;
            c->rho = dot_at(on, 0);
        } else if (which == ALPHA)
            c->size = c->alpha = checked(on, weft_cdiv(c->rho, sum));
        else if (which == OMEGA) { /* if the first half was exact, omega is 0 / 0 */
            const weft_c128 omega =
                weft_cdiv(weft_conj(sum), real_number(summed_norm2(on.state, 0)));
            c->size = c->omega = is_usable(omega) ? omega : weft_czero();
        } else if (which == SMOOTH) {
            const double weight = c->s_norm2 == 0 ? 1 : c->tau2 / (c->tau2 + c->s_norm2);
            c->tau2 = weight * c->s_norm2;
            c->old_rest = c->rest;
            c->weight = real_number(weight);
            c->rest = real_number(1 - weight);
        } else
            end_iteration(on.state, 0, c->norm2, true);
        c->minus_size = negated(c->size);
    }
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"

enum { R, Z, S, P, Q, AZ, E, SHADOW, VECTORS };

static krylov_needs needs(const krylov_work *work) {
    (void)work;
    return (krylov_needs){VECTORS, sizeof(qmr_scalars), .dots = 1};
}

static weft_status start(krylov_work *work) {
    void **v = work->vectors.items;
    WEFT_TRY(SET(work, v[S], {NULL, v[R]}));
    return weft_krylov_shadow(work, v[SHADOW]);
}

static weft_status half_step(krylov_work *work, int which, void *product, const void *against) {
    void **v = work->vectors.items;
    qmr_scalars *c = work->scalars;
    WEFT_TRY(weft_krylov_multiply(work, v[Z], product, against));
    WEFT_TRY(STEP(work, qmr_step, which));
    WEFT_TRY(COMBINE(work, v[S], .terms = {{NULL, v[S]}, {&c->minus_size, product}},
                     .norm2 = &c->s_norm2));
    WEFT_TRY(STEP(work, qmr_step, SMOOTH));
    WEFT_TRY(SET(work, v[E], {&c->old_rest, v[E]}, {&c->size, v[Z]}));
    WEFT_TRY(ADD_TO(work, work->now.d, &c->weight, v[E]));
    return COMBINE(work, v[R], .terms = {{&c->rest, v[R]}, {&c->weight, v[S]}},
                   .norm2 = which == OMEGA ? &c->norm2 : NULL);
}

static weft_status iterate(krylov_work *work, int phase) {
    (void)phase;
    void **v = work->vectors.items;
    const qmr_scalars *c = work->scalars;
    WEFT_TRY(DOTS(work, {v[SHADOW], v[S]}));
    WEFT_TRY(STEP(work, qmr_step, BETA));
    WEFT_TRY(COMBINE(work, v[P], .terms = {{NULL, v[S]}, {c->for_p, v[P]}, {c->for_p + 1, v[Q]}},
                     .preconditioned = v[Z]));
    WEFT_TRY(half_step(work, ALPHA, v[Q], v[SHADOW]));
    WEFT_TRY(weft_krylov_precondition(work, v[S], v[Z]));
    WEFT_TRY(half_step(work, OMEGA, v[AZ], v[S]));
    WEFT_TRY(STEP(work, qmr_step, TEST));
    return weft_krylov_keep(work);
}

const krylov_method weft_qmrcgstab_method = {needs, start, iterate, .can_stall = true};
