/* Moving a vector's entries: to another precision, and by a list of indices. */
#define WEFT_SINGLE_ISA 1
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(vector_moves)

typedef struct {
    void *values;
    int64_t rows, stride;
    value_type type;
} column_set;

WEFT_KERNEL(cast_entries, (column_set, to), (column_set, from)) {
    WEFT_FOR(j, i)
        store_value(to.type, to.values, i + j * to.stride,
                    load_value(from.type, from.values, i + j * from.stride));
}

WEFT_INLINE bool is_inside(WEFT_CONTEXT, const int32_t *indices, int64_t i, int64_t rows) {
    if (indices[i] >= 0 && indices[i] < rows)
        return true;
    weft_raise_status(WEFT_INVALID_VALUE, "index {} is {}, outside the vector's {} rows", i,
                      indices[i], rows);
    return false;
}

WEFT_KERNEL(gather_rows, (column_set, to), (column_set, from), (const int32_t *, indices)) {
    WEFT_FOR(j, i)
        if (is_inside(WEFT_HERE, indices, i, from.rows))
            move_value(to.type, to.values, i + j * to.stride, from.values,
                       indices[i] + j * from.stride);
}

/* Each row goes to the last index that names it. The `owners` start at 0 and count from 1. */
WEFT_KERNEL(claim_rows, (const int32_t *, indices), (int64_t, rows), (uint64_t *, owners)) {
    WEFT_FOR(i)
        if (is_inside(WEFT_HERE, indices, i, rows))
            weft_atomic_max(&owners[indices[i]], (uint64_t)i + 1);
}

WEFT_KERNEL(scatter_rows, (column_set, to), (column_set, from), (const uint64_t *, owners)) {
    WEFT_FOR(j, i)
        if (owners[i])
            move_value(to.type, to.values, i + j * to.stride, from.values,
                       (int64_t)owners[i] - 1 + j * from.stride);
}

WEFT_KERNEL(find_unclaimed, (const uint64_t *, owners), WEFT_MIN(int64_t, row)) {
    WEFT_FOR(i)
        weft_reduce_min(row, owners[i] ? INT64_MAX : i);
}
WEFT_END_MODULE

#include "sparse/vector/vector.h"

static column_set columns_of(weft_vector vector) {
    return (column_set){vector.values, vector.rows, vector.stride, VALUE_TYPE(vector.scalar)};
}

static weft_status check_pair(weft_queue *queue, weft_vector to, weft_vector from,
                              weft_scalar scalar, int64_t rows) {
    WEFT_TRY(weft_check_on_device(queue, "the source", from, from));
    return weft_check_on_device(queue, "the destination", to,
                                weft_vector_wrap(scalar, NULL, rows, from.cols));
}

weft_status weft_vector_cast(weft_queue *queue, weft_vector to, weft_vector from) {
    WEFT_TRY(check_pair(queue, to, from, to.scalar, from.rows));
    WEFT_TRY(weft_check_in_place(to, from));
    if (weft_is_complex(from.scalar) && !weft_is_complex(to.scalar))
        return weft_fail(WEFT_INVALID_VALUE, "a real vector cannot hold a complex one");
    return cast_entries(queue, weft_each_entry(to), columns_of(to), columns_of(from));
}

static weft_status check_indexed(weft_queue *queue, weft_vector to, weft_vector from,
                                 const int32_t *indices, int64_t count) {
    WEFT_TRY(check_pair(queue, to, from, from.scalar, to.rows));
    if (weft_vectors_overlap(to, from))
        return weft_fail(WEFT_INVALID_VALUE, "the source and the destination overlap");
    return count ? weft_check_reachable(queue, "the array of indices", indices) : WEFT_OK;
}

weft_status weft_vector_gather(weft_queue *queue, weft_vector to, weft_vector from,
                               const int32_t *indices) {
    WEFT_TRY(check_indexed(queue, to, from, indices, to.rows));
    return gather_rows(queue, weft_each_entry(to), columns_of(to), columns_of(from), indices);
}

/* Free `*owners` even on failure. */
static weft_status find_owners(weft_queue *queue, const int32_t *indices, int64_t count,
                               int64_t rows, uint64_t **owners) {
    WEFT_TRY(weft_new(queue, owners, rows));
    WEFT_TRY(weft_memset(queue, *owners, 0, rows * sizeof **owners));
    return claim_rows(queue, weft_range(count), indices, rows, *owners);
}

weft_status weft_vector_scatter(weft_queue *queue, weft_vector to, weft_vector from,
                                const int32_t *indices) {
    WEFT_TRY(check_indexed(queue, to, from, indices, from.rows));
    uint64_t *owners;
    weft_status status = find_owners(queue, indices, from.rows, to.rows, &owners);
    if (!status)
        status = scatter_rows(queue, weft_each_entry(to), columns_of(to), columns_of(from), owners);
    weft_free(queue, owners);
    return status;
}

static weft_status check_permutation(weft_queue *queue, const int32_t *order, int64_t rows) {
    uint64_t *owners;
    int64_t missing = rows;
    weft_status status = find_owners(queue, order, rows, rows, &owners);
    status = status ? status : find_unclaimed(queue, weft_range(rows), owners, &missing);
    weft_free(queue, owners);
    if (status || missing >= rows)
        return status;
    return weft_fail(WEFT_INVALID_VALUE, "the order is no permutation: it lacks %" PRId64, missing);
}

weft_status weft_vector_permute(weft_queue *queue, weft_vector x, const int32_t *order) {
    WEFT_TRY(weft_check_on_device(queue, "x", x, x));
    if (x.rows)
        WEFT_TRY(weft_check_reachable(queue, "the order", order));
    WEFT_TRY(check_permutation(queue, order, x.rows));
    weft_vector moved;
    weft_status status = weft_vector_create(queue, x.scalar, x.rows, x.cols, &moved);
    status = status ? status : weft_vector_gather(queue, moved, x, order);
    status = status ? status : weft_vector_copy(queue, x, moved);
    weft_vector_destroy(queue, &moved);
    return status;
}
