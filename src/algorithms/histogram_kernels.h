/* Histograms. Each team counts `span` values in scratch and adds its counts to the result. Bins
 * too many for that are counted in place. */
#include "algorithms/histogram.h"
WEFT_MODULE(histogram)
WEFT_FORWARD(ELEMENT)

WEFT_INLINE int64_t TYPED(bin_of)(binning rule, ELEMENT value) {
    return rule.even ? even_bin(rule, (double)value) : integer_bin(rule, (uint64_t)value);
}

WEFT_KERNEL(TYPED(count_in_place), (const ELEMENT *, values), (int64_t *, counts),
            (binning, rule)) {
    WEFT_FOR(i) {
        const int64_t bin = TYPED(bin_of)(rule, values[i]);
        if (bin < rule.bins)
            weft_atomic_add(&counts[bin], 1);
    }
}

/* A lane on its own needs no atomics, and finds even bins in batches that a CPU vectorises. */
WEFT_INLINE void TYPED(count_alone)(const ELEMENT *values, int count, uint32_t *own, binning rule) {
    enum { BATCH = 64 };
    int i = 0;
    for (; !rule.even && i + 8 <= count; i += 8) {
        WEFT_UNROLL for (int b = 0; b < 8; ++b) {
            if ((uint64_t)values[i + b] < (uint64_t)rule.bins)
                ++own[(uint64_t)values[i + b]];
        }
    }
    for (; i + BATCH <= count; i += BATCH) {
        uint32_t bins[BATCH];
        for (int b = 0; b < BATCH; ++b)
            bins[b] = (uint32_t)TYPED(bin_of)(rule, values[i + b]);
        WEFT_UNROLL for (int b = 0; b < BATCH; ++b) {
            ++own[bins[b]];
        }
    }
    for (; i < count; ++i)
        ++own[TYPED(bin_of)(rule, values[i])];
}

WEFT_INLINE void TYPED(count_together)(const ELEMENT *values, int count, uint32_t *own,
                                       binning rule, int lane) {
    enum { BATCH = 8 }; /* loads in flight */
    for (int first = lane; first < count; first += BATCH * LANES) {
        ELEMENT batch[BATCH];
        WEFT_UNROLL for (int b = 0; b < BATCH; ++b) {
            batch[b] = first + b * LANES < count ? values[first + b * LANES] : 0;
        }
        WEFT_UNROLL for (int b = 0; b < BATCH; ++b) {
            if (first + b * LANES < count)
                weft_atomic_add(&own[TYPED(bin_of)(rule, batch[b])], 1);
        }
    }
}

/* For teams of 1 or LANES lanes. */
WEFT_KERNEL(TYPED(count_in_scratch), (const ELEMENT *, values), (int64_t, n), (int, span),
            (int64_t *, counts), (binning, rule)) {
    WEFT_TEAMS(team) {
        uint32_t *own = weft_scratch(uint32_t, 0);
        const int lanes = weft_team_size(), count = stretch_size(n, span, team);
        WEFT_LANES(lane)
            for (int bin = lane; bin <= rule.bins; bin += lanes)
                own[bin] = 0;
        weft_barrier();
        WEFT_LANES(lane) {
            if (lanes == 1)
                TYPED(count_alone)(values + team * span, count, own, rule);
            else
                TYPED(count_together)(values + team * span, count, own, rule, lane);
        }
        weft_barrier();
        WEFT_LANES(lane)
            for (int bin = lane; bin < rule.bins; bin += lanes) {
                if (n <= span)
                    counts[bin] = own[bin];
                else if (own[bin])
                    weft_atomic_add(&counts[bin], own[bin]);
            }
    }
}
