/* Jagged arrays on a kernel heap. A row is an ordinary pointer to its first element that also knows
 * its length. An array of higher rank is a row of rows, so it is indexed as `a[i][j][k]`. */
#ifndef WEFT_KERNEL_JAGGED_H
#define WEFT_KERNEL_JAGGED_H

#include <weft/kernel/heap.h>

/* A zero-filled row of `count` elements. A row of pointers starts with no rows in it. */
#define weft_row_new(heap, type, count) \
    ((type *)weft_row_new_(WEFT_SITE_, heap, count, sizeof(type)))

/* A zero-filled array with 1 to 8 extents, whose every row is allocated, and can be replaced, on
 * its own: `int ***a = weft_jagged_new(heap, int, 30, 30, 30)`. On failure nothing is kept. */
#define weft_jagged_new(heap, type, ...)                                       \
    ((type WEFT_CAT_(WEFT_STARS_, WEFT_COUNT_(__VA_ARGS__)))weft_jagged_of_8_( \
        WEFT_SITE_, heap, sizeof(type), WEFT_COUNT_(__VA_ARGS__),              \
        WEFT_FIRST_8_(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, ~)))

/* The same for any rank, as a void pointer. `extents` is an array of `rank` int64_t. */
#define weft_jagged_alloc(heap, element_bytes, rank, extents) \
    weft_jagged_alloc_(WEFT_SITE_, heap, element_bytes, rank, extents)

/* Frees an array and its rows, `rank` levels deep. Rows may be NULL, but not shared. */
#define weft_jagged_free(heap, array, rank) weft_jagged_free_(WEFT_SITE_, heap, array, rank)

/* Frees one row, and none that it points to. */
#define weft_row_free(heap, row) weft_jagged_free(heap, row, 1)

/* `row[index]`. With -DWEFT_CHECKED, an index out of bounds raises an error and gives a zero-filled
 * stand-in for the element. */
#ifdef WEFT_CHECKED
#define weft_row_at(row, index) \
    (*(WEFT_TYPEOF(row))weft_row_at_(WEFT_SITE_, row, index, sizeof *(row), WEFT_STAND_IN_(row)))
#else
#define weft_row_at(row, index) ((row)[index])
#endif

/* What lies before a row's first element. */
typedef struct {
    int64_t count;
    void **parent; /* the way back while an array is built or freed, which spares a stack */
} weft_row_head_;

WEFT_INLINE weft_row_head_ *weft_head_of_(const void *row) {
    return (weft_row_head_ *)row - 1;
}

/* The number of elements in a row, or 0 for NULL. */
WEFT_INLINE int64_t weft_row_length(const void *row) {
    return row ? weft_head_of_(row)->count : 0;
}

/* ---- The rest serves the macros above. ---- */

#define WEFT_STARS_1 *
#define WEFT_STARS_2 **
#define WEFT_STARS_3 ***
#define WEFT_STARS_4 ****
#define WEFT_STARS_5 *****
#define WEFT_STARS_6 ******
#define WEFT_STARS_7 *******
#define WEFT_STARS_8 ********
#define WEFT_FIRST_8_(a, b, c, d, e, f, g, h, ...) a, b, c, d, e, f, g, h

WEFT_INLINE void *weft_row_new_(WEFT_AT_SITE_, weft_heap heap, int64_t count, uint64_t size) {
    const uint64_t bytes = weft_heap_bytes_(count, size);
    weft_row_head_ *head = (weft_row_head_ *)weft_heap_alloc_(
        context, file, line, heap, bytes <= INT64_MAX ? bytes + sizeof(weft_row_head_) : bytes,
        true);
    if (!head)
        return NULL;
    head->count = count;
    return head + 1;
}

/* A row's pointers are of the user's type, so they are moved as bytes. */
WEFT_INLINE void **weft_child_of_(void **row, int64_t index) {
    void **child;
    memcpy(&child, row + index, sizeof child);
    return child;
}

/* Empties each row from its end, and frees it when it has no rows left. */
WEFT_INLINE void weft_jagged_free_(WEFT_AT_SITE_, weft_heap heap, const void *array, int rank) {
    void **row = (void **)array;
    for (int depth = 1; row;) {
        weft_row_head_ *head = weft_head_of_(row);
        if (depth < rank && head->count) {
            void **child = weft_child_of_(row, --head->count);
            if (child) {
                weft_head_of_(child)->parent = row;
                row = child;
                ++depth;
            }
        } else {
            row = --depth ? head->parent : NULL;
            weft_heap_free_(context, file, line, heap, head);
        }
    }
}

/* Depth first. Until a row of rows is complete, its count says how many it has so far. */
WEFT_INLINE void *weft_jagged_alloc_(WEFT_AT_SITE_, weft_heap heap, uint64_t size, int rank,
                                     const int64_t *extents) {
    void **array = NULL, **row = NULL;
    for (int depth = 0; depth < rank;) {
        const bool leaf = depth == rank - 1;
        void **child =
            (void **)weft_row_new_(context, file, line, heap, extents[depth], leaf ? size : 8);
        if (!child) {
            weft_jagged_free_(context, file, line, heap, array, rank);
            return NULL;
        }
        if (row)
            memcpy(row + weft_head_of_(row)->count++, &child, sizeof child);
        else
            array = child;
        if (!leaf) {
            weft_head_of_(child)->count = 0;
            weft_head_of_(child)->parent = row;
            row = child;
            ++depth;
        }
        for (; depth && weft_head_of_(row)->count == extents[depth - 1]; --depth)
            row = weft_head_of_(row)->parent;
        if (!depth)
            break;
    }
    return array;
}

WEFT_INLINE void *weft_jagged_of_8_(WEFT_AT_SITE_, weft_heap heap, uint64_t size, int rank,
                                    int64_t a, int64_t b, int64_t c, int64_t d, int64_t e,
                                    int64_t f, int64_t g, int64_t h) {
    const int64_t extents[] = {a, b, c, d, e, f, g, h};
    return weft_jagged_alloc_(context, file, line, heap, size, rank, extents);
}

/* Room for one element that lasts to the end of the user's expression. */
#if WEFT_CUDA || defined(__cplusplus)
template <size_t size> struct alignas(16) weft_stand_in_ {
    char bytes[size];
    void *place() {
        return bytes;
    }
};
#define WEFT_STAND_IN_(row) weft_stand_in_<sizeof *(row)>().place()
#else
typedef struct {
    _Alignas(16) char bytes[16];
} weft_stand_in_;
#define WEFT_STAND_IN_(row)                       \
    (weft_stand_in_[(sizeof *(row) + 15) / 16]) { \
        {                                         \
            { 0 }                                 \
        }                                         \
    }
#endif

WEFT_INLINE void *weft_row_at_(WEFT_AT_SITE_, const void *row, int64_t index, uint64_t size,
                               void *stand_in) {
    const int64_t count = weft_row_length(row);
    if (index >= 0 && index < count)
        return (char *)row + (uint64_t)index * size;
    WEFT_RAISE_AT_SITE_(WEFT_KERNEL_ERROR, "index {} is outside a row of length {}", index, count);
    memset(stand_in, 0, size);
#if WEFT_CUDA /* NVRTC drops a store that might be to a temporary, even when it is to the row */
    asm volatile("" : "+l"(stand_in)::"memory");
#endif
    return stand_in;
}

#endif
