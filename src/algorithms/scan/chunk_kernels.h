/* The scan on a CPU: sum each chunk, scan the sums, then scan each chunk from its start. No thread
 * waits for another within a launch, which would be ruinous on shared cores. */
#include "algorithms/instance.h"
WEFT_MODULE(chunk_scan)
WEFT_FORWARD(ELEMENT)

enum { TYPED(CHUNK) = 16384 };

/* Of whole chunks: the last one's sum is never needed. */
WEFT_KERNEL(TYPED(sum_chunks), (const ELEMENT *, in), (ELEMENT *, sums)) {
    WEFT_FOR(chunk) {
        ELEMENT parts[32] = {0}, sum = 0;
        for (int i = 0; i < TYPED(CHUNK); i += 32)
            for (int p = 0; p < 32; ++p)
                parts[p] += in[chunk * TYPED(CHUNK) + i + p];
        for (int p = 0; p < 32; ++p)
            sum += parts[p];
        sums[chunk] = sum;
    }
}

/* Four elements at a time, so that only one addition in four waits for the one before. */
WEFT_INLINE void TYPED(scan_chunk)(const ELEMENT *in, ELEMENT *out, int64_t count, ELEMENT start,
                                   bool inclusive) {
    ELEMENT sum = 0;
    int64_t i = 0;
    for (; i + 4 <= count; i += 4) {
        const ELEMENT base = start + sum, one = in[i], two = one + in[i + 1];
        const ELEMENT three = two + in[i + 2], four = three + in[i + 3];
        out[i] = inclusive ? base + one : base;
        out[i + 1] = base + (inclusive ? two : one);
        out[i + 2] = base + (inclusive ? three : two);
        out[i + 3] = base + (inclusive ? four : three);
        sum += four;
    }
    for (; i < count; ++i) {
        const ELEMENT before = sum;
        sum += in[i];
        out[i] = start + (inclusive ? sum : before);
    }
}

/* sums[c] is the sum up to the end of chunk c. */
WEFT_KERNEL(TYPED(scan_chunks), (const ELEMENT *, in), (ELEMENT *, out), (int64_t, n),
            (const ELEMENT *, sums), (int, inclusive)) {
    WEFT_FOR(chunk) {
        const int64_t first = chunk * TYPED(CHUNK);
        const int count = stretch_size(n, TYPED(CHUNK), chunk);
        const ELEMENT start = chunk ? sums[chunk - 1] : 0;
        if (inclusive)
            TYPED(scan_chunk)(in + first, out + first, count, start, true);
        else
            TYPED(scan_chunk)(in + first, out + first, count, start, false);
    }
}

#if WEFT_HOST
static weft_status TYPED(scan_by_chunks)(weft_queue *queue, const ELEMENT *in, ELEMENT *out,
                                         int64_t n, bool inclusive) {
    const int64_t chunks = stretch_count(n, TYPED(CHUNK));
    ELEMENT *sums = NULL;
    weft_status status = WEFT_OK;
    if (chunks > 1) {
        WEFT_TRY(weft_new(queue, &sums, chunks - 1));
        status = TYPED(sum_chunks)(queue, weft_with_cost(weft_range(chunks - 1), TYPED(CHUNK)), in,
                                   sums);
        if (!status)
            status = TYPED(scan_by_chunks)(queue, sums, sums, chunks - 1, true);
    }
    if (!status)
        status = TYPED(scan_chunks)(queue, weft_with_cost(weft_range(chunks), TYPED(CHUNK)), in,
                                    out, n, sums, inclusive);
    weft_free(queue, sums);
    return status;
}
#endif
