/* Selection in tiles: count each tile's flags, scan the counts, then list each tile's chosen
 * elements in scratch and copy them. A CPU runs the same kernels with teams of one lane. */
#ifndef WEFT_ALGORITHMS_SELECT_H
#define WEFT_ALGORITHMS_SELECT_H

#include "algorithms/instance.h"
WEFT_MODULE(select_count)

enum { SELECT_TILE = 4096 };

/* Each lane has a run of the tile's `size` flags, and counts those that are set. */
WEFT_INLINE int count_run(WEFT_CONTEXT, const uint8_t *flags, int size, int lane) {
    const int run = SELECT_TILE / weft_team_size(), end = weft_min(size, (lane + 1) * run);
    uint16_t count = 0;
    for (int i = lane * run; i < end; ++i)
        count += flags[i] != 0;
    return count;
}

/* Lists the places of the flags that are set, and returns their number. */
WEFT_INLINE int list_flags(WEFT_CONTEXT, const uint8_t *flags, int size, uint16_t *chosen) {
    WEFT_LANE_VAR(int, own);
    WEFT_LANE_VAR(int, before);
    WEFT_LANES(lane)
        WEFT_LANE(own) = WEFT_LANE(before) = count_run(WEFT_HERE, flags, size, lane);
    int total;
    weft_team_scan(total, before, weft_plus, 0);
    WEFT_LANES(lane) {
        /* No branch depends on a flag: the next place overwrites one that was not chosen. */
        int64_t next = WEFT_LANE(before), i = lane * (SELECT_TILE / weft_team_size());
        for (const int64_t end = next + WEFT_LANE(own); next < end; ++i) {
            const bool set = flags[i];
            chosen[next] = (uint16_t)i;
            next += set;
        }
    }
    return total;
}

WEFT_KERNEL(count_selected, (const uint8_t *, flags), (int64_t, n), (int64_t *, counts),
            WEFT_SUM(int64_t, total)) {
    WEFT_TEAMS(tile) {
        WEFT_LANE_VAR(int, own);
        WEFT_LANES(lane)
            WEFT_LANE(own) = count_run(WEFT_HERE, flags + tile * SELECT_TILE,
                                       stretch_size(n, SELECT_TILE, tile), lane);
        int count;
        weft_team_reduce(count, own, weft_plus);
        WEFT_LEADER {
            if (counts)
                counts[tile] = count;
            weft_reduce_sum(total, count);
        }
    }
}

#endif
