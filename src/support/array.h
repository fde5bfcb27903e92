/* Growing arrays and text. */
#ifndef WEFT_SUPPORT_ARRAY_H
#define WEFT_SUPPORT_ARRAY_H

#include <weft/status.h>

#include <stdbool.h>
#include <stddef.h>

/* Zero-initialise one, and free its `items`. */
#define WEFT_ARRAY(type)        \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Appends a value. False if there is no memory for it. */
#define weft_push(array, ...)                                              \
    (weft_reserve(&(array)->items, &(array)->capacity, (array)->count + 1, \
                  sizeof(__typeof__(*(array)->items))) &&                  \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

WEFT_BEGIN_API /* for libweft_mpi */

/* `items` is the address of the array's pointer. */
bool weft_reserve(void *items, size_t *capacity, size_t count, size_t size);

WEFT_END_API

/* A string. After a failure to grow, `failed` is set and appending does nothing. */
typedef struct {
    char *items;
    size_t count, capacity;
    bool failed;
} weft_text;

void weft_append(weft_text *text, const char *bytes, size_t count);
void weft_appendf(weft_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends a whole file. */
weft_status weft_append_file(weft_text *text, const char *path);

/* The failure for a small host allocation. */
static inline weft_status weft_no_host_memory(void) {
    return weft_fail(WEFT_OUT_OF_MEMORY, "out of host memory");
}

#endif
