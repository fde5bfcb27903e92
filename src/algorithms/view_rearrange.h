/* Copying between layouts within one device. */
#ifndef WEFT_VIEW_REARRANGE_H
#define WEFT_VIEW_REARRANGE_H

#include <weft/view.h>

/* A view of elements of any type. */
typedef struct {
    char *data;
    weft_shape shape;
    int64_t size;
} weft_any_view;

/* Lists the four dimensions from the shortest stride to the longest. */
void weft_order_dimensions(const weft_shape *shape, int *order);

/* The views have the same extents, are not empty and do not overlap. It does not wait. */
weft_status weft_rearrange(weft_queue *queue, const weft_any_view *to, const weft_any_view *from);

#endif
