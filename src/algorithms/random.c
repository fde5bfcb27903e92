/* Random fills. An item draws one block of the stream, which makes 1, 2 or 4 elements. */
#include <weft/kernel/random.h>
WEFT_MODULE(random_fills)

/* The generator at a block's start. */
WEFT_INLINE weft_random at_block(weft_random random, int64_t block) {
    weft_random_seek(&random, 4 * (uint64_t)block);
    return random;
}

WEFT_INLINE double normal_at(weft_random start, int64_t block, double mean, double deviation) {
    weft_random random = at_block(start, block);
    return fma(weft_random_normal(&random), deviation, mean);
}

WEFT_INLINE float float_below(float top, float value) {
    return weft_min(top, value);
}

WEFT_INLINE double double_below(double top, double value) {
    return weft_min(top, value);
}

/* Sets the `each` elements of every block to `draw` from `random`. The last block may be short;
 * it stays out of the main loop, which then vectorises. */
#define DRAW_BLOCKS(each, draw)                            \
    if (short_count) {                                     \
        WEFT_FOR(block) {                                  \
            weft_random random = at_block(start, block);   \
            for (int k = 0; k < short_count; ++k)          \
                array[block * (each) + k] = (draw);        \
        }                                                  \
    } else                                                 \
        WEFT_FOR(block) {                                  \
            weft_random random = at_block(start, block);   \
            WEFT_UNROLL for (int k = 0; k < (each); ++k) { \
                array[block * (each) + k] = (draw);        \
            }                                              \
        }

/* Two words make a 64-bit element, as every device is little-endian. */
WEFT_KERNEL(random_words, (weft_random, start), (int, short_count),
            (uint32_t *, array)){DRAW_BLOCKS(4, weft_random_bits32(&random))}

/* Rounding could reach the end of the range, so `top` is the number just below it. */
WEFT_KERNEL(uniform_floats, (weft_random, start), (int, short_count), (float *, array),
            (float, low), (float, width), (float, top)){
    DRAW_BLOCKS(4, float_below(top, fmaf(weft_random_float(&random), width, low)))}

WEFT_KERNEL(uniform_doubles, (weft_random, start), (int, short_count), (double *, array),
            (double, low), (double, width), (double, top)){
    DRAW_BLOCKS(2, double_below(top, fma(weft_random_double(&random), width, low)))}

/* One of the two arrays is NULL. */
WEFT_KERNEL(random_integers, (weft_random, start), (uint32_t *, narrow), (uint64_t *, wide),
            (int64_t, low), (int64_t, high)) {
    WEFT_FOR(i) {
        weft_random random = at_block(start, i);
        const int64_t value = weft_random_integer(&random, low, high);
        if (narrow)
            narrow[i] = (uint32_t)value;
        else
            wide[i] = (uint64_t)value;
    }
}

WEFT_KERNEL(random_normals, (weft_random, start), (float *, narrow), (double *, wide),
            (double, mean), (double, deviation)) {
    if (narrow) {
        WEFT_FOR(i)
            narrow[i] = (float)normal_at(start, i, mean, deviation);
    } else {
        WEFT_FOR(i)
            wide[i] = normal_at(start, i, mean, deviation);
    }
}

WEFT_END_MODULE

#include "algorithms/front.h"

enum { BLOCK_COST = 16 };

static weft_domain blocks(int64_t begin, int64_t end) {
    return weft_with_cost(weft_span(begin, end), BLOCK_COST);
}

/* Launches a kernel of DRAW_BLOCKS over the whole blocks, and then over a short one. */
#define FILL_BLOCKS(kernel, queue, n, each, start, ...)                                          \
    do {                                                                                         \
        const int64_t whole = (n) / (each);                                                      \
        WEFT_TRY(kernel(queue, blocks(0, whole), start, 0, __VA_ARGS__));                        \
        if ((n) % (each))                                                                        \
            WEFT_TRY(kernel(queue, blocks(whole, whole + 1), start, (n) % (each), __VA_ARGS__)); \
    } while (0)

static weft_status check_array(weft_call call, weft_type type, weft_type_class wanted, void **array,
                               int64_t n) {
    WEFT_TRY(weft_check_type(call, type, wanted));
    return weft_check_numbers(call, "array", array, type, n);
}

weft_status weft_fill_random_bits(weft_queue *queue, weft_type type, void *array, int64_t n,
                                  uint64_t seed, uint64_t stream) {
    WEFT_TRY(check_array((weft_call){__func__, queue}, type, INTEGER_TYPE, &array, n));
    FILL_BLOCKS(random_words, queue, n * type_size(type) / 4, 4, weft_random_stream(seed, stream),
                array);
    return WEFT_OK;
}

weft_status weft_fill_random_integers(weft_queue *queue, weft_type type, void *array, int64_t n,
                                      int64_t low, int64_t high, uint64_t seed, uint64_t stream) {
    const weft_call call = {__func__, queue};
    WEFT_TRY(check_array(call, type, INTEGER_TYPE, &array, n));
    const int64_t highest = highest_integer(type), lowest = is_unsigned(type) ? 0 : -highest - 1;
    if (low > high || low < lowest || high > highest)
        return weft_refuse(call,
                           "the range from %" PRId64 " to %" PRId64 " is empty or leaves the type",
                           low, high);
    const bool narrow = type_size(type) == 4;
    return random_integers(queue, blocks(0, n), weft_random_stream(seed, stream),
                           narrow ? array : NULL, narrow ? NULL : array, low, high);
}

weft_status weft_fill_uniform(weft_queue *queue, weft_type type, void *array, int64_t n, double low,
                              double high, uint64_t seed, uint64_t stream) {
    const weft_call call = {__func__, queue};
    WEFT_TRY(check_array(call, type, REAL_TYPE, &array, n));
    const double width = type == WEFT_FLOAT ? (float)high - (float)low : high - low;
    if (!(width > 0) || !isfinite(width))
        return weft_refuse(call, "the range from %g to %g is empty or too wide", low, high);
    const weft_random start = weft_random_stream(seed, stream);
    if (type == WEFT_FLOAT)
        FILL_BLOCKS(uniform_floats, queue, n, 4, start, array, low, width,
                    nextafterf(high, -INFINITY));
    else
        FILL_BLOCKS(uniform_doubles, queue, n, 2, start, array, low, width,
                    nextafter(high, -INFINITY));
    return WEFT_OK;
}

weft_status weft_fill_normal(weft_queue *queue, weft_type type, void *array, int64_t n, double mean,
                             double deviation, uint64_t seed, uint64_t stream) {
    const weft_call call = {__func__, queue};
    WEFT_TRY(check_array(call, type, REAL_TYPE, &array, n));
    if (!isfinite(mean) || !isfinite(deviation) || deviation < 0)
        return weft_refuse(call, "no distribution has the mean %g and the deviation %g", mean,
                           deviation);
    const bool narrow = type == WEFT_FLOAT;
    return random_normals(queue, blocks(0, n), weft_random_stream(seed, stream),
                          narrow ? array : NULL, narrow ? NULL : array, mean, deviation);
}
