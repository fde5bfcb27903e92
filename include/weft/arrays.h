/* Short ways to make and free the arrays of a program. */
#ifndef WEFT_ARRAYS_H
#define WEFT_ARRAYS_H

#include <weft/memory.h>

/* As weft_new, with every byte 0. It does not wait. */
#define weft_new_zeroed(queue, pointer, count) \
    weft_alloc_filled(queue, count, sizeof **(pointer), NULL, pointer)

/* As weft_new, with a copy of `count` elements from the host or the device. Compilers warn if
 * they are of another type. */
#define weft_new_copy(queue, pointer, from, count) \
    weft_alloc_filled(queue, count, sizeof **(pointer), 1 ? (from) : *(pointer), pointer)

/* A statement that calls weft_free for each of the pointers. */
#define weft_free_all(queue, ...)                                                           \
    do {                                                                                    \
        const void *const weft_all_[] = {__VA_ARGS__};                                      \
        for (size_t weft_i_ = 0; weft_i_ < sizeof weft_all_ / sizeof *weft_all_; ++weft_i_) \
            weft_free(queue, weft_all_[weft_i_]);                                           \
    } while (0)

WEFT_BEGIN_API

/* weft_alloc of device memory, filled from `from`, or with zeros if that is NULL. */
weft_status weft_alloc_filled(weft_queue *queue, int64_t count, size_t size, const void *from,
                              void *pointer);

WEFT_END_API

#endif
