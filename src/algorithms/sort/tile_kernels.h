/* The radix sort on a wide device, after Adinets and Merrill's Onesweep. One launch counts the
 * digits of all passes. A pass then reads and writes each key once: a team sorts a tile by digit in
 * scratch, learns from earlier tiles where each digit's run goes, and writes the runs. */
#include "algorithms/sort/tiles.h"
WEFT_MODULE(tile_sort)
WEFT_FORWARD(KEY, VALUE_SIZE)

#define EACH SORTING(each)
enum { EACH = KEYS_EACH(WEFT_SUBGROUP, sizeof(KEY) + VALUE_SIZE) };

/* Loads EACH folded keys, `stride` apart. Those past `count` are padding that sorts last. */
WEFT_INLINE void SORTING(load_keys)(KEY *own, const KEY *keys, int first, int stride, int count,
                                    key_order order) {
    const KEY padding = ~(KEY)order.flip;
    WEFT_UNROLL for (int k = 0; k < EACH; ++k) {
        own[k] = k * stride < count - first ? (keys + first)[k * stride] : padding;
    }
    if (order.fold) {
        WEFT_UNROLL for (int k = 0; k < EACH; ++k) {
            own[k] = FOLDED(own[k], order);
        }
    }
}

/* Adds to totals[pass][digit]. Each team counts `span` keys. */
WEFT_KERNEL(SORTING(count_digits), (const KEY *, keys), (int64_t, n), (int, span),
            (uint64_t *, totals), (key_order, order)) {
    WEFT_TEAMS(team) {
        uint32_t *counts = weft_scratch(uint32_t, 0);
        const int count = stretch_size(n, span, team);
        WEFT_LANES(digit)
            for (int pass = 0; pass < (int)sizeof(KEY); ++pass)
                counts[pass * RADIX + digit] = 0;
        weft_barrier();
        WEFT_LANES(lane)
            for (int first = lane; first < count; first += EACH * LANES) {
                KEY own[EACH];
                SORTING(load_keys)(own, keys + team * span, first, LANES, count, order);
                for (int pass = 0; pass < order.passes; ++pass) {
                    const digit_rule rule = rule_for_pass(order, pass);
                    WEFT_UNROLL for (int k = 0; k < EACH; ++k) {
                        weft_atomic_add(&counts[pass * RADIX + DIGIT(own[k], rule)], 1);
                    }
                }
            }
        weft_barrier();
        /* The padding was counted too, as the highest digit. */
        const int loaded = count / (EACH * LANES) * (EACH * LANES) +
                           weft_min(count % (EACH * LANES), LANES) * EACH;
        WEFT_LANES(digit)
            for (int pass = 0; pass < order.passes; ++pass) {
                const bool highest = digit == (int)rule_for_pass(order, pass).mask;
                weft_atomic_add(&totals[pass * RADIX + digit],
                                counts[pass * RADIX + digit] - (highest ? loaded - count : 0));
            }
    }
}

/* A sub-group puts its row's pairs in their places in scratch. One of 32 lanes holds the whole row
 * in `own` already; a narrower one goes through it in batches. */
WEFT_INLINE void SORTING(stage_row)(tile_tables *tables, int row, KEY *own, const KEY *keys,
                                    const VALUE *values, int count, key_order order,
                                    digit_rule rule) {
    KEY *staged_keys = (KEY *)(tables + 1);
    VALUE *staged_values = (VALUE *)(staged_keys + EACH * LANES);
    for (int batch = 0; batch < 32; batch += WEFT_SUBGROUP) {
        const int first = (row * 32 + batch) * EACH + weft_subgroup_lane();
        if (WEFT_SUBGROUP < 32)
            SORTING(load_keys)(own, keys, first, WEFT_SUBGROUP, count, order);
        VALUE own_values[EACH];
        WEFT_UNROLL for (int k = 0; k < EACH; ++k) {
            const bool present = VALUE_SIZE && k * WEFT_SUBGROUP < count - first;
            own_values[k] = present ? (values + first)[k * WEFT_SUBGROUP] : 0;
        }
        WEFT_UNROLL for (int k = 0; k < EACH; ++k) {
            const uint32_t place = take_place(tables->next[row], DIGIT(own[k], rule));
            staged_keys[place] = own[k];
            if (VALUE_SIZE)
                staged_values[place] = own_values[k];
        }
    }
}

WEFT_INLINE void SORTING(write_runs)(const tile_tables *tables, int lane, KEY *keys, VALUE *values,
                                     int count, key_order order, digit_rule rule) {
    const KEY *staged_keys = (const KEY *)(tables + 1);
    const VALUE *staged_values WEFT_UNUSED = (const VALUE *)(staged_keys + EACH * LANES);
    WEFT_UNROLL for (int k = 0; k < EACH; ++k) {
        const KEY key = staged_keys[k * LANES + lane];
        const int64_t to = tables->offsets[DIGIT(key, rule)] + lane;
        if (k * LANES < count - lane) {
            keys[to + k * LANES] = FOLDED(key, order);
            if (VALUE_SIZE)
                values[to + k * LANES] = staged_values[k * LANES + lane];
        }
    }
}

WEFT_TUNED_KERNEL(LANES, 4, SORTING(move_tiles), (const KEY *, keys), (const VALUE *, values),
                  (KEY *, new_keys), (VALUE *, new_values), (tile_chain, chain), (key_order, order),
                  (digit_rule, rule)) {
    WEFT_TEAMS(team) {
        tile_tables *tables = weft_scratch(tile_tables, 0);
        WEFT_LANES(digit) {
            WEFT_UNROLL for (int row = 0; row < ROWS; ++row) {
                tables->next[row][digit] = 0;
            }
        }
        weft_barrier();
        const int64_t tile = take_tile(WEFT_HERE, chain.tickets), first = tile * (EACH * LANES);
        const int count = stretch_size(chain.n, EACH * LANES, tile);
        WEFT_LANE_VAR(KEY, own)[EACH];
        WEFT_LANES(lane) {
            const int row = lane / 32;
            SORTING(load_keys)
            (WEFT_LANE(own), keys + first, row * 32 * EACH + lane % 32, 32, count, order);
            WEFT_UNROLL for (int k = 0; k < EACH; ++k) {
                weft_atomic_add(&tables->next[row][DIGIT(WEFT_LANE(own)[k], rule)], 1);
            }
        }
        weft_barrier();
        WEFT_LANE_VAR(uint32_t, digit_count);
        WEFT_LANE_VAR(uint32_t, digit_start);
        place_digits(WEFT_HERE, tables, chain, tile, digit_count, digit_start);
        weft_barrier();
        WEFT_LANES(lane) {
            if (lane % 32 < WEFT_SUBGROUP)
                SORTING(stage_row)
            (tables, lane / 32, WEFT_LANE(own), keys + first, VALUE_SIZE ? values + first : values,
             count, order, rule);
        }
        WEFT_LANES(digit) {
            const uint64_t start =
                chain.posts ? look_back(chain, tile, digit) : WEFT_LANE(digit_start);
            post_count(chain, tile, digit, RUNNING_COUNT, start + WEFT_LANE(digit_count));
            tables->offsets[digit] = (int64_t)start - WEFT_LANE(digit_start);
        }
        weft_barrier();
        WEFT_LANES(lane)
            SORTING(write_runs)(tables, lane, new_keys, new_values, count, order, rule);
    }
}
#undef EACH

#if WEFT_HOST
/* `state` is zeros: a ticket counter and digit totals for each pass, and then the tiles' posts. */
static weft_status SORTING(tile_passes)(const weft_sort_job *job, int tile_size, uint64_t *state) {
    weft_queue *queue = job->queue;
    const int passes = job->order.passes;
    const int64_t tiles = stretch_count(job->n, tile_size);
    uint64_t *totals = state ? state + RADIX : NULL;
    if (state) {
        const int span = tile_size * (int)weft_min(stretch_count(tiles, 2048), 64);
        const weft_domain counters =
            weft_teams(stretch_count(job->n, span), LANES, sizeof(KEY) * RADIX * sizeof(uint32_t));
        WEFT_TRY(
            SORTING(count_digits)(queue, counters, job->keys[0], job->n, span, totals, job->order));
        WEFT_TRY(weft_exclusive_scan(queue, WEFT_UINT64, totals, totals, passes * RADIX));
    }
    const weft_domain movers =
        weft_teams(tiles, LANES, sizeof(tile_tables) + tile_size * (sizeof(KEY) + VALUE_SIZE));
    for (int pass = 0; pass < passes; ++pass) {
        tile_chain chain = {.n = job->n, .pass = pass};
        if (state) {
            chain.tickets = state + pass;
            chain.starts = totals + pass * RADIX;
            chain.posts = totals + passes * RADIX;
        }
        const int from = pass % 2;
        WEFT_TRY(SORTING(move_tiles)(queue, movers, job->keys[from], job->values[from],
                                     job->keys[!from], job->values[!from], chain, job->order,
                                     rule_for_pass(job->order, pass)));
    }
    return WEFT_OK;
}

static weft_status SORTING(sort_by_tiles)(const weft_sort_job *job) {
    const int tile_size =
        LANES * KEYS_EACH(device_of(job->queue)->subgroup_size, sizeof(KEY) + VALUE_SIZE);
    const int64_t tiles = stretch_count(job->n, tile_size);
    uint64_t *state = NULL;
    weft_status status =
        tiles > 1 ? weft_new_zeroed(job->queue, &state, (1 + job->order.passes + tiles) * RADIX)
                  : WEFT_OK;
    if (!status)
        status = SORTING(tile_passes)(job, tile_size, state);
    weft_free(job->queue, state);
    return status;
}
#endif
