/* The parts of the wide radix sort that depend on neither keys nor values.
 *
 * A tile has a row of keys for each 32 lanes. One sub-group ranks each row, with a counter of its
 * own for each digit. Where a lane stands for a digit, it is the digit with its number. */
#ifndef WEFT_ALGORITHMS_SORT_TILES_H
#define WEFT_ALGORITHMS_SORT_TILES_H

#include "algorithms/sort/radix.h"

#include <weft/kernel/bits.h>

enum { ROWS = LANES / 32 };
WEFT_STATIC_ASSERT((int)LANES == (int)RADIX, "a lane for each digit");

/* The keys for each lane. Devices without sub-groups are also those with little scratch. */
#define KEYS_EACH(subgroup, pair_size) weft_min(32, ((subgroup) > 1 ? 144 : 64) / (int)(pair_size))

/* The start of a tile's scratch. Its keys and values follow. */
typedef struct {
    uint32_t next[ROWS][RADIX]; /* first counts, then the place in the tile for the next key */
    int64_t offsets[RADIX];     /* from a place in the tile to one in the array */
} tile_tables;

/* Each tile posts a word for each digit: first its own count, then where the next tile's keys
 * start. The low byte says which and for what pass, so that no pass has to clear them. */
typedef struct {
    uint64_t *tickets, *posts; /* NULL if there is one tile */
    const uint64_t *starts;    /* of each digit's keys, plus pass * n */
    int64_t n;
    int pass;
} tile_chain;

enum { OWN_COUNT = 1, RUNNING_COUNT = 2 };

WEFT_INLINE void post_count(tile_chain chain, int64_t tile, int digit, int kind, uint64_t count) {
    if (chain.posts)
        weft_atomic_store(&chain.posts[tile * RADIX + digit], count << 8 | (2 * chain.pass + kind));
}

/* Where the tile's keys with this digit start: adds counts back to the nearest running one. */
WEFT_INLINE uint64_t look_back(tile_chain chain, int64_t tile, int digit) {
    enum { WINDOW = 2 }; /* posts that are read at once */
    uint64_t sum = 0;
    while (tile > 0) {
        uint64_t posts[WINDOW];
        WEFT_UNROLL for (int w = 0; w < WINDOW; ++w) {
            posts[w] =
                w < tile ? weft_atomic_load(&chain.posts[(tile - 1 - w) * RADIX + digit]) : 0;
        }
        WEFT_UNROLL for (int w = 0; w < WINDOW; ++w) {
            const int kind = (uint8_t)posts[w] - 2 * chain.pass;
            if (kind < OWN_COUNT)
                break;
            sum += posts[w] >> 8;
            if (kind == RUNNING_COUNT)
                return sum;
            --tile;
        }
    }
    return sum + chain.starts[digit] - chain.pass * chain.n;
}

/* Turns the rows' counts into places in the tile, and posts their sums. */
WEFT_INLINE void place_digits(WEFT_CONTEXT, tile_tables *tables, tile_chain chain, int64_t tile,
                              uint32_t *count, uint32_t *start) {
    WEFT_LANES(digit) {
        uint32_t sum = 0;
        WEFT_UNROLL for (int row = 0; row < ROWS; ++row) {
            sum += tables->next[row][digit];
        }
        post_count(chain, tile, digit, OWN_COUNT, sum);
        WEFT_LANE(count) = WEFT_LANE(start) = sum;
    }
    uint32_t total WEFT_UNUSED;
    weft_team_scan(total, start, weft_plus, 0);
    WEFT_LANES(digit) {
        uint32_t place = WEFT_LANE(start);
        WEFT_UNROLL for (int row = 0; row < ROWS; ++row) {
            const uint32_t in_row = tables->next[row][digit];
            tables->next[row][digit] = place;
            place += in_row;
        }
    }
}

/* The place in the tile for each lane's key, in the order of the lanes. A ballot for each bit finds
 * the lanes with the same digit sooner than weft_subgroup_match does. */
WEFT_INLINE uint32_t take_place(uint32_t *next, uint32_t digit) {
    uint32_t alike = UINT32_MAX;
    WEFT_UNROLL for (int bit = 0; bit < DIGIT_BITS; ++bit) {
        const bool set = digit & 1U << bit;
        const uint32_t ballot = weft_subgroup_ballot(set);
        alike &= set ? ballot : ~ballot;
    }
    alike &= UINT32_MAX >> (32 - WEFT_SUBGROUP);
    const uint32_t place = next[digit] + weft_popcount(alike & ((1U << weft_subgroup_lane()) - 1));
    weft_subgroup_barrier();
    if (alike <= (2U << weft_subgroup_lane()) - 1) { /* the last of them */
        next[digit] = place + 1;
    }
    weft_subgroup_barrier();
    return place;
}

#endif
