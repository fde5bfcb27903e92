/* Keeping the largest weights of each row, scaled to a given sum. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/classical/weights.h"
WEFT_MODULE(classical_truncate)

enum { BATCH = 4 }; /* the weights that one pass over a row ranks */

typedef struct {
    weft_csr from, to;
    const int32_t *row_places, *column_places; /* the second may be NULL */
    const double *sums;
    float *totals;
    value_type type;
    int32_t most;
} truncation_job;

WEFT_INLINE int32_t column_for(truncation_job job, int64_t k) {
    return job.column_places ? job.column_places[job.from.columns[k]] : job.from.columns[k];
}

WEFT_INLINE bool is_coarse_row(truncation_job job, int64_t row) {
    return job.row_places[row] != FINE;
}

/* Distinct within a row, and 0 if the entry does not count. A hash orders equal weights, so that a
 * grid gets no preferred direction. */
WEFT_INLINE uint64_t merit_of(truncation_job job, int64_t row, int64_t k) {
    const int32_t column = column_for(job, k);
    const uint32_t bits = weft_bit_cast(uint32_t, weights_of(job.from)[k]) + 1;
    const uint32_t hash = ((uint32_t)column ^ (uint32_t)row) * 0x9E3779B1U;
    return column == FINE ? 0 : (uint64_t)bits << 32 | hash;
}

/* The merit of the last entry that the row keeps. */
WEFT_INLINE uint64_t least_kept(truncation_job job, int64_t row) {
    uint64_t bound = UINT64_MAX;
    for (int32_t left = job.most; left > 0 && bound; left -= BATCH) {
        uint64_t best[BATCH] = {0};
        FOR_WEIGHTS(job.from, row, k) {
            uint64_t merit = merit_of(job, row, k);
            merit = merit < bound ? merit : 0;
            WEFT_UNROLL for (int i = 0; i < BATCH; ++i) {
                const uint64_t lesser = weft_min(best[i], merit);
                best[i] = weft_max(best[i], merit);
                merit = lesser;
            }
        }
        WEFT_UNROLL for (int i = 0; i < BATCH; ++i) bound = i < left ? best[i] : bound;
    }
    return weft_max(bound, 1);
}

WEFT_KERNEL(count_kept_weights, (truncation_job, job)) {
    WEFT_FOR(row) {
        const bool coarse = is_coarse_row(job, row);
        int64_t count = coarse ? 1 : job.column_places ? 0 : weights_in_row(job.from, row);
        float total = 0;
        if (!coarse && job.column_places)
            FOR_WEIGHTS(job.from, row, k) {
                const bool counts = column_for(job, k) != FINE;
                count += counts;
                total += (float)counts * weights_of(job.from)[k];
            }
        new_offsets(job.to)[row] = weft_min(count, job.most);
        if (job.totals)
            job.totals[row] = coarse ? FLT_MAX : total;
    }
}

/* The new columns first hold the kept entries' places in the old row. */
WEFT_INLINE void keep_row(truncation_job job, int64_t row) {
    const int64_t from = new_offsets(job.from)[row], begin = new_offsets(job.to)[row];
    const int64_t end = new_offsets(job.to)[row + 1];
    const bool drops = end - begin == job.most && weights_in_row(job.from, row) > job.most;
    const uint64_t least = drops ? least_kept(job, row) : 1;
    double kept = 0;
    for (int64_t k = from, next = begin; next < end; ++k) {
        const bool keeps = merit_of(job, row, k) >= least;
        new_columns(job.to)[next] = (int32_t)(k - from);
        kept += (float)keeps * weights_of(job.from)[k];
        next += keeps;
    }
    const double scale = (job.sums ? job.sums[row] : 1) / weft_max(kept, FLT_MIN);
    for (int64_t next = begin; next < end; ++next) {
        const int64_t k = from + job.to.columns[next];
        new_columns(job.to)[next] = column_for(job, k);
        store_value(job.type, job.to.values, next,
                    weft_complex(scale * weights_of(job.from)[k], 0));
    }
}

WEFT_KERNEL(list_kept_weights, (truncation_job, job)) {
    WEFT_FOR(row)
        if (is_coarse_row(job, row)) {
            const int64_t k = new_offsets(job.to)[row];
            new_columns(job.to)[k] = job.row_places[row];
            store_value(job.type, job.to.values, k, weft_complex(1, 0));
        } else
            keep_row(job, row);
}
WEFT_END_MODULE

#include "solvers/multigrid/classical/steps.h"

weft_status weft_truncate_rows(weft_queue *queue, const weft_csr *weights,
                               const weft_truncation *how, weft_csr *kept) {
    WEFT_TRY(weft_start_csr(queue, weights->rows, how->split->count, kept));
    const int32_t *places = how->split->places;
    truncation_job job = {*weights,
                          *kept,
                          places,
                          how->to_coarse ? places : NULL,
                          how->sums,
                          how->totals,
                          VALUE_TYPE(how->scalar),
                          how->most};
    WEFT_TRY(count_kept_weights(queue, weft_over_rows(weights), job));
    WEFT_TRY(weft_sum_lengths(queue, how->scalar, kept));
    job.to = *kept;
    return list_kept_weights(queue, weft_over_rows(weights), job);
}

weft_status weft_coarse_neighbours(weft_queue *queue, const weft_csr *couplings,
                                   const weft_split *split, float *totals, weft_csr *neighbours) {
    const weft_truncation how = {MOST_THROUGH_NEIGHBOUR, split, true, NULL, totals, WEFT_F32};
    return weft_truncate_rows(queue, couplings, &how, neighbours);
}
