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

/* ---- Operations on device vectors of one shape and type, column by column. They do not wait.
 * A result may be one of the inputs, but must not otherwise overlap them. Real vectors refuse a
 * number with an imaginary part. ---- */

/* y = value; y = alpha y; y = alpha x + beta y, where y is not read if beta is 0. */
weft_status weft_vector_fill(weft_queue *queue, weft_c128 value, weft_vector y);
weft_status weft_vector_scale(weft_queue *queue, weft_c128 alpha, weft_vector y);
weft_status weft_vector_axpby(weft_queue *queue, weft_c128 alpha, weft_vector x, weft_c128 beta,
                              weft_vector y);

/* z[i] = x[i] y[i] */
weft_status weft_vector_pointwise(weft_queue *queue, weft_vector x, weft_vector y, weft_vector z);

/* Copies to another precision, or from real to complex, rounding as a cast in C does. */
weft_status weft_vector_cast(weft_queue *queue, weft_vector to, weft_vector from);

/* to[i] = from[indices[i]], and to[indices[i]] = from[i], where the last of equal indices wins. The
 * vectors may differ in rows and must not overlap. `indices` is on the device and counts from 0.
 * One that is out of range is skipped, and the next wait names it. */
weft_status weft_vector_gather(weft_queue *queue, weft_vector to, weft_vector from,
                               const int32_t *indices);
weft_status weft_vector_scatter(weft_queue *queue, weft_vector to, weft_vector from,
                                const int32_t *indices);

/* Gathers in place: row i becomes the old row order[i]. Waits, to refuse what is no permutation. */
weft_status weft_vector_permute(weft_queue *queue, weft_vector x, const int32_t *order);

/* ---- Reductions, in double precision, with a result for each column. Results in ordinary host
 * memory make the call wait; those in device memory do not. ---- */

/* The sums of conj(x[i]) y[i], of x[i] y[i], and of x[i]. */
weft_status weft_vector_dot(weft_queue *queue, weft_vector x, weft_vector y, weft_c128 *results);
weft_status weft_vector_dot_unconjugated(weft_queue *queue, weft_vector x, weft_vector y,
                                         weft_c128 *results);
weft_status weft_vector_sum(weft_queue *queue, weft_vector x, weft_c128 *results);

/* The Euclidean norm, which overflows or underflows only if the result does; the sum of the
 * entries' moduli; and the largest modulus. No norm passes over a NaN. */
weft_status weft_vector_norm2(weft_queue *queue, weft_vector x, double *results);
weft_status weft_vector_norm1(weft_queue *queue, weft_vector x, double *results);
weft_status weft_vector_norm_max(weft_queue *queue, weft_vector x, double *results);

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
