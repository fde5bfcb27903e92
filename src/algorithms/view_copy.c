/* Copies between views. Data crosses between devices as one dense block, and is rearranged before
 * or after, on a GPU if there is one. */
#include "algorithms/view_rearrange.h"

#include <stdlib.h>

/* A view, and the queue whose kernels reach it. */
typedef struct {
    weft_queue *queue;
    weft_any_view view;
} side;

static bool is_wide(const side *place) {
    return weft_device_describe(weft_queue_device(place->queue))->wide;
}

static size_t bytes_of(const weft_any_view *view) {
    return (size_t)(weft_elements_(&view->shape) * view->size);
}

/* The same extents and order of dimensions, with no gaps. */
static weft_shape packed(weft_shape shape) {
    int order[WEFT_VIEW_MAX_RANK];
    weft_order_dimensions(&shape, order);
    int64_t stride = 1;
    for (const int *d = order; d < order + WEFT_VIEW_MAX_RANK; ++d) {
        shape.stride[*d] = stride;
        stride *= shape.extent[*d];
    }
    return shape;
}

static bool same_layout(const weft_shape *a, const weft_shape *b) {
    for (int d = 0; d < WEFT_VIEW_MAX_RANK; ++d)
        if (a->extent[d] > 1 && a->stride[d] != b->stride[d])
            return false;
    return true;
}

static bool is_dense(const weft_shape *shape) {
    const weft_shape dense = packed(*shape);
    return same_layout(shape, &dense);
}

/* The first or the last byte of a view. */
static char *end_of(const weft_any_view *view, bool last) {
    int64_t offset = 0;
    for (int d = 0; d < WEFT_VIEW_MAX_RANK; ++d)
        if ((view->shape.stride[d] > 0) == last)
            offset += (view->shape.extent[d] - 1) * view->shape.stride[d];
    return view->data + offset * view->size + (last ? view->size - 1 : 0);
}

static bool may_overlap(const weft_any_view *a, const weft_any_view *b) {
    return (uintptr_t)end_of(a, false) <= (uintptr_t)end_of(b, true) &&
           (uintptr_t)end_of(b, false) <= (uintptr_t)end_of(a, true);
}

/* Whether each stride steps over all the shorter ones, so that no element is written twice. */
static bool is_nested(const weft_shape *shape) {
    int order[WEFT_VIEW_MAX_RANK];
    weft_order_dimensions(shape, order);
    int64_t reach = 0;
    for (const int *d = order; d < order + WEFT_VIEW_MAX_RANK; ++d) {
        if (shape->extent[*d] > 1 && llabs(shape->stride[*d]) <= reach)
            return false;
        reach += (shape->extent[*d] - 1) * llabs(shape->stride[*d]);
    }
    return true;
}

static weft_status check_shapes(const weft_shape *to, const weft_shape *from) {
    if (to->tag != WEFT_VIEW_TAG_ || from->tag != WEFT_VIEW_TAG_)
        return weft_fail(WEFT_INVALID_VALUE, "the %s of a copy is not a view that has been made",
                         to->tag != WEFT_VIEW_TAG_ ? "destination" : "source");
    if (to->rank != from->rank)
        return weft_fail(WEFT_INVALID_VALUE, "cannot copy a view of %d dimensions to one of %d",
                         (int)from->rank, (int)to->rank);
    for (int d = 0; d < to->rank; ++d)
        if (to->extent[d] != from->extent[d])
            return weft_fail(WEFT_INVALID_VALUE,
                             "cannot copy a view of extent %" PRId64 " to one of %" PRId64
                             " in dimension %d",
                             from->extent[d], to->extent[d], d);
    if (weft_elements_(to) && !is_nested(to))
        return weft_fail(WEFT_INVALID_VALUE,
                         "the destination's strides repeat or interleave its elements");
    return WEFT_OK;
}

/* Sets `*stage` to the view itself if it has this dense layout, and to new memory if not. */
static weft_status stage_for(const side *place, const weft_shape *layout, weft_any_view *stage) {
    *stage = place->view;
    if (same_layout(&stage->shape, layout))
        return WEFT_OK;
    stage->shape = *layout;
    return weft_alloc(place->queue, WEFT_MEMORY_DEVICE, 1, bytes_of(stage), &stage->data);
}

static void drop_stage(const side *place, const weft_any_view *stage) {
    if (stage->data != place->view.data)
        weft_free(place->queue, stage->data);
}

static weft_status copy_within(weft_queue *queue, const weft_any_view *to,
                               const weft_any_view *from) {
    const bool alike = same_layout(&to->shape, &from->shape);
    if (alike && to->data == from->data)
        return WEFT_OK;
    if (!may_overlap(to, from))
        return alike && is_dense(&to->shape)
                   ? weft_copy_async(queue, to->data, from->data, bytes_of(to))
                   : weft_rearrange(queue, to, from);
    weft_any_view stage = {NULL, packed(to->shape), to->size};
    WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_DEVICE, 1, bytes_of(to), &stage.data));
    weft_status status = weft_rearrange(queue, &stage, from);
    if (!status)
        status = weft_rearrange(queue, to, &stage);
    weft_free(queue, stage.data);
    return status;
}

static weft_status send(const side *to, char *target, const side *from, const char *source) {
    const size_t bytes = bytes_of(&to->view);
    if (!is_wide(to) || !is_wide(from))
        return weft_copy(is_wide(to) ? to->queue : from->queue, target, source, bytes);
    void *on_host = malloc(bytes);
    if (!on_host)
        return weft_fail(WEFT_OUT_OF_MEMORY, "cannot allocate %zu bytes on the host", bytes);
    weft_status status = weft_copy(from->queue, on_host, source, bytes);
    if (!status)
        status = weft_copy(to->queue, target, on_host, bytes);
    free(on_host);
    return status;
}

static weft_status copy_across(const side *to, const side *from) {
    const weft_shape layout = packed((is_wide(from) ? to : from)->view.shape);
    weft_any_view sent, received = to->view;
    weft_status status = stage_for(from, &layout, &sent);
    if (!status)
        status = stage_for(to, &layout, &received);
    if (!status)
        status = copy_within(from->queue, &sent, &from->view);
    if (!status)
        status = send(to, received.data, from, sent.data);
    if (!status)
        status = copy_within(to->queue, &to->view, &received);
    drop_stage(from, &sent);
    drop_stage(to, &received);
    return status;
}

static weft_status check_reach(const side *place, const char *role) {
    if (!weft_elements_(&place->view.shape) ||
        (weft_reaches(place->queue, end_of(&place->view, false)) &&
         weft_reaches(place->queue, end_of(&place->view, true))))
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE, "the %s of a copy is not all in the memory of %s", role,
                     weft_device_describe(weft_queue_device(place->queue))->id);
}

static weft_status copy(const side *to, const side *from) {
    WEFT_TRY(check_shapes(&to->view.shape, &from->view.shape));
    WEFT_TRY(check_reach(to, "destination"));
    WEFT_TRY(check_reach(from, "source"));
    if (!weft_elements_(&to->view.shape))
        return WEFT_OK;
    return weft_queue_device(to->queue) == weft_queue_device(from->queue)
               ? copy_within(to->queue, &to->view, &from->view)
               : copy_across(to, from);
}

weft_status weft_view_transfer_(weft_queue *to_queue, weft_queue *from_queue, void *to,
                                const weft_shape *to_shape, const void *from,
                                const weft_shape *from_shape, size_t size) {
    WEFT_TRY(weft_wait(from_queue));
    WEFT_TRY(weft_wait(to_queue));
    WEFT_TRY(copy(&(side){to_queue, {to, *to_shape, (int64_t)size}},
                  &(side){from_queue, {(char *)from, *from_shape, (int64_t)size}}));
    return weft_wait(to_queue);
}

weft_status weft_view_copy_(weft_queue *queue, void *to, const weft_shape *to_shape,
                            const void *from, const weft_shape *from_shape, size_t size) {
    if (!queue)
        return weft_fail(WEFT_INVALID_VALUE, "the queue is NULL");
    const bool to_here = weft_reaches(queue, to), from_here = weft_reaches(queue, from);
    if (to_here && from_here)
        return copy(&(side){queue, {to, *to_shape, (int64_t)size}},
                    &(side){queue, {(char *)from, *from_shape, (int64_t)size}});
    weft_queue *host;
    WEFT_TRY(weft_wait(queue));
    WEFT_TRY(weft_queue_create("cpu", &host));
    const weft_status status = weft_view_transfer_(to_here ? queue : host, from_here ? queue : host,
                                                   to, to_shape, from, from_shape, size);
    weft_queue_destroy(host);
    return status;
}
