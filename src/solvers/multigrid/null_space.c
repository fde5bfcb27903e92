/* Keeping a singular matrix's null space out of the solution. */
#define WEFT_SINGLE_ISA 1
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(multigrid_null_space)

WEFT_KERNEL(take_part, (value_type, type), (const weft_c128 *, part), (const void *, vector),
            (void *, z)) {
    WEFT_FOR(i)
        store_value(
            type, z, i,
            weft_csub(load_value(type, z, i), weft_cmul(*part, load_value(type, vector, i))));
}
WEFT_END_MODULE

#include "solvers/multigrid/cycle.h"

static weft_status remove_parts(const weft_hierarchy *hierarchy, int64_t count, weft_vector z) {
    for (int64_t j = 0; j < count; ++j) {
        const weft_vector vector = weft_vector_column(hierarchy->null_space, j);
        WEFT_TRY(weft_vector_dot(hierarchy->queue, vector, z, hierarchy->null_part));
        WEFT_TRY(weft_sum_over_ranks(hierarchy->levels->matrix, (double *)hierarchy->null_part, 2));
        WEFT_TRY(take_part(hierarchy->queue, weft_range(z.rows), VALUE_TYPE(z.scalar),
                           hierarchy->null_part, vector.values, z.values));
    }
    return WEFT_OK;
}

weft_status weft_remove_null_space(const weft_hierarchy *hierarchy, void *z) {
    const weft_vector basis = hierarchy->null_space;
    return remove_parts(hierarchy, basis.cols, weft_vector_wrap(basis.scalar, z, basis.rows, 1));
}

static weft_status length_of(const weft_hierarchy *hierarchy, weft_vector vector, double *length) {
    WEFT_TRY(weft_vector_norm2(hierarchy->queue, vector, length));
    return weft_ranks_norm(hierarchy->levels->matrix->space, length);
}

static weft_status orthonormalise(const weft_hierarchy *hierarchy, int64_t j) {
    const weft_vector vector = weft_vector_column(hierarchy->null_space, j);
    double before, after;
    WEFT_TRY(length_of(hierarchy, vector, &before));
    WEFT_TRY(remove_parts(hierarchy, j, vector));
    WEFT_TRY(remove_parts(hierarchy, j, vector));
    WEFT_TRY(length_of(hierarchy, vector, &after));
    if (!(after > 1e-6 * before))
        return weft_fail(WEFT_INVALID_VALUE,
                         "vector %" PRId64
                         " of the null space is zero, not finite, or spanned by those before it",
                         j);
    return weft_vector_scale(hierarchy->queue, weft_complex(1 / after, 0), vector);
}

weft_status weft_prepare_null_space(weft_hierarchy *hierarchy) {
    const weft_vector given = hierarchy->options->null_space;
    const bool constant = hierarchy->options->constant_null_space;
    if (!constant && !given.cols)
        return WEFT_OK;
    if (constant && given.cols)
        return weft_fail(WEFT_INVALID_VALUE,
                         "give either the constant null space or vectors, not both");
    weft_queue *queue = hierarchy->queue;
    const int64_t rows = hierarchy->levels->matrix->csr.rows;
    if (!constant)
        WEFT_TRY(weft_check_vector("the null space", given, hierarchy->scalar, rows, given.cols));
    WEFT_TRY(weft_new(queue, &hierarchy->null_part, 1));
    WEFT_TRY(weft_vector_create(queue, hierarchy->scalar, rows, constant ? 1 : given.cols,
                                &hierarchy->null_space));
    WEFT_TRY(constant ? weft_vector_fill(queue, weft_complex(1, 0), hierarchy->null_space)
                      : weft_vector_copy(queue, hierarchy->null_space, given));
    for (int64_t j = 0; j < hierarchy->null_space.cols; ++j)
        WEFT_TRY(orthonormalise(hierarchy, j));
    return WEFT_OK;
}
