/* Values whose type a kernel learns at run time, for work that does not repay four builds. */
#ifndef WEFT_SPARSE_ANY_SCALAR_H
#define WEFT_SPARSE_ANY_SCALAR_H

#include "sparse/scalar.h"
WEFT_EMBED("sparse/vector/any_scalar.h")

typedef struct {
    int32_t parts; /* real numbers in a value */
    int32_t single;
} value_type;

#define VALUE_TYPE(scalar)                                               \
    ((value_type){(scalar) == WEFT_C128 || (scalar) == WEFT_C64 ? 2 : 1, \
                  (scalar) == WEFT_F32 || (scalar) == WEFT_C64})

WEFT_INLINE weft_c128 load_value(value_type type, const void *values, int64_t i) {
    if (type.parts == 2)
        return type.single ? s_widen_c64(((const weft_c64 *)values)[i])
                           : ((const weft_c128 *)values)[i];
    return weft_complex(type.single ? ((const float *)values)[i] : ((const double *)values)[i], 0);
}

/* Rounds to nearest. A real type drops the imaginary part. */
WEFT_INLINE void store_value(value_type type, void *values, int64_t i, weft_c128 value) {
    if (type.parts == 2 && type.single)
        ((weft_c64 *)values)[i] = s_narrow_c64(value);
    else if (type.parts == 2)
        ((weft_c128 *)values)[i] = value;
    else if (type.single)
        ((float *)values)[i] = (float)value.re;
    else
        ((double *)values)[i] = value.re;
}

/* to[i] = from[j] */
WEFT_INLINE void move_value(value_type type, void *to, int64_t i, const void *from, int64_t j) {
    store_value(type, to, i, load_value(type, from, j));
}

#endif
