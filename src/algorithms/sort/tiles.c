/* The sort on a wide device. */
#define WEFT_WIDE_ONLY 1
#include "algorithms/sort/tiles.h"
#include "algorithms/sort/sort.h"

WEFT_EMBED("algorithms/sort/tiles.h")

#define TEMPLATE "algorithms/sort/tile_kernels.h"
#include "algorithms/sort/each_pair.h"

weft_status weft_sort_tiles(const weft_sort_job *job) {
    return BY_PAIR(sort_by_tiles, job);
}
