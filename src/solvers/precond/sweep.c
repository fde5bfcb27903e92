/* Running a sweep. Its CPU builds with fused multiply-add shorten the wait from row to row. */
#include "solvers/precond/sweep.h"

#define KERNELS "solvers/precond/sweep_kernels.h"
#include "sparse/each_scalar.h"

static double block_cost(const weft_sweep *sweep, const sweep_launch *launch) {
    return launch->block * (1 + weft_row_cost(&sweep->rows.csr));
}

weft_domain weft_sweep_teams(const weft_sweep *sweep, const sweep_launch *launch) {
    if (weft_is_wide(sweep->queue))
        return weft_teams(launch->teams, SWEEP_TEAM, SWEEP_TEAM * weft_scalar_size(sweep->scalar));
    return weft_with_cost(weft_teams(launch->teams, 1, 0), block_cost(sweep, launch));
}

static weft_status submit(const weft_sweep *sweep, sweep_launch launch, sweep_vectors vectors) {
    if (weft_is_wide(sweep->queue))
        return FOR_SCALAR(sweep->scalar, sweep_teams)(
            sweep->queue, weft_sweep_teams(sweep, &launch), sweep->rows, launch, vectors);
    const weft_domain blocks = weft_with_cost(weft_range(launch.teams), block_cost(sweep, &launch));
    return FOR_SCALAR(sweep->scalar, sweep_blocks)(sweep->queue, blocks, sweep->rows, launch,
                                                   vectors);
}

weft_status weft_sweep_run(const weft_sweep *sweep, bool backward, sweep_vectors vectors) {
    const size_t count = sweep->stages.count;
    for (size_t i = 0; i < count; ++i) {
        const sweep_stage *stage = &sweep->stages.items[backward ? count - 1 - i : i];
        sweep_launch launch = stage->forward;
        if (backward) {
            launch.first = stage->last;
            launch.groups += launch.count - 1;
            launch.direction = -1;
        }
        WEFT_TRY(submit(sweep, launch, vectors));
    }
    return WEFT_OK;
}

weft_status weft_sweep_at_once(const weft_sweep *sweep, sweep_vectors vectors) {
    return submit(sweep, weft_launch_at_once(sweep), vectors);
}
