/* Cutting a launch into tiles. They depend on the domain and the kind of device alone, never on the
 * number of threads, which is what makes reductions repeat. */
#include "runtime/runtime.h"

#include <inttypes.h>

enum {
    CPU_TILE_WORK = 4096, /* light items that are worth a tile */
    CPU_MAX_TILES = 1024,
    CPU_PLANE_ITEMS = 8192, /* so that a stencil's planes stay in a core's own cache */
    WIDE_MAX_REDUCING_TILES = 4096,
    DEBUG_MAX_TILES = 1 << 20,
};

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

static int64_t extent(const weft_launch_plan *plan, int dimension) {
    return plan->end[dimension] - plan->begin[dimension];
}

static int64_t count_tiles(const weft_launch_plan *plan) {
    int64_t count = 1;
    for (int d = 0; d < 3; ++d)
        count *= ceil_div(extent(plan, d), plan->tile[d]);
    return count;
}

/* Doubles the tile, slowest dimension first, until there are few enough. */
static void limit_tiles(weft_launch_plan *plan, int64_t limit, bool slowest_only) {
    for (int d = 0; d < (slowest_only && plan->rank ? 4 - plan->rank : 3); ++d)
        while (plan->tile[d] < extent(plan, d) && count_tiles(plan) > limit)
            plan->tile[d] *= 2;
}

/* Whole rows, as many as fit in a plane of the cache, then as many planes as the work needs. */
static void shape_for_cpu(weft_launch_plan *plan, int64_t items, double cost, bool reduces) {
    /* A power of two of tiles shares out evenly, even when they are few. */
    const int64_t worthwhile = ceil_div(items, most(1, (int64_t)(CPU_TILE_WORK / cost)));
    int64_t tiles = 1;
    while (tiles < least(worthwhile, CPU_MAX_TILES))
        tiles *= 2;
    const int64_t work = ceil_div(items, tiles);
    /* A multiple of 64 keeps 1D tiles on whole vectors and cache lines. */
    plan->tile[2] = least(extent(plan, 2), work > 512 ? ceil_div(work, 64) * 64 : work);
    const int64_t rows = ceil_div(work, plan->tile[2]);
    /* Most reductions read each value once, and then an unbroken stream is quickest. */
    const int64_t cached_rows = reduces ? rows : ceil_div(CPU_PLANE_ITEMS, plan->tile[2]);
    const int64_t needed_rows = ceil_div(rows, extent(plan, 0));
    plan->tile[1] = least(extent(plan, 1), most(least(rows, cached_rows), needed_rows));
    plan->tile[0] = ceil_div(rows, plan->tile[1]);
}

static int bits_to_cover(int64_t count, int limit) {
    int bits = 0;
    while (bits < limit && (int64_t)1 << bits < count)
        ++bits;
    return bits;
}

/* 256 threads in a box, each with a few items of the slowest dimension if there are plenty. */
static void shape_for_wide(weft_launch_plan *plan, int64_t items, double cost, bool reduces) {
    int32_t *bits = plan->lane_bits;
    bits[2] = plan->rank == 1 ? 8 : bits_to_cover(extent(plan, 2), 7);
    bits[1] = plan->rank == 2 ? 8 - bits[2] : bits_to_cover(extent(plan, 1), 8 - bits[2]);
    bits[0] = bits_to_cover(extent(plan, 0), 8 - bits[2] - bits[1]);
    if (plan->rank == 2)
        bits[1] = bits_to_cover(extent(plan, 1), bits[1]);
    bits[2] = 8 - bits[1] - bits[0];
    for (int d = 0; d < 3; ++d)
        plan->tile[d] = (int64_t)1 << bits[d];

    int each = items < 1 << 22 ? 1 : plan->rank > 1 ? 4 : 2;
    if (reduces)
        each = items <= 2048 ? 8 : 4; /* one tile needs no second stage */
    plan->tile[3 - plan->rank] *= most(1, (int64_t)(each / cost));
}

static int64_t max_tiles(const weft_device_info *device, size_t partial_bytes) {
    const int64_t room = partial_bytes ? (int64_t)(WEFT_PARTIALS_BYTES / partial_bytes) : INT32_MAX;
    if (weft_get_settings()->debug)
        return least(room, DEBUG_MAX_TILES);

    return device->wide && partial_bytes ? least(room, WIDE_MAX_REDUCING_TILES) : room;
}

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* A stride near the golden section visits the tiles far from their order. */
static uint32_t shuffling_stride(uint32_t count) {
    uint32_t stride = (uint32_t)(0.618 * count) + 1;
    while (greatest_common_divisor(stride, count) != 1)
        ++stride;
    return stride;
}

static weft_status count_items(const weft_domain *domain, int64_t *items) {
    if (domain->rank < 0 || domain->rank > 3 || !(domain->cost > 0))
        return weft_fail(WEFT_INVALID_VALUE, "the domain has rank %d and cost %g", domain->rank,
                         domain->cost);
    *items = 1;
    for (int d = 0; d < 3; ++d) {
        const int64_t begin = domain->begin[d], end = domain->end[d], limit = (int64_t)1 << 60;
        if (end < begin)
            return weft_fail(WEFT_INVALID_VALUE,
                             "the range ends at %" PRId64 ", before its start at %" PRId64, end,
                             begin);
        if (begin < -limit || end > limit || __builtin_mul_overflow(*items, end - begin, items) ||
            *items > limit)
            return weft_fail(WEFT_INVALID_VALUE, "the range goes past 2^60");
    }
    return WEFT_OK;
}

static weft_status check_team(const weft_device_info *device, const weft_domain *domain) {
    if (domain->team_size < 1 || domain->team_size > device->max_team_size)
        return weft_fail(WEFT_INVALID_VALUE, "a team of %d lanes is outside the 1 to %d of %s",
                         domain->team_size, device->max_team_size, device->id);
    if (domain->scratch_bytes > device->max_scratch_bytes)
        return weft_fail(WEFT_INVALID_VALUE, "%zu bytes of scratch are more than the %zu of %s",
                         domain->scratch_bytes, device->max_scratch_bytes, device->id);
    return WEFT_OK;
}

int weft_collective_workspace(int threads) {
    return ((threads + threads / 32) * WEFT_COLLECTIVE_BYTES + 127) / 128 * 128;
}

/* A reduction's workspace reuses the scratch, which is dead by then. */
static void size_group(const weft_device_info *device, const weft_domain *domain,
                       weft_launch_command *launch) {
    launch->shared_bytes = domain->scratch_bytes;
    if (!device->wide)
        return;
    const int threads = domain->rank ? WEFT_RANGE_LANES : (domain->team_size + 31) / 32 * 32;
    launch->threads = threads;
    if (!domain->rank) {
        launch->plan.scratch_offset = weft_collective_workspace(threads);
        launch->shared_bytes += launch->plan.scratch_offset;
    }
    const size_t folding =
        (device->subgroup_size == 1 ? 32 : threads / 32) * launch->kernel->partial_bytes;
    launch->shared_bytes = folding > launch->shared_bytes ? folding : launch->shared_bytes;
}

static void shape_tile(const weft_device_info *device, const weft_domain *domain, int64_t items,
                       weft_launch_command *launch) {
    weft_launch_plan *plan = &launch->plan;
    const bool reduces = launch->kernel->partial_bytes;
    const double cost = (domain->cost < 1 ? 1 : domain->cost) * (plan->rank ? 1 : plan->team_size);
    /* Two uneven tiles are worth two threads, but not while both are part empty. */
    launch->uneven = domain->cost >= 256 && (double)items * cost >= 2 * CPU_TILE_WORK;
    plan->tile[0] = plan->tile[1] = plan->tile[2] = 1;
    if (device->wide && plan->rank)
        shape_for_wide(plan, items, cost, reduces);
    else if (!device->wide && items && !weft_get_settings()->debug)
        shape_for_cpu(plan, items, cost, reduces);
    limit_tiles(plan, max_tiles(device, launch->kernel->partial_bytes), device->wide && !reduces);
}

weft_status weft_plan_tiles(const weft_device_info *device, const weft_domain *domain,
                            weft_launch_command *launch) {
    int64_t items = 0;
    WEFT_TRY(count_items(domain, &items));
    if (!domain->rank)
        WEFT_TRY(check_team(device, domain));
    weft_launch_plan *plan = &launch->plan;
    plan->rank = domain->rank;
    plan->team_size = domain->team_size;
    for (int d = 0; d < 3; ++d) {
        plan->begin[d] = domain->begin[d];
        plan->end[d] = items ? domain->end[d] : domain->begin[d];
    }
    shape_tile(device, domain, items, launch);
    if (count_tiles(plan) > INT32_MAX)
        return weft_fail(WEFT_INVALID_VALUE, "a plane of the range is too large for %s",
                         device->id);
    /* An empty range still has one tile, which gives its reductions their identities. */
    for (int d = 0; d < 3; ++d)
        plan->tiles[d] = (uint32_t)most(1, ceil_div(extent(plan, d), plan->tile[d]));
    plan->tile_count = plan->tiles[0] * plan->tiles[1] * plan->tiles[2];
    plan->shuffle = weft_get_settings()->debug ? shuffling_stride(plan->tile_count) : 0;
    size_group(device, domain, launch);
    return WEFT_OK;
}
