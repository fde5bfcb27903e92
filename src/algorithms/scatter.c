/* Scatter-add that repeats bit for bit. */
#include "algorithms/front.h"
#include "support/array.h"

#include <stdlib.h>

#include "algorithms/scatter_plan_kernels.h"

#define TEMPLATE "algorithms/scatter_kernels.h"
#include "algorithms/each_sum_type.h"

/* Target t has the entries from offsets[t] up to offsets[t + 1]. */
struct weft_scatter {
    weft_queue *queue;
    int64_t sources, targets, entry_count;
    weft_type index_type; /* of the two arrays */
    char *offsets, *entries;
};

static weft_status plan(weft_scatter *scatter, weft_type given_type, const void *add_to,
                        const void *subtract_from, char *keys) {
    weft_queue *queue = scatter->queue;
    const int size = type_size(scatter->index_type);
    WEFT_TRY(weft_new(queue, &scatter->entries, scatter->entry_count * size));
    WEFT_TRY(weft_new(queue, &scatter->offsets, (scatter->targets + 1) * size));
    WEFT_TRY(list_entries(queue, weft_range(scatter->sources), add_to, subtract_from,
                          type_size(given_type), !is_unsigned(given_type), scatter->targets, keys,
                          scatter->entries, size));
    WEFT_TRY(weft_sort_by_key_bits(queue, scatter->index_type, keys, scatter->entries, size,
                                   scatter->entry_count,
                                   64 - __builtin_clzll(scatter->targets | 1)));
    return find_offsets(queue, weft_with_cost(weft_range(scatter->targets + 1), 32), keys,
                        scatter->entry_count, scatter->offsets, size);
}

weft_status weft_scatter_create(weft_queue *queue, weft_type index_type, const void *add_to,
                                const void *subtract_from, int64_t n, int64_t targets,
                                weft_scatter **scatter) {
    const weft_call call = {__func__, queue};
    if (!scatter)
        return weft_refuse(call, "%s is NULL", "the place for the plan");
    *scatter = NULL;
    WEFT_TRY(weft_check_type(call, index_type, INTEGER_TYPE));
    WEFT_TRY(weft_check_numbers(call, "add_to", &add_to, index_type, n));
    if (subtract_from)
        WEFT_TRY(weft_check_numbers(call, "subtract_from", &subtract_from, index_type, n));
    if (targets < 0 || targets > (int64_t)1 << 56)
        return weft_refuse(call, "there cannot be %" PRId64 " targets", targets);

    weft_scatter *made = malloc(sizeof *made);
    if (!made)
        return weft_no_host_memory();
    const bool narrow = type_size(index_type) == 4 && n <= INT32_MAX && targets <= UINT32_MAX;
    *made = (weft_scatter){.queue = queue,
                           .sources = n,
                           .targets = targets,
                           .entry_count = subtract_from ? 2 * n : n,
                           .index_type = narrow ? WEFT_UINT32 : WEFT_UINT64};
    char *keys;
    weft_status status = weft_new(queue, &keys, made->entry_count * type_size(made->index_type));
    if (!status)
        status = plan(made, index_type, add_to, subtract_from, keys);
    weft_free(queue, keys);
    if (status)
        weft_scatter_destroy(made);
    else
        *scatter = made;
    return status;
}

weft_status weft_scatter_add(const weft_scatter *scatter, weft_type type, const void *values,
                             void *out, int components) {
    const weft_call call = {__func__, scatter ? scatter->queue : NULL};
    if (!scatter)
        return weft_refuse(call, "%s is NULL", "the plan");
    int64_t value_count, out_count;
    if (components < 1 || __builtin_mul_overflow(scatter->sources, components, &value_count) ||
        __builtin_mul_overflow(scatter->targets, components, &out_count))
        return weft_refuse(call, "there cannot be %d components", components);
    WEFT_TRY(weft_check_numbers(call, "values", &values, type, value_count));
    WEFT_TRY(weft_check_numbers(call, "out", &out, type, out_count));
    WEFT_TRY(weft_check_apart(call, "'values' and 'out'", values, value_count * type_size(type),
                              out, out_count * type_size(type)));
    if (!value_count || !out_count)
        return WEFT_OK;
    const double cost = 1 + (double)scatter->entry_count / (double)scatter->targets;
    const int size = type_size(scatter->index_type);
    if (components == 1)
        return BY_SUM_TYPE(type, scatter_scalars, call.queue,
                           weft_with_cost(weft_range(scatter->targets), cost), scatter->offsets,
                           scatter->entries, size, values, out);
    return BY_SUM_TYPE(type, scatter_vectors, call.queue,
                       weft_with_cost(weft_range2(scatter->targets, components), cost),
                       scatter->offsets, scatter->entries, size, values, out, components);
}

void weft_scatter_destroy(weft_scatter *scatter) {
    if (!scatter)
        return;
    weft_free(scatter->queue, scatter->offsets);
    weft_free(scatter->queue, scatter->entries);
    free(scatter);
}
