/* Launching the kernels that the less common methods are made of. */
#include "solvers/krylov/krylov.h"

#define KERNELS "solvers/krylov/algebra_kernels.h"
#include "sparse/each_scalar.h"

static weft_domain chunks_of(const weft_matrix *matrix, int vectors) {
    if (weft_is_wide(matrix->queue))
        return weft_range(matrix->csr.rows);
    return weft_with_cost(weft_range((matrix->csr.rows + CPU_CHUNK - 1) / CPU_CHUNK),
                          CPU_CHUNK * (1 + vectors / 4));
}

static weft_status launch_combination(const krylov_work *work, const krylov_combination *sum,
                                      double *norm2) {
    const weft_matrix *matrix = work->matrix;
    const weft_domain domain = chunks_of(matrix, sum->count);
    if (!norm2)
        return FOR_SCALAR(matrix->scalar, combine_terms)(matrix->queue, domain, *sum,
                                                         matrix->csr.rows);
    WEFT_TRY(FOR_SCALAR(matrix->scalar, combine_and_measure)(matrix->queue, domain, *sum,
                                                             matrix->csr.rows, norm2));
    return weft_sum_over_ranks(matrix, norm2, 1);
}

weft_status weft_krylov_combine(const krylov_work *work, krylov_sum wanted) {
    krylov_combination sum = {.result = wanted.result,
                              .scaling = work->now.scaling,
                              .definite = work->now.method->wants_definite};
    for (size_t k = 0; k < sizeof wanted.terms / sizeof *wanted.terms && wanted.terms[k].vector;
         ++k)
        sum.terms[sum.count++] = wanted.terms[k];
    for (int k = 0; k < wanted.run.count; ++k) {
        if (sum.count == MAX_TERMS) {
            WEFT_TRY(launch_combination(work, &sum, NULL));
            memset(sum.terms, 0, sizeof sum.terms);
            sum.terms[0] = (krylov_term){NULL, sum.result};
            sum.count = 1;
        }
        sum.terms[sum.count++] = (krylov_term){wanted.run.factors + k, wanted.run.vectors[k]};
    }
    sum.scaled = work->preconditioner ? NULL : wanted.preconditioned;
    WEFT_TRY(launch_combination(work, &sum, wanted.norm2));
    if (!work->preconditioner || !wanted.preconditioned)
        return WEFT_OK;
    return weft_precond_apply(work->preconditioner, wanted.result, wanted.preconditioned);
}

weft_status weft_krylov_precondition(const krylov_work *work, const void *r, void *z) {
    if (work->preconditioner)
        return weft_precond_apply(work->preconditioner, r, z);
    return COMBINE(work, NULL, .terms = {{NULL, r}}, .preconditioned = z);
}

static weft_status launch_pairs(const weft_matrix *matrix, const krylov_pairs *batch,
                                double *dots) {
    const weft_domain domain = chunks_of(matrix, batch->count);
#define LAUNCH(s) \
    inner_products_##s(matrix->queue, domain, *batch, matrix->csr.rows, (dot_batch_##s *)dots)
    return matrix->scalar == WEFT_F64    ? LAUNCH(f64)
           : matrix->scalar == WEFT_F32  ? LAUNCH(f32)
           : matrix->scalar == WEFT_C128 ? LAUNCH(c128)
                                         : LAUNCH(c64);
#undef LAUNCH
}

weft_status weft_krylov_own_dots(const krylov_work *work, const krylov_pair *pairs, int count) {
    const int parts = weft_krylov_step(work).parts, most = DOT_BATCH / parts;
    for (int first = 0; first < count; first += most) {
        krylov_pairs batch = {.count = weft_min(most, count - first)};
        for (int k = 0; k < most; ++k)
            batch.pairs[k] = pairs[first + weft_min(k, batch.count - 1)];
        WEFT_TRY(launch_pairs(work->matrix, &batch, work->dots + first * parts));
    }
    return WEFT_OK;
}

weft_status weft_krylov_dots(const krylov_work *work, const krylov_pair *pairs, int count) {
    WEFT_TRY(weft_krylov_own_dots(work, pairs, count));
    return weft_sum_over_ranks(work->matrix, work->dots, count * weft_krylov_step(work).parts);
}

weft_status weft_krylov_dots_with(const krylov_work *work, void *const *vectors, int count,
                                  const void *w) {
    krylov_pair pairs[MAX_RESTART + 1];
    for (int k = 0; k <= count; ++k)
        pairs[k] = (krylov_pair){k < count ? vectors[k] : w, w};
    return weft_krylov_dots(work, pairs, count + 1);
}

weft_status weft_krylov_keep(const krylov_work *work) {
    if (!work->now.kept)
        return WEFT_OK;
    const int32_t *guard = weft_queue_guard(work->matrix->queue, &work->state->skip);
    const weft_status status = COMBINE(work, work->now.kept, .terms = {{NULL, work->now.d}});
    weft_queue_guard(work->matrix->queue, guard);
    return status;
}

weft_status weft_krylov_shadow(const krylov_work *work, void *shadow) {
    return work->attempt ? weft_fill_with_noise(work->matrix, NULL, work->attempt, shadow)
                         : weft_copy_async(work->matrix->queue, shadow, work->vectors.items[0],
                                           weft_vector_bytes(work));
}
