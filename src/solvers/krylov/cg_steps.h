/* The scalar steps of the methods that have CG's shape. */
#include "solvers/krylov/state.h"
WEFT_MODULE(cg_steps)

typedef struct {
    int32_t flexible;
    double fixed_step; /* of fixed-point iteration; otherwise 0 */
} cg_rule;

WEFT_INLINE void next_beta(krylov_state *state, int index, cg_rule rule) {
    krylov_lane *lane = &state->lanes[index];
    const weft_c128 sums = summed(state, index);
    const double numerator = rule.flexible ? -lane->alpha.re * sums.im : sums.re;
    if (lane->iterations && rule.fixed_step == 0)
        lane->beta = real_number(numerator / lane->rho.re);
    lane->rho = real_number(sums.re);
}

WEFT_KERNEL(cg_beta, (krylov_state *, state), (cg_rule, rule)) {
    WEFT_FOR(i)
        for (int index = 0; index < state->width; ++index)
            if (!state->lanes[index].stop)
                next_beta(state, index, rule);
}

/* In a definite matrix all steps have one sign. */
WEFT_KERNEL(cg_alpha, (krylov_state *, state), (cg_rule, rule)) {
    WEFT_FOR(i)
        for (int index = 0; index < state->width; ++index) {
            krylov_lane *lane = &state->lanes[index];
            if (!takes_part(lane))
                continue;
            const double before = lane->alpha.re;
            lane->alpha = real_number(
                rule.fixed_step != 0 ? rule.fixed_step : lane->rho.re / summed(state, index).re);
            lane->owed = weft_czero();
            if (!is_usable(lane->alpha) || (before != 0 && (before < 0) != (lane->alpha.re < 0)))
                stop_lane(state, index, BROKE_DOWN);
            takes_part(lane);
        }
}

WEFT_KERNEL(cg_test, (krylov_state *, state), (cg_rule, rule), (int, has_rho)) {
    WEFT_FOR(i)
        for (int index = 0; index < state->width; ++index) {
            krylov_lane *lane = &state->lanes[index];
            if (lane->stop)
                continue;
            lane->owed = lane->alpha;
            end_iteration(state, index, summed_norm2(state, index), true);
            if (has_rho && !lane->stop)
                next_beta(state, index, rule);
        }
}
