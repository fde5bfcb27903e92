/* A launch: checking its arguments, planning it, and bringing its results to the host. */
#include "runtime/runtime.h"

#include <weft/kernel/view.h>

#include <string.h>

enum { MAX_PARAMETERS = 20 };

/* The results that go to ordinary host memory. Kernels leave them in the queue's mailbox. */
typedef struct {
    int count;
    const weft_parameter *parameters[MAX_PARAMETERS];
    void *destinations[MAX_PARAMETERS];
} host_results;

static void *pointer_argument(const void *arguments, const weft_parameter *parameter) {
    void *pointer;
    memcpy(&pointer, (const char *)arguments + parameter->offset, sizeof pointer);
    return pointer;
}

static void set_pointer(void *arguments, const weft_parameter *parameter, void *pointer) {
    memcpy((char *)arguments + parameter->offset, &pointer, sizeof pointer);
}

/* Most results go to a local variable, and this is much quicker than asking a driver. */
static bool is_on_own_stack(const void *pointer) {
    static _Thread_local void *base;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (!base && !pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &base, &size);
        pthread_attr_destroy(&attributes);
    }
    /* An unlimited stack is reported as all the room down to the next mapping, so only its used
     * part counts. */
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0), top = (uintptr_t)base + size;
    return (uintptr_t)base <= here && here <= (uintptr_t)pointer && (uintptr_t)pointer < top;
}

/* The CPU writes results in place, but must treat the same ones as waits that a GPU does. */
static bool is_for_host(weft_queue *queue, const void *result) {
    weft_block block;
    return queue->device->info.wide ? is_on_own_stack(result) || !weft_reaches(queue, result)
                                    : !weft_lookup_block(queue->device, result, &block);
}

/* Checks the pointer stored at `place`, and replaces it if it has a mirror. */
static weft_status place_on_device(weft_queue *queue, char *place, const char *name,
                                   const char *otherwise) {
    void *pointer;
    memcpy(&pointer, place, sizeof pointer);
    if (!pointer || weft_reaches(queue, pointer))
        return WEFT_OK;
    pointer = weft_mirrored(queue->device, pointer);
    if (!pointer)
        return weft_fail(WEFT_INVALID_VALUE,
                         "argument '%s' %s, or freed, and %s cannot use it: "
                         "allocate it with weft_new or mirror it with weft_map",
                         name, otherwise, queue->device->info.id);
    memcpy(place, &pointer, sizeof pointer);
    return WEFT_OK;
}

/* C cannot ask whether a struct is or holds a view, so each has a tag after its pointer. */
static weft_status place_views(weft_queue *queue, const weft_parameter *parameter, char *value) {
    const uint64_t tag = WEFT_VIEW_TAG_;
    const size_t view_size = sizeof(WEFT_VIEW(char));
    for (size_t at = 0; at + view_size <= parameter->size; at += sizeof tag)
        if (!memcmp(value + at + sizeof(char *), &tag, sizeof tag))
            WEFT_TRY(place_on_device(queue, value + at, parameter->name,
                                     parameter->size == view_size ? "is a view of host memory"
                                                                  : "holds a view of host memory"));
    return WEFT_OK;
}

static weft_status place_pointers(weft_queue *queue, const weft_kernel *kernel, void *arguments,
                                  host_results *results) {
    const bool wide = queue->device->info.wide;
    for (const weft_parameter *parameter = kernel->parameters; parameter->name; ++parameter) {
        char *place = (char *)arguments + parameter->offset;
        if (parameter->role == WEFT_ROLE_VALUE) {
            WEFT_TRY(wide ? place_views(queue, parameter, place) : WEFT_OK);
            continue;
        }
        void *pointer = pointer_argument(arguments, parameter);
        if (pointer && parameter->role == WEFT_ROLE_RESULT && is_for_host(queue, pointer)) {
            results->parameters[results->count] = parameter;
            results->destinations[results->count++] = pointer;
            if (wide)
                set_pointer(arguments, parameter,
                            (char *)queue->mailbox->results + parameter->partial_offset);
        } else if (wide)
            WEFT_TRY(place_on_device(queue, place, parameter->name, "is a host pointer"));
    }
    return WEFT_OK;
}

static weft_status prepare(weft_queue *queue, const weft_domain *domain,
                           weft_launch_command *launch, host_results *results) {
    weft_kernel *kernel = launch->kernel;
    if (kernel->argument_bytes > WEFT_MAX_ARGUMENT_BYTES ||
        kernel->partial_bytes > WEFT_RESULT_BYTES)
        return weft_fail(
            WEFT_INVALID_VALUE,
            "its arguments take %zu bytes and its results %zu; the limits are %d and %d",
            kernel->argument_bytes, kernel->partial_bytes, WEFT_MAX_ARGUMENT_BYTES,
            WEFT_RESULT_BYTES);
    WEFT_TRY(weft_plan_tiles(&queue->device->info, domain, launch));
    WEFT_TRY(weft_heap_check_launch(queue, launch));
    WEFT_TRY(place_pointers(queue, kernel, launch->arguments, results));
    if (results->count)
        WEFT_TRY(weft_may_wait(queue, "a result in host memory"));

    weft_launch_plan *plan = &launch->plan;
    queue->serial += queue->serial == UINT32_MAX ? 2 : 1; /* never 0, as a cleared mailbox holds */
    plan->serial = queue->serial;
    plan->kernel_id = (uintptr_t)kernel;
    /* A result that the host waits for is always computed. */
    plan->guard = results->count ? NULL : queue->guard;
    plan->to_host = results->count > 0;
    plan->control = queue->control;
    plan->mailbox = queue->mailbox;
    if (queue->device->info.wide)
        return weft_bind_kernel(queue->device, kernel, &launch->entry);
    if (!launch->code->run[WEFT_ISA_BASELINE])
        return weft_fail(WEFT_INVALID_DEVICE, "kernel %s has no code for the CPU (WEFT_WIDE_ONLY)",
                         kernel->item.name);
    return WEFT_OK;
}

static weft_status collect(weft_queue *queue, const host_results *results) {
    if (queue->device->info.wide) {
        const weft_backend *backend = queue->device->backend;
        const weft_parameter *last = results->parameters[results->count - 1];
        WEFT_TRY(backend->wait_for_results
                     ? backend->wait_for_results(queue, last->partial_offset + last->pointee_size)
                     : weft_drain(queue));
        for (int i = 0; i < results->count; ++i) {
            const weft_parameter *parameter = results->parameters[i];
            memcpy(results->destinations[i],
                   (const char *)queue->mail->results + parameter->partial_offset,
                   parameter->pointee_size);
        }
    }
    return weft_take_error(queue);
}

weft_status weft_launch(weft_queue *queue, const weft_domain *domain, weft_kernel *kernel,
                        const weft_host_code *code, void *arguments) {
    WEFT_TRY(weft_check_queue(queue));
    weft_command command = {WEFT_LAUNCH,
                            .launch = {.kernel = kernel, .code = code, .arguments = arguments}};
    host_results results;
    results.count = 0;
    weft_status status = prepare(queue, domain, &command.launch, &results);
    if (status)
        weft_fail(status, "kernel %s: %s", kernel->item.name, weft_message());
    else
        status = weft_submit(queue, &command);
    if (status)
        return weft_remember_refusal(queue, status);
    if (results.count)
        return collect(queue, &results);
    return weft_get_settings()->debug ? weft_debug_wait(queue) : WEFT_OK;
}
