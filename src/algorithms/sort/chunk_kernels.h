/* The radix sort on a CPU. In each pass every thread counts the digits of a chunk; a scan of the
 * counts, by digit and then by chunk, says where each chunk's keys go. */
#include "algorithms/sort/radix.h"
WEFT_MODULE(chunk_sort)
WEFT_FORWARD(KEY, VALUE_SIZE)

WEFT_KERNEL(SORTING(count_chunks), (const KEY *, keys), (int64_t, n), (int64_t, chunks),
            (uint64_t *, counts), (key_order, order), (int, pass)) {
    const digit_rule rule = rule_for_pass(order, pass);
    WEFT_FOR(chunk) {
        /* Two tables, so that a run of equal digits does not wait on one counter. */
        uint64_t even[RADIX] = {0}, odd[RADIX] = {0};
        const int64_t end = n * (chunk + 1) / chunks;
        int64_t i = n * chunk / chunks;
        for (; i + 1 < end; i += 2) {
            ++even[DIGIT(FOLDED(keys[i], order), rule)];
            ++odd[DIGIT(FOLDED(keys[i + 1], order), rule)];
        }
        if (i < end)
            ++even[DIGIT(FOLDED(keys[i], order), rule)];
        for (int digit = 0; digit < RADIX; ++digit)
            counts[digit * chunks + chunk] = even[digit] + odd[digit];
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
            const uint64_t to = next[DIGIT(FOLDED(key, order), rule)]++;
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
