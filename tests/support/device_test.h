/* For tests that run on the device that WEFT_DEVICE names. */
#ifndef DEVICE_TEST_H
#define DEVICE_TEST_H

#include "support/test.h"

#include <weft/weft.h>

/* Open for the whole program. */
extern weft_queue *test_queue;

/* DEVICE_TESTS(cmocka_unit_test(a), ...) is the program's main. After each test the arrays below
 * are freed, and it fails if it left an error in the queue or device memory allocated. */
#define DEVICE_TESTS(...)                                             \
    int main(void) {                                                  \
        struct CMUnitTest tests[] = {__VA_ARGS__};                    \
        return run_device_tests(tests, sizeof tests / sizeof *tests); \
    }
int run_device_tests(struct CMUnitTest *tests, size_t count);

/* Arrays that last until the end of the test. */
void *host_array(size_t bytes);                      /* zeroed */
void *device_array(size_t bytes);                    /* zeroed */
void *to_device(const void *host, size_t bytes);     /* a copy */
void *from_device(const void *device, size_t bytes); /* a copy, after a wait */

/* The error that a launch's kernel raises. The next wait must report it, except under WEFT_DEBUG=1,
 * where the launch must. */
weft_status raised(weft_status launched);
bool launches_wait(void);

const weft_device_info *test_device(void);
bool on_backend(const char *name);

/* A seeded stream: the same `index` gives the same number. */
uint64_t test_random(uint64_t index);

#endif
