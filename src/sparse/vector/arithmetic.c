/* Fill, scale, axpby and the pointwise product. */
#define WEFT_SINGLE_ISA 1 /* memory sets the pace */
#include "sparse/vector/vector.h"

#include <weft/algorithms.h>

#define KERNELS "sparse/vector/arithmetic_kernels.h"
#include "sparse/each_scalar.h"

weft_status weft_vector_fill(weft_queue *queue, weft_c128 value, weft_vector y) {
    WEFT_TRY(weft_check_on_device(queue, "y", y, y));
    WEFT_TRY(weft_check_number("the value", value, y.scalar));
    /* A real value is the first half of a complex one. */
    const weft_c64 single = s_narrow_c64(value);
    const void *bytes = weft_is_single(y.scalar) ? (const void *)&single : &value;
    const int64_t runs = y.stride == y.rows ? 1 : y.cols;
    for (int64_t j = 0; j < runs && y.rows && y.cols; ++j)
        WEFT_TRY(weft_fill(queue, weft_vector_column(y, j).values, bytes,
                           weft_scalar_size(y.scalar), y.rows * (y.cols / runs)));
    return WEFT_OK;
}

weft_status weft_vector_axpby(weft_queue *queue, weft_c128 alpha, weft_vector x, weft_c128 beta,
                              weft_vector y) {
    WEFT_TRY(weft_check_on_device(queue, "y", y, y));
    WEFT_TRY(weft_check_on_device(queue, "x", x, y));
    WEFT_TRY(weft_check_in_place(y, x));
    WEFT_TRY(weft_check_number("alpha", alpha, y.scalar));
    WEFT_TRY(weft_check_number("beta", beta, y.scalar));
    if (!y.rows || !y.cols)
        return WEFT_OK;
    if (beta.re == 0 && beta.im == 0)
        return FOR_SCALAR(y.scalar, scale_into)(queue, weft_each_entry(y), alpha, x.values,
                                                x.stride, y.values, y.stride);
    return FOR_SCALAR(y.scalar, combine)(queue, weft_each_entry(y), alpha, x.values, x.stride, beta,
                                         y.values, y.stride);
}

weft_status weft_vector_scale(weft_queue *queue, weft_c128 alpha, weft_vector y) {
    return weft_vector_axpby(queue, alpha, y, weft_czero(), y);
}

weft_status weft_vector_pointwise(weft_queue *queue, weft_vector x, weft_vector y, weft_vector z) {
    WEFT_TRY(weft_check_on_device(queue, "x", x, x));
    WEFT_TRY(weft_check_on_device(queue, "y", y, x));
    WEFT_TRY(weft_check_on_device(queue, "z", z, x));
    WEFT_TRY(weft_check_in_place(z, x));
    WEFT_TRY(weft_check_in_place(z, y));
    if (!z.rows || !z.cols)
        return WEFT_OK;
    return FOR_SCALAR(z.scalar, pointwise)(queue, weft_each_entry(z), x.values, x.stride, y.values,
                                           y.stride, z.values, z.stride);
}
