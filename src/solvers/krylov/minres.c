/* MINRES (Paige and Saunders), for Hermitian matrices and a definite M. Lanczos's recurrence
 *
 *     z = M^-1 u,  beta^2 = (u, z),  u' = A z / beta - (alpha / beta) u - (beta / beta_old) u_old
 *
 * makes a tridiagonal matrix, which rotations (c, s) factor as it grows. The method itself knows
 * only a weighted norm of the residual, so r is carried along too:
 * r = s^2 r - (c phi / gamma) u'. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/algebra.h"
WEFT_MODULE(minres)

enum { FIRST_BETA, LANCZOS, ROTATE, TEST };

typedef struct {
    weft_c128 for_u[3], for_w[3], for_r[2], for_d;
    double sign; /* of M */
    double unit; /* on each later u and its beta, so that M^-1 gets vectors of about r's length */
    double alpha, beta, old_beta;
    double cosine, sine, below, above, phi; /* the factorisation's carried entries */
    double norm2;
} minres_scalars;

WEFT_INLINE void rotate(krylov_step on, minres_scalars *c) {
    /* Near an exact answer the square is rounding alone, and may have either sign. */
    const double next = sqrt(fabs(dot_at(on, 0).re)) / c->unit;
    const double delta = c->cosine * c->below + c->sine * c->alpha;
    const double pivot = c->sine * c->below - c->cosine * c->alpha, gamma = hypot(pivot, next);
    c->for_w[0] = checked(on, real_number(c->sign / c->beta / gamma));
    c->for_w[1] = real_number(-delta / gamma);
    c->for_w[2] = real_number(-c->above / gamma);
    c->above = c->sine * next;
    c->below = -c->cosine * next;
    c->cosine = pivot / gamma;
    c->sine = next / gamma;
    c->for_d = real_number(c->cosine * c->phi);
    c->for_r[0] = real_number(c->sine * c->sine);
    c->for_r[1] = real_number(-c->cosine * c->phi / gamma / c->unit);
    c->phi *= c->sine;
    c->old_beta = c->beta;
    c->beta = next * c->unit;
}

WEFT_KERNEL(minres_step, (krylov_step, on), (int, which)) {
    minres_scalars *c = (minres_scalars *)on.scalars;
    WEFT_FOR(i) {
        if (which == FIRST_BETA) {
            c->sign = dot_at(on, 0).re < 0 ? -1 : 1;
            c->phi = c->beta = sqrt(fabs(dot_at(on, 0).re));
            c->unit = unit_near(c->beta);
            c->cosine = -1;
        } else if (which == LANCZOS) {
            c->alpha = summed(on.state, 0).re / c->beta / c->beta;
            c->for_u[0] = checked(on, real_number(c->sign * c->unit / c->beta));
            c->for_u[1] = real_number(-c->alpha * c->unit / c->beta);
            c->for_u[2] = real_number(c->old_beta != 0 ? -c->beta / c->old_beta : 0);
        } else if (which == ROTATE)
            rotate(on, c);
        else /* a negative square shows that M is not definite */
            end_iteration(on.state, 0, c->norm2, c->sign * dot_at(on, 0).re > 0);
    }
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"

/* The last three come in pairs, whose members change places at each iteration. */
enum { R, Q, U, Z = U + 2, W = Z + 2, VECTORS = W + 2 };

static krylov_needs needs(const krylov_work *work) {
    (void)work;
    return (krylov_needs){VECTORS, sizeof(minres_scalars), .dots = 1, .period = 2};
}

static weft_status start(krylov_work *work) {
    void **v = work->vectors.items;
    WEFT_TRY(COMBINE(work, v[U], .terms = {{NULL, v[R]}}, .preconditioned = v[Z]));
    WEFT_TRY(DOTS(work, {v[U], v[Z]}));
    return STEP(work, minres_step, FIRST_BETA);
}

static weft_status iterate(krylov_work *work, int now) {
    const int other = !now;
    void **v = work->vectors.items;
    minres_scalars *c = work->scalars;
    WEFT_TRY(weft_krylov_multiply(work, v[Z + now], v[Q], v[Z + now]));
    WEFT_TRY(STEP(work, minres_step, LANCZOS));
    WEFT_TRY(COMBINE(
        work, v[U + other],
        .terms = {{c->for_u, v[Q]}, {c->for_u + 1, v[U + now]}, {c->for_u + 2, v[U + other]}},
        .preconditioned = v[Z + other]));
    WEFT_TRY(DOTS(work, {v[U + other], v[Z + other]}));
    WEFT_TRY(STEP(work, minres_step, ROTATE));
    WEFT_TRY(SET(work, v[W + other], {c->for_w, v[Z + now]}, {c->for_w + 1, v[W + now]},
                 {c->for_w + 2, v[W + other]}));
    WEFT_TRY(ADD_TO(work, work->now.d, &c->for_d, v[W + other]));
    WEFT_TRY(COMBINE(work, v[R], .terms = {{c->for_r, v[R]}, {c->for_r + 1, v[U + other]}},
                     .norm2 = &c->norm2));
    WEFT_TRY(STEP(work, minres_step, TEST));
    return weft_krylov_keep(work);
}

const krylov_method weft_minres_method = {needs, start, iterate, .can_stall = true,
                                          .wants_definite = true};
