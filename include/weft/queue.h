/* Queues, events and graphs. A queue runs its work in order on one device, and is for one thread
 * at a time. The CPU's queue does each piece of work before the call returns. */
#ifndef WEFT_QUEUE_H
#define WEFT_QUEUE_H

#include <weft/device.h>

#include <stdint.h>

WEFT_BEGIN_API

typedef struct weft_queue weft_queue;
typedef struct weft_event weft_event;
typedef struct weft_graph weft_graph;

/* Makes a queue on the device that weft_device_find gives for `device`. NULL is the default. */
weft_status weft_queue_create(const char *device, weft_queue **queue);

/* Makes a queue that submits to the caller's cudaStream_t, which must outlive it and belong to the
 * device's primary context, as the CUDA runtime's streams do. */
weft_status weft_queue_adopt(const char *device, void *stream, weft_queue **queue);

/* Waits, then destroys the queue. Destroy what was made on it first. NULL is accepted. */
void weft_queue_destroy(weft_queue *queue);

/* The device that the queue runs on. */
weft_device *weft_queue_device(const weft_queue *queue);

/* The queue's cudaStream_t or cl_command_queue. NULL on the CPU. */
void *weft_queue_native(const weft_queue *queue);

/* Waits for the queue's work. Returns the first error since the last wait, once: a launch that was
 * refused, or an error that a kernel raised. The queue stays usable. */
weft_status weft_wait(weft_queue *queue);

/* Later launches do nothing if `*flag`, in device memory, is not 0 when their turn comes. So a loop
 * can be queued ahead of its own stopping test. NULL ends that. Returns the previous flag.
 * A flag that the device cannot reach is ignored, and the next wait fails. */
const int32_t *weft_queue_guard(weft_queue *queue, const int32_t *flag);

/* ---- Events ---- */

/* Makes an event that completes when the work now in the queue has. */
weft_status weft_event_record(weft_queue *queue, weft_event **event);

/* Waits for the event, and returns an error that its queue has raised by then,
 * as weft_wait does. */
weft_status weft_event_wait(weft_event *event);

/* Makes the queue's later work wait for the event. Across devices, the host does the waiting. */
weft_status weft_queue_after(weft_queue *queue, weft_event *event);

/* Waits for two events of one device, and gives the device's time from the first to the second. */
weft_status weft_event_seconds(weft_event *start, weft_event *end, double *seconds);

/* NULL is accepted. */
void weft_event_destroy(weft_event *event);

/* ---- Graphs ---- */

/* Until weft_graph_end, launches, asynchronous copies and fills are recorded with their arguments
 * instead of run. Calls that would wait fail. Memory freed meanwhile lasts as long as the graph. */
weft_status weft_graph_begin(weft_queue *queue);

/* Ends the recording. Fails, and gives no graph, if any recorded launch was refused. */
weft_status weft_graph_end(weft_queue *queue, weft_graph **graph);

/* Submits the recorded work to the queue that it was recorded on. */
weft_status weft_graph_launch(weft_graph *graph);

/* Also frees the memory that was freed while it was recorded. NULL is accepted. */
void weft_graph_destroy(weft_graph *graph);

/* ---- Profiling ---- */

/* Opens and closes a named NVTX range, for Nsight. They do nothing in a build without NVTX. */
void weft_region_begin(const char *name);
void weft_region_end(void);

/* Seconds on a monotonic clock. */
double weft_seconds(void);

WEFT_END_API

#endif
