/* BiCGStab(l) (Sleijpen and Fokkema), for matrices with eigenvalues far from the real axis. With
 * B = A M^-1, an iteration is one BiCG step, which also carries r_i = B^i r and u_i = B^i u. After
 * l of them, r -= sum gamma_i r_i for the gammas that make it least. d holds M d until the end. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/algebra.h"
WEFT_MODULE(bicgstab_l)

enum { BETA, ALPHA, MINIMISE, TEST };
enum { MOST = 8 };

typedef struct {
    weft_c128 rho, alpha, minus_alpha, minus_beta;
    weft_c128 gamma[MOST], minus_gamma[MOST];
    weft_c128 gram[MOST][MOST + 1]; /* (r_i, r_k) for 1 <= i <= k, and then (r_i, r) */
    double norm2;
} polynomial_scalars;

/* Solves the normal equations. A vector that depends on those before it is left out. */
WEFT_INLINE void minimise(krylov_step on, polynomial_scalars *c, int l) {
    for (int i = 0, next = 0; i < l; ++i) {
        weft_c128 *row = c->gram[i];
        for (int k = i; k <= l; ++k)
            row[k] = dot_at(on, next++);
        const double whole = row[i].re;
        for (int j = 0; j < i; ++j)
            for (int k = i; k <= l && c->gram[j][j].re != 0; ++k)
                row[k] = minus_product(row[k],
                                       weft_cscale(1 / c->gram[j][j].re, weft_conj(c->gram[j][i])),
                                       c->gram[j][k]);
        if (!(row[i].re > 8 * DBL_EPSILON * whole))
            row[i].re = 0;
    }
    for (int i = l - 1; i >= 0; --i) {
        weft_c128 sum = c->gram[i][l];
        for (int k = i + 1; k < l; ++k)
            sum = minus_product(sum, c->gram[i][k], c->gamma[k]);
        c->gamma[i] = c->gram[i][i].re != 0 ? weft_cscale(1 / c->gram[i][i].re, sum) : weft_czero();
        c->minus_gamma[i] = negated(c->gamma[i]);
    }
    c->rho = weft_cmul(c->rho, c->minus_gamma[l - 1]);
}

WEFT_KERNEL(polynomial_step, (krylov_step, on), (int, l), (int, which)) {
    polynomial_scalars *c = (polynomial_scalars *)on.scalars;
    WEFT_FOR(i) {
        if (which == BETA) {
            if (on.state->lanes[0].iterations)
                c->minus_beta =
                    checked(on, weft_cmul(c->minus_alpha, weft_cdiv(dot_at(on, 0), c->rho)));
            c->rho = dot_at(on, 0);
        } else if (which == ALPHA) {
            c->alpha = checked(on, weft_cdiv(c->rho, summed(on.state, 0)));
            c->minus_alpha = negated(c->alpha);
        } else if (which == MINIMISE)
            minimise(on, c, l);
        else
            end_iteration(on.state, 0, c->norm2, true);
    }
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"

_Static_assert((int)MOST == (int)MAX_POLYNOMIAL, "the option's range must fit the scalars");

static int degree_of(const krylov_work *work) {
    return work->options->bicgstab_degree ? (int)work->options->bicgstab_degree : 2;
}

/* The r_i come first, then the u_i, the shadow and a spare one. */
static krylov_needs needs(const krylov_work *work) {
    const int l = degree_of(work);
    return (krylov_needs){2 * l + 4, sizeof(polynomial_scalars), .dots = l * (l + 3) / 2,
                          .period = l};
}

/* `finish` reads `kept` in any case, so that starts as 0 too. */
static weft_status start(krylov_work *work) {
    if (work->now.kept)
        WEFT_TRY(SET(work, work->now.kept, {NULL, work->now.d}));
    return weft_krylov_shadow(work, work->vectors.items[2 * degree_of(work) + 2]);
}

static weft_status bicg_step(krylov_work *work, int l, int j) {
    void **r = work->vectors.items, **u = r + l + 1, *shadow = u[l + 1], *spare = u[l + 2];
    polynomial_scalars *c = work->scalars;
    WEFT_TRY(DOTS(work, {shadow, r[j]}));
    WEFT_TRY(STEP(work, polynomial_step, l, BETA));
    for (int i = 0; i <= j; ++i)
        WEFT_TRY(COMBINE(work, u[i], .terms = {{NULL, r[i]}, {&c->minus_beta, u[i]}},
                         .preconditioned = i == j ? spare : NULL));
    WEFT_TRY(weft_krylov_multiply(work, spare, u[j + 1], shadow));
    WEFT_TRY(STEP(work, polynomial_step, l, ALPHA));
    for (int i = 0; i <= j; ++i)
        WEFT_TRY(COMBINE(work, r[i], .terms = {{NULL, r[i]}, {&c->minus_alpha, u[i + 1]}},
                         .preconditioned = i == j ? spare : NULL,
                         .norm2 = !i && j + 1 < l ? &c->norm2 : NULL));
    WEFT_TRY(ADD_TO(work, work->now.d, &c->alpha, u[0]));
    return weft_krylov_multiply(work, spare, r[j + 1], NULL);
}

static weft_status minimal_residual_step(krylov_work *work, int l) {
    void **r = work->vectors.items, **u = r + l + 1;
    polynomial_scalars *c = work->scalars;
    krylov_pair pairs[MOST * (MOST + 3) / 2];
    int count = 0;
    for (int i = 1; i <= l; ++i)
        for (int k = i; k <= l + 1; ++k)
            pairs[count++] = (krylov_pair){r[i], r[k <= l ? k : 0]};
    WEFT_TRY(weft_krylov_dots(work, pairs, count));
    WEFT_TRY(STEP(work, polynomial_step, l, MINIMISE));
    WEFT_TRY(COMBINE(work, work->now.d, .terms = {{NULL, work->now.d}}, .run = {c->gamma, r, l}));
    WEFT_TRY(COMBINE(work, u[0], .terms = {{NULL, u[0]}}, .run = {c->minus_gamma, u + 1, l}));
    return COMBINE(work, r[0], .terms = {{NULL, r[0]}}, .run = {c->minus_gamma, r + 1, l},
                   .norm2 = &c->norm2);
}

static weft_status iterate(krylov_work *work, int j) {
    const int l = degree_of(work);
    WEFT_TRY(bicg_step(work, l, j));
    if (j + 1 == l)
        WEFT_TRY(minimal_residual_step(work, l));
    WEFT_TRY(STEP(work, polynomial_step, l, TEST));
    return weft_krylov_keep(work);
}

static weft_status finish(krylov_work *work) {
    void *const corrections[] = {work->now.d, work->now.kept};
    for (int i = 0; i < 2 && corrections[i]; ++i)
        WEFT_TRY(COMBINE(work, work->vectors.items[1], .terms = {{NULL, corrections[i]}},
                         .preconditioned = corrections[i]));
    return WEFT_OK;
}

const krylov_method weft_bicgstab_l_method = {needs, start, iterate, finish, .can_stall = true};
