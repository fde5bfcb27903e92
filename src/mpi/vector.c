/* Distributed vectors: contributions to any rank's rows, and reductions. */
#include "mpi/context.h"
#include "sparse/assembly/assembly.h"
#include "sparse/host_arrays.h"

#include <weft/algorithms.h>

typedef struct {
    weft_space *bare, *space;
    int32_t *local;
    weft_scatter *scatter;
    weft_vector terms, sums; /* one column of each */
} adding;

static weft_status add_column(weft_queue *queue, const adding *plan, weft_vector x,
                              weft_vector values) {
    const weft_scalar scalar = x.scalar;
    WEFT_TRY(weft_vector_copy(queue, plan->terms, values));
    WEFT_TRY(weft_mpi_check_finite(queue, scalar, plan->terms.values, values.rows, 0));
    WEFT_TRY(weft_vector_fill(queue, weft_czero(), plan->sums));
    WEFT_TRY(weft_scatter_add(plan->scatter, weft_is_single(scalar) ? WEFT_FLOAT : WEFT_DOUBLE,
                              plan->terms.values, plan->sums.values, weft_scalar_parts(scalar)));
    WEFT_TRY(weft_accumulate(plan->space, scalar, plan->sums.values));
    const weft_c128 one = weft_complex(1, 0);
    return weft_vector_axpby(queue, one, weft_vector_wrap(scalar, plan->sums.values, x.rows, 1),
                             one, x);
}

static weft_status add(weft_mpi *mpi, weft_vector x, const int64_t *indices, weft_vector values,
                       adding *plan) {
    weft_queue *queue = mpi->transport.queue;
    WEFT_TRY(weft_host_check_shape(x.rows, x.cols, x.scalar));
    WEFT_TRY(weft_check_vector("values", values, x.scalar, values.rows, x.cols));
    if (!indices && values.rows)
        return weft_fail(WEFT_INVALID_VALUE, "the array of indices is NULL");
    WEFT_TRY(weft_mpi_check_same(mpi, "the type or the columns of x", 4 * x.cols + x.scalar));
    WEFT_TRY(weft_space_create(&mpi->transport, x.rows, &plan->bare));
    const weft_global_indices list = {"row", indices, values.rows, sizeof *indices, 0};
    WEFT_TRY(weft_mpi_localise(plan->bare, list, &plan->space, &plan->local));
    const int64_t targets = x.rows + plan->space->ghosts;
    WEFT_TRY(weft_scatter_create(queue, WEFT_INT32, plan->local, NULL, values.rows, targets,
                                 &plan->scatter));
    WEFT_TRY(weft_vector_create(queue, x.scalar, values.rows, 1, &plan->terms));
    WEFT_TRY(weft_vector_create(queue, x.scalar, targets, 1, &plan->sums));
    for (int64_t j = 0; j < x.cols; ++j)
        WEFT_TRY(add_column(queue, plan, weft_vector_column(x, j), weft_vector_column(values, j)));
    return WEFT_OK;
}

weft_status weft_mpi_add_to_vector(weft_mpi *mpi, weft_vector x, const int64_t *indices,
                                   weft_vector values) {
    WEFT_TRY(weft_mpi_enter(mpi));
    weft_queue *queue = mpi->transport.queue;
    adding plan = {0};
    const weft_status status = add(mpi, x, indices, values, &plan);
    weft_vector_destroy(queue, &plan.terms);
    weft_vector_destroy(queue, &plan.sums);
    weft_scatter_destroy(plan.scatter);
    weft_free(queue, plan.local);
    weft_space_release(plan.space);
    weft_space_release(plan.bare);
    return weft_mpi_agree(mpi, status);
}

static weft_status dot(weft_mpi *mpi, weft_vector x, weft_vector y, weft_c128 *results) {
    WEFT_TRY(weft_vector_dot(mpi->transport.queue, x, y, results));
    WEFT_TRY(weft_mpi_check_same(mpi, "the columns of x", x.cols));
    return weft_mpi_sum(mpi, (double *)results, (int)(2 * x.cols));
}

weft_status weft_mpi_dot(weft_mpi *mpi, weft_vector x, weft_vector y, weft_c128 *results) {
    WEFT_TRY(weft_mpi_enter(mpi));
    return weft_mpi_agree(mpi, dot(mpi, x, y, results));
}

static weft_status norm2(weft_mpi *mpi, weft_vector x, double *results) {
    WEFT_TRY(weft_vector_norm2(mpi->transport.queue, x, results));
    WEFT_TRY(weft_mpi_check_same(mpi, "the columns of x", x.cols));
    for (int64_t j = 0; j < x.cols; ++j)
        WEFT_TRY(weft_transport_norm(&mpi->transport, &results[j]));
    return WEFT_OK;
}

weft_status weft_mpi_norm2(weft_mpi *mpi, weft_vector x, double *results) {
    WEFT_TRY(weft_mpi_enter(mpi));
    return weft_mpi_agree(mpi, norm2(mpi, x, results));
}

weft_status weft_mpi_check_finite(weft_queue *queue, weft_scalar scalar, const void *values,
                                  int64_t count, int base) {
    void *copy = NULL;
    int64_t first = count;
    weft_status status = weft_stage(queue, &values, count, weft_scalar_size(scalar), &copy);
    if (!status && values)
        status = weft_find_not_finite(queue, scalar, values, count, &first);
    weft_free(queue, copy);
    if (status || first >= count)
        return status;
    return weft_fail(WEFT_INVALID_VALUE, "entry %" PRId64 " is NaN or infinite", first + base);
}
