/* Arithmetic on vectors, entry by entry. An input is either the result or apart from it. */
#include "sparse/scalar.h"
WEFT_MODULE(vector_arithmetic)
WEFT_FORWARD(SCALAR)

WEFT_KERNEL(T(scale_into), (weft_c128, alpha), (const void *, x), (int64_t, x_stride), (void *, y),
            (int64_t, y_stride)) {
    WEFT_FOR_SIMD(j, i)
        ((scalar_t *)y)[i + j * y_stride] =
            s_mul(s_narrow(alpha), ((const scalar_t *)x)[i + j * x_stride]);
}

WEFT_KERNEL(T(combine), (weft_c128, alpha), (const void *, x), (int64_t, x_stride),
            (weft_c128, beta), (void *, y), (int64_t, y_stride)) {
    WEFT_FOR_SIMD(j, i) {
        scalar_t *result = (scalar_t *)y + i + j * y_stride;
        *result = s_madd(s_narrow(alpha), ((const scalar_t *)x)[i + j * x_stride],
                         s_mul(s_narrow(beta), *result));
    }
}

WEFT_KERNEL(T(pointwise), (const void *, x), (int64_t, x_stride), (const void *, y),
            (int64_t, y_stride), (void *, z), (int64_t, z_stride)) {
    WEFT_FOR_SIMD(j, i)
        ((scalar_t *)z)[i + j * z_stride] =
            s_mul(((const scalar_t *)x)[i + j * x_stride], ((const scalar_t *)y)[i + j * y_stride]);
}
