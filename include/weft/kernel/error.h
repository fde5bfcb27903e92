/* Errors inside kernels. They are recorded, the kernel runs on, and the queue's next wait returns
 * the one with the lowest work-item of the first launch that failed.
 *
 * A message is a string literal, in which each {} stands for the next of up to three integers. In
 * a function without WEFT_CONTEXT there is no queue to tell, so the message is printed. */
#ifndef WEFT_KERNEL_ERROR_H
#define WEFT_KERNEL_ERROR_H

/* weft_raise(message, integers...) gives the host WEFT_KERNEL_ERROR. */
#define weft_raise(...) weft_raise_status(WEFT_KERNEL_ERROR, __VA_ARGS__)

/* weft_raise_status(status, message, integers...) gives it another status. */
#define weft_raise_status(status, ...) WEFT_RAISE_(status, __VA_ARGS__, 0, 0, 0, ~)

/* weft_assert(condition, message, integers...) raises an error unless the condition holds, and is
 * true if it does: `if (!weft_assert(j < n, "cell {} is outside", j)) continue;` */
#define weft_assert(condition, ...) weft_held_((condition) || (weft_raise(__VA_ARGS__), false))

#define WEFT_RAISE_(status, message, a, b, c, ...) \
    weft_raise_(WEFT_HERE, status, __FILE__, __LINE__, message, a, b, c)

WEFT_INLINE bool weft_held_(bool held) {
    return held;
}

WEFT_INLINE void weft_copy_text_(char *to, int capacity, WEFT_TEXT from) {
    int at = 0;
    for (; at < capacity - 1 && from[at]; ++at)
        to[at] = from[at];
    to[at] = 0;
}

/* The end of a path that is too long says more than its start. */
WEFT_INLINE WEFT_TEXT weft_text_tail_(WEFT_TEXT text, int capacity) {
    int length = 0;
    while (text[length])
        ++length;
    return length < capacity ? text : text + (length - capacity + 1);
}

WEFT_INLINE bool weft_outranked_(const weft_fault *fault, uint32_t serial, int64_t item) {
    if (!weft_atomic_load(&fault->status))
        return false;
    weft_fence();
    return weft_atomic_load(&fault->serial) != serial || weft_atomic_load(&fault->item) <= item;
}

WEFT_NOINLINE void weft_record_fault_(weft_fault *fault, uint64_t kernel_id, uint32_t serial,
                                      int64_t item, int status, WEFT_TEXT file, int line,
                                      WEFT_TEXT message, int64_t a, int64_t b, int64_t c) {
    /* The lock is taken and dropped in one trip of the loop, which lanes in lockstep need. */
    while (!weft_outranked_(fault, serial, item)) {
        if (weft_atomic_exchange(&fault->lock, 1))
            continue;
        weft_fence();
        if (!weft_outranked_(fault, serial, item)) {
            weft_copy_text_(fault->file, sizeof fault->file,
                            weft_text_tail_(file, sizeof fault->file));
            weft_copy_text_(fault->message, sizeof fault->message, message);
            fault->kernel_id = kernel_id, fault->line = line;
            fault->values[0] = a, fault->values[1] = b, fault->values[2] = c;
            weft_atomic_store(&fault->serial, serial);
            weft_atomic_store(&fault->item, item);
            weft_fence();
            weft_atomic_store(&fault->status, status);
        }
        weft_fence();
        weft_atomic_exchange(&fault->lock, 0);
    }
}

WEFT_INLINE void weft_raise_(const weft_context *context, int status, WEFT_TEXT file, int line,
                             WEFT_TEXT message, int64_t a, int64_t b, int64_t c) {
    if (!context) {
        printf("%s:%d: %s (%" PRId64 ", %" PRId64 ", %" PRId64 ")\n", file, line, message, a, b, c);
        return;
    }
    weft_record_fault_(&context->plan.control->fault, context->plan.kernel_id, context->plan.serial,
                       context->item, status ? status : (int)WEFT_KERNEL_ERROR, file, line, message,
                       a, b, c);
    weft_atomic_store(&context->plan.mailbox->raised, 1);
    WEFT_FENCE_FOR_HOST_();
}

#endif
