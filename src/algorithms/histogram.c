/* Histograms over integer bins and even real ones. */
#include "algorithms/front.h"

WEFT_EMBED("algorithms/histogram.h")
#define TEMPLATE "algorithms/histogram_kernels.h"
#include "algorithms/each_type.h"

/* The values for each team: enough to outweigh its bins, and within what its counters hold. */
static int span_for(const weft_device_info *device, int64_t n, int64_t bins) {
    const int64_t share = stretch_count(n, device->compute_units * (device->wide ? 16 : 1));
    const int64_t span = weft_max(share, weft_max(2 * bins, 8192));
    return (int)weft_min(stretch_count(span, LANES) * LANES, 1 << 30);
}

static weft_status histogram(weft_call call, weft_type type, const void *values, int64_t n,
                             int64_t *counts, binning rule) {
    WEFT_TRY(weft_check_numbers(call, "values", &values, type, n));
    if (rule.bins < 1)
        return weft_refuse(call, "there cannot be %" PRId64 " bins", rule.bins);
    WEFT_TRY(weft_check_numbers(call, "counts", &counts, WEFT_INT64, rule.bins));
    WEFT_TRY(weft_check_apart(call, "'values' and 'counts'", values, n * type_size(type), counts,
                              rule.bins * sizeof *counts));
    const weft_device_info *device = device_of(call.queue);
    const size_t scratch = (rule.bins + 1) * sizeof(uint32_t);
    const bool in_scratch = n && scratch <= device->max_scratch_bytes;
    const int span = span_for(device, n, rule.bins), lanes = device->wide ? LANES : 1;
    if (!in_scratch || n > span) /* a single team sets the counts */
        WEFT_TRY(weft_fill_typed(call.queue, counts, 0, rule.bins));
    if (!in_scratch)
        return BY_TYPE(type, count_in_place, call.queue, weft_range(n), values, counts, rule);
    const weft_domain teams = weft_teams(stretch_count(n, span), lanes, scratch);
    return BY_TYPE(type, count_in_scratch, call.queue, weft_with_cost(teams, (double)span / lanes),
                   values, n, span, counts, rule);
}

weft_status weft_histogram(weft_queue *queue, weft_type type, const void *values, int64_t n,
                           int64_t *counts, int64_t bins) {
    const weft_call call = {__func__, queue};
    WEFT_TRY(weft_check_type(call, type, INTEGER_TYPE));
    return histogram(call, type, values, n, counts, (binning){.bins = bins});
}

weft_status weft_histogram_even(weft_queue *queue, weft_type type, const void *values, int64_t n,
                                double low, double high, int64_t *counts, int64_t bins) {
    const weft_call call = {__func__, queue};
    if (!(low < high) || !isfinite((high - low) * (double)bins))
        return weft_refuse(call, "the range from %g to %g is empty or too wide", low, high);
    return histogram(call, type, values, n, counts, (binning){bins, true, low, high});
}
