/* Where a thread's tile lies in its range. */
#ifndef WEFT_KERNEL_TILE_H
#define WEFT_KERNEL_TILE_H

#include <weft/kernel/target/launch.h>

#if !WEFT_CUDA /* there the host may take a result before the kernel has ended */
#define WEFT_FENCE_FOR_HOST_() ((void)0)
#endif

/* The first id of the tile in a dimension. `rank` is a constant, which spares 1D the divisions. */
WEFT_INLINE int64_t weft_first_(const weft_context *context, int rank, int dimension) {
    const weft_launch_plan *plan = &context->plan;
    const uint32_t row = rank < 2 ? 0 : context->tile / plan->tiles[2];
    const uint32_t plane = rank < 3 ? 0 : row / plan->tiles[1];
    const uint32_t index = dimension == 2   ? context->tile - row * plan->tiles[2]
                           : dimension == 1 ? row - plane * plan->tiles[1]
                                            : plane;
    return plan->begin[dimension] + index * plan->tile[dimension];
}

WEFT_INLINE int64_t weft_least_(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* One past the last id of the tile in a dimension. */
WEFT_INLINE int64_t weft_last_(const weft_context *context, int rank, int dimension) {
    return weft_least_(weft_first_(context, rank, dimension) + context->plan.tile[dimension],
                       context->plan.end[dimension]);
}

/* Records the current item, for errors and weft_linear_id. Always true, to sit in a condition. */
WEFT_INLINE bool weft_enter_(weft_context *context, int rank, int64_t k, int64_t j, int64_t i) {
    const int64_t *begin = context->plan.begin, *end = context->plan.end;
    const int64_t plane = rank < 3 ? 0 : k - begin[0];
    const int64_t row = rank < 2 ? 0 : plane * (end[1] - begin[1]) + (j - begin[1]);
    context->item = row * (end[2] - begin[2]) + (i - begin[2]);
    return true;
}

/* Whether a loop of this rank suits the launch. If not, the host hears of it at its next wait. */
WEFT_INLINE bool weft_has_rank_(const weft_context *context, int rank) {
    if (context->plan.rank == rank)
        return true;
    context->plan.mailbox->misused_kernel = context->plan.kernel_id;
    context->plan.mailbox->misused_rank = rank;
    WEFT_FENCE_FOR_HOST_();
    return false;
}

/* The end of a loop's outermost dimension, or nothing to do if the rank is wrong. */
WEFT_INLINE int64_t weft_outer_last_(const weft_context *context, int rank) {
    const int dimension = rank ? 3 - rank : 2;
    return weft_has_rank_(context, rank) ? weft_last_(context, rank, dimension) : INT64_MIN;
}

#endif
