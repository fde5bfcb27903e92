/* Making views: their extents checked, and their strides laid out. */
#include <weft/view.h>

static weft_status check_extents(int rank, const int64_t *extents, size_t size) {
    if (rank < 1 || rank > WEFT_VIEW_MAX_RANK)
        return weft_fail(WEFT_INVALID_VALUE, "a view has 1 to %d dimensions, not %d",
                         WEFT_VIEW_MAX_RANK, rank);
    int64_t bytes = (int64_t)size;
    for (int d = 0; d < rank; ++d) {
        if (extents[d] < 0)
            return weft_fail(WEFT_INVALID_VALUE, "dimension %d of a view has extent %" PRId64, d,
                             extents[d]);
        if (__builtin_mul_overflow(bytes, weft_max(extents[d], 1), &bytes))
            return weft_fail(WEFT_INVALID_VALUE, "a view's extents come to more than 2^63 bytes");
    }
    return WEFT_OK;
}

static weft_shape shape_of(int rank, const int64_t *extents) {
    weft_shape shape = {WEFT_VIEW_TAG_, rank, {1, 1, 1, 1}, {0}};
    memcpy(shape.extent, extents, rank * sizeof *extents);
    return shape;
}

static weft_status lay_out(weft_shape *shape, size_t size, weft_layout layout, int rank,
                           const int64_t *extents) {
    if (layout != WEFT_ROW_MAJOR && layout != WEFT_COLUMN_MAJOR)
        return weft_fail(WEFT_INVALID_VALUE, "%d is not a layout", (int)layout);
    WEFT_TRY(check_extents(rank, extents, size));
    *shape = shape_of(rank, extents);
    int64_t stride = 1;
    for (int place = 0; place < rank; ++place) {
        const int d = layout == WEFT_ROW_MAJOR ? rank - 1 - place : place;
        shape->stride[d] = stride;
        stride *= weft_max(extents[d], 1);
    }
    return WEFT_OK;
}

static weft_status take_strides(weft_shape *shape, size_t size, int rank, const int64_t *extents,
                                const int64_t *strides) {
    if (!extents || !strides)
        return weft_fail(WEFT_INVALID_VALUE, "a view's extents or strides are NULL");
    WEFT_TRY(check_extents(rank, extents, size));
    double reach = 0;
    for (int d = 0; d < rank; ++d)
        reach += fabs((double)strides[d]) * (double)weft_max(extents[d], 1) * (double)size;
    if (reach >= 0x1p62)
        return weft_fail(WEFT_INVALID_VALUE, "a view's strides reach past 2^62 bytes");
    weft_shape made = shape_of(rank, extents); /* the arrays may be the view's own */
    memcpy(made.stride, strides, rank * sizeof *strides);
    *shape = made;
    return WEFT_OK;
}

/* Checks the view's pointer, at `data`, and makes the view empty if anything failed. */
static weft_status finish(weft_status status, void *data, weft_shape *shape) {
    static const void *const null = NULL;
    if (!status && !memcmp(data, &null, sizeof null) && weft_elements_(shape))
        status = weft_fail(WEFT_INVALID_VALUE, "the pointer for a view is NULL");
    if (status) {
        *shape = shape_of(1, &(int64_t){0});
        memcpy(data, &null, sizeof null);
    }
    return status;
}

weft_status weft_view_alloc_(weft_queue *queue, weft_memory_kind kind, void *data,
                             weft_shape *shape, size_t size, weft_layout layout, int rank,
                             int64_t n0, int64_t n1, int64_t n2, int64_t n3) {
    weft_status status = lay_out(shape, size, layout, rank, (int64_t[]){n0, n1, n2, n3});
    if (!status)
        status = weft_alloc(queue, kind, weft_elements_(shape), size, data);
    return finish(status, data, shape);
}

weft_status weft_view_wrap_(void *data, weft_shape *shape, size_t size, weft_layout layout,
                            int rank, int64_t n0, int64_t n1, int64_t n2, int64_t n3) {
    return finish(lay_out(shape, size, layout, rank, (int64_t[]){n0, n1, n2, n3}), data, shape);
}

weft_status weft_view_wrap_strided_(void *data, weft_shape *shape, size_t size, int rank,
                                    const int64_t *extents, const int64_t *strides) {
    return finish(take_strides(shape, size, rank, extents, strides), data, shape);
}
