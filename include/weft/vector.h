/* Vectors: a description of an array in device memory, with any number of columns. */
#ifndef WEFT_VECTOR_H
#define WEFT_VECTOR_H

#include <weft/host_matrix.h>
#include <weft/kernel/complex.h>
#include <weft/memory.h>

WEFT_BEGIN_API

/* Entry i of column j is values[i + j * stride]. Pass it by value; kernels take `values`. */
typedef struct {
    void *values;
    int64_t rows, cols, stride;
    weft_scalar scalar;
} weft_vector;

/* Describes an array that the caller owns, as `cols` columns one after another. */
static inline weft_vector weft_vector_wrap(weft_scalar scalar, const void *values, int64_t rows,
                                           int64_t cols) {
    const weft_vector vector = {(void *)values, rows, cols, rows, scalar};
    return vector;
}

/* One column of a vector. */
static inline weft_vector weft_vector_column(weft_vector vector, int64_t column) {
    const size_t offset = (size_t)(column * vector.stride) * weft_scalar_size(vector.scalar);
    return weft_vector_wrap(vector.scalar, (char *)vector.values + offset, vector.rows, 1);
}

/* Allocates a vector of zeros on the queue's device. */
weft_status weft_vector_create(weft_queue *queue, weft_scalar scalar, int64_t rows, int64_t cols,
                               weft_vector *vector);

/* Frees what weft_vector_create made, and clears the description. A cleared one is accepted. */
void weft_vector_destroy(weft_queue *queue, weft_vector *vector);

/* Copies between vectors of one shape and type. Either may be in host memory, and then it waits. */
weft_status weft_vector_copy(weft_queue *queue, weft_vector to, weft_vector from);

WEFT_END_API

/* weft_vector_of(values, rows) describes one column of double, float, weft_c128 or weft_c64. */
#define weft_vector_of(values, rows) weft_vector_wrap(weft_scalar_of(values), values, rows, 1)

/* weft_scalar_of(values) is the type that a pointer points to. */
/* clang-format off */
#ifdef __cplusplus
constexpr weft_scalar weft_scalar_of(const double *) { return WEFT_F64; }
constexpr weft_scalar weft_scalar_of(const float *) { return WEFT_F32; }
constexpr weft_scalar weft_scalar_of(const weft_c128 *) { return WEFT_C128; }
constexpr weft_scalar weft_scalar_of(const weft_c64 *) { return WEFT_C64; }
#else
#define weft_scalar_of(values)                                                            \
    _Generic(*(values), double: WEFT_F64, float: WEFT_F32, weft_c128: WEFT_C128,          \
             weft_c64: WEFT_C64, double _Complex: WEFT_C128, float _Complex: WEFT_C64)
#endif
/* clang-format on */

#endif
