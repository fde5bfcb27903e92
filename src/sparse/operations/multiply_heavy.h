/* The heavy rows of a matrix product on a wide device: those that fit no hash table. A whole team
 * works on each. It takes a batch of A's entries, one for each lane, and deals their terms evenly
 * to the lanes, whatever the lengths of B's rows. */
#ifndef WEFT_SPARSE_MULTIPLY_HEAVY_H
#define WEFT_SPARSE_MULTIPLY_HEAVY_H

#include "sparse/operations/multiply_hash.h"
WEFT_EMBED("sparse/operations/multiply_heavy.h")

enum {
    SMALL_HEAVY_TEAM = 256,
    LARGE_HEAVY_TEAM = 1024,
    PIECE_SUMS = 1024, /* entries of C that a team sums at a time */
    LANE_TERMS = 2,    /* that a lane holds at a time */
    BATCH_LANE_BYTES = sizeof(int64_t) + sizeof(int32_t)
};

/* It lies at the start of the team's scratch. */
typedef struct {
    int64_t *origin; /* of each lane's stretch of B, less the terms before it */
    int32_t *before;
    int32_t entries, terms;
} term_batch;

/* The batch of the `left` entries of A that remain, or of as many as there are lanes. */
WEFT_INLINE term_batch next_batch(WEFT_CONTEXT, int64_t left) {
    const term_batch batch = {weft_scratch(int64_t, 0),
                              weft_scratch(int32_t, sizeof(int64_t) * weft_team_size()),
                              (int32_t)weft_min(left, weft_team_size()), 0};
    return batch;
}

/* Numbers the terms, once each lane has stored its stretch's start and count in the batch. */
WEFT_INLINE void number_terms(WEFT_CONTEXT, term_batch *batch) {
    WEFT_LANE_VAR(int32_t, before);
    WEFT_LANES(lane)
        WEFT_LANE(before) = batch->before[lane];
    weft_team_scan(batch->terms, before, weft_plus, 0);
    WEFT_LANES(lane) {
        batch->before[lane] = WEFT_LANE(before);
        batch->origin[lane] -= WEFT_LANE(before);
    }
    weft_barrier();
}

/* The last of `count` ascending numbers that is at most `key`, or else the first. The array must be
 * padded to a power of two with greater ones. */
WEFT_INLINE int last_up_to(const int32_t *numbers, int count, int32_t key) {
    int place = 0;
    for (int ahead = (1 << bits_for(count)) / 2; ahead; ahead /= 2)
        place += numbers[place + ahead] <= key ? ahead : 0;
    return place;
}

/* The lane whose entry of A has the term. */
WEFT_INLINE int owner_of(term_batch batch, int32_t term) {
    return last_up_to(batch.before, batch.entries, term);
}

#endif
