/* Chebyshev iteration, for M^-1 A with real eigenvalues of one sign in [c - h, c + h]. It is CG
 * with factors that are known in advance:
 *
 *     beta = (h alpha / 2)^2, or twice that the first time,  alpha' = 1 / (c - beta / alpha)
 *
 * A bound that is not given comes from the Ritz values of a few CG iterations, which count as
 * iterations like any other. They are repeated whenever the residual falls too slowly for the
 * bounds. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/cg_steps.h"
WEFT_MODULE(chebyshev_iteration)

enum { LANCZOS = 12 };

typedef struct {
    double diagonal[LANCZOS], beside2[LANCZOS]; /* Lanczos's matrix, the second squared */
    double low, high, sign;                     /* `high` is 0 while there are no bounds */
    double first_rho;                           /* of this run of either kind */
    int32_t taken, estimating;
} chebyshev_scalars;

/* The smallest number with `count` Ritz values below it, by bisection on Sturm's sequence. */
WEFT_INLINE double ritz_value(const chebyshev_scalars *c, int count) {
    double low = 0, high = 0;
    for (int k = 0; k < LANCZOS; ++k)
        high += c->diagonal[k];
    for (int halving = 0; halving < 64 && high - low > 1e-3 * high; ++halving) {
        const double middle = (low + high) / 2;
        double pivot = 1;
        int below = 0;
        for (int k = 0; k < LANCZOS; ++k) {
            pivot = c->diagonal[k] - middle - c->beside2[k] / pivot;
            below += pivot < 0;
        }
        low = below < count ? middle : low;
        high = below < count ? high : middle;
    }
    return high;
}

WEFT_INLINE bool is_lagging(const chebyshev_scalars *c, double rho) {
    const double root = sqrt(c->low / c->high), rate = log((1 - root) / (1 + root));
    return log(fabs(rho / c->first_rho)) / 2 > log(2.0) + 0.75 * c->taken * rate;
}

/* Begins a new run if that is due, and sets beta for the next iteration. */
WEFT_INLINE void plan_iteration(chebyshev_scalars *c, krylov_lane *lane, double low, double high) {
    const bool given = low != 0 && high != 0, estimated = c->estimating && c->taken == LANCZOS;
    if (!lane->iterations || estimated ||
        (!given && !c->estimating && is_lagging(c, lane->rho.re))) {
        if (estimated) {
            c->low = fmin(0.9 * ritz_value(c, 1), c->high != 0 ? c->low : DBL_MAX);
            c->high = fmax(1.1 * ritz_value(c, LANCZOS), c->high);
        }
        c->low = low != 0 ? low : c->low;
        c->high = high != 0 && (given || estimated) ? high : c->high;
        c->sign = lane->alpha.re < 0 ? -1 : 1;
        c->estimating = !given && !estimated;
        c->first_rho = lane->rho.re;
        c->taken = 0;
        lane->beta = weft_czero();
    } else if (!c->estimating) {
        const double root = (c->high - c->low) * lane->alpha.re / 4;
        lane->beta = real_number(root * root * (c->taken == 1 ? 2 : 1));
    }
}

WEFT_KERNEL(chebyshev_step, (krylov_step, on), (double, low), (double, high), (int, which)) {
    chebyshev_scalars *c = (chebyshev_scalars *)on.scalars;
    krylov_lane *lane = on.state->lanes;
    WEFT_FOR(i) {
        const double carried = c->taken ? lane->beta.re / lane->alpha.re : 0,
                     before = lane->alpha.re;
        const cg_rule rule = {0, c->estimating || which != CG_ALPHA
                                     ? 0
                                     : 1 / (c->sign * (c->low + c->high) / 2 - carried)};
        take_cg_step(on.state, 0, rule, which);
        if (which == CG_ALPHA && c->estimating) {
            c->diagonal[c->taken] = fabs(1 / lane->alpha.re + carried);
            c->beside2[c->taken] = c->taken ? carried / before : 0;
        }
        c->taken += which == CG_ALPHA;
        if (which & CG_BETA && !lane->stop)
            plan_iteration(c, lane, low, high);
    }
}
WEFT_END_MODULE

#include "solvers/krylov/krylov.h"

static krylov_needs needs(const krylov_work *work) {
    (void)work;
    return (krylov_needs){.vectors = CG_DIRECTION + 1, .scalar_bytes = sizeof(chebyshev_scalars)};
}

static weft_status step(krylov_work *work, int which) {
    return STEP(work, chebyshev_step, work->options->eig_min, work->options->eig_max, which);
}

static weft_status start(krylov_work *work) {
    return weft_cg_start(work, step);
}

static weft_status iterate(krylov_work *work, int phase) {
    (void)phase;
    return weft_cg_iterate(work, step);
}

const krylov_method weft_chebyshev_method = {
    needs, start, iterate, .direction = CG_DIRECTION, .can_stall = true, .literal = true};
