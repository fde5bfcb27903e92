/* The preconditioners, and the options of those with one level. */
#ifndef WEFT_PRECONDITIONERS_H
#define WEFT_PRECONDITIONERS_H

#include <weft/matrix.h>

WEFT_BEGIN_API

typedef enum {
    WEFT_PRECOND_AUTO,
    WEFT_PRECOND_NONE,
    WEFT_PRECOND_JACOBI,
    WEFT_PRECOND_AMG,
    WEFT_PRECOND_DIRECT
} weft_precond;

WEFT_END_API

#endif
