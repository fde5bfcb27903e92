/* The matrix product and the triple product: see multiply.h. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(measure_factors)

/* One launch for both, as the host has to wait for it. */
WEFT_KERNEL(find_longest_rows, (weft_csr, a), (weft_csr, b), WEFT_MAX(int64_t, in_a),
            WEFT_MAX(int64_t, in_b)) {
    WEFT_FOR(row) {
        weft_reduce_max(in_a, row < a.rows ? row_entries(a, row) : 0);
        weft_reduce_max(in_b, row < b.rows ? row_entries(b, row) : 0);
    }
}
WEFT_END_MODULE

#include "sparse/operations/multiply_shapes.h"

static weft_status measure(weft_queue *queue, const weft_factors *factors,
                           weft_row_limits *longest) {
    const int64_t rows = weft_max(weft_max(factors->a.rows, factors->b.rows), 1);
    return find_longest_rows(queue, weft_range(rows), factors->a, factors->b, &longest->a,
                             &longest->b);
}

static weft_status count(weft_queue *queue, const weft_factors *factors, weft_row_limits longest) {
    if (!weft_is_wide(queue))
        return weft_count_product_cpu(queue, factors, longest);
    return weft_merging_pays(queue, factors, longest)
               ? weft_count_product_merging(queue, factors)
               : weft_count_product_hashing(queue, factors, longest);
}

static weft_status fill(weft_queue *queue, weft_scalar scalar, const weft_factors *factors,
                        weft_row_limits longest) {
    if (weft_is_wide(queue) && weft_merging_pays(queue, factors, longest))
        return weft_fill_product_merging(queue, scalar, factors);
    int64_t longest_c;
    WEFT_TRY(weft_longest_row(queue, &factors->c, &longest_c));
    return weft_is_wide(queue)
               ? weft_fill_product_hashing(queue, scalar, factors, longest.a, longest_c)
               : weft_fill_product_cpu(queue, scalar, factors, longest_c);
}

static weft_status build(weft_queue *queue, weft_scalar scalar, weft_factors factors, weft_csr *c) {
    WEFT_TRY(weft_start_csr(queue, factors.a.rows, factors.b.cols, c));
    factors.c = *c;
    weft_row_limits longest;
    WEFT_TRY(measure(queue, &factors, &longest));
    WEFT_TRY(count(queue, &factors, longest));
    WEFT_TRY(weft_sum_lengths(queue, scalar, c));
    factors.c = *c;
    return fill(queue, scalar, &factors, longest);
}

static weft_status fill_known(weft_queue *queue, weft_scalar scalar, const weft_factors *factors) {
    int32_t missed;
    weft_row_limits longest;
    WEFT_TRY(measure(queue, factors, &longest));
    WEFT_TRY(weft_memset(queue, factors->missed, 0, sizeof missed));
    WEFT_TRY(fill(queue, scalar, factors, longest));
    WEFT_TRY(weft_copy(queue, &missed, factors->missed, sizeof missed));
    return missed ? weft_fail(WEFT_INVALID_VALUE,
                              "the product has entries outside the pattern given for it")
                  : WEFT_OK;
}

static weft_status refill(weft_queue *queue, weft_scalar scalar, weft_factors factors) {
    WEFT_TRY(weft_new(queue, &factors.missed, 1));
    const weft_status status = fill_known(queue, scalar, &factors);
    weft_free(queue, factors.missed);
    return status;
}

weft_status weft_csr_multiply(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                              const weft_csr *b, weft_csr *c) {
    return build(queue, scalar, (weft_factors){.a = *a, .b = *b}, c);
}

weft_status weft_csr_multiply_values(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                     const weft_csr *b, const weft_csr *c) {
    return refill(queue, scalar, (weft_factors){.a = *a, .b = *b, .c = *c});
}

weft_status weft_csr_collapse_cpu(weft_queue *queue, weft_scalar scalar, const weft_csr *groups,
                                  const weft_csr *a, const int32_t *map, int64_t cols,
                                  weft_csr *c) {
    weft_factors factors = {.a = *groups, .b = *a, .c = *c, .map = map};
    factors.b.cols = cols;
    return c->offsets ? refill(queue, scalar, factors) : build(queue, scalar, factors, c);
}

static weft_status check_factors(const weft_matrix *a, const weft_matrix *b) {
    WEFT_TRY(weft_check_alike("a product", a, b));
    if (a->csr.cols == b->csr.rows)
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE,
                     "a %" PRId64 " x %" PRId64 " matrix cannot multiply a %" PRId64 " x %" PRId64
                     " one",
                     a->csr.rows, a->csr.cols, b->csr.rows, b->csr.cols);
}

static weft_status check_known(const weft_matrix *a, const weft_matrix *b, const weft_matrix *c) {
    WEFT_TRY(check_factors(a, b));
    WEFT_TRY(weft_check_alike("a product", a, c));
    if (c->csr.rows == a->csr.rows && c->csr.cols == b->csr.cols)
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE,
                     "the product is %" PRId64 " x %" PRId64 ", but its pattern is %" PRId64
                     " x %" PRId64,
                     a->csr.rows, b->csr.cols, c->csr.rows, c->csr.cols);
}

weft_status weft_matrix_multiply(const weft_matrix *a, const weft_matrix *b, weft_matrix **c) {
    WEFT_TRY(weft_check_operation("a product", a, c));
    WEFT_TRY(check_factors(a, b));
    weft_csr csr = {0};
    weft_status status = weft_csr_multiply(a->queue, a->scalar, &a->csr, &b->csr, &csr);
    status = status ? status : weft_check_values(a->queue, a->scalar, &csr);
    return weft_finish_matrix(status, a, &csr, c);
}

static weft_status take_product(const weft_csr *a, const weft_csr *b, weft_matrix *c) {
    weft_csr trial;
    WEFT_TRY(weft_start_values(c, &trial));
    return weft_finish_values(weft_csr_multiply_values(c->queue, c->scalar, a, b, &trial), c,
                              &trial);
}

weft_status weft_matrix_multiply_values(const weft_matrix *a, const weft_matrix *b,
                                        weft_matrix *c) {
    WEFT_TRY(check_known(a, b, c));
    return take_product(&a->csr, &b->csr, c);
}

weft_status weft_matrix_triple_product(const weft_matrix *r, const weft_matrix *a,
                                       const weft_matrix *p, weft_matrix **ap, weft_matrix **c) {
    if (ap)
        *ap = NULL;
    WEFT_TRY(weft_check_operation("a product", r, c));
    WEFT_TRY(check_factors(r, a));
    weft_matrix *right;
    WEFT_TRY(weft_matrix_multiply(a, p, &right));
    const weft_status status = weft_matrix_multiply(r, right, c);
    if (ap && !status)
        *ap = right;
    else
        weft_matrix_destroy(right);
    return status;
}

weft_status weft_matrix_triple_product_values(const weft_matrix *r, const weft_matrix *a,
                                              const weft_matrix *p, const weft_matrix *ap,
                                              weft_matrix *c) {
    WEFT_TRY(check_known(a, p, ap));
    WEFT_TRY(check_known(r, ap, c));
    weft_csr right;
    WEFT_TRY(weft_start_values(ap, &right));
    weft_status status = weft_csr_multiply_values(a->queue, a->scalar, &a->csr, &p->csr, &right);
    status = status ? status : take_product(&r->csr, &right, c);
    weft_free(a->queue, right.values);
    return status;
}
