/* Making and copying views. Their type, elements and subviews are in <weft/kernel/view.h>, which is
 * the header for a module to include.
 * `view` is any WEFT_VIEW, and may be evaluated several times. */
#ifndef WEFT_VIEW_H
#define WEFT_VIEW_H

#include <weft/kernel/view.h>
#include <weft/memory.h>

WEFT_BEGIN_API

typedef enum {
    WEFT_ROW_MAJOR,   /* the last index is the fastest, as in C and in WEFT_FOR */
    WEFT_COLUMN_MAJOR /* the first is, as in Fortran */
} weft_layout;

/* weft_view_new(queue, &view, layout, extents...) allocates uninitialised device memory for 1 to 4
 * extents. Free it with weft_free(queue, view.data). On failure the view is empty and NULL. */
#define weft_view_new(queue, view, ...) \
    weft_view_alloc(queue, WEFT_MEMORY_DEVICE, view, __VA_ARGS__)

/* The same in any kind of memory. */
#define weft_view_alloc(queue, kind, view, layout, ...) \
    weft_view_alloc_(queue, kind, WEFT_VIEW_PARTS_(view), layout, WEFT_EXTENTS_(__VA_ARGS__))

/* weft_view_wrap(&view, pointer, layout, extents...) views memory that the caller keeps, on the
 * host or a device. */
#define weft_view_wrap(view, pointer, layout, ...) \
    ((view)->data = (pointer),                     \
     weft_view_wrap_(WEFT_VIEW_PARTS_(view), layout, WEFT_EXTENTS_(__VA_ARGS__)))

/* The same with `rank` extents and strides from two int64_t arrays. `pointer` is the element whose
 * indices are all 0. Strides count elements, and may be negative or 0. */
#define weft_view_wrap_strided(view, pointer, rank, extents, strides) \
    ((view)->data = (pointer),                                        \
     weft_view_wrap_strided_(WEFT_VIEW_PARTS_(view), rank, extents, strides))

/* Copies between views with the same extents and type of element, in any layouts. They may overlap.
 * Each lies on the queue's device or on the host; it waits if either is in ordinary host memory. */
#define weft_view_copy(queue, to, from) weft_view_copy_(queue, WEFT_VIEW_PAIR_(to, from))

/* Copies between the devices of two queues, after the work in both, and waits. */
#define weft_view_transfer(to_queue, to, from_queue, from) \
    weft_view_transfer_(to_queue, from_queue, WEFT_VIEW_PAIR_(to, from))

/* ---- The rest serves the macros above. Programs do not call it. ---- */

#define WEFT_VIEW_PARTS_(view) &(view)->data, &(view)->shape, sizeof *(view)->data
#define WEFT_EXTENTS_(...) WEFT_COUNT_(__VA_ARGS__), WEFT_FOUR_(__VA_ARGS__, 1, 1, 1, ~)
/* Only pointers to the same type can be subtracted. */
#define WEFT_VIEW_PAIR_(to, from)                       \
    (to).data, &(to).shape, (from).data, &(from).shape, \
        ((void)sizeof((to).data - (from).data), sizeof(*(to).data = *(from).data))

weft_status weft_view_alloc_(weft_queue *queue, weft_memory_kind kind, void *data,
                             weft_shape *shape, size_t size, weft_layout layout, int rank,
                             int64_t n0, int64_t n1, int64_t n2, int64_t n3);
weft_status weft_view_wrap_(void *data, weft_shape *shape, size_t size, weft_layout layout,
                            int rank, int64_t n0, int64_t n1, int64_t n2, int64_t n3);
weft_status weft_view_wrap_strided_(void *data, weft_shape *shape, size_t size, int rank,
                                    const int64_t *extents, const int64_t *strides);
weft_status weft_view_copy_(weft_queue *queue, void *to, const weft_shape *to_shape,
                            const void *from, const weft_shape *from_shape, size_t size);
weft_status weft_view_transfer_(weft_queue *to_queue, weft_queue *from_queue, void *to,
                                const weft_shape *to_shape, const void *from,
                                const weft_shape *from_shape, size_t size);

WEFT_END_API

#endif
