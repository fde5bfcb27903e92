/* Dot products, sums and norms. The 2-norm is Blue's: one pass, with the squares of huge, ordinary
 * and tiny numbers in three sums, each at its own scale. */
#include <weft/kernel.h>
WEFT_MODULE(vector_norm2)

#define HUGE_FROM 0x1p486
#define HUGE_SCALE 0x1p-538
#define TINY_BELOW 0x1p-511
#define TINY_SCALE 0x1p537

/* 0 if it is not wanted. With a branch in place of the mask, GCC needs AVX-512 to vectorise it. */
WEFT_INLINE double square_if(bool wanted, double size, double scale) {
    const double scaled = weft_from_word_f64(weft_to_word_f64(size) & -(uint64_t)wanted) * scale;
    return scaled * scaled;
}

WEFT_KERNEL(sum_squares, (const double *, x), WEFT_SUM(double, huge_sum),
            WEFT_SUM(double, ordinary_sum), WEFT_SUM(double, tiny_sum)) {
    WEFT_FOR(i) {
        const double size = fabs(x[i]);
        const bool is_huge = size > HUGE_FROM, is_tiny = size < TINY_BELOW;
        weft_reduce_sum(huge_sum, square_if(is_huge, size, HUGE_SCALE));
        weft_reduce_sum(ordinary_sum, square_if(!(is_huge | is_tiny), size, 1));
        weft_reduce_sum(tiny_sum, square_if(is_tiny, size, TINY_SCALE));
    }
}

/* The square of any float is an ordinary double. */
WEFT_KERNEL(sum_float_squares, (const float *, x), WEFT_SUM(double, ordinary_sum)) {
    WEFT_FOR(i)
        weft_reduce_sum(ordinary_sum, (double)x[i] * x[i]);
}

WEFT_KERNEL(take_root, (const double *, sums), (int, only_ordinary), WEFT_SUM(double, norm)) {
    WEFT_FOR(i) {
        const double ordinary = sqrt(sums[1]);
        weft_reduce_sum(norm, only_ordinary || isnan(ordinary)
                                  ? ordinary
                                  : hypot(hypot(sqrt(sums[0]) / HUGE_SCALE, ordinary),
                                          sqrt(sums[2]) / TINY_SCALE));
    }
}
WEFT_END_MODULE

#include "sparse/vector/vector.h"

#define KERNELS "sparse/vector/reductions_kernels.h"
#include "sparse/each_scalar.h"

static weft_status check_reduction(weft_queue *queue, weft_vector x, const void *results) {
    WEFT_TRY(weft_check_on_device(queue, "x", x, x));
    if (!results && x.cols)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the results is NULL");
    return WEFT_OK;
}

/* An empty vector's pointer is never checked, so it must not reach a launch. */
static const void *column_of(weft_vector x, int64_t j) {
    return x.rows ? weft_vector_column(x, j).values : NULL;
}

static weft_status dot_columns(weft_queue *queue, weft_vector x, weft_vector y, bool conjugate,
                               weft_c128 *results) {
    WEFT_TRY(check_reduction(queue, x, results));
    WEFT_TRY(weft_check_on_device(queue, "y", y, x));
    for (int64_t j = 0; j < x.cols; ++j)
        WEFT_TRY(FOR_SCALAR(x.scalar, dot_column)(queue, weft_range(x.rows), column_of(x, j),
                                                  column_of(y, j), conjugate, &results[j].re,
                                                  &results[j].im));
    return WEFT_OK;
}

weft_status weft_vector_dot(weft_queue *queue, weft_vector x, weft_vector y, weft_c128 *results) {
    return dot_columns(queue, x, y, true, results);
}

weft_status weft_vector_dot_unconjugated(weft_queue *queue, weft_vector x, weft_vector y,
                                         weft_c128 *results) {
    return dot_columns(queue, x, y, false, results);
}

weft_status weft_vector_sum(weft_queue *queue, weft_vector x, weft_c128 *results) {
    WEFT_TRY(check_reduction(queue, x, results));
    for (int64_t j = 0; j < x.cols; ++j)
        WEFT_TRY(FOR_SCALAR(x.scalar, sum_column)(queue, weft_range(x.rows), column_of(x, j),
                                                  &results[j].re, &results[j].im));
    return WEFT_OK;
}

weft_status weft_vector_norm1(weft_queue *queue, weft_vector x, double *results) {
    WEFT_TRY(check_reduction(queue, x, results));
    for (int64_t j = 0; j < x.cols; ++j)
        WEFT_TRY(FOR_SCALAR(x.scalar, sum_moduli)(queue, weft_range(x.rows), column_of(x, j),
                                                  &results[j]));
    return WEFT_OK;
}

weft_status weft_vector_norm_max(weft_queue *queue, weft_vector x, double *results) {
    WEFT_TRY(check_reduction(queue, x, results));
    for (int64_t j = 0; j < x.cols; ++j)
        WEFT_TRY(FOR_SCALAR(x.scalar, largest_modulus)(queue, weft_range(x.rows), column_of(x, j),
                                                       (uint64_t *)&results[j]));
    return WEFT_OK;
}

static weft_status column_norm2(weft_queue *queue, weft_vector x, int64_t j, double *sums,
                                double *norm) {
    const weft_domain numbers = weft_range(x.rows * weft_scalar_parts(x.scalar));
    const bool single = weft_is_single(x.scalar);
    WEFT_TRY(single ? sum_float_squares(queue, numbers, column_of(x, j), &sums[1])
                    : sum_squares(queue, numbers, column_of(x, j), &sums[0], &sums[1], &sums[2]));
    return take_root(queue, weft_range(1), sums, single, norm);
}

weft_status weft_vector_norm2(weft_queue *queue, weft_vector x, double *results) {
    WEFT_TRY(check_reduction(queue, x, results));
    double *sums;
    weft_status status = weft_new(queue, &sums, 3);
    for (int64_t j = 0; j < x.cols && !status; ++j)
        status = column_norm2(queue, x, j, sums, &results[j]);
    weft_free(queue, sums);
    return status;
}
