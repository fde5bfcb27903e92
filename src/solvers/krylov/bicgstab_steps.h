/* BiCGStab's scalar steps. */
#include "solvers/krylov/algebra.h"
WEFT_MODULE(bicgstab_steps)

enum { FIRST_RHO, ALPHA, HALF_TEST, OMEGA, BETA };

WEFT_INLINE void take_step(krylov_state *state, int index, int which) {
    krylov_lane *lane = &state->lanes[index];
    const weft_c128 sum = summed(state, index);
    const double norm2 = summed_norm2(state, index);
    if (which == FIRST_RHO)
        lane->rho = sum;
    else if (which == ALPHA) {
        lane->alpha = weft_cdiv(lane->rho, sum);
        if (!is_usable(lane->alpha))
            stop_lane(state, index, BROKE_DOWN);
        takes_part(lane);
    } else if (which == HALF_TEST) {
        lane->owed = lane->alpha;
        end_iteration(state, index, norm2, true);
    } else if (which == OMEGA) { /* if the half step was exact, t is 0, and so is omega */
        const weft_c128 omega = weft_cdiv(weft_conj(sum), real_number(norm2));
        lane->omega = is_usable(omega) ? omega : weft_czero();
    } else if (which == BETA) {
        lane->beta = weft_cmul(weft_cdiv(sum, lane->rho), weft_cdiv(lane->alpha, lane->omega));
        lane->rho = sum;
        end_iteration(state, index, norm2, is_usable(lane->beta));
        if (lane->stop)
            lane->beta = weft_czero();
    }
}

/* Lanes stop at the half step all or none, as a later step would forget what they owe. */
WEFT_INLINE bool all_reach_target(const krylov_state *state) {
    bool all = true;
    for (int index = 0; index < state->width; ++index)
        all &=
            state->lanes[index].stop || summed_norm2(state, index) <= state->lanes[index].target2;
    return all;
}

WEFT_KERNEL(bicgstab_step, (krylov_step, on), (int, which)) {
    krylov_state *state = on.state;
    WEFT_FOR(i) {
        if (which == HALF_TEST && !all_reach_target(state))
            continue;
        for (int index = 0; index < state->width; ++index)
            if (takes_part(&state->lanes[index]))
                take_step(state, index, which);
    }
}
