/* Views: arrays of 1 to 4 dimensions with any strides. A view is a small struct that owns nothing,
 * and is passed by value:
 *
 *     typedef WEFT_VIEW(double) field;
 *     WEFT_KERNEL(smooth, (field, u), (field, v)) {
 *         WEFT_FOR(j, i) weft_at(v, j, i) = (weft_at(u, j, i - 1) + weft_at(u, j, i + 1)) / 2;
 *     }
 *
 * <weft/view.h> makes and copies them. The macros here work on the host too. They may evaluate a
 * view several times, and other arguments once. */
#ifndef WEFT_KERNEL_VIEW_H
#define WEFT_KERNEL_VIEW_H

#include <weft/kernel.h>

enum { WEFT_VIEW_MAX_RANK = 4 };

/* Strides count elements. Past the rank, extents are 1 and strides 0. */
typedef struct {
    uint64_t tag; /* WEFT_VIEW_TAG_, by which a launch finds the pointer before it */
    int64_t rank;
    int64_t extent[WEFT_VIEW_MAX_RANK], stride[WEFT_VIEW_MAX_RANK];
} weft_shape;
#define WEFT_VIEW_TAG_ UINT64_C(0xFFF9C1E57A3D6B42)

#define WEFT_VIEW(type)   \
    struct {              \
        type *data;       \
        weft_shape shape; \
    }

/* The number of dimensions, the extent and stride of one, and the number of elements. */
#define weft_rank(view) ((int)(view).shape.rank)
#define weft_extent(view, dimension) ((view).shape.extent[dimension] + 0)
#define weft_stride(view, dimension) ((view).shape.stride[dimension] + 0)
#define weft_elements(view) weft_elements_(&(view).shape)

/* weft_at(view, indices...) is an element, with one index for each dimension.
 *
 * In a build with -DWEFT_CHECKED, a wrong index or number of indices raises an error as weft_assert
 * does, and the access goes to a spare element of zeros. */
#define weft_at(view, ...) WEFT_AT_(view, WEFT_COUNT_(__VA_ARGS__), __VA_ARGS__)

/* ---- Subviews ---- */

/* weft_subview(&part, view, cuts...) makes `part` a view of some of the same elements, with one cut
 * for each dimension; those left out are whole. `part` may be the view itself, or have const
 * elements. A cut outside the view gives WEFT_INVALID_VALUE, which a kernel also raises, and an
 * empty `part`. */
#define weft_subview(part, view, ...)                                                     \
    ((void)sizeof(((part)->data = (view).data) != 0),                                     \
     weft_subview_(WEFT_PLACE_, &(part)->data, &(part)->shape, (view).data, (view).shape, \
                   sizeof *(view).data, WEFT_COUNT_(__VA_ARGS__),                         \
                   WEFT_FOUR_(__VA_ARGS__, weft_whole(), weft_whole(), weft_whole(), ~)))

/* What a subview keeps of one dimension. */
typedef struct {
    int64_t begin, end, by;
    bool whole, dropped;
} weft_cut;

/* From `begin` towards, but without, `end`, in steps of `by`, which may be negative. */
WEFT_INLINE weft_cut weft_every(int64_t begin, int64_t end, int64_t by) {
    const weft_cut cut = {begin, end, by, false, false};
    return cut;
}

/* From `begin` up to, but without, `end`. */
WEFT_INLINE weft_cut weft_between(int64_t begin, int64_t end) {
    return weft_every(begin, end, 1);
}

/* All of the dimension. */
WEFT_INLINE weft_cut weft_whole(void) {
    const weft_cut cut = {0, 0, 1, true, false};
    return cut;
}

/* One index. The subview has no such dimension. */
WEFT_INLINE weft_cut weft_only(int64_t index) {
    const weft_cut cut = {index, 0, 1, false, true};
    return cut;
}

#include <weft/kernel/target/view.h>

#endif
