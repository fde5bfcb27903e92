/* What takes one loop over an array of numbers: reductions and counting up. */
#include "algorithms/front.h"

#define TEMPLATE "algorithms/sums_kernels.h"
#include "algorithms/each_sum_type.h"
#undef TEMPLATE
#define TEMPLATE "algorithms/extremes_kernels.h"
#include "algorithms/each_type.h"

weft_status weft_iota(weft_queue *queue, weft_type type, void *array, int64_t n, int64_t first) {
    WEFT_TRY(weft_check_numbers((weft_call){__func__, queue}, "array", &array, type, n));
    return BY_SUM_TYPE(type, iota, queue, weft_range(n), array, first);
}

static weft_status check_reduction(weft_call call, weft_type type, const void **array, int64_t n,
                                   const void *result) {
    WEFT_TRY(weft_check_numbers(call, "array", array, type, n));
    return result ? WEFT_OK : weft_refuse(call, "'%s' is NULL", "result");
}

weft_status weft_array_sum(weft_queue *queue, weft_type type, const void *array, int64_t n,
                           void *result) {
    WEFT_TRY(check_reduction((weft_call){__func__, queue}, type, &array, n, result));
    return BY_SUM_TYPE(type, array_sum, queue, weft_range(n), array, result);
}

weft_status weft_array_min(weft_queue *queue, weft_type type, const void *array, int64_t n,
                           void *result) {
    WEFT_TRY(check_reduction((weft_call){__func__, queue}, type, &array, n, result));
    return BY_TYPE(type, array_min, queue, weft_range(n), array, result);
}

weft_status weft_array_max(weft_queue *queue, weft_type type, const void *array, int64_t n,
                           void *result) {
    WEFT_TRY(check_reduction((weft_call){__func__, queue}, type, &array, n, result));
    return BY_TYPE(type, array_max, queue, weft_range(n), array, result);
}
