/* The cuda back end, on the driver API and the primary context that the CUDA runtime also uses. */
#include "runtime/cuda/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static weft_status discover(int *count) {
    WEFT_TRY(weft_cuda_load_driver());
    WEFT_TRY(CU(DeviceGetCount, count));
    return *count ? WEFT_OK : weft_fail(WEFT_INVALID_DEVICE, "the NVIDIA driver sees no GPU");
}

static weft_status open_device(weft_device *device) {
    weft_cuda_device *cuda = device->native = calloc(1, sizeof *cuda);
    if (!cuda)
        return weft_no_host_memory();
    weft_device_info *info = &device->info;
    WEFT_TRY(CU(DeviceGet, &cuda->handle, device->ordinal));
    WEFT_TRY(CU(DeviceGetName, info->name, (int)sizeof info->name, cuda->handle));
    WEFT_TRY(CU(DeviceTotalMem, &info->memory_bytes, cuda->handle));
    cuda->architecture =
        10 * weft_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
        weft_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (cuda->architecture < WEFT_OLDEST_ARCHITECTURE)
        return weft_fail(WEFT_INVALID_DEVICE, "%s is older than compute capability 7.0",
                         info->name);
    WEFT_TRY(weft_cuda_can_build(device));
    info->max_allocation_bytes = info->memory_bytes;
    info->kind = WEFT_DEVICE_GPU;
    info->wide = info->has_double = true;
    info->compute_units = weft_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    info->cache_bytes = weft_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    info->subgroup_size = 32;
    info->max_team_size = weft_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    info->max_scratch_bytes =
        weft_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
        weft_collective_workspace(info->max_team_size);
    for (int rank = 1, limit = CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH; rank <= 3; ++rank)
        for (int axis = 0; axis < rank; ++axis)
            info->max_image_size[rank - 1][axis] = weft_cuda_attribute(device, limit++);
    return WEFT_OK;
}

/* ---- Memory ---- */

static weft_status free_memory(weft_device *device, size_t *bytes) {
    IN_CONTEXT(device);
    size_t total;
    return CU(MemGetInfo, bytes, &total);
}

/* Managed memory past what is free can hang the GPU. Weft's own may not have moved there yet. */
static weft_status alloc_managed(weft_device *device, size_t bytes, void **base) {
    size_t available, wanted = bytes;
    WEFT_TRY(free_memory(device, &available));
    for (size_t i = 0; i < device->blocks.count; ++i)
        if (device->blocks.items[i].kind == WEFT_MEMORY_SHARED)
            wanted += device->blocks.items[i].capacity;
    if (wanted > available)
        return weft_fail(WEFT_OUT_OF_MEMORY, "all shared memory must fit in the %zu bytes free",
                         available);
    return CU(MemAllocManaged, base, bytes, CU_MEM_ATTACH_GLOBAL);
}

static weft_status alloc(weft_device *device, weft_memory_kind kind, size_t bytes, void **base) {
    IN_CONTEXT(device);
    if (kind == WEFT_MEMORY_PINNED)
        return CU(MemHostAlloc, base, bytes, CU_MEMHOSTALLOC_PORTABLE_AND_MAPPED);
    return kind == WEFT_MEMORY_SHARED ? alloc_managed(device, bytes, base)
                                      : CU(MemAlloc, base, bytes);
}

static void release(weft_device *device, const weft_block *block) {
    IN_CONTEXT(device);
    (block->kind == WEFT_MEMORY_PINNED ? weft_cu.MemFreeHost : weft_cu.MemFree)(block->base);
}

static bool reaches(weft_device *device, const void *pointer) {
    IN_CONTEXT(device);
    pthread_mutex_lock(&device->lock);
    const weft_block *block = weft_find_block(device, pointer);
    const bool freed =
        block && !block->live && (const char *)pointer < block->base + block->capacity;
    pthread_mutex_unlock(&device->lock);
    void *address = NULL;
    return !freed &&
           !weft_cu.PointerGetAttribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, pointer) &&
           address == pointer;
}

/* Managed memory would move by itself, but page by page. Some systems have only that way. */
static weft_status lend(weft_queue *queue, void *part, size_t bytes, bool to_host) {
    const weft_cuda_device *cuda = queue->device->native;
    IN_CONTEXT(queue->device);
    if (weft_cuda_attribute(queue->device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS))
        WEFT_TRY(CU(MemPrefetchAsync, part, bytes, to_host ? CU_DEVICE_CPU : cuda->handle,
                    queue->native));
    return to_host ? weft_drain(queue) : WEFT_OK;
}

/* ---- Queues ---- */

static weft_status open_stream(weft_queue *queue) {
    const weft_cuda_device *cuda = queue->device->native;
    WEFT_TRY(weft_cuda_status(cuda->context_result, "cuDevicePrimaryCtxRetain"));
    /* A blocking stream keeps its order with a program's own work on the default stream. */
    if (!queue->adopted)
        return CU(StreamCreate, &queue->native, 0);
    void *context;
    WEFT_TRY(CU(StreamGetCtx, queue->native, &context));
    if (context != cuda->context)
        return weft_fail(WEFT_INVALID_VALUE, "the stream is not in the primary context of %s",
                         queue->device->info.id);
    return WEFT_OK;
}

static weft_status open_queue(weft_queue *queue) {
    IN_CONTEXT(queue->device);
    WEFT_TRY(open_stream(queue));
    WEFT_TRY(CU(MemHostAlloc, (void **)&queue->mailbox, sizeof *queue->mailbox,
                CU_MEMHOSTALLOC_PORTABLE_AND_MAPPED));
    queue->mail = memset(queue->mailbox, 0, sizeof *queue->mailbox);
    /* The partial results are cleared too, as their padding may be read and never written. */
    const size_t bytes = sizeof *queue->control + WEFT_PARTIALS_BYTES;
    WEFT_TRY(CU(MemAlloc, (void **)&queue->control, bytes));
    return CU(MemsetD8Async, queue->control, 0, bytes, queue->native);
}

static void close_queue(weft_queue *queue) {
    IN_CONTEXT(queue->device);
    if (queue->control)
        weft_cu.MemFree(queue->control);
    if (queue->mailbox)
        weft_cu.MemFreeHost(queue->mailbox);
    if (queue->native && !queue->adopted)
        weft_cu.StreamDestroy(queue->native);
}

static weft_status launch_kernel(const weft_launch_command *launch, void *stream) {
    void *parameters[] = {(void *)&launch->plan, launch->arguments};
    const weft_status status =
        CU(LaunchKernel, launch->entry, launch->plan.tile_count, 1, 1, launch->threads, 1, 1,
           (unsigned)launch->shared_bytes, stream, parameters, NULL);
    if (!status)
        return WEFT_OK;
    int limit = launch->threads;
    weft_cu.FuncGetAttribute(&limit, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, launch->entry);
    if (limit < launch->threads)
        return weft_fail(WEFT_INVALID_VALUE, "kernel %s can have teams of at most %d lanes",
                         launch->kernel->item.name, limit);
    return weft_fail(status, "kernel %s: %s", launch->kernel->item.name, weft_message());
}

static weft_status issue(const weft_command *command, void *stream) {
    if (command->kind == WEFT_LAUNCH)
        return launch_kernel(&command->launch, stream);
    if (command->kind == WEFT_COPY)
        return CU(MemcpyAsync, command->memory.to, command->memory.from, command->memory.bytes,
                  stream);
    return CU(MemsetD8Async, command->memory.to, (unsigned char)command->memory.byte,
              command->memory.bytes, stream);
}

static weft_status submit(weft_queue *queue, const weft_command *command) {
    IN_CONTEXT(queue->device);
    return issue(command, queue->native);
}

static weft_status wait(weft_queue *queue) {
    IN_CONTEXT(queue->device);
    return CU(StreamSynchronize, queue->native);
}

/* A kernel that crashes never answers, and a long one is no reason to spin here. */
static weft_status wait_for_results(weft_queue *queue, size_t bytes) {
    const double give_up = weft_seconds() + 1e-3;
    for (size_t i = 0; 4 * i < bytes; ++i) {
        uint64_t word;
        while ((word = __atomic_load_n(&queue->mail->answer[i], __ATOMIC_ACQUIRE)) >> 32 !=
               queue->serial)
            if (weft_seconds() > give_up)
                return weft_drain(queue);
        memcpy((char *)queue->mail->results + 4 * i, &(uint32_t){(uint32_t)word}, 4);
    }
    return WEFT_OK;
}

/* ---- Events ---- */

static weft_status record_event(weft_event *event) {
    IN_CONTEXT(event->queue->device);
    WEFT_TRY(CU(EventCreate, &event->native, 0));
    return CU(EventRecord, event->native, event->queue->native);
}

static weft_status wait_event(weft_event *event) {
    IN_CONTEXT(event->queue->device);
    return CU(EventSynchronize, event->native);
}

static weft_status queue_after(weft_queue *queue, weft_event *event) {
    IN_CONTEXT(queue->device);
    return CU(StreamWaitEvent, queue->native, event->native, 0);
}

static weft_status event_seconds(weft_event *start, weft_event *end, double *seconds) {
    IN_CONTEXT(start->queue->device);
    WEFT_TRY(wait_event(start));
    WEFT_TRY(wait_event(end));
    float milliseconds;
    WEFT_TRY(CU(EventElapsedTime, &milliseconds, start->native, end->native));
    *seconds = 1e-3 * milliseconds;
    return WEFT_OK;
}

static void destroy_event(weft_event *event) {
    weft_cu.EventDestroy(event->native);
}

/* ---- Graphs ---- */

static weft_status capture(void *stream, const weft_command *commands, size_t count, void **graph) {
    WEFT_TRY(CU(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < count && !status; ++i)
        status = issue(&commands[i], stream);
    const int ended = weft_cu.StreamEndCapture(stream, graph);
    return status ? status : weft_cuda_status(ended, "cuStreamEndCapture");
}

/* A captured copy needs both sides known to the driver.
 * With pageable memory the list is replayed. */
static bool can_capture(weft_device *device, const weft_command *command) {
    weft_block block;
    const void *sides[] = {command->memory.to, command->memory.from};
    for (int i = 0; i < 2 && command->kind == WEFT_COPY; ++i)
        if (!weft_lookup_block(device, sides[i], &block) && !reaches(device, sides[i]))
            return false;
    return true;
}

static weft_status lower_graph(weft_queue *queue, const weft_command *commands, size_t count,
                               void **executable) {
    for (size_t i = 0; i < count; ++i)
        if (!can_capture(queue->device, &commands[i]))
            return WEFT_OK;
    IN_CONTEXT(queue->device);
    void *stream, *graph = NULL;
    WEFT_TRY(CU(StreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    weft_status status = capture(stream, commands, count, &graph);
    if (!status)
        status = CU(GraphInstantiate, executable, graph, 0);
    if (graph)
        weft_cu.GraphDestroy(graph);
    weft_cu.StreamDestroy(stream);
    return status;
}

static weft_status launch_graph(weft_queue *queue, void *graph) {
    IN_CONTEXT(queue->device);
    return CU(GraphLaunch, graph, queue->native);
}

static void destroy_graph(weft_queue *queue, void *graph) {
    IN_CONTEXT(queue->device);
    weft_cu.GraphExecDestroy(graph);
}

const weft_backend weft_cuda_backend = {
    .name = "cuda",
    .prelude = "weft/kernel/target/cuda.h",
    .discover = discover,
    .open = open_device,
    .free_memory = free_memory,
    .alloc = alloc,
    .release = release,
    .reaches = reaches,
    .heap_memory = WEFT_MEMORY_SHARED,
    .lend = lend,
    .texture_units = &weft_cuda_texture_units,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .submit = submit,
    .wait = wait,
    .wait_for_results = wait_for_results,
    .record_event = record_event,
    .wait_event = wait_event,
    .queue_after = queue_after,
    .event_seconds = event_seconds,
    .destroy_event = destroy_event,
    .build = weft_cuda_build,
    .load = weft_cuda_load,
    .find_entry = weft_cuda_find_entry,
    .lower_graph = lower_graph,
    .launch_graph = launch_graph,
    .destroy_graph = destroy_graph,
};
