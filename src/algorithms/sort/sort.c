/* Stable sorting, by radix from the lowest digit up. */
#include "algorithms/sort/sort.h"

static key_order order_of(weft_type type, int bits) {
    const uint64_t sign = (uint64_t)1 << (8 * type_size(type) - 1),
                   mask = UINT64_MAX >> (64 - bits);
    return (key_order){.fold = is_real(type) ? sign - 1 : 0,
                       .flip = is_unsigned(type) ? 0 : sign & mask,
                       .mask = mask,
                       .passes = (int)stretch_count(bits, DIGIT_BITS)};
}

static weft_status run_passes(const weft_sort_job *job) {
    WEFT_TRY(device_of(job->queue)->wide ? weft_sort_tiles(job) : weft_sort_chunks(job));
    if (job->order.passes % 2 == 0)
        return WEFT_OK;
    if (job->value_size)
        WEFT_TRY(weft_gather_elements(job->queue, job->values[0], job->values[1], job->value_size,
                                      NULL, 0, job->n));
    return weft_gather_elements(job->queue, job->keys[0], job->keys[1], job->key_size, NULL, 0,
                                job->n);
}

/* For values that are one aligned word of 4 or 8 bytes, or absent. */
static weft_status sort_pairs(weft_sort_job job, void *values, int value_size) {
    job.values[0] = values;
    job.value_size = value_size;
    weft_status status =
        weft_alloc(job.queue, WEFT_MEMORY_DEVICE, job.n, job.key_size, &job.keys[1]);
    if (!status && value_size)
        status = weft_alloc(job.queue, WEFT_MEMORY_DEVICE, job.n, value_size, &job.values[1]);
    if (!status)
        status = run_passes(&job);
    weft_free(job.queue, job.keys[1]);
    weft_free(job.queue, job.values[1]);
    return status;
}

/* Other values stay put while their indices are sorted, and then move once. */
static weft_status sort_through_indices(weft_sort_job job, void *values, size_t value_size) {
    const weft_type index_type = job.n > UINT32_MAX ? WEFT_UINT64 : WEFT_UINT32;
    const int index_size = type_size(index_type);
    void *indices, *unsorted = NULL;
    weft_status status = weft_alloc(job.queue, WEFT_MEMORY_DEVICE, job.n, index_size, &indices);
    if (!status)
        status = weft_alloc(job.queue, WEFT_MEMORY_DEVICE, job.n, value_size, &unsorted);
    if (!status)
        status = weft_iota(job.queue, index_type, indices, job.n, 0);
    if (!status)
        status = weft_gather_elements(job.queue, unsorted, values, value_size, NULL, 0, job.n);
    if (!status)
        status = sort_pairs(job, indices, index_size);
    if (!status)
        status = weft_gather_elements(job.queue, values, unsorted, value_size, indices, index_size,
                                      job.n);
    weft_free(job.queue, indices);
    weft_free(job.queue, unsorted);
    return status;
}

static weft_status sort(weft_call call, weft_type type, void *keys, void *values, size_t value_size,
                        int64_t n, int bits) {
    const int key_size = type_size(type);
    WEFT_TRY(weft_check_numbers(call, "keys", &keys, type, n));
    if (bits < 0 || bits > 8 * key_size)
        return weft_refuse(call, "keys of %d bytes cannot have %d bits", key_size, bits);
    if (value_size) {
        WEFT_TRY(weft_check_elements(call, "values", &values, value_size, n));
        WEFT_TRY(weft_check_apart(call, "'keys' and 'values'", keys, n * key_size, values,
                                  n * value_size));
    }
    if (n < 2 || !bits)
        return WEFT_OK;
    const weft_sort_job job = {.queue = call.queue,
                               .keys = {keys},
                               .key_size = key_size,
                               .n = n,
                               .order = order_of(type, bits)};
    if (!value_size)
        return sort_pairs(job, NULL, 0);
    if (value_size >= 4 && value_size == (size_t)word_size(value_size, values, NULL))
        return sort_pairs(job, values, (int)value_size);
    return sort_through_indices(job, values, value_size);
}

weft_status weft_sort(weft_queue *queue, weft_type type, void *keys, int64_t n) {
    return sort((weft_call){__func__, queue}, type, keys, NULL, 0, n, 8 * type_size(type));
}

weft_status weft_sort_by_key(weft_queue *queue, weft_type key_type, void *keys, void *values,
                             size_t value_size, int64_t n) {
    return sort((weft_call){__func__, queue}, key_type, keys, values, value_size, n,
                8 * type_size(key_type));
}

weft_status weft_sort_by_key_bits(weft_queue *queue, weft_type key_type, void *keys, void *values,
                                  size_t value_size, int64_t n, int key_bits) {
    const weft_call call = {__func__, queue};
    WEFT_TRY(weft_check_type(call, key_type, INTEGER_TYPE));
    return sort(call, key_type, keys, values, value_size, n, key_bits);
}
