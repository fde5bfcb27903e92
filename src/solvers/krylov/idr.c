/* IDR(s) in its biorthogonal form (van Gijzen and Sonneveld). An iteration is one product. With s
 * shadows p_i of noise, and m_ik = (p_i, g_k) lower triangular, the first s of a cycle each do
 *
 *     c = m^-1 (p, r),  u_k = omega M^-1 (r - g c) + u c,  g_k = A u_k,
 *     make g_k orthogonal to the earlier shadows, and r to p_k by a step along it,
 *
 * and the last takes a step of omega along M^-1 r, which nearly minimises r. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/algebra.h"
WEFT_MODULE(idr)

enum { BEGIN_CYCLE, BIORTHOGONALISE, OMEGA, TEST };
enum { MOST = 16 };

typedef struct {
    weft_c128 m[MOST][MOST], f[MOST]; /* f_i = (p_i, r) */
    weft_c128 c[MOST], minus_c[MOST];
    weft_c128 omega, size, minus_size;
    double norm2;
} idr_scalars;

/* In the first cycle there are no u and g yet, and c stays 0. */
WEFT_INLINE void solve_for_c(krylov_step on, idr_scalars *c, int s, int k) {
    for (int i = k; i < s && on.state->lanes[0].iterations > s; ++i) {
        weft_c128 sum = c->f[i];
        for (int j = k; j < i; ++j)
            sum = minus_product(sum, c->m[i][j], c->c[j]);
        c->c[i] = weft_cdiv(sum, c->m[i][i]);
        c->minus_c[i] = negated(c->c[i]);
    }
}

WEFT_INLINE void biorthogonalise(krylov_step on, idr_scalars *c, int s, int k) {
    for (int i = 0; i < s; ++i) {
        weft_c128 sum = dot_at(on, i);
        for (int j = 0; j < weft_min(i, k); ++j)
            sum = weft_cadd(sum, weft_cmul(c->m[i][j], c->minus_c[j]));
        if (i < k)
            c->minus_c[i] = negated(weft_cdiv(sum, c->m[i][i]));
        else
            c->m[i][k] = sum;
    }
    c->size = checked(on, weft_cdiv(c->f[k], c->m[k][k]));
    for (int i = k + 1; i < s; ++i)
        c->f[i] = minus_product(c->f[i], c->size, c->m[i][k]);
}

/* A small omega would spoil the later cycles, so it is kept from that. */
WEFT_INLINE weft_c128 next_omega(const krylov_state *state) {
    const weft_c128 inner = weft_conj(summed(state, 0));
    const double norm2 = summed_norm2(state, 0), least = 0.7 * sqrt(state->lanes[0].norm2 / norm2);
    const double size = weft_cabs(inner);
    return size == 0 ? real_number(least) : weft_cscale(fmax(1 / norm2, least / size), inner);
}

WEFT_KERNEL(idr_step, (krylov_step, on), (int, s), (int, k), (int, which)) {
    idr_scalars *c = (idr_scalars *)on.scalars;
    WEFT_FOR(item) {
        if (which == BEGIN_CYCLE) {
            for (int i = 0; i < s; ++i)
                c->f[i] = dot_at(on, i);
            if (k == s)
                end_iteration(on.state, 0, dot_at(on, s).re, true);
            else
                c->omega = real_number(1);
            solve_for_c(on, c, s, 0);
        } else if (which == BIORTHOGONALISE)
            biorthogonalise(on, c, s, k);
        else if (which == OMEGA)
            c->size = c->omega = checked(on, next_omega(on.state));
        else {
            end_iteration(on.state, 0, c->norm2, true);
            solve_for_c(on, c, s, k + 1);
        }
        c->minus_size = negated(c->size);
    }
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"

_Static_assert((int)MOST == (int)MAX_SHADOWS, "the option's range must fit the scalars");

enum { R, V, Z, SHADOWS }; /* then s each of p, g and u */

static int shadows_of(const krylov_work *work) {
    return work->options->idr_shadows ? (int)work->options->idr_shadows : 4;
}

static krylov_needs needs(const krylov_work *work) {
    const int s = shadows_of(work);
    return (krylov_needs){SHADOWS + 3 * s, sizeof(idr_scalars), .dots = s + 1, .period = s + 1};
}

static weft_status begin_cycle(krylov_work *work, int s, int k) {
    void **v = work->vectors.items;
    WEFT_TRY(weft_krylov_dots_with(work, v + SHADOWS, s, v[R]));
    return STEP(work, idr_step, s, k, BEGIN_CYCLE);
}

static weft_status start(krylov_work *work) {
    const int s = shadows_of(work);
    for (int i = 0; i < s; ++i)
        WEFT_TRY(weft_fill_with_noise(work->matrix, NULL, work->attempt * s + i,
                                      work->vectors.items[SHADOWS + i]));
    return begin_cycle(work, s, 0);
}

static weft_status step_in_space(krylov_work *work, int s, int k) {
    void **v = work->vectors.items, **g = v + SHADOWS + s, **u = g + s;
    idr_scalars *c = work->scalars;
    WEFT_TRY(COMBINE(work, v[V], .terms = {{NULL, v[R]}}, .run = {c->minus_c + k, g + k, s - k},
                     .preconditioned = v[Z]));
    WEFT_TRY(COMBINE(work, u[k], .terms = {{&c->omega, v[Z]}, {c->c + k, u[k]}},
                     .run = {c->c + k + 1, u + k + 1, s - k - 1}));
    WEFT_TRY(weft_krylov_multiply(work, u[k], g[k], NULL));
    WEFT_TRY(weft_krylov_dots_with(work, v + SHADOWS, s, g[k]));
    WEFT_TRY(STEP(work, idr_step, s, k, BIORTHOGONALISE));
    if (k) {
        WEFT_TRY(COMBINE(work, g[k], .terms = {{NULL, g[k]}}, .run = {c->minus_c, g, k}));
        WEFT_TRY(COMBINE(work, u[k], .terms = {{NULL, u[k]}}, .run = {c->minus_c, u, k}));
    }
    WEFT_TRY(ADD_TO(work, work->now.d, &c->size, u[k]));
    WEFT_TRY(
        COMBINE(work, v[R], .terms = {{NULL, v[R]}, {&c->minus_size, g[k]}}, .norm2 = &c->norm2));
    return STEP(work, idr_step, s, k, TEST);
}

static weft_status step_to_next_space(krylov_work *work, int s) {
    void **v = work->vectors.items;
    const idr_scalars *c = work->scalars;
    WEFT_TRY(weft_krylov_precondition(work, v[R], v[Z]));
    WEFT_TRY(weft_krylov_multiply(work, v[Z], v[V], v[R]));
    WEFT_TRY(STEP(work, idr_step, s, s, OMEGA));
    WEFT_TRY(ADD_TO(work, work->now.d, &c->size, v[Z]));
    WEFT_TRY(ADD_TO(work, v[R], &c->minus_size, v[V]));
    return begin_cycle(work, s, s);
}

static weft_status iterate(krylov_work *work, int k) {
    const int s = shadows_of(work);
    WEFT_TRY(k < s ? step_in_space(work, s, k) : step_to_next_space(work, s));
    return weft_krylov_keep(work);
}

const krylov_method weft_idr_method = {needs, start, iterate, .can_stall = true};
