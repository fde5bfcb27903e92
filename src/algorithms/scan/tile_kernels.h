/* The scan on a wide device, in one pass. Tiles form groups of LANES. Each posts its own sum, but a
 * group's last posts the sum of everything so far. So a tile's start is the sum of at most LANES
 * posts, one for each lane, which are the same posts in the same order on every run. */
#include "algorithms/instance.h"
WEFT_MODULE(tile_scan)
WEFT_FORWARD(ELEMENT)

enum {
    TYPED(EACH) = sizeof(ELEMENT) == 4 ? 23 : 15, /* odd, so that lanes use different banks */
    TYPED(TILE) = LANES * TYPED(EACH),
    TYPED(HALVES) = sizeof(ELEMENT) / 4
};

/* Each 32 bits of a post travel in one word with a mark that they are there, so need no fence. */
WEFT_INLINE void TYPED(post_sum)(uint64_t *posts, int64_t tile, ELEMENT sum) {
    uint32_t halves[TYPED(HALVES)];
    memcpy(halves, &sum, sizeof sum);
    for (int h = 0; h < TYPED(HALVES); ++h)
        weft_atomic_store(&posts[tile * TYPED(HALVES) + h], (uint64_t)1 << 32 | halves[h]);
}

WEFT_INLINE ELEMENT TYPED(await_sum)(const uint64_t *posts, int64_t tile) {
    uint32_t halves[TYPED(HALVES)];
    for (uint64_t marks = 0; !(marks >> 32);) {
        marks = UINT64_MAX;
        for (int h = 0; h < TYPED(HALVES); ++h) {
            const uint64_t word = weft_atomic_load(&posts[tile * TYPED(HALVES) + h]);
            halves[h] = (uint32_t)word;
            marks &= word;
        }
    }
    ELEMENT sum;
    memcpy(&sum, halves, sizeof sum);
    return sum;
}

/* Posts for later tiles, and returns the sum of the earlier ones. */
WEFT_INLINE ELEMENT TYPED(exchange_sums)(WEFT_CONTEXT, uint64_t *posts, int64_t tile, ELEMENT sum) {
    const int place = (int)(tile % LANES);
    WEFT_LANE_VAR(ELEMENT, earlier);
    WEFT_LANES(lane) {
        if (posts && lane == 0 && place < LANES - 1)
            TYPED(post_sum)(posts, tile, sum);
        const int64_t other = tile - place - 1 + lane;
        WEFT_LANE(earlier) = other >= 0 && other < tile ? TYPED(await_sum)(posts, other) : 0;
    }
    ELEMENT start;
    weft_team_reduce(start, earlier, weft_plus);
    WEFT_LEADER {
        if (place == LANES - 1)
            TYPED(post_sum)(posts, tile, start + sum);
    }
    return start;
}

/* Scans the tile in scratch, where each lane has a run of its own. Returns the tile's sum. */
WEFT_INLINE ELEMENT TYPED(scan_staged)(WEFT_CONTEXT, ELEMENT *staged, bool inclusive) {
    WEFT_LANE_VAR(ELEMENT, sum);
    WEFT_LANES(lane) {
        WEFT_LANE(sum) = 0;
        WEFT_UNROLL for (int k = 0; k < TYPED(EACH); ++k) {
            WEFT_LANE(sum) += staged[lane * TYPED(EACH) + k];
        }
    }
    ELEMENT total;
    weft_team_scan(total, sum, weft_plus, 0);
    WEFT_LANES(lane) {
        WEFT_UNROLL for (int k = 0; k < TYPED(EACH); ++k) {
            const ELEMENT before = WEFT_LANE(sum);
            WEFT_LANE(sum) += staged[lane * TYPED(EACH) + k];
            staged[lane * TYPED(EACH) + k] = inclusive ? WEFT_LANE(sum) : before;
        }
    }
    return total;
}

/* `tickets` and `posts` start as zeros. A single tile needs neither. */
WEFT_TUNED_KERNEL(LANES, 5, TYPED(scan_tiles), (const ELEMENT *, in), (ELEMENT *, out),
                  (int64_t, n), (uint64_t *, tickets), (uint64_t *, posts), (int, inclusive)) {
    WEFT_TEAMS(team) {
        ELEMENT *staged = weft_scratch(ELEMENT, 0);
        const int64_t tile = take_tile(WEFT_HERE, tickets), first = tile * TYPED(TILE);
        const int count = stretch_size(n, TYPED(TILE), tile);
        WEFT_LANES(lane) {
            const ELEMENT *from = in + first + lane;
            ELEMENT own[TYPED(EACH)]; /* all loads are in flight before the first store */
            WEFT_UNROLL for (int k = 0; k < TYPED(EACH); ++k) {
                own[k] = k * LANES < count - lane ? from[k * LANES] : 0;
            }
            WEFT_UNROLL for (int k = 0; k < TYPED(EACH); ++k) {
                staged[k * LANES + lane] = own[k];
            }
        }
        weft_barrier();
        const ELEMENT sum = TYPED(scan_staged)(WEFT_HERE, staged, inclusive);
        const ELEMENT start = TYPED(exchange_sums)(WEFT_HERE, posts, tile, sum);
        weft_barrier();
        WEFT_LANES(lane) {
            ELEMENT *to = out + first + lane;
            WEFT_UNROLL for (int k = 0; k < TYPED(EACH); ++k) {
                if (k * LANES < count - lane)
                    to[k * LANES] = start + staged[k * LANES + lane];
            }
        }
    }
}

#if WEFT_HOST
static weft_status TYPED(scan_by_tiles)(weft_queue *queue, const ELEMENT *in, ELEMENT *out,
                                        int64_t n, bool inclusive) {
    enum { TICKET_WORDS = 16 }; /* a cache line, apart from the posts that tiles poll */
    const int64_t tiles = stretch_count(n, TYPED(TILE));
    uint64_t *state = NULL;
    weft_status status =
        tiles > 1 ? weft_new_zeroed(queue, &state, TICKET_WORDS + tiles * TYPED(HALVES)) : WEFT_OK;
    if (!status)
        status = TYPED(scan_tiles)(queue, weft_teams(tiles, LANES, TYPED(TILE) * sizeof *in), in,
                                   out, n, state, state ? state + TICKET_WORDS : NULL, inclusive);
    weft_free(queue, state);
    return status;
}
#endif
