/* Prefix sums. */
#include "algorithms/front.h"

#define TEMPLATE "algorithms/scan/chunk_kernels.h"
#include "algorithms/each_sum_type.h"
#undef TEMPLATE
#define TEMPLATE "algorithms/scan/tile_kernels.h"
#include "algorithms/each_sum_type.h"

static weft_status scan(weft_call call, weft_type type, const void *in, void *out, int64_t n,
                        bool inclusive) {
    WEFT_TRY(weft_check_numbers(call, "in", &in, type, n));
    WEFT_TRY(weft_check_numbers(call, "out", &out, type, n));
    if (!n)
        return WEFT_OK;
    const size_t bytes = n * type_size(type);
    if (in != out)
        WEFT_TRY(weft_check_apart(call, "'in' and 'out' differ but", in, bytes, out, bytes));
    return device_of(call.queue)->wide
               ? BY_SUM_TYPE(type, scan_by_tiles, call.queue, in, out, n, inclusive)
               : BY_SUM_TYPE(type, scan_by_chunks, call.queue, in, out, n, inclusive);
}

weft_status weft_exclusive_scan(weft_queue *queue, weft_type type, const void *in, void *out,
                                int64_t n) {
    return scan((weft_call){__func__, queue}, type, in, out, n, false);
}

weft_status weft_inclusive_scan(weft_queue *queue, weft_type type, const void *in, void *out,
                                int64_t n) {
    return scan((weft_call){__func__, queue}, type, in, out, n, true);
}
