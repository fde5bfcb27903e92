/* Making, checking and copying vectors. */
#include "sparse/vector/vector.h"

weft_status weft_check_vector(const char *name, weft_vector vector, weft_scalar scalar,
                              int64_t rows, int64_t cols) {
    if ((unsigned)vector.scalar > WEFT_C64 || vector.rows < 0 || vector.cols < 0 ||
        (vector.cols > 1 && vector.stride < vector.rows) ||
        (!vector.values && vector.rows && vector.cols))
        return weft_fail(WEFT_INVALID_VALUE, "%s has no values, or impossible sizes or type", name);
    if (vector.scalar != scalar)
        return weft_fail(WEFT_INVALID_VALUE, "%s is %s, but must be %s", name,
                         weft_scalar_suffix(vector.scalar), weft_scalar_suffix(scalar));
    if (vector.rows != rows || vector.cols != cols)
        return weft_fail(WEFT_INVALID_VALUE,
                         "%s is %" PRId64 " x %" PRId64 ", but must be %" PRId64 " x %" PRId64,
                         name, vector.rows, vector.cols, rows, cols);
    return WEFT_OK;
}

weft_status weft_check_reachable(weft_queue *queue, const char *name, const void *array) {
    if (array && weft_reaches(queue, array))
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE, "%s is not in the memory of %s", name,
                     weft_device_describe(weft_queue_device(queue))->id);
}

weft_status weft_check_on_device(weft_queue *queue, const char *name, weft_vector vector,
                                 weft_vector like) {
    if (!queue)
        return weft_fail(WEFT_INVALID_VALUE, "the queue is NULL");
    WEFT_TRY(weft_check_vector(name, vector, like.scalar, like.rows, like.cols));
    return like.rows && like.cols ? weft_check_reachable(queue, name, vector.values) : WEFT_OK;
}

weft_status weft_check_in_place(weft_vector result, weft_vector input) {
    const bool same = result.values == input.values && result.scalar == input.scalar &&
                      (result.cols == 1 || result.stride == input.stride);
    if (same || !weft_vectors_overlap(result, input))
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE,
                     "the result overlaps an input that is not the same vector");
}

weft_status weft_check_number(const char *name, weft_c128 number, weft_scalar scalar) {
    if (number.im == 0 || weft_is_complex(scalar))
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE, "the vector is real, but %s is not", name);
}

static uintptr_t end_of(weft_vector vector) {
    const int64_t span =
        vector.rows && vector.cols ? (vector.cols - 1) * vector.stride + vector.rows : 0;
    return (uintptr_t)vector.values + span * weft_scalar_size(vector.scalar);
}

bool weft_vectors_overlap(weft_vector a, weft_vector b) {
    return weft_max((uintptr_t)a.values, (uintptr_t)b.values) < weft_min(end_of(a), end_of(b));
}

weft_status weft_vector_create(weft_queue *queue, weft_scalar scalar, int64_t rows, int64_t cols,
                               weft_vector *vector) {
    if (!vector)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the vector is NULL");
    *vector = (weft_vector){0};
    int64_t count;
    if ((unsigned)scalar > WEFT_C64 || rows < 0 || cols < 0 ||
        __builtin_mul_overflow(rows, cols, &count))
        return weft_fail(WEFT_INVALID_VALUE,
                         "there is no %" PRId64 " x %" PRId64 " vector of scalar type %d", rows,
                         cols, (int)scalar);
    void *values;
    WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_DEVICE, count, weft_scalar_size(scalar), &values));
    *vector = weft_vector_wrap(scalar, values, rows, cols);
    const weft_status status = weft_memset(queue, values, 0, count * weft_scalar_size(scalar));
    if (status)
        weft_vector_destroy(queue, vector);
    return status;
}

void weft_vector_destroy(weft_queue *queue, weft_vector *vector) {
    if (!vector)
        return;
    weft_free(queue, vector->values);
    *vector = (weft_vector){0};
}

weft_status weft_vector_copy(weft_queue *queue, weft_vector to, weft_vector from) {
    WEFT_TRY(weft_check_vector("the source", from, from.scalar, from.rows, from.cols));
    WEFT_TRY(weft_check_vector("the destination", to, from.scalar, from.rows, from.cols));
    const size_t bytes = from.rows * weft_scalar_size(from.scalar);
    for (int64_t j = 0; j < from.cols && bytes; ++j)
        WEFT_TRY(weft_copy(queue, weft_vector_column(to, j).values,
                           weft_vector_column(from, j).values, bytes));
    return WEFT_OK;
}
