/* A sweep's rows: in blocks on a CPU, and with several lanes to a row on a wide device. */
#include "solvers/precond/schedule.h"
WEFT_MODULE(sweep)
WEFT_FORWARD(SCALAR)

WEFT_INLINE scalar_t T(scaled_b)(sweep_rows rows, sweep_vectors v, int64_t p) {
    const scalar_t b = ((const scalar_t *)v.b)[rows.order[p]];
    return rows.inverse ? s_mul(((const scalar_t *)rows.inverse)[p], b) : b;
}

WEFT_INLINE scalar_t T(subtract_terms)(sweep_rows rows, sweep_vectors v, int64_t p, int first,
                                       int stride, scalar_t sum) {
    const scalar_t *values = (const scalar_t *)rows.csr.values, *x = (const scalar_t *)v.from;
    const int64_t *offsets = new_offsets(rows.csr);
    for (int64_t k = offsets[p] + first, end = x ? offsets[p + 1] : 0; k < end; k += stride)
        sum = s_sub(sum, s_mul(values[k], x[rows.csr.columns[k]]));
    return sum;
}

WEFT_INLINE void T(relax)(sweep_vectors v, int64_t row, scalar_t value) {
    scalar_t *x = (scalar_t *)v.to + row;
    *x = v.relaxation == 1 ? value
                           : s_madd(s_narrow(weft_complex(v.relaxation, 0)), s_sub(value, *x), *x);
}

WEFT_INLINE void T(sweep_block)(sweep_rows rows, row_group block, sweep_vectors v) {
    for (int64_t p = block.begin; p < block.end; ++p)
        T(relax)(v, rows.order[p], T(subtract_terms)(rows, v, p, 0, 1, T(scaled_b)(rows, v, p)));
}

/* The usual cases get loops of their own, in which the compiler knows what they test. */
WEFT_KERNEL(T(sweep_blocks), (sweep_rows, rows), (sweep_launch, launch), (sweep_vectors, v)) {
    WEFT_FOR(index) {
        const row_group block = block_of(rows, launch, launch.first, index);
        const sweep_vectors plain = {v.b, v.from, v.to, 1};
        if (v.relaxation != 1 || !v.from)
            T(sweep_block)(rows, block, v);
        else if (rows.inverse)
            T(sweep_block)(rows, block, plain);
        else
            T(sweep_block)(rows, block, plain);
    }
}

WEFT_KERNEL(T(sweep_teams), (sweep_rows, rows), (sweep_launch, launch), (sweep_vectors, v)) {
    WEFT_TEAMS(team) {
        scalar_t *sums = weft_scratch(scalar_t, 0);
        row_group next = launch.first;
        for (int32_t g = 1; g <= launch.count; ++g) {
            const row_group group = next;
            if (g < launch.count)
                next = launch.groups[g * launch.direction];
            const int lanes = 1 << group.lane_bits, each = SWEEP_TEAM >> group.lane_bits;
            for (int64_t first = group.begin + team * each; first < group.end;
                 first += (int64_t)launch.teams * each) {
                WEFT_LANES(lane) {
                    const int64_t p = first + (lane >> group.lane_bits);
                    const int share = lane & (lanes - 1);
                    if (p < group.end)
                        sums[lane] = T(subtract_terms)(rows, v, p, share, lanes,
                                                       share ? s_zero() : T(scaled_b)(rows, v, p));
                }
                weft_barrier();
                WEFT_LANES(lane) {
                    const int64_t p = first + (lane >> group.lane_bits);
                    if (p < group.end && !(lane & (lanes - 1))) {
                        scalar_t sum = sums[lane];
                        for (int share = 1; share < lanes; ++share)
                            sum = s_add(sum, sums[lane + share]);
                        T(relax)(v, rows.order[p], sum);
                    }
                }
                weft_barrier();
            }
        }
    }
}
