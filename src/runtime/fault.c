/* Turning what went wrong in a queue into a status and a message. */
#include "runtime/runtime.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *kernel_name(uint64_t id) {
    /* The id is the address of the kernel's record. */
    return ((const weft_kernel *)(uintptr_t)id)->item.name;
}

/* Puts the fault's integers in place of its message's {} marks. */
static void fill_in(const weft_fault *fault, char *text, size_t capacity) {
    const char *rest = fault->message, *mark;
    int used = 0;
    for (int i = 0; i < 3 && (mark = strstr(rest, "{}")); ++i, rest = mark + 2)
        used += snprintf(text + used, capacity - used, "%.*s%" PRId64, (int)(mark - rest), rest,
                         fault->values[i]);
    snprintf(text + used, capacity - used, "%s", rest);
}

static weft_status transfer(weft_queue *queue, int kind, void *to, const void *from, size_t bytes) {
    const weft_command command = {.kind = kind, .memory = {.to = to, .from = from, .bytes = bytes}};
    return queue->device->backend->submit(queue, &command);
}

/* Fetches the fault, and clears it and the mailbox's flags for the next one. */
static weft_status collect(weft_queue *queue, weft_fault *fault) {
    WEFT_TRY(transfer(queue, WEFT_COPY, fault, &queue->control->fault, sizeof *fault));
    WEFT_TRY(transfer(queue, WEFT_FILL, &queue->control->fault, NULL, sizeof *fault));
    WEFT_TRY(transfer(queue, WEFT_FILL, queue->mailbox, NULL, offsetof(weft_mailbox, results)));
    return weft_drain(queue);
}

static weft_status report_kernel_error(weft_queue *queue) {
    static const char *const domains[] = {"teams", "a 1D range", "a 2D range", "a 3D range"};
    WEFT_TRY(weft_drain(queue));
    const uint64_t misused = queue->mail->misused_kernel;
    const int rank = queue->mail->misused_rank;
    weft_fault fault = {0};
    WEFT_TRY(collect(queue, &fault));
    if (misused)
        return weft_fail(WEFT_INVALID_VALUE,
                         "kernel %s loops over %s, but was launched over something else",
                         kernel_name(misused), domains[rank]);
    char text[sizeof fault.message + 64];
    fill_in(&fault, text, sizeof text);
    return weft_fail((weft_status)fault.status, "%s:%d: kernel %s, item %" PRId64 ": %s",
                     fault.file, fault.line, kernel_name(fault.kernel_id), fault.item, text);
}

static weft_status take_kernel_error(weft_queue *queue) {
    const volatile weft_mailbox *mail = queue->mail;
    return mail->raised || mail->misused_kernel ? report_kernel_error(queue) : WEFT_OK;
}

/* The error is returned only here, and so is printed for programs that check only their waits. */
weft_status weft_debug_wait(weft_queue *queue) {
    if (queue->recording)
        return WEFT_OK;
    WEFT_TRY(weft_drain(queue));
    const weft_status status = take_kernel_error(queue);
    if (status)
        fprintf(stderr, "WEFT_DEBUG: %s\n", weft_message());
    return status;
}

weft_status weft_take_error(weft_queue *queue) {
    /* Both are cleared. A refusal is reported first, as later kernels may fail because of it. */
    weft_status status = take_kernel_error(queue);
    if (queue->refusal) {
        status =
            weft_fail(queue->refusal, "%s",
                      queue->refusal_message ? queue->refusal_message : "a launch was refused");
        free(queue->refusal_message);
        queue->refusal_message = NULL;
        queue->refusal = WEFT_OK;
    }
    return status;
}

weft_status weft_remember_refusal(weft_queue *queue, weft_status status) {
    if (status && !queue->refusal) {
        queue->refusal = status;
        queue->refusal_message = strdup(weft_message());
    }
    return status;
}
