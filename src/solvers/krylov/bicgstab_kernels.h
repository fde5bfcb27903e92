#include "solvers/krylov/lanes.h"
WEFT_MODULE(bicgstab)
WEFT_FORWARD(SCALAR, WIDTH)

/* s takes the place of r. `scaled` gets a diagonal M^-1 times that. */
WEFT_KERNEL(L(bicgstab_half), (const krylov_state *, state), (krylov_scaling, scaling), (void *, r),
            (const void *, q), (void *, scaled)) {
    FACTOR(alpha);
    FOR_LANE_ENTRIES {
        const scalar_t s = s_sub(ENTRY(r), s_mul(OF_LANE(alpha), ENTRY(q)));
        ENTRY(r) = s;
        ENTRY(scaled) = s_mul(SCALE_OF(scaling, ROW), s);
    }
}

WEFT_KERNEL(L(bicgstab_residual), (const krylov_state *, state), (void *, r), (const void *, t),
            (const void *, shadow), (const void *, scaled_p), (const void *, scaled_s), (void *, d),
            LANE_RESULTS) {
    FACTOR(alpha);
    FACTOR(omega);
    OPEN_SUMS;
    FOR_LANE_ENTRIES {
        const scalar_t next = s_sub(ENTRY(r), s_mul(OF_LANE(omega), ENTRY(t))),
                       other = ENTRY(shadow);
        ENTRY(d) = s_madd(OF_LANE(omega), ENTRY(scaled_s),
                          s_madd(OF_LANE(alpha), ENTRY(scaled_p), ENTRY(d)));
        ENTRY(r) = next;
        ADD_LANE_SUMS(other, next, next);
    }
    CLOSE_SUMS;
}

/* `scaled` gets a diagonal M^-1 times p. For one lane it may be NULL. */
WEFT_KERNEL(L(bicgstab_direction), (const krylov_state *, state), (krylov_scaling, scaling),
            (const void *, r), (const void *, q), (void *, p), (void *, scaled), (const void *, d),
            (void *, kept)) {
    FACTOR(beta);
    FACTOR(omega);
    const bool keep = WIDTH == 1 && kept && state->lanes[0].keep;
    FOR_LANE_ENTRIES {
        const scalar_t next =
            s_madd(OF_LANE(beta), s_sub(ENTRY(p), s_mul(OF_LANE(omega), ENTRY(q))), ENTRY(r));
        ENTRY(p) = next;
        if (WIDTH > 1 || scaled)
            ENTRY(scaled) = s_mul(SCALE_OF(scaling, ROW), next);
        if (keep)
            ENTRY(kept) = ENTRY(d);
    }
}
