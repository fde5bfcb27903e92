#include <weft/status.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#undef weft_fail

/* Room for the first screen of a compiler's log. Fixed, so that failing never allocates. */
enum { MESSAGE_BYTES = 4096 };
static _Thread_local char message[MESSAGE_BYTES];

const char *weft_status_name(weft_status status) {
    static const char *const names[] = {
        [WEFT_OK] = "ok",
        [WEFT_INVALID_VALUE] = "invalid value",
        [WEFT_INVALID_DEVICE] = "invalid device",
        [WEFT_OUT_OF_MEMORY] = "out of memory",
        [WEFT_UNSUPPORTED] = "unsupported",
        [WEFT_BAD_FILE] = "bad file",
        [WEFT_COMPILE_ERROR] = "compile error",
        [WEFT_KERNEL_ERROR] = "kernel error",
        [WEFT_DEVICE_ERROR] = "device error",
        [WEFT_NOT_CONVERGED] = "not converged",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *weft_message(void) {
    return message;
}

weft_status weft_fail(weft_status status, const char *format, ...) {
    char text[MESSAGE_BYTES]; /* the arguments may point into `message` */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    return status;
}
