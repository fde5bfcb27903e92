/* The opencl back end's queues and events. */
#include "runtime/opencl/api.h"

#include <stdlib.h>
#include <string.h>

static weft_status free_memory(weft_device *device, size_t *bytes) {
    const weft_memory_use use = weft_memory_usage(device);
    *bytes = device->info.memory_bytes - use.used - use.pooled;
    return WEFT_OK;
}

static weft_status lend(weft_queue *queue, void *part, size_t bytes, bool to_host) {
    return to_host ? CL(EnqueueSVMMap, queue->native, true, CL_MAP_READ_AND_WRITE, part, bytes,
                        CL_NO_EVENTS)
                   : CL(EnqueueSVMUnmap, queue->native, part, CL_NO_EVENTS);
}

static weft_status fill(weft_queue *queue, void *to, int byte, size_t bytes) {
    const unsigned char pattern = (unsigned char)byte;
    return CL(EnqueueSVMMemFill, queue->native, to, &pattern, 1, bytes, CL_NO_EVENTS);
}

/* One allocation holds the mailbox, the control block and the partial results. */
static weft_status open_queue(weft_queue *queue) {
    weft_device *device = queue->device;
    weft_opencl_device *opencl = device->native;
    WEFT_TRY(weft_opencl_start(device));
    const uint64_t properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    int result;
    queue->native =
        weft_cl.CreateCommandQueueWithProperties(opencl->context, opencl->id, properties, &result);
    WEFT_TRY(weft_opencl_status(result, "clCreateCommandQueueWithProperties"));

    const size_t header = sizeof *queue->mailbox + sizeof *queue->control;
    queue->mail = calloc(1, sizeof *queue->mail);
    queue->mailbox =
        weft_cl.SVMAlloc(opencl->context, CL_MEM_READ_WRITE, header + WEFT_PARTIALS_BYTES, 0);
    if (!queue->mail || !queue->mailbox)
        return weft_fail(WEFT_OUT_OF_MEMORY, "no memory for a queue on %s", device->info.id);
    queue->control = (weft_control *)(queue->mailbox + 1);

    pthread_mutex_lock(&device->lock);
    const bool listed = weft_push(&opencl->queues, queue);
    ++device->block_changes;
    pthread_mutex_unlock(&device->lock);
    return listed ? fill(queue, queue->mailbox, 0, header) : weft_no_host_memory();
}

static void close_queue(weft_queue *queue) {
    weft_device *device = queue->device;
    weft_opencl_device *opencl = device->native;
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; i < opencl->queues.count; ++i)
        if (opencl->queues.items[i] == queue)
            opencl->queues.items[i] = opencl->queues.items[--opencl->queues.count];
    ++device->block_changes;
    pthread_mutex_unlock(&device->lock);
    if (queue->mailbox)
        weft_cl.SVMFree(opencl->context, queue->mailbox);
    if (queue->native)
        weft_cl.ReleaseCommandQueue(queue->native);
    free(queue->mail);
}

static weft_status enqueue_kernel(weft_queue *queue, const weft_launch_command *launch,
                                  void *kernel, size_t groups) {
    uint64_t words[WEFT_MAX_ARGUMENT_BYTES / 8];
    const size_t bytes = launch->kernel->argument_bytes, word_count = (bytes + 7) / 8;
    words[word_count - 1] = 0;
    memcpy(words, launch->arguments, bytes);
    WEFT_TRY(CL(SetKernelArg, kernel, 0, sizeof launch->plan, &launch->plan));
    WEFT_TRY(CL(SetKernelArg, kernel, 1, 8 * word_count, words));
    WEFT_TRY(CL(SetKernelArg, kernel, 2, launch->shared_bytes ? launch->shared_bytes : 16, NULL));
    const size_t threads = launch->threads, all = groups * threads;
    return CL(EnqueueNDRangeKernel, queue->native, kernel, 1, NULL, &all, &threads, CL_NO_EVENTS);
}

static weft_status launch_kernel(weft_queue *queue, const weft_launch_command *launch) {
    const weft_device_info *info = &queue->device->info;
    const size_t room = info->max_scratch_bytes + weft_collective_workspace(info->max_team_size);
    if (launch->shared_bytes > room)
        return weft_fail(WEFT_UNSUPPORTED, "its reductions need %zu bytes of the %zu that %s has",
                         launch->shared_bytes, room, info->id);
    weft_opencl_entry *entry = launch->entry;
    WEFT_TRY(weft_opencl_declare_memory(queue->device, entry));
    WEFT_TRY(enqueue_kernel(queue, launch, entry->kernels[0], launch->plan.tile_count));
    return launch->kernel->partial_bytes && launch->plan.tile_count > 1
               ? enqueue_kernel(queue, launch, entry->kernels[1], 1)
               : WEFT_OK;
}

static weft_status issue(weft_queue *queue, const weft_command *command) {
    WEFT_TRY(weft_opencl_borrow(queue, command));
    if (command->kind == WEFT_FILL)
        return fill(queue, command->memory.to, command->memory.byte, command->memory.bytes);
    if (command->kind == WEFT_COPY)
        return CL(EnqueueSVMMemcpy, queue->native, false, command->memory.to, command->memory.from,
                  command->memory.bytes, CL_NO_EVENTS);
    const weft_status status = launch_kernel(queue, &command->launch);
    return status ? weft_fail(status, "kernel %s: %s", command->launch.kernel->item.name,
                              weft_message())
                  : WEFT_OK;
}

/* Under the lock, as a kernel's arguments are shared by all threads. */
static weft_status submit(weft_queue *queue, const weft_command *command) {
    pthread_mutex_lock(&queue->device->lock);
    const weft_status status = issue(queue, command);
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

static weft_status wait(weft_queue *queue) {
    pthread_mutex_lock(&queue->device->lock);
    const weft_status status = weft_opencl_give_back(queue);
    pthread_mutex_unlock(&queue->device->lock);
    WEFT_TRY(status);
    WEFT_TRY(CL(EnqueueSVMMemcpy, queue->native, false, queue->mail, queue->mailbox,
                offsetof(weft_mailbox, answer), CL_NO_EVENTS));
    return CL(Finish, queue->native);
}

static weft_status record_event(weft_event *event) {
    WEFT_TRY(CL(EnqueueMarkerWithWaitList, event->queue->native, 0, NULL, &event->native));
    return CL(Flush, event->queue->native);
}

/* The mailbox and borrowed blocks can only come back at the end of the queue. */
static weft_status wait_event(weft_event *event) {
    return wait(event->queue);
}

static weft_status queue_after(weft_queue *queue, weft_event *event) {
    return CL(EnqueueBarrierWithWaitList, queue->native, 1, &event->native, NULL);
}

static weft_status event_seconds(weft_event *start, weft_event *end, double *seconds) {
    void *const events[] = {start->native, end->native};
    int64_t nanoseconds[2];
    WEFT_TRY(CL(WaitForEvents, 2, events));
    for (int i = 0; i < 2; ++i)
        WEFT_TRY(CL(GetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_END, sizeof *nanoseconds,
                    &nanoseconds[i], NULL));
    *seconds = 1e-9 * (double)(nanoseconds[1] - nanoseconds[0]);
    return WEFT_OK;
}

static void destroy_event(weft_event *event) {
    weft_cl.ReleaseEvent(event->native);
}

const weft_backend weft_opencl_backend = {
    .name = "opencl",
    .prelude = "weft/kernel/target/opencl.h",
    .discover = weft_opencl_discover,
    .open = weft_opencl_open,
    .free_memory = free_memory,
    .alloc = weft_opencl_alloc,
    .release = weft_opencl_release,
    .lend = lend,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .submit = submit,
    .wait = wait,
    .record_event = record_event,
    .wait_event = wait_event,
    .queue_after = queue_after,
    .event_seconds = event_seconds,
    .destroy_event = destroy_event,
    .build = weft_opencl_build,
    .find_entry = weft_opencl_find_entry,
};
