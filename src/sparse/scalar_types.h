/* What the host asks of a weft_scalar. Kernels have scalar.h, and vector/any_scalar.h. */
#ifndef WEFT_SPARSE_SCALAR_TYPES_H
#define WEFT_SPARSE_SCALAR_TYPES_H

#include <weft/host_matrix.h>

#include <float.h>
#include <stdbool.h>

static inline weft_status weft_check_scalar(weft_scalar scalar) {
    if ((unsigned)scalar <= WEFT_C64)
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE, "%d is not a scalar type", (int)scalar);
}

/* As in the names of kernels. */
static inline const char *weft_scalar_suffix(weft_scalar scalar) {
    static const char *const suffixes[] = {"f64", "f32", "c128", "c64"};
    return suffixes[scalar];
}

static inline bool weft_is_complex(weft_scalar scalar) {
    return scalar == WEFT_C128 || scalar == WEFT_C64;
}

static inline bool weft_is_single(weft_scalar scalar) {
    return scalar == WEFT_F32 || scalar == WEFT_C64;
}

/* Real numbers in one value. */
static inline int weft_scalar_parts(weft_scalar scalar) {
    return weft_is_complex(scalar) ? 2 : 1;
}

static inline weft_scalar weft_single_of(weft_scalar scalar) {
    return weft_is_complex(scalar) ? WEFT_C64 : WEFT_F32;
}

static inline double weft_scalar_epsilon(weft_scalar scalar) {
    return weft_is_single(scalar) ? FLT_EPSILON : DBL_EPSILON;
}

#endif
