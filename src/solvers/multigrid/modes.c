/* Near-null spaces: the user's, the rigid-body modes, and prolongators that reproduce them. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/graph.h"
WEFT_MODULE(multigrid_modes)

typedef struct {
    void *values; /* column by column */
    int64_t rows;
    int32_t count, block;
    value_type type;
} mode_table;

/* Translations, then a rotation in each plane.
 * A node with 6 unknowns, or 3 in 2D, also has angles. */
WEFT_KERNEL(move_rigidly, (const void *, coordinates), (value_type, given), (int, dimensions),
            (mode_table, modes)) {
    const int64_t nodes = modes.rows / modes.block;
    WEFT_FOR(mode, row) {
        const int64_t node = row / modes.block;
        const int kind = (int)(row % modes.block);
        double value = kind == mode;
        if (mode >= dimensions && kind < dimensions) {
            const int axis = dimensions == 2 ? 2 : (int)mode - 3;
            const int first = (axis + 1) % 3, second = (axis + 2) % 3;
            value = kind == first    ? -load_value(given, coordinates, second * nodes + node).re
                    : kind == second ? load_value(given, coordinates, first * nodes + node).re
                                     : 0;
        }
        store_value(modes.type, modes.values, mode * modes.rows + row, weft_complex(value, 0));
    }
}

WEFT_KERNEL(count_fitted, (const int32_t *, map), (mode_table, modes), (weft_csr, p)) {
    WEFT_FOR(row)
        new_offsets(p)[row] = map[row / modes.block] < 0 ? 0 : modes.count;
}

WEFT_KERNEL(copy_modes, (const int32_t *, map), (mode_table, modes), (weft_csr, p)) {
    WEFT_FOR(row)
        for (int64_t mode = 0, first = new_offsets(p)[row]; mode < row_entries(p, row); ++mode) {
            new_columns(p)[first + mode] = map[row / modes.block] * modes.count + (int32_t)mode;
            move_value(modes.type, p.values, first + mode, modes.values, mode * modes.rows + row);
        }
}

typedef struct {
    weft_csr p, members;
    int64_t aggregate;
    int32_t block;
    value_type type;
} patch;

/* `at` is the place in P of the first mode, for each row of the aggregate. */
#define FOR_PATCH(part, at)                                                               \
    FOR_ROW((part).members, (part).aggregate, member_)                                    \
    for (int64_t kind_ = 0, at = 0;                                                       \
         kind_ < (part).block &&                                                          \
         (at = new_offsets(                                                               \
              (part).p)[(int64_t)(part).members.columns[member_] * (part).block + kind_], \
         true);                                                                           \
         ++kind_)

WEFT_INLINE weft_c128 patch_dot(patch part, int a, int b) {
    weft_c128 sum = weft_czero();
    FOR_PATCH(part, at)
    sum = weft_cadd(sum, s_inner_c128(load_value(part.type, part.p.values, at + a),
                                      load_value(part.type, part.p.values, at + b)));
    return sum;
}

/* Mode a becomes `kept` times itself, less `taken` times mode b. */
WEFT_INLINE void patch_update(patch part, int a, double kept, weft_c128 taken, int b) {
    FOR_PATCH(part, at)
    store_value(part.type, part.p.values, at + a,
                weft_csub(weft_cscale(kept, load_value(part.type, part.p.values, at + a)),
                          weft_cmul(taken, load_value(part.type, part.p.values, at + b))));
}

/* Gram-Schmidt on each aggregate. Its coefficients are the coarse modes. A mode that the others
 * span there becomes a column of zeros, and its coarse unknown is void. */
WEFT_KERNEL(orthonormalise, (weft_csr, p), (weft_csr, members), (int, block),
            (mode_table, coarse)) {
    const double least_share = coarse.type.single ? 1e-6 : 1e-13;
    WEFT_FOR(aggregate) {
        const patch part = {p, members, aggregate, block, coarse.type};
        for (int mode = 0; mode < coarse.count; ++mode) {
            const double before = sqrt(patch_dot(part, mode, mode).re);
            for (int other = 0; other < coarse.count; ++other) {
                weft_c128 factor = other <= mode ? patch_dot(part, other, mode) : weft_czero();
                if (other < mode)
                    patch_update(part, mode, 1, factor, other);
                if (other == mode) {
                    const double length = sqrt(factor.re);
                    factor = weft_complex(length > least_share * before ? length : 0, 0);
                    patch_update(part, mode, factor.re > 0 ? 1 / length : 0, weft_czero(), mode);
                }
                store_value(coarse.type, coarse.values,
                            mode * coarse.rows + aggregate * coarse.count + other, factor);
            }
        }
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/coarsen.h"

static mode_table table_of(const weft_matrix *matrix, const weft_modes *modes, int64_t rows) {
    return (mode_table){modes->values, rows, modes->count, modes->block,
                        VALUE_TYPE(matrix->scalar)};
}

static weft_status check_finite(weft_queue *queue, const char *name, weft_vector vector) {
    double largest[MAX_MODES];
    WEFT_TRY(weft_vector_norm_max(queue, vector, largest));
    for (int64_t j = 0; j < vector.cols; ++j)
        if (!isfinite(largest[j]))
            return weft_fail(WEFT_INVALID_VALUE, "column %" PRId64 " of %s holds NaN or infinity",
                             j, name);
    return WEFT_OK;
}

static weft_status take_vectors(const weft_matrix *matrix, weft_vector given, weft_modes *modes) {
    const int64_t rows = matrix->csr.rows;
    if (given.cols > MAX_MODES)
        return weft_fail(WEFT_INVALID_VALUE,
                         "the near-null space has %" PRId64 " vectors, and the most is %d",
                         given.cols, MAX_MODES);
    WEFT_TRY(weft_check_vector("the near-null space", given, matrix->scalar, rows, given.cols));
    modes->count = (int)given.cols;
    WEFT_TRY(weft_new_values(matrix, rows * modes->count, &modes->values));
    const weft_vector copy = weft_vector_wrap(matrix->scalar, modes->values, rows, given.cols);
    WEFT_TRY(weft_vector_copy(matrix->queue, copy, given));
    return check_finite(matrix->queue, "the near-null space", copy);
}

static weft_status take_coordinates(const weft_matrix *matrix, weft_vector given,
                                    weft_modes *modes) {
    const int dimensions = (int)given.cols, count = dimensions * (dimensions + 1) / 2;
    if ((given.cols != 2 && given.cols != 3) || weft_is_complex(given.scalar))
        return weft_fail(WEFT_INVALID_VALUE, "the coordinates must be 2 or 3 real columns");
    const int64_t rows = matrix->csr.rows;
    double block = rows == given.rows * dimensions ? dimensions : count;
    if (rows != given.rows * (int)block)
        return weft_fail(WEFT_INVALID_VALUE,
                         "the coordinates are of %" PRId64
                         " nodes, which does not give each %d or %d of the %" PRId64 " rows",
                         given.rows, dimensions, count, rows);
    WEFT_TRY(weft_ranks_max(matrix->space, &block, 1));
    *modes = (weft_modes){.count = count, .block = (int)block};
    WEFT_TRY(weft_new_values(matrix, rows * modes->count, &modes->values));
    weft_vector copy;
    WEFT_TRY(weft_vector_create(matrix->queue, given.scalar, given.rows, given.cols, &copy));
    weft_status status = weft_vector_copy(matrix->queue, copy, given);
    status = status ? status : check_finite(matrix->queue, "the coordinates", copy);
    if (!status)
        status = move_rigidly(matrix->queue, weft_range2(count, rows), copy.values,
                              VALUE_TYPE(given.scalar), dimensions, table_of(matrix, modes, rows));
    weft_vector_destroy(matrix->queue, &copy);
    return status;
}

weft_status weft_first_modes(const weft_matrix *matrix, const weft_multigrid_options *options,
                             weft_modes *modes) {
    *modes = (weft_modes){.block = (int)options->block_size};
    const bool vectors = options->near_null_space.cols, coordinates = options->coordinates.cols;
    if (vectors && coordinates)
        return weft_fail(WEFT_INVALID_VALUE,
                         "give either a near-null space or coordinates, not both");
    if ((vectors || coordinates) &&
        (options->coarsening == WEFT_COARSENING_CLASSICAL || options->given_levels))
        return weft_fail(WEFT_INVALID_VALUE,
                         "a near-null space or coordinates need aggregation on every level");
    if (coordinates)
        return take_coordinates(matrix, options->coordinates, modes);
    if (!modes->block)
        WEFT_TRY(weft_find_block_size(matrix, &modes->block));
    if (matrix->csr.rows % modes->block)
        return weft_fail(WEFT_INVALID_VALUE,
                         "amg-block-size %d does not divide the %" PRId64 " rows", modes->block,
                         matrix->csr.rows);
    return vectors ? take_vectors(matrix, options->near_null_space, modes) : WEFT_OK;
}

weft_status weft_fit_modes(const weft_matrix *matrix, weft_aggregates *of_nodes, weft_modes *modes,
                           weft_csr *p) {
    weft_queue *queue = matrix->queue;
    const mode_table fine = table_of(matrix, modes, matrix->csr.rows);
    WEFT_TRY(weft_list_members(queue, of_nodes));
    WEFT_TRY(weft_start_csr(queue, fine.rows, of_nodes->count * fine.count, p));
    WEFT_TRY(count_fitted(queue, weft_range(p->rows), of_nodes->map, fine, *p));
    WEFT_TRY(weft_sum_lengths(queue, matrix->scalar, p));
    WEFT_TRY(copy_modes(queue, weft_over_rows(p), of_nodes->map, fine, *p));
    weft_free(queue, modes->values);
    modes->block = modes->count;
    WEFT_TRY(weft_new_values(matrix, p->cols * modes->count, &modes->values));
    return orthonormalise(queue, weft_with_cost(weft_range(of_nodes->count), 1024), *p,
                          of_nodes->members, fine.block, table_of(matrix, modes, p->cols));
}
