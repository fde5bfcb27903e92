/* WEFT_PROFILE=1: the device's time by kernel, printed when the program ends. And NVTX ranges. */
#include "runtime/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if WEFT_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

typedef struct {
    char name[48]; /* a copy, as the kernel's library may be unloaded before the end */
    const weft_device *device;
    long calls;
    double seconds;
} row;

static WEFT_ARRAY(row) rows;
static pthread_mutex_t rows_lock = PTHREAD_MUTEX_INITIALIZER;

void weft_region_begin(const char *name) {
    nvtxRangePushA(name);
}

void weft_region_end(void) {
    nvtxRangePop();
}

static void count(const weft_device *device, const char *name, double seconds) {
    row fresh = {.device = device};
    snprintf(fresh.name, sizeof fresh.name, "%s", name);
    pthread_mutex_lock(&rows_lock);
    size_t at = 0;
    while (at < rows.count &&
           (rows.items[at].device != device || strcmp(rows.items[at].name, fresh.name) != 0))
        ++at;
    if (at < rows.count || weft_push(&rows, fresh)) {
        ++rows.items[at].calls;
        rows.items[at].seconds += seconds;
    }
    pthread_mutex_unlock(&rows_lock);
}

weft_status weft_run_profiled(weft_queue *queue, const weft_command *command) {
    const char *name = command->kind == WEFT_LAUNCH ? command->launch.kernel->item.name
                       : command->kind == WEFT_COPY ? "(copy)"
                                                    : "(fill)";
    weft_event *start = NULL, *end = NULL;
    double seconds;
    weft_region_begin(name);
    weft_status status = weft_event_record(queue, &start);
    status = status ? status : queue->device->backend->submit(queue, command);
    status = status ? status : weft_event_record(queue, &end);
    status = status ? status : weft_event_seconds(start, end, &seconds);
    weft_region_end();
    if (!status)
        count(queue->device, name, seconds);
    weft_event_destroy(start);
    weft_event_destroy(end);
    return status;
}

static int longest_first(const void *a, const void *b) {
    const double first = ((const row *)a)->seconds, second = ((const row *)b)->seconds;
    return (first < second) - (first > second);
}

__attribute__((destructor)) static void print_profile(void) {
    if (!rows.count)
        return;
    qsort(rows.items, rows.count, sizeof *rows.items, longest_first);
    double total = 0;
    for (size_t i = 0; i < rows.count; ++i)
        total += rows.items[i].seconds;
    fprintf(stderr, "%-36s %-9s %9s %12s %12s %6s\n", "kernel", "device", "calls", "total ms",
            "mean us", "share");
    for (const row *r = rows.items; r && r < rows.items + rows.count; ++r)
        fprintf(stderr, "%-36s %-9s %9ld %12.3f %12.2f %5.1f%%\n", r->name, r->device->info.id,
                r->calls, 1e3 * r->seconds, 1e6 * r->seconds / (double)r->calls,
                total > 0 ? 100 * r->seconds / total : 0);
}
