/* The radix sort on a CPU. In each pass every thread counts the digits of a chunk; a scan of the
 * counts, by digit and then by chunk, says where each chunk's keys go. */
#include "algorithms/sort/radix.h"
WEFT_MODULE(chunk_sort)
WEFT_FORWARD(KEY, VALUE_SIZE)

/* Only floating keys pay for folding. Compilers make a loop of each case. */
WEFT_INLINE uint32_t SORTING(digit_of)(KEY key, key_order order, digit_rule rule, bool folds) {
    return DIGIT(folds ? FOLDED(key, order) : key, rule);
}

WEFT_INLINE void SORTING(count_keys)(const KEY *keys, int64_t count, uint64_t *counts,
                                     int64_t stride, key_order order, digit_rule rule, bool folds) {
    /* Two tables, so that a run of equal digits does not wait on one counter. */
    uint64_t tables[2][RADIX] = {{0}};
    int64_t i = 0;
    for (; i + 8 <= count; i += 8) {
        WEFT_UNROLL for (int k = 0; k < 8; ++k) {
            ++tables[k % 2][SORTING(digit_of)(keys[i + k], order, rule, folds)];
        }
    }
    for (; i < count; ++i)
        ++tables[0][SORTING(digit_of)(keys[i], order, rule, folds)];
    for (int digit = 0; digit < RADIX; ++digit)
        counts[digit * stride] = tables[0][digit] + tables[1][digit];
}

WEFT_KERNEL(SORTING(count_chunks), (const KEY *, keys), (int64_t, n), (int64_t, chunks),
            (uint64_t *, counts), (key_order, order), (int, pass)) {
    const digit_rule rule = rule_for_pass(order, pass);
    WEFT_FOR(chunk) {
        const int64_t first = n * chunk / chunks, count = n * (chunk + 1) / chunks - first;
        if (order.fold)
            SORTING(count_keys)(keys + first, count, counts + chunk, chunks, order, rule, true);
        else
            SORTING(count_keys)(keys + first, count, counts + chunk, chunks, order, rule, false);
    }
}

WEFT_KERNEL(SORTING(move_chunks), (const KEY *, keys), (const VALUE *, values), (KEY *, new_keys),
            (VALUE *, new_values), (int64_t, n), (int64_t, chunks), (const uint64_t *, starts),
            (key_order, order), (int, pass)) {
    const digit_rule rule = rule_for_pass(order, pass);
    WEFT_FOR(chunk) {
        uint64_t next[RADIX];
        for (int digit = 0; digit < RADIX; ++digit)
            next[digit] = starts[digit * chunks + chunk];
        for (int64_t i = n * chunk / chunks, end = n * (chunk + 1) / chunks; i < end; ++i) {
            const KEY key = keys[i];
            const uint64_t to = next[SORTING(digit_of)(key, order, rule, order.fold)]++;
            new_keys[to] = key;
            if (VALUE_SIZE)
                new_values[to] = values[i];
        }
    }
}

#if WEFT_HOST
static weft_status SORTING(chunk_passes)(const weft_sort_job *job, int64_t chunks,
                                         uint64_t *counts) {
    const weft_domain domain = weft_with_cost(weft_range(chunks), (double)job->n / chunks);
    for (int pass = 0; pass < job->order.passes; ++pass) {
        const int from = pass % 2;
        WEFT_TRY(SORTING(count_chunks)(job->queue, domain, job->keys[from], job->n, chunks, counts,
                                       job->order, pass));
        WEFT_TRY(weft_exclusive_scan(job->queue, WEFT_UINT64, counts, counts, RADIX * chunks));
        WEFT_TRY(SORTING(move_chunks)(job->queue, domain, job->keys[from], job->values[from],
                                      job->keys[!from], job->values[!from], job->n, chunks, counts,
                                      job->order, pass));
    }
    return WEFT_OK;
}

static weft_status SORTING(sort_by_chunks)(const weft_sort_job *job) {
    enum { LEAST_CHUNK = 16384 };
    const int64_t chunks =
        weft_min(stretch_count(job->n, LEAST_CHUNK), device_of(job->queue)->compute_units);
    uint64_t *counts;
    WEFT_TRY(weft_new(job->queue, &counts, RADIX * chunks));
    const weft_status status = SORTING(chunk_passes)(job, chunks, counts);
    weft_free(job->queue, counts);
    return status;
}
#endif
