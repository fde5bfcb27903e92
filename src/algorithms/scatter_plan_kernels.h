/* Planning a scatter-add: entries are listed with their targets, sorted by them, and indexed. */
#ifndef WEFT_ALGORITHMS_SCATTER_PLAN_KERNELS_H
#define WEFT_ALGORITHMS_SCATTER_PLAN_KERNELS_H

#include "algorithms/instance.h"
WEFT_MODULE(scatter_plan)

/* Each source has `sides` entries. Those that are passed over get the key `targets`. */
WEFT_KERNEL(list_entries, (const char *, add_to), (const char *, subtract_from), (int, given_size),
            (int, is_signed), (int64_t, targets), (char *, keys), (char *, entries),
            (int, index_size)) {
    const int sides = subtract_from ? 2 : 1;
    WEFT_FOR(source)
        for (int side = 0; side < sides; ++side) {
            const uint64_t target = load_index(side ? subtract_from : add_to, given_size, source);
            const bool negative = is_signed && target >> (8 * given_size - 1);
            const bool valid = !negative && target < (uint64_t)targets;
            if (!negative && !valid)
                weft_raise_status(
                    WEFT_INVALID_VALUE,
                    "source {} of a scatter has the index {}, but there are {} targets", source,
                    (int64_t)target, targets);
            store_index(keys, index_size, source * sides + side,
                        valid ? target : (uint64_t)targets);
            store_index(entries, index_size, source * sides + side, 2 * source + side);
        }
}

/* offsets[t] is the number of sorted keys below t. */
WEFT_KERNEL(find_offsets, (const char *, keys), (int64_t, count), (char *, offsets),
            (int, index_size)) {
    WEFT_FOR(target) {
        int64_t low = 0, high = count;
        while (low < high) {
            const int64_t middle = (low + high) / 2;
            if (load_index(keys, index_size, middle) < (uint64_t)target)
                low = middle + 1;
            else
                high = middle;
        }
        store_index(offsets, index_size, target, low);
    }
}

#endif
