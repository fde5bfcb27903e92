/* Pipelined CG (Ghysels and Vanroose): CG with one sum over the ranks in an iteration, which is
 * under way during the product. It carries u = M^-1 r and w = A u, and with m = M^-1 w and n = A m:
 *
 *     beta = (r, u) / (r, u)_old,  alpha = (r, u) / ((w, u) - beta (r, u) / alpha_old),
 *     (p, s, q, z) = (u, w, m, n) + beta (p, s, q, z),  (d, r, u, w) += alpha (p, -s, -q, -z) */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/algebra.h"
WEFT_MODULE(pipelined_cg)

typedef struct {
    weft_c128 alpha, minus_alpha, beta;
    double rho;
} pipelined_scalars;

WEFT_KERNEL(pipelined_step, (krylov_step, on), (int, first)) {
    pipelined_scalars *c = (pipelined_scalars *)on.scalars;
    WEFT_FOR(i) {
        const double rho = dot_at(on, 0).re, before = c->alpha.re;
        c->beta = real_number(first ? 0 : rho / c->rho);
        c->alpha = real_number(rho / (dot_at(on, 1).re - (first ? 0 : c->beta.re * rho / before)));
        c->minus_alpha = negated(c->alpha);
        c->rho = rho;
        if (first)
            checked(on, c->alpha);
        else
            end_iteration(on.state, 0, dot_at(on, 2).re,
                          is_usable(c->alpha) && (before < 0) == (c->alpha.re < 0));
    }
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"
#include "sparse/ranks.h"

enum { R, U, W, M, N, P, S, Q, Z, VECTORS };

static krylov_needs needs(const krylov_work *work) {
    (void)work;
    return (krylov_needs){VECTORS, sizeof(pipelined_scalars), .dots = 3};
}

/* A caller's own function for sums cannot be split in two. */
static weft_status sum_and_multiply(krylov_work *work, bool first) {
    void **v = work->vectors.items;
    weft_space *space = work->matrix->space;
    const int count = 3 * weft_krylov_step(work).parts;
    WEFT_TRY(weft_krylov_own_dots(
        work, (const krylov_pair[]){{v[R], v[U]}, {v[W], v[U]}, {v[R], v[R]}}, 3));
    WEFT_TRY(weft_ranks_sum_begin(space, work->dots, count));
    const weft_status status = weft_krylov_multiply(work, v[M], v[N], NULL);
    const weft_status ended = weft_ranks_sum_end(space, work->dots, count);
    WEFT_TRY(status ? status : ended);
    return STEP(work, pipelined_step, first);
}

static weft_status start(krylov_work *work) {
    void **v = work->vectors.items;
    WEFT_TRY(weft_krylov_precondition(work, v[R], v[U]));
    WEFT_TRY(weft_krylov_multiply(work, v[U], v[W], NULL));
    WEFT_TRY(weft_krylov_precondition(work, v[W], v[M]));
    return sum_and_multiply(work, true);
}

static weft_status iterate(krylov_work *work, int phase) {
    (void)phase;
    void **v = work->vectors.items;
    const pipelined_scalars *c = work->scalars;
    for (int k = 0; k < 4; ++k)
        WEFT_TRY(SET(work, v[P + k], {NULL, v[U + k]}, {&c->beta, v[P + k]}));
    WEFT_TRY(ADD_TO(work, work->now.d, &c->alpha, v[P]));
    WEFT_TRY(ADD_TO(work, v[R], &c->minus_alpha, v[S]));
    WEFT_TRY(ADD_TO(work, v[U], &c->minus_alpha, v[Q]));
    WEFT_TRY(COMBINE(work, v[W], .terms = {{NULL, v[W]}, {&c->minus_alpha, v[Z]}},
                     .preconditioned = v[M]));
    WEFT_TRY(sum_and_multiply(work, false));
    return weft_krylov_keep(work);
}

const krylov_method weft_pipelined_cg_method = {needs, start, iterate, .can_stall = true};
