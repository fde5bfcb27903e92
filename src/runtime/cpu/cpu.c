/* The cpu back end. Its queues do their work at once, so waits and events have little to do. */
#include "runtime/runtime.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, PARALLEL_BYTES = 256 << 10 };

/* Finds "key : value" in a file under /proc. */
static bool proc_entry(const char *path, const char *key, char *value, size_t capacity) {
    FILE *file = fopen(path, "re");
    char line[256];
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file)) {
        const char *colon = strchr(line, ':');
        found = colon && !strncmp(line, key, strlen(key));
        if (found)
            snprintf(value, capacity, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
    }
    if (file)
        fclose(file);
    return found;
}

static weft_status discover(int *count) {
    *count = 1;
    return WEFT_OK;
}

static weft_status open_device(weft_device *device) {
    weft_device_info *info = &device->info;
    if (!proc_entry("/proc/cpuinfo", "model name", info->name, sizeof info->name))
        snprintf(info->name, sizeof info->name, "CPU");
    info->kind = WEFT_DEVICE_CPU;
    info->memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const long cache_bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    info->cache_bytes = cache_bytes > 0 ? cache_bytes : 0;
    info->max_allocation_bytes = info->memory_bytes;
    info->compute_units = omp_get_max_threads();
    info->vector_bytes = 16 << weft_get_settings()->isa;
    info->subgroup_size = 1;
    info->max_team_size = WEFT_MAX_TEAM;
    info->max_scratch_bytes = 16 << 20;
    info->has_double = true;
    return WEFT_OK;
}

static weft_status free_memory(weft_device *device, size_t *bytes) {
    char kibibytes[64];
    if (!proc_entry("/proc/meminfo", "MemAvailable", kibibytes, sizeof kibibytes))
        return weft_fail(WEFT_DEVICE_ERROR, "%s: cannot read /proc/meminfo", device->info.id);
    *bytes = strtoull(kibibytes, NULL, 10) * 1024;
    return WEFT_OK;
}

/* Large blocks lie on huge pages, but for their tails. Each starts at a different offset into its
 * first one, or the arrays of a loop would all compete for the same cache sets. */
static weft_status alloc(weft_device *device, weft_memory_kind kind, size_t bytes, void **base) {
    (void)kind;
    const bool large = bytes >= HUGE_PAGE;
    const size_t offset = large ? device->block_changes % 16 * 4352 : 0;
    if (posix_memalign(base, large ? HUGE_PAGE : 128, bytes + offset))
        return weft_no_host_memory();
    if (large)
        madvise(*base, (bytes + offset) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    *base = (char *)*base + offset;
    return WEFT_OK;
}

static void release(weft_device *device, const weft_block *block) {
    (void)device;
    const bool large = block->capacity >= HUGE_PAGE;
    char *start = block->base - (large ? (uintptr_t)block->base % HUGE_PAGE : 0);
    /* The C library keeps the pages of a freed block, and seldom has an aligned use for them. */
    if (large)
        madvise(start, block->capacity, MADV_DONTNEED);
    free(start);
}

static weft_status open_queue(weft_queue *queue) {
    queue->control = calloc(1, sizeof *queue->control);
    queue->mail = queue->mailbox = calloc(1, sizeof *queue->mailbox);
    return queue->control && queue->mailbox ? WEFT_OK : weft_no_host_memory();
}

static void close_queue(weft_queue *queue) {
    free(queue->control);
    free(queue->mailbox);
}

static void move_part(const weft_command *command, size_t begin, size_t end) {
    char *to = (char *)command->memory.to + begin;
    if (command->kind == WEFT_COPY)
        memcpy(to, (const char *)command->memory.from + begin, end - begin);
    else
        memset(to, command->memory.byte, end - begin);
}

static weft_status launch_kernel(weft_queue *queue, const weft_launch_command *launch) {
    weft_heap_mark_launch(queue, true);
    const weft_status status = weft_cpu_run(launch, &queue->workspace);
    weft_heap_mark_launch(queue, false);
    return status;
}

static weft_status submit(weft_queue *queue, const weft_command *command) {
    if (command->kind == WEFT_LAUNCH)
        return launch_kernel(queue, &command->launch);
    const size_t bytes = command->memory.bytes;
    if (bytes < PARALLEL_BYTES) {
        move_part(command, 0, bytes);
        return WEFT_OK;
    }
#pragma omp parallel
    {
        const size_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
        move_part(command, bytes * thread / threads, bytes * (thread + 1) / threads);
    }
    return WEFT_OK;
}

static weft_status wait(weft_queue *queue) {
    (void)queue;
    return WEFT_OK;
}

static weft_status record_event(weft_event *event) {
    event->seconds = weft_seconds();
    return WEFT_OK;
}

static weft_status wait_event(weft_event *event) {
    return wait(event->queue);
}

static weft_status queue_after(weft_queue *queue, weft_event *event) {
    (void)queue;
    return wait_event(event);
}

static weft_status event_seconds(weft_event *start, weft_event *end, double *seconds) {
    *seconds = end->seconds - start->seconds;
    return WEFT_OK;
}

const weft_backend weft_cpu_backend = {
    .name = "cpu",
    .discover = discover,
    .open = open_device,
    .free_memory = free_memory,
    .alloc = alloc,
    .release = release,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .submit = submit,
    .wait = wait,
    .record_event = record_event,
    .wait_event = wait_event,
    .queue_after = queue_after,
    .event_seconds = event_seconds,
};
