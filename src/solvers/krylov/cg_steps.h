/* The scalar steps of the methods that have CG's shape. */
#ifndef WEFT_SOLVERS_KRYLOV_CG_STEPS_H
#define WEFT_SOLVERS_KRYLOV_CG_STEPS_H

#include "solvers/krylov/algebra.h"
WEFT_EMBED("solvers/krylov/cg_steps.h")

enum { CG_DIRECTION = 2 };                       /* p's place among the vectors */
enum { CG_ALPHA = 1, CG_TEST = 2, CG_BETA = 4 }; /* the last two may come at once */

typedef struct {
    int32_t flexible;
    double fixed_step; /* if not 0 it is alpha, and beta is left alone */
} cg_rule;

/* In a definite matrix all steps have one sign. */
WEFT_INLINE void next_alpha(krylov_state *state, int index, cg_rule rule) {
    krylov_lane *lane = &state->lanes[index];
    const double before = lane->alpha.re;
    lane->alpha = real_number(rule.fixed_step != 0 ? rule.fixed_step
                                                   : lane->rho.re / summed(state, index).re);
    lane->owed = weft_czero();
    if (!is_usable(lane->alpha) || (before != 0 && (before < 0) != (lane->alpha.re < 0)))
        stop_lane(state, index, BROKE_DOWN);
}

WEFT_INLINE void next_beta(krylov_lane *lane, weft_c128 sums, cg_rule rule) {
    const double numerator = rule.flexible ? -lane->alpha.re * sums.im : sums.re;
    if (lane->iterations && rule.fixed_step == 0)
        lane->beta = real_number(numerator / lane->rho.re);
    lane->rho = real_number(sums.re);
}

WEFT_INLINE void take_cg_step(krylov_state *state, int index, cg_rule rule, int which) {
    krylov_lane *lane = &state->lanes[index];
    if (which == CG_ALPHA) {
        if (!lane->stop)
            next_alpha(state, index, rule);
        takes_part(lane);
    }
    if (which & CG_TEST && !lane->stop) {
        lane->owed = lane->alpha;
        end_iteration(state, index, summed_norm2(state, index), true);
    }
    if (which & CG_BETA && !lane->stop)
        next_beta(lane, summed(state, index), rule);
}

#endif
