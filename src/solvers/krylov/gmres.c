/* Restarted GMRES, preconditioned on the right. Each iteration adds to a basis u_0 = r, u_1, ...
 * by classical Gram-Schmidt, done twice if much has cancelled:
 *
 *     w = A M^-1 u_j,  u_j+1 = (w - sum u_i (u_i, w) / (u_i, u_i)) / ||w||
 *
 * Rotations keep the Hessenberg matrix triangular. The u_i are orthogonal but not of length 1,
 * which saves a pass over each. The flexible form stores every M^-1 u_j, so that M may vary. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/algebra.h"
WEFT_MODULE(gmres)

enum { BEGIN_CYCLE, PROJECT, JUDGE, PROJECT_AGAIN, SOLVE };

typedef struct {
    weft_c128 for_w;
    double norm2; /* of the latest u */

    int64_t columns; /* of this cycle, that d has yet to get */
} gmres_head;

typedef struct {
    weft_c128 cosine, g; /* the rotation that clears the column, and the rotated right-hand side */
    double sine;
    double inverse_norm, w_norm; /* 1 / ||u_j||, and ||A M^-1 u_j|| */

} gmres_entry;

/* These follow one another in memory. */
typedef struct {
    gmres_head *head;
    gmres_entry *at; /* m + 1 of them, and of the factors */
    weft_c128 *factors;
    weft_c128 *triangle; /* by columns, packed */
} gmres_scalars;

WEFT_INLINE gmres_scalars lay_out(void *scalars, int m) {
    gmres_head *head = (gmres_head *)scalars;
    gmres_entry *at = (gmres_entry *)(head + 1);
    weft_c128 *factors = (weft_c128 *)(at + m + 1);
    const gmres_scalars c = {head, at, factors, factors + m + 1};
    return c;
}

WEFT_INLINE weft_c128 *column_of(gmres_scalars c, int j) {
    return c.triangle + j * (j + 1) / 2;
}

/* The column is that of the basis of length 1, times ||u_j|| / ||w||. */
WEFT_INLINE void project(krylov_step on, gmres_scalars c, int j, bool again) {
    weft_c128 *column = column_of(c, j);
    if (!again)
        c.at[j].w_norm = sqrt(dot_at(on, j + 1).re);
    const double scale = again ? 1 : 1 / c.at[j].w_norm;
    c.head->for_w = checked(on, real_number(scale));
    for (int i = 0; i <= j; ++i) {
        const double inverse = c.at[i].inverse_norm;
        const weft_c128 part = weft_cscale(scale * inverse, dot_at(on, i));
        column[i] = again ? weft_cadd(column[i], part) : part;
        c.factors[i] = weft_cscale(-inverse, part);
    }
}

WEFT_INLINE void end_column(krylov_step on, gmres_scalars c, int j, int m) {
    weft_c128 *column = column_of(c, j), lower = column[0];
    for (int i = 0; i < j; ++i) {
        const weft_c128 upper = lower, cosine = c.at[i].cosine, next = column[i + 1];
        const double sine = c.at[i].sine;
        column[i] = weft_cadd(weft_cmul(weft_conj(cosine), upper), weft_cscale(sine, next));
        lower = weft_csub(weft_cmul(cosine, next), weft_cscale(sine, upper));
    }
    const double norm = sqrt(c.head->norm2), pivot = sqrt(weft_cnorm(lower) + c.head->norm2);
    if (!(pivot > DBL_EPSILON)) { /* A is singular on the basis */
        stop_lane(on.state, 0, BROKE_DOWN);
        return;
    }
    column[j] = real_number(pivot);
    gmres_entry *at = c.at + j;
    at->cosine = weft_cscale(1 / pivot, lower);
    at->sine = norm / pivot;
    at[1].inverse_norm = 1 / norm;
    at[1].g = weft_cscale(-at->sine, at->g);
    at->g = weft_cmul(weft_conj(at->cosine), at->g);
    c.head->columns = j + 1;
    end_iteration(on.state, 0, weft_cnorm(at[1].g), true);
    on.state->skip = 1;
    /* A cycle that gains nothing would only be repeated. */
    if (!on.state->done && j + 1 == m && !(weft_cabs(at[1].g) * c.at[0].inverse_norm < 1 - 1e-12))
        stop_lane(on.state, 0, STALLED);
}

/* The factors of the basis vectors in the cycle's correction. */
WEFT_INLINE void solve_triangle(gmres_scalars c, int m) {
    for (int j = m - 1; j >= 0; --j) {
        c.factors[j] = weft_czero();
        if (j >= c.head->columns)
            continue;
        const weft_c128 *column = column_of(c, j), y = weft_cscale(1 / column[j].re, c.at[j].g);
        for (int i = 0; i < j; ++i)
            c.at[i].g = minus_product(c.at[i].g, column[i], y);
        c.factors[j] = weft_cscale(1 / c.at[j].w_norm, y);
    }
    c.head->columns = 0;
}

WEFT_KERNEL(gmres_step, (krylov_step, on), (int, m), (int, j), (int, which)) {
    const gmres_scalars c = lay_out(on.scalars, m);
    WEFT_FOR(i) {
        if (which == BEGIN_CYCLE) {
            const double norm = sqrt(c.head->norm2);
            c.at[0].inverse_norm = 1 / norm;
            c.at[0].g = real_number(norm);
        } else if (which == SOLVE)
            solve_triangle(c, m);
        else if (which != JUDGE)
            project(on, c, j, which == PROJECT_AGAIN);
        else if (on.state->skip && c.head->norm2 < 1.0 / 64)
            on.state->skip = 0;
        else
            end_column(on, c, j, m);
    }
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"

/* The basis comes first, then one M^-1 u or all of them. */
static int basis_size(const krylov_work *work) {
    return work->options->restart ? (int)work->options->restart : 30;
}

static bool is_flexible(const krylov_work *work) {
    return work->preconditioner &&
           (work->now.method == &weft_fgmres_method || work->preconditioner->varies);
}

static void **preconditioned(const krylov_work *work, int j) {
    return work->vectors.items + basis_size(work) + 1 + (is_flexible(work) ? j : 0);
}

static krylov_needs needs(const krylov_work *work) {
    const int m = basis_size(work);
    return (krylov_needs){.vectors = m + 1 + (is_flexible(work) ? m : 1),
                          .scalar_bytes = sizeof(gmres_head),
                          .spare_bytes =
                              (m + 1) * (sizeof(gmres_entry) + (m / 2 + 2) * sizeof(weft_c128)),
                          .dots = m + 1,
                          .period = m};
}

static weft_status step(krylov_work *work, int j, int which) {
    return STEP(work, gmres_step, basis_size(work), j, which);
}

/* A diagonal M is applied to each vector as that is made. */
static void *fused_target(const krylov_work *work) {
    return work->preconditioner ? NULL : *preconditioned(work, 0);
}

/* u_0 is r already, or else r + `change`. */
static weft_status begin_cycle(krylov_work *work, const void *change) {
    void *r = work->vectors.items[0];
    gmres_head *head = work->scalars;
    WEFT_TRY(COMBINE(work, r, .terms = {{NULL, r}, {NULL, change}},
                     .preconditioned = fused_target(work), .norm2 = &head->norm2));
    return step(work, 0, BEGIN_CYCLE);
}

static weft_status start(krylov_work *work) {
    return begin_cycle(work, NULL);
}

static weft_status orthogonalise(krylov_work *work, int j, int which) {
    void **u = work->vectors.items;
    const gmres_scalars c = lay_out(work->scalars, basis_size(work));
    WEFT_TRY(weft_krylov_dots_with(work, u, j + 1, u[j + 1]));
    WEFT_TRY(step(work, j, which));
    WEFT_TRY(COMBINE(work, u[j + 1], .terms = {{&c.head->for_w, u[j + 1]}},
                     .run = {c.factors, u, j + 1}, .preconditioned = fused_target(work),
                     .norm2 = &c.head->norm2));
    return step(work, j, JUDGE);
}

/* Adds the cycle's correction to d, and tells where it lies. u_m is free by now. */
static weft_status correct(krylov_work *work, void **correction) {
    const int m = basis_size(work);
    void **u = work->vectors.items;
    const weft_c128 *factors = lay_out(work->scalars, m).factors;
    WEFT_TRY(step(work, 0, SOLVE));
    *correction = is_flexible(work) ? u[m] : *preconditioned(work, 0);
    WEFT_TRY(is_flexible(work)
                 ? COMBINE(work, u[m], .run = {factors, preconditioned(work, 0), m})
                 : COMBINE(work, u[m], .run = {factors, u, m}, .preconditioned = *correction));
    return ADD_TO(work, work->now.d, NULL, *correction);
}

static weft_status restart(krylov_work *work) {
    void *correction;
    WEFT_TRY(correct(work, &correction));
    void *change = is_flexible(work) ? *preconditioned(work, 0) : work->vectors.items[1];
    const weft_product product = {.x = correction, .y = change, .alpha = {-1, 0}};
    WEFT_TRY(weft_multiply(work->matrix, &product, NULL));
    return begin_cycle(work, change);
}

static weft_status iterate(krylov_work *work, int j) {
    void **u = work->vectors.items;
    if (work->preconditioner)
        WEFT_TRY(weft_precond_apply(work->preconditioner, u[j], *preconditioned(work, j)));
    WEFT_TRY(weft_krylov_multiply(work, *preconditioned(work, j), u[j + 1], NULL));
    WEFT_TRY(orthogonalise(work, j, PROJECT));
    const int32_t *guard = weft_queue_guard(work->matrix->queue, &work->state->skip);
    const weft_status status = orthogonalise(work, j, PROJECT_AGAIN);
    weft_queue_guard(work->matrix->queue, guard);
    return status || j + 1 < basis_size(work) ? status : restart(work);
}

static weft_status finish(krylov_work *work) {
    void *correction;
    return correct(work, &correction);
}

const krylov_method weft_gmres_method = {needs,           start, iterate, finish, .can_stall = true,
                                         .monotone = true};
const krylov_method weft_fgmres_method = {
    needs, start, iterate, finish, .can_stall = true, .monotone = true};
