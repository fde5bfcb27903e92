/* WEFT_VERIFY=kernel: runs a launch on the device and, from a copy of the same memory, on the CPU,
 * and names the first element that differs. */
#include "runtime/runtime.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An allocation that the kernel can reach. */
typedef struct {
    char *device;
    size_t bytes;
    const weft_parameter *parameter; /* that leads to it */
    const char *origin;              /* where that points, or NULL if it is reached indirectly */
    char *expected, *actual;         /* the CPU's copy, and what the device made of it */
} region;

typedef struct {
    weft_queue *queue;
    weft_launch_command launch; /* the CPU's */
    WEFT_ARRAY(region) regions;
} verifier;

static weft_status fetch(weft_queue *queue, void *to, const void *from, size_t bytes) {
    const weft_command command = {WEFT_COPY, .memory = {.to = to, .from = from, .bytes = bytes}};
    if (bytes)
        WEFT_TRY(queue->device->backend->submit(queue, &command));
    return weft_drain(queue);
}

static char *word_at(const char *place) {
    char *word;
    memcpy(&word, place, sizeof word);
    return word;
}

static bool holds_pointers(const region *area) {
    return area->parameter->role != WEFT_ROLE_RESULT &&
           (!area->origin || area->parameter->element == WEFT_ELEMENT_OTHER);
}

static weft_status add_region(verifier *verify, region area) {
    const size_t rounded = area.bytes / 128 * 128 + 128;
    area.expected = aligned_alloc(128, 2 * rounded);
    if (!area.expected || !weft_push(&verify->regions, area)) {
        free(area.expected);
        return weft_no_host_memory();
    }
    verify->regions.items[verify->regions.count - 1].actual = area.expected + rounded;
    return fetch(verify->queue, area.expected, area.device, area.bytes);
}

/* If the word at `place` points into device memory, makes it point into the CPU's copy of that. */
static weft_status relocate(verifier *verify, char *place, const weft_parameter *parameter,
                            bool direct) {
    char *pointer = word_at(place);
    weft_block block = {.base = pointer, .bytes = parameter->pointee_size};
    const bool result = direct && pointer && parameter->role == WEFT_ROLE_RESULT;
    if (!weft_lookup_block(verify->queue->device, pointer, &block) && !result)
        return direct && pointer ? weft_fail(WEFT_UNSUPPORTED,
                                             "Weft did not allocate '%s', so its size is unknown",
                                             parameter->name)
                                 : WEFT_OK;
    size_t at = 0;
    while (at < verify->regions.count && verify->regions.items[at].device != block.base)
        ++at;
    if (at == verify->regions.count)
        WEFT_TRY(add_region(verify, (region){block.base, block.bytes, parameter,
                                             direct ? pointer : NULL, NULL, NULL}));
    pointer = verify->regions.items[at].expected + (pointer - block.base);
    memcpy(place, &pointer, sizeof pointer);
    return WEFT_OK;
}

static weft_status copy_reachable_memory(verifier *verify) {
    char *arguments = verify->launch.arguments;
    for (const weft_parameter *p = verify->launch.kernel->parameters; p->name; ++p)
        for (size_t at = 0; at + sizeof(void *) <= p->size; at += sizeof(void *))
            WEFT_TRY(relocate(verify, arguments + p->offset + at, p, p->role != WEFT_ROLE_VALUE));
    /* The list grows as it is walked. */
    for (size_t i = 0; i < verify->regions.count; ++i) {
        const region area = verify->regions.items[i];
        for (size_t at = 0; holds_pointers(&area) && at + sizeof(void *) <= area.bytes;
             at += sizeof(void *))
            WEFT_TRY(relocate(verify, area.expected + at, area.parameter, false));
    }
    return WEFT_OK;
}

static void restore_pointers(const verifier *verify, const region *area) {
    for (size_t at = 0; at + sizeof(void *) <= area->bytes; at += sizeof(void *))
        for (size_t i = 0; i < verify->regions.count; ++i) {
            const region *target = &verify->regions.items[i];
            const size_t offset =
                (uintptr_t)word_at(area->expected + at) - (uintptr_t)target->expected;
            if (offset <= target->bytes)
                memcpy(area->expected + at, &(char *){target->device + offset}, sizeof(char *));
        }
}

static weft_status run_on_cpu(verifier *verify) {
    weft_control control = {0};
    weft_mailbox mailbox = {0};
    weft_launch_plan *plan = &verify->launch.plan;
    weft_domain domain = {.rank = plan->rank, .team_size = plan->team_size, .cost = 1};
    domain.scratch_bytes = plan->rank ? 0 : verify->launch.shared_bytes - plan->scratch_offset;
    memcpy(domain.begin, plan->begin, sizeof domain.begin);
    memcpy(domain.end, plan->end, sizeof domain.end);
    int32_t skipped = 0;
    WEFT_TRY(fetch(verify->queue, &skipped, plan->guard, plan->guard ? sizeof skipped : 0));
    *plan = (weft_launch_plan){.guard = &skipped, .control = &control, .mailbox = &mailbox};
    weft_device *cpu;
    WEFT_TRY(weft_device_find("cpu", &cpu));
    WEFT_TRY(weft_plan_tiles(&cpu->info, &domain, &verify->launch));
    return weft_cpu_run(&verify->launch, &verify->queue->workspace);
}

/* ---- Comparing ---- */

static double real_at(const char *place, size_t size) {
    float single = 0;
    double full = 0;
    memcpy(size == sizeof single ? (void *)&single : (void *)&full, place, size);
    return size == sizeof single ? single : full;
}

/* Rounding differs between devices, so reals may differ by a share of `scale`. */
static bool reals_agree(const char *a, const char *b, size_t size, double scale) {
    const double x = real_at(a, size), y = real_at(b, size),
                 given = weft_get_settings()->verify_tolerance;
    const double tolerance = given >= 0 ? given : size == sizeof(float) ? 1e-4 : 1e-11;
    return x == y || (isnan(x) && isnan(y)) ||
           (isfinite(x - y) && fabs(x - y) <= tolerance * fmax(scale, fabs(x)));
}

/* Inside a struct, a word passes if it does as a double or as two floats. Small integers would
 * read as subnormal numbers, and must be equal. */
static bool words_agree(const char *a, const char *b, size_t size) {
    if (size == 8 && isnormal(real_at(a, 8)) && reals_agree(a, b, 8, 0))
        return true;
    for (size_t at = 0; at < size; at += 4)
        if (memcmp(a + at, b + at, size - at < 4 ? size - at : 4) != 0 &&
            !(size - at >= 4 && isnormal((float)real_at(a + at, 4)) &&
              reals_agree(a + at, b + at, 4, 0)))
            return false;
    return true;
}

static double largest_real(const region *area, size_t size) {
    double largest = 0;
    for (size_t at = 0; at + size <= area->bytes; at += size)
        if (isfinite(real_at(area->expected + at, size)))
            largest = fmax(largest, fabs(real_at(area->expected + at, size)));
    return largest;
}

static void describe(const char *place, weft_element element, size_t size, char *text) {
    uint64_t bits = 0;
    memcpy(&bits, place, size);
    const int unused = 64 - 8 * (int)size;
    if (element == WEFT_ELEMENT_REAL)
        snprintf(text, 64, "%.17g", real_at(place, size));
    else if (element == WEFT_ELEMENT_SIGNED)
        snprintf(text, 64, "%" PRId64, (int64_t)(bits << unused) >> unused);
    else
        snprintf(text, 64, element == WEFT_ELEMENT_UNSIGNED ? "%" PRIu64 : "0x%" PRIx64, bits);
}

static weft_status report(const verifier *verify, const region *area, size_t at,
                          weft_element element, size_t size) {
    char expected[64], actual[64], where[160];
    describe(area->expected + at, element, size, expected);
    describe(area->actual + at, element, size, actual);
    const weft_parameter *parameter = area->parameter;
    if (area->origin)
        snprintf(where, sizeof where, "%s[%td]", parameter->name,
                 (area->device + at - area->origin) /
                     (ptrdiff_t)(parameter->pointee_size ? parameter->pointee_size : 1));
    else
        snprintf(where, sizeof where, "byte %zu of an array behind %s", at, parameter->name);
    return weft_fail(WEFT_KERNEL_ERROR, "%s is %s on %s but %s on the cpu", where, actual,
                     verify->queue->device->info.id, expected);
}

static weft_status compare(const verifier *verify, const region *area) {
    WEFT_TRY(fetch(verify->queue, area->actual, area->device, area->bytes));
    if (holds_pointers(area))
        restore_pointers(verify, area);
    const weft_element element = area->origin ? area->parameter->element : WEFT_ELEMENT_OTHER;
    const size_t step = element == WEFT_ELEMENT_OTHER ? 8 : area->parameter->pointee_size;
    const double scale = element == WEFT_ELEMENT_REAL ? largest_real(area, step) : 0;
    for (size_t at = 0; at < area->bytes; at += step) {
        const size_t size = area->bytes - at < step ? area->bytes - at : step;
        const char *a = area->expected + at, *b = area->actual + at;
        if (!memcmp(a, b, size) || (element == WEFT_ELEMENT_OTHER && words_agree(a, b, size)) ||
            (element == WEFT_ELEMENT_REAL && size == step && reals_agree(a, b, size, scale)))
            continue;
        return report(verify, area, at, size == step ? element : WEFT_ELEMENT_OTHER, size);
    }
    return WEFT_OK;
}

static weft_status run_both(verifier *verify, const weft_command *command) {
    WEFT_TRY(copy_reachable_memory(verify));
    WEFT_TRY(run_on_cpu(verify));
    WEFT_TRY(verify->queue->device->backend->submit(verify->queue, command));
    for (size_t i = 0; i < verify->regions.count; ++i)
        WEFT_TRY(compare(verify, &verify->regions.items[i]));
    return WEFT_OK;
}

weft_status weft_run_verified(weft_queue *queue, const weft_command *command) {
    _Alignas(128) char arguments[WEFT_MAX_ARGUMENT_BYTES];
    verifier verify = {.queue = queue, .launch = command->launch};
    verify.launch.arguments =
        memcpy(arguments, command->launch.arguments, command->launch.kernel->argument_bytes);
    const weft_status status = run_both(&verify, command);
    for (size_t i = 0; i < verify.regions.count; ++i)
        free(verify.regions.items[i].expected);
    free(verify.regions.items);
    if (!status)
        return WEFT_OK;
    weft_fail(status, "WEFT_VERIFY: kernel %s: %s", command->launch.kernel->item.name,
              weft_message());
    fprintf(stderr, "%s\n", weft_message());
    return status;
}
