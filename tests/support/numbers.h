/* Arrays of any weft_type, for the tests of the algorithms. */
#ifndef NUMBERS_H
#define NUMBERS_H

#include "support/device_test.h"

#include <weft/algorithms.h>

#define EACH_TYPE(type) for (weft_type type = WEFT_INT32; type <= WEFT_DOUBLE; ++type)
#define EACH_INTEGER_TYPE(type) for (weft_type type = WEFT_INT32; type <= WEFT_UINT64; ++type)

/* Runs a statement with the int64_t `name` set to each of the numbers. */
#define EACH_OF(name, ...)                                                                      \
    for (int64_t name##_list[] = {__VA_ARGS__, 0}, *name##_at = name##_list, name;              \
         name = *name##_at, (char *)(name##_at + 1) < (char *)name##_list + sizeof name##_list; \
         ++name##_at)

static inline size_t size_of(weft_type type) {
    return type == WEFT_INT64 || type == WEFT_UINT64 || type == WEFT_DOUBLE ? 8 : 4;
}

/* Integers wrap around. */
static inline void set_number(weft_type type, void *array, int64_t i, int64_t value) {
    if (type == WEFT_FLOAT)
        ((float *)array)[i] = (float)value;
    else if (type == WEFT_DOUBLE)
        ((double *)array)[i] = (double)value;
    else
        memcpy((char *)array + i * size_of(type), &value, size_of(type));
}

static inline void *random_bytes(size_t count) {
    uint8_t *bytes = host_array(count);
    for (size_t i = 0; i < count; ++i)
        bytes[i] = (uint8_t)test_random(i);
    return bytes;
}

static inline void assert_device_holds(const void *device, const void *expected, size_t bytes) {
    assert_memory_equal(from_device(device, bytes), expected, bytes);
}

/* Records the calls in a graph, and runs it twice. */
#define REPLAY_TWICE(...)                              \
    do {                                               \
        weft_graph *graph;                             \
        assert_ok(weft_graph_begin(test_queue));       \
        __VA_ARGS__;                                   \
        assert_ok(weft_graph_end(test_queue, &graph)); \
        assert_ok(weft_graph_launch(graph));           \
        assert_ok(weft_graph_launch(graph));           \
        assert_ok(weft_wait(test_queue));              \
        weft_graph_destroy(graph);                     \
    } while (0)

#endif
