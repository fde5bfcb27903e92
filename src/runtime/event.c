/* Events: points in a queue to wait for and to time. */
#include "runtime/runtime.h"

#include <stdlib.h>
#include <time.h>

static weft_status no_event(void) {
    return weft_fail(WEFT_INVALID_VALUE, "an event, or the place for a result, is NULL");
}

weft_status weft_event_record(weft_queue *queue, weft_event **event) {
    if (!event)
        return no_event();
    *event = NULL;
    WEFT_TRY(weft_may_wait(queue, "an event"));
    weft_event *made = malloc(sizeof *made);
    if (!made)
        return weft_no_host_memory();
    *made = (weft_event){.queue = queue, .backend = queue->device->backend};
    const weft_status status = made->backend->record_event(made);
    if (status)
        weft_event_destroy(made);
    else
        *event = made;
    return status;
}

weft_status weft_event_wait(weft_event *event) {
    if (!event)
        return no_event();
    WEFT_TRY(weft_may_wait(event->queue, "a wait"));
    WEFT_TRY(event->backend->wait_event(event));
    return weft_take_error(event->queue);
}

weft_status weft_queue_after(weft_queue *queue, weft_event *event) {
    WEFT_TRY(weft_may_wait(queue, "a dependency on an event"));
    if (!event)
        return no_event();
    return queue->device == event->queue->device ? event->backend->queue_after(queue, event)
                                                 : event->backend->wait_event(event);
}

weft_status weft_event_seconds(weft_event *start, weft_event *end, double *seconds) {
    if (!start || !end || !seconds)
        return no_event();
    if (start->queue->device != end->queue->device)
        return weft_fail(WEFT_INVALID_VALUE, "the two events are on different devices");
    return start->backend->event_seconds(start, end, seconds);
}

void weft_event_destroy(weft_event *event) {
    if (event && event->native)
        event->backend->destroy_event(event);
    free(event);
}

double weft_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
