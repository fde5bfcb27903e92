/* Fill, scan and sort in chunks that one item each works through. */
#include <weft/kernel.h>
WEFT_MODULE(basics)

enum { CHUNK = 1024 };

typedef struct {
    uint8_t bytes[64];
} piece;

WEFT_KERNEL(fill_pieces, (uint8_t *, array), (int64_t, size), (piece, value), (int, count)) {
    WEFT_FOR(i)
        for (int b = 0; b < count; ++b)
            array[i * size + b] = value.bytes[b];
}

#define SCAN_KERNELS(T)                                                                 \
    WEFT_KERNEL(sum_##T, (const T *, in), (T *, sums), (int64_t, n)) {                  \
        WEFT_FOR(c) {                                                                   \
            T sum = 0;                                                                  \
            for (int64_t i = c * CHUNK; i < weft_min(n, (c + 1) * CHUNK); ++i)          \
                sum += in[i];                                                           \
            sums[c] = sum;                                                              \
        }                                                                               \
    }                                                                                   \
    WEFT_KERNEL(scan_##T, (const T *, in), (T *, out), (const T *, sums), (int64_t, n), \
                (int, inclusive)) {                                                     \
        WEFT_FOR(c) {                                                                   \
            T sum = c ? sums[c] : 0;                                                    \
            for (int64_t i = c * CHUNK; i < weft_min(n, (c + 1) * CHUNK); ++i) {        \
                const T before = sum;                                                   \
                sum += in[i];                                                           \
                out[i] = inclusive ? sum : before;                                      \
            }                                                                           \
        }                                                                               \
    }
SCAN_KERNELS(uint32_t)
SCAN_KERNELS(uint64_t)
SCAN_KERNELS(float)
SCAN_KERNELS(double)

typedef struct {
    int key_size, shift;
    uint64_t flip, flip_if_negative;
    int64_t n, chunks, value_size;
} radix_pass;

WEFT_INLINE int digit_of(const void *keys, int64_t i, radix_pass pass) {
    const uint64_t key =
        pass.key_size == 4 ? ((const uint32_t *)keys)[i] : ((const uint64_t *)keys)[i];
    const bool negative = key >> (8 * pass.key_size - 1);
    return (int)((key ^ (negative ? pass.flip_if_negative : pass.flip)) >> pass.shift) & 255;
}

WEFT_KERNEL(count_digits, (const char *, keys), (uint64_t *, counts), (radix_pass, pass)) {
    WEFT_FOR(c)
        for (int64_t i = c * CHUNK; i < weft_min(pass.n, (c + 1) * CHUNK); ++i)
            ++counts[digit_of(keys, i, pass) * pass.chunks + c];
}

WEFT_KERNEL(move_keys, (const char *, keys), (char *, new_keys), (const char *, values),
            (char *, new_values), (uint64_t *, places), (radix_pass, pass)) {
    WEFT_FOR(c)
        for (int64_t i = c * CHUNK; i < weft_min(pass.n, (c + 1) * CHUNK); ++i) {
            const uint64_t to = places[digit_of(keys, i, pass) * pass.chunks + c]++;
            for (int b = 0; b < pass.key_size; ++b)
                new_keys[to * pass.key_size + b] = keys[i * pass.key_size + b];
            for (int64_t b = 0; b < pass.value_size; ++b)
                new_values[to * pass.value_size + b] = values[i * pass.value_size + b];
        }
}

WEFT_END_MODULE

#include <weft/algorithms.h>

static int size_of(weft_type type) {
    return type == WEFT_INT64 || type == WEFT_UINT64 || type == WEFT_DOUBLE ? 8 : 4;
}

weft_status weft_fill(weft_queue *queue, void *array, const void *value, size_t size, int64_t n) {
    for (size_t at = 0; n && at < size; at += sizeof(piece)) {
        piece part = {{0}};
        const size_t count = weft_min(size - at, sizeof part);
        memcpy(&part, (const char *)value + at, count);
        WEFT_TRY(fill_pieces(queue, weft_range(n), (uint8_t *)array + at, size, part, count));
    }
    return WEFT_OK;
}

static weft_status scan(weft_queue *queue, weft_type type, const void *in, void *out, int64_t n,
                        int inclusive) {
    const int64_t count = (n + CHUNK - 1) / CHUNK;
    const weft_domain chunks = weft_with_cost(weft_range(count), CHUNK);
    void *sums;
    WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_DEVICE, count, size_of(type), &sums));
#define TYPED(f, ...)                                  \
    (type == WEFT_FLOAT    ? f##_float(__VA_ARGS__)    \
     : type == WEFT_DOUBLE ? f##_double(__VA_ARGS__)   \
     : size_of(type) == 4  ? f##_uint32_t(__VA_ARGS__) \
                           : f##_uint64_t(__VA_ARGS__))
    weft_status status = TYPED(sum, queue, chunks, in, sums, n);
    if (!status && count > 1)
        status = scan(queue, type, sums, sums, count, false);
    if (!status)
        status = TYPED(scan, queue, chunks, in, out, sums, n, inclusive);
    weft_free(queue, sums);
    return status;
}

weft_status weft_exclusive_scan(weft_queue *queue, weft_type type, const void *in, void *out,
                                int64_t n) {
    return scan(queue, type, in, out, n, false);
}

weft_status weft_inclusive_scan(weft_queue *queue, weft_type type, const void *in, void *out,
                                int64_t n) {
    return scan(queue, type, in, out, n, true);
}

static weft_status run_passes(weft_queue *queue, radix_pass pass, int bits, char *keys[2],
                              char *values[2], uint64_t *counts) {
    const weft_domain chunks = weft_with_cost(weft_range(pass.chunks), CHUNK);
    int at = 0;
    for (; pass.shift < bits; pass.shift += 8, at = !at) {
        WEFT_TRY(weft_memset(queue, counts, 0, 256 * pass.chunks * sizeof *counts));
        WEFT_TRY(count_digits(queue, chunks, keys[at], counts, pass));
        WEFT_TRY(scan(queue, WEFT_UINT64, counts, counts, 256 * pass.chunks, false));
        WEFT_TRY(
            move_keys(queue, chunks, keys[at], keys[!at], values[at], values[!at], counts, pass));
    }
    WEFT_TRY(weft_copy_async(queue, keys[0], keys[at], pass.n * pass.key_size));
    return weft_copy_async(queue, values[0], values[at], pass.n * pass.value_size);
}

weft_status weft_sort_by_key_bits(weft_queue *queue, weft_type key_type, void *keys, void *values,
                                  size_t value_size, int64_t n, int key_bits) {
    const int size = size_of(key_type);
    const bool is_unsigned = key_type == WEFT_UINT32 || key_type == WEFT_UINT64;
    const uint64_t flip = is_unsigned ? 0 : (uint64_t)1 << (8 * size - 1);
    const radix_pass pass = {
        size,      0, flip, key_type >= WEFT_FLOAT ? UINT64_MAX : flip, n, (n + CHUNK - 1) / CHUNK,
        value_size};
    char *both_keys[2] = {keys, NULL}, *both_values[2] = {values, NULL};
    uint64_t *counts = NULL;
    weft_status status = weft_new(queue, &both_keys[1], n * size);
    if (!status)
        status = weft_new(queue, &both_values[1], n * value_size);
    if (!status)
        status = weft_new(queue, &counts, 256 * pass.chunks);
    if (!status)
        status = run_passes(queue, pass, key_bits, both_keys, both_values, counts);
    weft_free(queue, both_keys[1]);
    weft_free(queue, both_values[1]);
    weft_free(queue, counts);
    return status;
}

weft_status weft_sort_by_key(weft_queue *queue, weft_type key_type, void *keys, void *values,
                             size_t value_size, int64_t n) {
    return weft_sort_by_key_bits(queue, key_type, keys, values, value_size, n,
                                 8 * size_of(key_type));
}

weft_status weft_sort(weft_queue *queue, weft_type type, void *keys, int64_t n) {
    return weft_sort_by_key(queue, type, keys, NULL, 0, n);
}
