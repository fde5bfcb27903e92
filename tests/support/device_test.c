#include "support/device_test.h"

#include <stdlib.h>

enum { MAX_ARRAYS = 65536 };

weft_queue *test_queue;
static void *host_arrays[MAX_ARRAYS], *device_arrays[MAX_ARRAYS];
static int host_count, device_count;

void *host_array(size_t bytes) {
    assert_true(host_count < MAX_ARRAYS);
    void *array = host_arrays[host_count++] = calloc(bytes + 1, 1);
    assert_non_null(array);
    return array;
}

void *device_array(size_t bytes) {
    assert_true(device_count < MAX_ARRAYS);
    void **array = &device_arrays[device_count++];
    assert_ok(weft_alloc(test_queue, WEFT_MEMORY_DEVICE, 1, bytes, array));
    assert_ok(weft_memset(test_queue, *array, 0, bytes));
    return *array;
}

void *to_device(const void *host, size_t bytes) {
    void *array = device_array(bytes);
    assert_ok(weft_copy(test_queue, array, host, bytes));
    return array;
}

void *from_device(const void *device, size_t bytes) {
    void *array = host_array(bytes);
    assert_ok(weft_copy(test_queue, array, device, bytes));
    return array;
}

bool launches_wait(void) {
    const char *debug = getenv("WEFT_DEBUG");
    return debug && !strcmp(debug, "1");
}

weft_status raised(weft_status launched) {
    const weft_status waited = weft_wait(test_queue);
    assert_ok(launches_wait() ? waited : launched);
    return launches_wait() ? launched : waited;
}

const weft_device_info *test_device(void) {
    return weft_device_describe(weft_queue_device(test_queue));
}

bool on_backend(const char *name) {
    return !strncmp(test_device()->id, name, strlen(name));
}

uint64_t test_random(uint64_t index) {
    uint64_t z = (index + 1) * 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 32)) * 0xD6E8FEB86659FD93U;
    z = (z ^ (z >> 32)) * 0xD6E8FEB86659FD93U;
    return z ^ (z >> 32);
}

static int clean_up(void **state) {
    (void)state;
    static size_t leaked; /* by earlier tests, which have been blamed for it */
    const weft_status status = weft_wait(test_queue);
    if (status)
        print_error("the test left an error: %s\n", weft_message());
    while (host_count)
        free(host_arrays[--host_count]);
    while (device_count)
        weft_free(test_queue, device_arrays[--device_count]);
    const size_t before = leaked;
    leaked = weft_memory_usage(weft_queue_device(test_queue)).used;
    if (leaked > before)
        print_error("the test left %zu bytes of device memory\n", leaked - before);
    return status || leaked > before;
}

int run_device_tests(struct CMUnitTest *tests, size_t count) {
    const char *device = getenv("WEFT_DEVICE");
    const bool only_compile = device && !strcmp(device, "nvrtc");
    if (only_compile ? weft_check_modules(NULL, NULL) : weft_queue_create(NULL, &test_queue)) {
        print_error("%s\n", weft_message());
        return 1;
    }
    if (only_compile)
        return 0;
    for (size_t i = 0; i < count; ++i)
        tests[i].teardown_func = clean_up;
    const int failed = _cmocka_run_group_tests(test_device()->id, tests, count, NULL, NULL);
    weft_queue_destroy(test_queue);
    return failed != 0;
}
