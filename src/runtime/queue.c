/* Queues: their life, submitting work, and waiting for it. */
#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

static weft_status open_queue(const char *name, bool adopt, void *stream, weft_queue **out) {
    if (!out)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the queue is NULL");
    *out = NULL;
    weft_device *device;
    WEFT_TRY(weft_device_find(name, &device));
    if (adopt && device->backend != &weft_cuda_backend)
        return weft_fail(WEFT_UNSUPPORTED, "%s cannot adopt a CUDA stream", device->info.id);

    weft_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return weft_no_host_memory();
    *queue = (weft_queue){.device = device, .native = stream, .adopted = adopt};
    const weft_status status = device->backend->open_queue(queue);
    if (status) {
        device->backend->close_queue(queue);
        free(queue);
        return status;
    }
    weft_pool_join(queue);
    *out = queue;
    return WEFT_OK;
}

weft_status weft_queue_create(const char *device, weft_queue **queue) {
    return open_queue(device, false, NULL, queue);
}

weft_status weft_queue_adopt(const char *device, void *stream, weft_queue **queue) {
    return open_queue(device, true, stream, queue);
}

void weft_queue_destroy(weft_queue *queue) {
    if (!queue)
        return;
    weft_graph_destroy(queue->recording);
    weft_drain(queue);
    weft_pool_leave(queue);
    queue->device->backend->close_queue(queue);
    free(queue->workspace.bytes);
    free(queue->refusal_message);
    free(queue);
}

weft_device *weft_queue_device(const weft_queue *queue) {
    return queue->device;
}

void *weft_queue_native(const weft_queue *queue) {
    return queue->native;
}

const int32_t *weft_queue_guard(weft_queue *queue, const int32_t *flag) {
    const int32_t *previous = queue->guard;
    if (flag && !weft_reaches(queue, flag))
        weft_remember_refusal(queue, weft_fail(WEFT_INVALID_VALUE,
                                               "weft_queue_guard: the flag is not in memory of %s",
                                               queue->device->info.id));
    else
        queue->guard = flag;
    return previous;
}

weft_status weft_check_queue(const weft_queue *queue) {
    return queue ? WEFT_OK : weft_fail(WEFT_INVALID_VALUE, "the queue is NULL");
}

weft_status weft_may_wait(const weft_queue *queue, const char *what) {
    WEFT_TRY(weft_check_queue(queue));
    if (queue->recording)
        return weft_fail(WEFT_INVALID_VALUE, "%s cannot be recorded in a graph", what);
    return WEFT_OK;
}

weft_status weft_drain(weft_queue *queue) {
    WEFT_TRY(queue->device->backend->wait(queue));
    atomic_store_explicit(&queue->completed, queue->submitted, memory_order_release);
    return WEFT_OK;
}

weft_status weft_wait(weft_queue *queue) {
    WEFT_TRY(weft_may_wait(queue, "a wait"));
    WEFT_TRY(weft_drain(queue));
    return weft_take_error(queue);
}

static bool is_verified(const weft_queue *queue, const weft_command *command) {
    const char *wanted = weft_get_settings()->verify;
    return wanted && queue->device->info.wide &&
           (!strcmp(wanted, "*") || !strcmp(wanted, command->launch.kernel->item.name));
}

/* Runs a command, with whatever verifying and profiling the settings ask for. */
static weft_status run(weft_queue *queue, const weft_command *command) {
    const weft_settings *settings = weft_get_settings();
    /* Only this thread writes the count, so it needs no locked addition. */
    atomic_store_explicit(&queue->submitted, queue->submitted + 1, memory_order_relaxed);
    if (command->kind == WEFT_LAUNCH && is_verified(queue, command))
        return weft_run_verified(queue, command);
    return settings->profile ? weft_run_profiled(queue, command)
                             : queue->device->backend->submit(queue, command);
}

weft_status weft_submit(weft_queue *queue, const weft_command *command) {
    return queue->recording ? weft_record(queue->recording, command) : run(queue, command);
}
