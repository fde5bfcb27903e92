/* C = alpha A + beta B. An entry's place in C is the number of A's entries before it, plus that of
 * the entries before it that only B has. So on a wide device each entry finds its place by itself.
 * A CPU merges the rows. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/merge.h"
WEFT_MODULE(pattern_union)

WEFT_KERNEL(mark_extra, (weft_csr, b), (weft_csr, a), (int64_t *, extra)) {
    FOR_ENTRIES(b, row, k) extra[k] = weft_csr_find(a, row, weft_csr_column(b, k)) < 0;
}

WEFT_KERNEL(join_offsets, (weft_csr, a), (weft_csr, b), (const int64_t *, extra), (weft_csr, c)) {
    WEFT_FOR(row)
        new_offsets(c)[row] = weft_csr_start(a, row) + extra[weft_csr_start(b, row)];
}

WEFT_KERNEL(place_own, (weft_csr, a), (weft_csr, b), (const int64_t *, extra), (weft_csr, c)) {
    FOR_ENTRIES(a, row, k) {
        const int32_t column = weft_csr_column(a, k);
        new_columns(c)[k + extra[weft_csr_lower_bound(b, row, column)]] = column;
    }
}

WEFT_KERNEL(place_extra, (weft_csr, b), (weft_csr, a), (const int64_t *, extra), (weft_csr, c)) {
    FOR_ENTRIES(b, row, k) {
        const int32_t column = weft_csr_column(b, k);
        if (extra[k + 1] > extra[k])
            new_columns(c)[weft_csr_lower_bound(a, row, column) + extra[k]] = column;
    }
}

WEFT_KERNEL(measure_merged, (weft_csr, a), (weft_csr, b), (weft_csr, c)) {
    WEFT_FOR(row) {
        int64_t count = 0;
        for (row_pair pair = start_pair(a, b, row); next_column(a, b, &pair);)
            ++count;
        new_offsets(c)[row] = count;
    }
}

WEFT_KERNEL(make_identity, (weft_csr, identity)) {
    WEFT_FOR(row) {
        new_offsets(identity)[row] = weft_min(row, identity.entries);
        if (row < identity.entries)
            new_columns(identity)[row] = (int32_t)row;
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

#define KERNELS "sparse/operations/add_kernels.h"
#include "sparse/each_scalar.h"

static weft_status join(weft_queue *queue, weft_scalar scalar, const weft_csr *a, const weft_csr *b,
                        int64_t *extra, weft_csr *c) {
    int64_t extras;
    WEFT_TRY(weft_memset(queue, extra + b->entries, 0, sizeof *extra));
    WEFT_TRY(mark_extra(OVER_ENTRIES(queue, b), *a, extra));
    WEFT_TRY(weft_exclusive_scan(queue, WEFT_INT64, extra, extra, b->entries + 1));
    WEFT_TRY(weft_copy(queue, &extras, extra + b->entries, sizeof extras));
    WEFT_TRY(weft_start_csr(queue, a->rows, a->cols, c));
    WEFT_TRY(weft_size_csr(queue, scalar, a->entries + extras, c));
    WEFT_TRY(join_offsets(queue, weft_range(a->rows + 1), *a, *b, extra, *c));
    WEFT_TRY(place_own(OVER_ENTRIES(queue, a), *b, extra, *c));
    return extras ? place_extra(OVER_ENTRIES(queue, b), *a, extra, *c) : WEFT_OK;
}

/* Builds the union of two patterns, with room for values. */
static weft_status unite(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                         const weft_csr *b, weft_csr *c) {
    int64_t *extra;
    WEFT_TRY(weft_new(queue, &extra, b->entries + 1));
    const weft_status status = join(queue, scalar, a, b, extra, c);
    weft_free(queue, extra);
    return status;
}

/* A pattern alone takes any type's kernel. */
static weft_status merge(weft_queue *queue, weft_scalar scalar, weft_c128 alpha, const weft_csr *a,
                         weft_c128 beta, const weft_csr *b, weft_csr *c) {
    const weft_domain rows =
        weft_with_cost(weft_range(a->rows), weft_row_cost(a) + weft_row_cost(b));
    WEFT_TRY(weft_start_csr(queue, a->rows, a->cols, c));
    WEFT_TRY(measure_merged(queue, rows, *a, *b, *c));
    WEFT_TRY(weft_sum_lengths(queue, scalar, c));
    return FOR_SCALAR(scalar, merge_rows)(queue, rows, *c, alpha, *a, beta, *b);
}

static weft_status sum_of(weft_queue *queue, weft_scalar scalar, weft_c128 alpha, const weft_csr *a,
                          weft_c128 beta, const weft_csr *b, weft_csr *c) {
    if (!weft_is_wide(queue))
        return merge(queue, scalar, alpha, a, beta, b, c);
    WEFT_TRY(unite(queue, scalar, a, b, c));
    if (scalar == WEFT_PATTERN_ONLY)
        return WEFT_OK;
    return FOR_SCALAR(scalar, add_values)(OVER_ENTRIES(queue, c), alpha, *a, beta, *b);
}

weft_status weft_csr_graph(weft_queue *queue, const weft_csr *a, weft_csr *graph) {
    weft_csr t = {0};
    weft_status status = weft_csr_transpose_pattern(queue, WEFT_PATTERN_ONLY, a, &t);
    status = status ? status
                    : sum_of(queue, WEFT_PATTERN_ONLY, weft_czero(), a, weft_czero(), &t, graph);
    weft_csr_free(queue, &t);
    return status;
}

static weft_status add(weft_c128 alpha, const weft_matrix *a, weft_c128 beta, const weft_csr *b,
                       weft_csr *c) {
    WEFT_TRY(sum_of(a->queue, a->scalar, alpha, &a->csr, beta, b, c));
    return weft_check_values(a->queue, a->scalar, c);
}

weft_status weft_matrix_add(weft_c128 alpha, const weft_matrix *a, weft_c128 beta,
                            const weft_matrix *b, weft_matrix **c) {
    WEFT_TRY(weft_check_operation("a sum", a, c));
    WEFT_TRY(weft_check_alike("a sum", a, b));
    WEFT_TRY(weft_check_coefficient(a, "alpha", alpha));
    WEFT_TRY(weft_check_coefficient(a, "beta", beta));
    if (a->csr.rows != b->csr.rows || a->csr.cols != b->csr.cols)
        return weft_fail(WEFT_INVALID_VALUE,
                         "a %" PRId64 " x %" PRId64 " matrix cannot be added to a %" PRId64
                         " x %" PRId64 " one",
                         b->csr.rows, b->csr.cols, a->csr.rows, a->csr.cols);
    weft_csr sum = {0};
    return weft_finish_matrix(add(alpha, a, beta, &b->csr, &sum), a, &sum, c);
}

static weft_status identity_like(const weft_matrix *a, weft_csr *identity) {
    const int64_t rows = a->csr.rows, cols = a->csr.cols;
    WEFT_TRY(weft_start_csr(a->queue, rows, cols, identity));
    WEFT_TRY(weft_size_csr(a->queue, WEFT_PATTERN_ONLY, weft_min(rows, cols), identity));
    return make_identity(a->queue, weft_range(rows + 1), *identity);
}

weft_status weft_matrix_add_identity(const weft_matrix *a, weft_c128 shift, weft_matrix **c) {
    WEFT_TRY(weft_check_operation("a shift", a, c));
    WEFT_TRY(weft_check_coefficient(a, "the shift", shift));
    weft_csr identity = {0}, sum = {0};
    weft_status status = identity_like(a, &identity);
    status = status ? status : add(weft_complex(1, 0), a, shift, &identity, &sum);
    weft_csr_free(a->queue, &identity);
    return weft_finish_matrix(status, a, &sum, c);
}
