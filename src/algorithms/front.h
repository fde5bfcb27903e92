/* What the algorithms' host sides share: checking arguments, and choosing a template's instance. */
#ifndef WEFT_ALGORITHMS_FRONT_H
#define WEFT_ALGORITHMS_FRONT_H

#include <weft/algorithms.h>
#include <weft/arrays.h>

#include "algorithms/instance.h"

WEFT_EMBED("algorithms/instance.h")

/* These call the instance of `f` for a type. Sums that wrap need no signed instances. */
#define BY_SUM_TYPE(type, f, ...)                        \
    ((type) == WEFT_FLOAT    ? f##_float(__VA_ARGS__)    \
     : (type) == WEFT_DOUBLE ? f##_double(__VA_ARGS__)   \
     : type_size(type) == 4  ? f##_uint32_t(__VA_ARGS__) \
                             : f##_uint64_t(__VA_ARGS__))
#define BY_TYPE(type, f, ...)                          \
    ((type) == WEFT_INT32   ? f##_int32_t(__VA_ARGS__) \
     : (type) == WEFT_INT64 ? f##_int64_t(__VA_ARGS__) \
                            : BY_SUM_TYPE(type, f, __VA_ARGS__))
#define BY_WORD(size, f, ...)                  \
    ((size) == 1   ? f##_uint8_t(__VA_ARGS__)  \
     : (size) == 2 ? f##_uint16_t(__VA_ARGS__) \
     : (size) == 4 ? f##_uint32_t(__VA_ARGS__) \
                   : f##_uint64_t(__VA_ARGS__))

static inline int type_size(weft_type type) {
    return type == WEFT_INT32 || type == WEFT_UINT32 || type == WEFT_FLOAT ? 4 : 8;
}

static inline bool is_real(weft_type type) {
    return type == WEFT_FLOAT || type == WEFT_DOUBLE;
}

static inline bool is_unsigned(weft_type type) {
    return type == WEFT_UINT32 || type == WEFT_UINT64;
}

/* Of an integer type, as far as int64_t goes. */
static inline int64_t highest_integer(weft_type type) {
    return type == WEFT_INT32 ? INT32_MAX : type == WEFT_UINT32 ? UINT32_MAX : INT64_MAX;
}

/* The widest word, of up to 8 bytes, in which elements of `size` bytes move between two arrays. */
static inline int word_size(size_t size, const void *a, const void *b) {
    const uintptr_t bits = size | (uintptr_t)a | (uintptr_t)b | 8;
    return (int)(bits & -bits);
}

static inline int64_t stretch_count(int64_t n, int64_t size) {
    return (n + size - 1) / size;
}

static inline const weft_device_info *device_of(const weft_queue *queue) {
    return weft_device_describe(weft_queue_device(queue));
}

/* A public function, for the checks that name it in their messages. */
typedef struct {
    const char *name;
    weft_queue *queue;
} weft_call;

#define weft_refuse(call, format, ...) \
    weft_fail(WEFT_INVALID_VALUE, "%s: " format, (call).name, __VA_ARGS__)

typedef enum { ANY_TYPE, INTEGER_TYPE, REAL_TYPE } weft_type_class;

weft_status weft_check_type(weft_call call, weft_type type, weft_type_class wanted);

/* Checks the queue, and an array of `n` elements of `size` bytes, which need no alignment.
 * `array` is the address of its pointer. That of a mapped array becomes the device's. */
weft_status weft_check_elements(weft_call call, const char *name, void *array, size_t size,
                                int64_t n);

/* The same for elements of a type, which must be aligned. */
weft_status weft_check_numbers(weft_call call, const char *name, void *array, weft_type type,
                               int64_t n);

/* Refuses arrays that overlap. `names` is both of theirs. */
weft_status weft_check_apart(weft_call call, const char *names, const void *a, size_t a_bytes,
                             const void *b, size_t b_bytes);

/* to[i] = from[order[i]] for elements of `size` bytes, or from[i] if `order` is NULL. Unlike a
 * copy by the runtime, it obeys the queue's guard. */
weft_status weft_gather_elements(weft_queue *queue, void *to, const void *from, size_t size,
                                 const void *order, int index_size, int64_t n);

#endif
