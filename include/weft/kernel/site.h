/* Lets Weft's own kernel functions raise errors that name the user's file and line. */
#ifndef WEFT_KERNEL_SITE_H
#define WEFT_KERNEL_SITE_H

#include <weft/kernel.h>

/* A macro passes WEFT_SITE_ to a function that declares WEFT_AT_SITE_. */
#define WEFT_SITE_ WEFT_HERE, __FILE__, __LINE__
#define WEFT_AT_SITE_ const weft_context *context, WEFT_TEXT file, int line
#define WEFT_RAISE_AT_SITE_(status, message, a, b) \
    weft_raise_(context, status, file, line, message, a, b, 0)

#endif
