/* Algorithms on whole arrays, which are a device's memory or mapped to it. None waits unless it
 * returns something to the host, all can be recorded in a graph, and on one device results have
 * the same bits on every run. Integer sums wrap around. An array of no elements may be NULL. */
#ifndef WEFT_ALGORITHMS_H
#define WEFT_ALGORITHMS_H

#include <weft/memory.h>

WEFT_BEGIN_API

typedef enum {
    WEFT_INT32,
    WEFT_UINT32,
    WEFT_INT64,
    WEFT_UINT64,
    WEFT_FLOAT,
    WEFT_DOUBLE
} weft_type;

/* ---- Fills ---- */

/* Sets each of `n` elements of `size` bytes to the host's `*value`, which is read at once. */
weft_status weft_fill(weft_queue *queue, void *array, const void *value, size_t size, int64_t n);

/* array[i] = first + i. */
weft_status weft_iota(weft_queue *queue, weft_type type, void *array, int64_t n, int64_t first);

/* Random fills. Element i is the i-th draw from weft_random_stream(seed, stream), as
 * <weft/kernel/random.h> gives it on any device. */

/* An integer type, with every bit random. */
weft_status weft_fill_random_bits(weft_queue *queue, weft_type type, void *array, int64_t n,
                                  uint64_t seed, uint64_t stream);

/* An integer type, uniform from `low` to `high`, both included. */
weft_status weft_fill_random_integers(weft_queue *queue, weft_type type, void *array, int64_t n,
                                      int64_t low, int64_t high, uint64_t seed, uint64_t stream);

/* A floating type, uniform in [low, high). */
weft_status weft_fill_uniform(weft_queue *queue, weft_type type, void *array, int64_t n, double low,
                              double high, uint64_t seed, uint64_t stream);

/* A floating type, normally distributed. */
weft_status weft_fill_normal(weft_queue *queue, weft_type type, void *array, int64_t n, double mean,
                             double deviation, uint64_t seed, uint64_t stream);

/* ---- Reductions and scans ---- */

/* `result` has the array's type. In ordinary host memory it makes the call wait; in the device's it
 * does not. The extremes pass over NaNs, and of nothing are the type's highest and lowest value. */
weft_status weft_array_sum(weft_queue *queue, weft_type type, const void *array, int64_t n,
                           void *result);
weft_status weft_array_min(weft_queue *queue, weft_type type, const void *array, int64_t n,
                           void *result);
weft_status weft_array_max(weft_queue *queue, weft_type type, const void *array, int64_t n,
                           void *result);

/* out[i] is the sum of in[0..i), or of in[0..i]. `out` may be `in`. */
weft_status weft_exclusive_scan(weft_queue *queue, weft_type type, const void *in, void *out,
                                int64_t n);
weft_status weft_inclusive_scan(weft_queue *queue, weft_type type, const void *in, void *out,
                                int64_t n);

/* ---- Sorting ---- */

/* Sorts into ascending order. For floating types that is IEEE 754's total order:
 * -NaN, -infinity, ..., -0, +0, ..., infinity, NaN. */
weft_status weft_sort(weft_queue *queue, weft_type type, void *keys, int64_t n);

/* Also moves a value of `value_size` bytes with each key. Equal keys keep their order. */
weft_status weft_sort_by_key(weft_queue *queue, weft_type key_type, void *keys, void *values,
                             size_t value_size, int64_t n);

/* The same in fewer passes, for integer keys from 0 to 2^key_bits - 1. Higher bits are carried
 * along and not compared. With a `value_size` of 0 there are no values. */
weft_status weft_sort_by_key_bits(weft_queue *queue, weft_type key_type, void *keys, void *values,
                                  size_t value_size, int64_t n, int key_bits);

/* ---- Selection ---- */

/* Copies the elements of `size` bytes whose flags are not 0 to the front of `out`, in order. `out`
 * must have room for them, apart from `in`. `count` gets their number: it is NULL, or in the
 * device's memory, or in ordinary host memory, and then the call waits for the number. */
weft_status weft_select(weft_queue *queue, const void *in, const uint8_t *flags, void *out,
                        size_t size, int64_t n, int64_t *count);

/* The same for the flags' own indices, as an integer type. */
weft_status weft_select_indices(weft_queue *queue, weft_type type, const uint8_t *flags, void *out,
                                int64_t n, int64_t *count);

/* ---- Histograms. They set the `bins` counts, and pass over values that fall in no bin. ---- */

/* counts[b] is how many of the integers equal b. */
weft_status weft_histogram(weft_queue *queue, weft_type type, const void *values, int64_t n,
                           int64_t *counts, int64_t bins);

/* Bins of equal width over [low, high), for any type. A value's bin is
 * (value - low) * bins / (high - low), computed in double precision and rounded down. */
weft_status weft_histogram_even(weft_queue *queue, weft_type type, const void *values, int64_t n,
                                double low, double high, int64_t *counts, int64_t bins);

/* ---- Scatter-add without atomics ---- */

typedef struct weft_scatter weft_scatter;

/* Plans the loop over `n` sources, such as faces, and `targets` targets, such as cells:
 *
 *     for (i = 0; i < n; ++i) { out[add_to[i]] += values[i]; out[subtract_from[i]] -= values[i]; }
 *
 * The indices have an integer type and are not needed afterwards. `subtract_from` may be NULL. A
 * negative index is passed over; one that is too high is an error at the queue's next wait. */
weft_status weft_scatter_create(weft_queue *queue, weft_type index_type, const void *add_to,
                                const void *subtract_from, int64_t n, int64_t targets,
                                weft_scatter **scatter);

/* Runs that loop on the plan's queue, with the bits that it gives in serial C. Each source and
 * target has `components` consecutive elements. */
weft_status weft_scatter_add(const weft_scatter *scatter, weft_type type, const void *values,
                             void *out, int components);

/* NULL is accepted. */
void weft_scatter_destroy(weft_scatter *scatter);

WEFT_END_API

/* ---- The same calls, with types and sizes taken from the arrays. A mismatch does not compile. */

/* The weft_type of an array's elements. */
#ifdef __cplusplus
#define WEFT_TYPE_OF(array) weft_type_of_(array)
#define WEFT_TYPE_CASE_(type, name)                       \
    static inline weft_type weft_type_of_(const type *) { \
        return name;                                      \
    }
#else
#define WEFT_TYPE_OF(array) _Generic(*(array)WEFT_TYPE_CASES_)
#define WEFT_TYPE_CASE_(type, name) , type : name
#endif
/* clang-format off */
#define WEFT_TYPE_CASES_                                                                     \
    WEFT_TYPE_CASE_(int, WEFT_INT32) WEFT_TYPE_CASE_(unsigned, WEFT_UINT32)                  \
    WEFT_TYPE_CASE_(long, WEFT_INT64) WEFT_TYPE_CASE_(unsigned long, WEFT_UINT64)            \
    WEFT_TYPE_CASE_(long long, WEFT_INT64) WEFT_TYPE_CASE_(unsigned long long, WEFT_UINT64)  \
    WEFT_TYPE_CASE_(float, WEFT_FLOAT) WEFT_TYPE_CASE_(double, WEFT_DOUBLE)
/* clang-format on */
#ifdef __cplusplus
WEFT_TYPE_CASES_
#endif

/* `a`, if `b` points to the same type: only then can they be subtracted. */
#define WEFT_ALIKE_(a, b) ((void)sizeof((a) - (b)), (a))

#define weft_fill_typed(queue, array, value, n)                       \
    __extension__({                                                   \
        const __typeof__(*(array)) weft_value_ = (value);             \
        weft_fill(queue, array, &weft_value_, sizeof weft_value_, n); \
    })
#define weft_iota_typed(queue, array, n, first) \
    weft_iota(queue, WEFT_TYPE_OF(array), array, n, first)
#define weft_array_sum_typed(queue, array, n, result) \
    weft_array_sum(queue, WEFT_TYPE_OF(array), WEFT_ALIKE_(array, result), n, result)
#define weft_array_min_typed(queue, array, n, result) \
    weft_array_min(queue, WEFT_TYPE_OF(array), WEFT_ALIKE_(array, result), n, result)
#define weft_array_max_typed(queue, array, n, result) \
    weft_array_max(queue, WEFT_TYPE_OF(array), WEFT_ALIKE_(array, result), n, result)
#define weft_exclusive_scan_typed(queue, in, out, n) \
    weft_exclusive_scan(queue, WEFT_TYPE_OF(in), WEFT_ALIKE_(in, out), out, n)
#define weft_inclusive_scan_typed(queue, in, out, n) \
    weft_inclusive_scan(queue, WEFT_TYPE_OF(in), WEFT_ALIKE_(in, out), out, n)
#define weft_sort_typed(queue, keys, n) weft_sort(queue, WEFT_TYPE_OF(keys), keys, n)
#define weft_sort_by_key_typed(queue, keys, values, n) \
    weft_sort_by_key(queue, WEFT_TYPE_OF(keys), keys, values, sizeof *(values), n)
#define weft_select_typed(queue, in, flags, out, n, count) \
    weft_select(queue, WEFT_ALIKE_(in, out), flags, out, sizeof *(in), n, count)
#define weft_histogram_typed(queue, values, n, counts, bins) \
    weft_histogram(queue, WEFT_TYPE_OF(values), values, n, counts, bins)
#define weft_histogram_even_typed(queue, values, n, low, high, counts, bins) \
    weft_histogram_even(queue, WEFT_TYPE_OF(values), values, n, low, high, counts, bins)
#define weft_scatter_add_typed(scatter, values, out, components) \
    weft_scatter_add(scatter, WEFT_TYPE_OF(values), WEFT_ALIKE_(values, out), out, components)

#endif
