/* Statuses and messages. Every call that can fail returns a weft_status and leaves a message. */
#ifndef WEFT_STATUS_H
#define WEFT_STATUS_H

#include <weft/kernel/target.h>

/* Declarations between these two have C linkage and are exported from the shared library. */
#ifdef __cplusplus
#define WEFT_BEGIN_API _Pragma("GCC visibility push(default)") extern "C" {
#define WEFT_END_API \
    }                \
    _Pragma("GCC visibility pop")
#else
#define WEFT_BEGIN_API _Pragma("GCC visibility push(default)")
#define WEFT_END_API _Pragma("GCC visibility pop")
#endif

typedef enum {
    WEFT_OK = 0,
    WEFT_INVALID_VALUE,  /* an argument or option is wrong */
    WEFT_INVALID_DEVICE, /* no such device, or it is not usable */
    WEFT_OUT_OF_MEMORY,
    WEFT_UNSUPPORTED,   /* the request is valid, but this device or build cannot do it */
    WEFT_BAD_FILE,      /* a file is missing, malformed or cannot be written */
    WEFT_COMPILE_ERROR, /* a module does not compile for the device */
    WEFT_KERNEL_ERROR,  /* a kernel raised an error or failed an assertion */
    WEFT_DEVICE_ERROR,  /* the driver reported a failure */
    WEFT_NOT_CONVERGED
} weft_status;

#if WEFT_HOST
WEFT_BEGIN_API

/* A short name for the status, such as "out of memory". */
const char *weft_status_name(weft_status status);

/* The cause of the calling thread's latest failure. It is valid until that thread's next one. */
const char *weft_message(void);

/* Sets the calling thread's message and returns `status`. An argument may be weft_message(). */
weft_status weft_fail(weft_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

#ifdef __clang_analyzer__ /* which sees one file, and would take a failure for a success */
#define weft_fail(status, ...)                      \
    __extension__({                                 \
        const weft_status weft_failure_ = (status); \
        weft_fail(weft_failure_, __VA_ARGS__);      \
        weft_failure_;                              \
    })
#endif

WEFT_END_API
#endif

/* Returns a failed call's status to the caller. For functions that own nothing at that point. */
#define WEFT_TRY(...)                                  \
    do {                                               \
        const weft_status weft_tried_ = (__VA_ARGS__); \
        if (weft_tried_ != WEFT_OK)                    \
            return weft_tried_;                        \
    } while (0)

#endif
