#include "solvers/krylov/lanes.h"
WEFT_MODULE(cg)
WEFT_FORWARD(SCALAR, WIDTH)

WEFT_KERNEL(L(cg_descend), (const krylov_state *, state), (krylov_scaling, scaling), (void *, r),
            (const void *, q), LANE_RESULTS) {
    FACTOR(alpha);
    OPEN_SUMS;
    FOR_LANE_ENTRIES {
        const scalar_t next = s_sub(ENTRY(r), s_mul(OF_LANE(alpha), ENTRY(q))),
                       z = s_mul(SCALE_OF(scaling, ROW), next);
        ENTRY(r) = next;
        ADD_LANE_SUMS(next, z, next);
    }
    CLOSE_SUMS;
}

/* d is updated here, where p is read anyway. For a diagonal M, z is computed rather than stored. */
WEFT_KERNEL(L(cg_direction), (const krylov_state *, state), (krylov_scaling, scaling),
            (const void *, z), (void *, p), (void *, d), (void *, kept)) {
    FACTOR(owed);
    FACTOR(beta);
    const bool keep = WIDTH == 1 && kept && state->lanes[0].keep;
    FOR_LANE_ENTRIES {
        const scalar_t old = ENTRY(p), next = s_madd(OF_LANE(owed), old, ENTRY(d));
        ENTRY(p) = s_madd(OF_LANE(beta), old, s_mul(SCALE_OF(scaling, ROW), ENTRY(z)));
        ENTRY(d) = next;
        if (keep)
            ENTRY(kept) = next;
    }
}

/* The real parts of (r, z) and (q, z). */
WEFT_KERNEL(L(cg_project), (const void *, r), (const void *, q), (const void *, z), LANE_RESULTS) {
    OPEN_SUMS;
    FOR_LANE_ENTRIES {
        ADD_TO_SUM(re, s_inner(ENTRY(r), ENTRY(z)).re);
        ADD_TO_SUM(im, s_inner(ENTRY(q), ENTRY(z)).re);
    }
    CLOSE_SUMS;
}
