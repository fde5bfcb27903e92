/* Gathering the facts that the choice rests on, for much less than a product where it can. */
#define WEFT_SINGLE_ISA 1
#include "solvers/choice/inspect_kernels.h"

#include "solvers/choice/choice.h"
#include "sparse/ranks.h"

enum { FEWEST_SAMPLES = 128, MOST_SAMPLES = 4096, FEW_ENTRIES = 1 << 20 };

/* All of these are summed over the ranks, which will do for the two extremes as well. */
typedef struct {
    double rows, entries, positive, negative, zero, largest, inverse_smallest;
    double unmatched, opposed, aligned, broken[LARGEST_BLOCK + 1];
} tally;

static inspected view_of(const weft_matrix *matrix) {
    return (inspected){VALUE_TYPE(matrix->scalar), matrix->csr, matrix->diagonal};
}

static weft_domain each_diagonal_entry(const weft_solver *solver) {
    return weft_with_cost(weft_owned_rows(solver), 6);
}

static double rounding_of(const weft_matrix *matrix) {
    return weft_is_single(matrix->scalar) ? 1e-5 : 1e-12;
}

static weft_status survey_rows(const weft_solver *solver, int64_t samples, int64_t most,
                               tally *sums) {
    uint32_t broken = 0;
    WEFT_TRY(survey_sample(solver->queue, weft_with_cost(weft_range(samples), 64),
                           view_of(solver->matrix), samples, most, rounding_of(solver->matrix),
                           &sums->unmatched, &sums->opposed, &sums->aligned, &broken));
    for (int size = 2; size <= LARGEST_BLOCK; ++size)
        sums->broken[size] = (broken >> size & 1) || solver->matrix->csr.rows % size;
    return WEFT_OK;
}

/* The plan recovers from a wrong guess about symmetry. A preconditioner that was named may not, so
 * then every entry is looked at, unless that would be dear. */
static weft_status sample_rows(const weft_solver *solver, tally *sums) {
    const weft_csr *csr = &solver->matrix->csr;
    const int64_t some = weft_min(weft_max(csr->rows / 64, FEWEST_SAMPLES), MOST_SAMPLES);
    WEFT_TRY(survey_rows(solver, weft_min(csr->rows, some), LOOKED_AT, sums));
    if (solver->asked.precond == WEFT_PRECOND_AUTO || csr->entries > FEW_ENTRIES ||
        sums->unmatched > 0)
        return WEFT_OK;
    uint64_t inexact;
    WEFT_TRY(sum_mirror_hashes(OVER_ENTRIES(solver->queue, csr), VALUE_TYPE(solver->matrix->scalar),
                               &inexact));
    return inexact ? survey_rows(solver, csr->rows, INT64_MAX, sums) : WEFT_OK;
}

static weft_status count_here(const weft_solver *solver, tally *sums) {
    const weft_matrix *matrix = solver->matrix;
    *sums = (tally){.rows = (double)matrix->csr.rows, .entries = (double)matrix->csr.entries};
    if (!matrix->csr.rows)
        return WEFT_OK;
    double smallest = 1;
    WEFT_TRY(survey_diagonal(solver->queue, each_diagonal_entry(solver), view_of(matrix),
                             &sums->positive, &sums->negative, &sums->zero, &sums->largest,
                             &smallest));
    sums->inverse_smallest = 1 / smallest;
    return matrix->matrix_free ? WEFT_OK : sample_rows(solver, sums);
}

/* A is Hermitian if (u, A v) is the conjugate of (v, A u) for two unrelated vectors. That takes two
 * products, but needs no entries, and sees those that join two ranks. */
static weft_status compare_products(weft_solver *solver, void *vectors[3], matrix_facts *facts) {
    for (int i = 0; i < 3; ++i)
        WEFT_TRY(weft_need_vector(solver, &vectors[i]));
    void *u = vectors[0], *v = vectors[1];
    double uv[3], vu[3];
    WEFT_TRY(
        make_probes(solver->queue, each_diagonal_entry(solver), view_of(solver->matrix), u, v));
    WEFT_TRY(weft_multiply_and_sum(solver, v, vectors[2], u));
    WEFT_TRY(weft_read_sums(solver, uv));
    WEFT_TRY(weft_multiply_and_sum(solver, u, vectors[2], v));
    WEFT_TRY(weft_read_sums(solver, vu));
    /* Without a diagonal the probes know nothing of the operator's scale. */
    const double size = weft_has_diagonal(solver->matrix) ? sqrt(facts->rows) : sqrt(uv[2]);
    facts->hermitian = hypot(uv[0] - vu[0], uv[1] + vu[1]) <=
                       rounding_of(solver->matrix) * (size + hypot(uv[0], uv[1]));
    return WEFT_OK;
}

weft_status weft_inspect(weft_solver *solver, matrix_facts *facts) {
    const weft_matrix *matrix = solver->matrix;
    tally sums;
    WEFT_TRY(count_here(solver, &sums));
    WEFT_TRY(weft_ranks_sum(matrix->space, (double *)&sums, sizeof sums / sizeof(double)));
    *facts = (matrix_facts){.rows = sums.rows,
                            .entries = sums.entries,
                            .zero_diagonals = sums.zero,
                            .spread = sums.largest * sums.inverse_smallest,
                            .one_signed = sums.positive == sums.rows || sums.negative == sums.rows,
                            .hermitian = sums.unmatched == 0,
                            .diffusive = sums.aligned <= sums.opposed / 10,
                            .block_size = matrix->matrix_free ? 1 : LARGEST_BLOCK};
    while (facts->block_size > 1 && sums.broken[facts->block_size] > 0)
        --facts->block_size;
    if (!facts->hermitian || !(matrix->matrix_free || weft_is_distributed(matrix)))
        return WEFT_OK;
    void *vectors[3] = {0};
    const weft_status status = compare_products(solver, vectors, facts);
    for (int i = 0; i < 3; ++i)
        weft_free(solver->queue, vectors[i]);
    return status;
}

/* This vector is free between rounds. */
static void *room_of(const weft_solver *solver) {
    return solver->work.vectors.items[1];
}

static weft_status compare_room_with(weft_solver *solver, const void *x, double *ratio) {
    double norm, x_norm;
    WEFT_TRY(weft_norm_of(solver, room_of(solver), &norm));
    WEFT_TRY(weft_norm_of(solver, x, &x_norm));
    *ratio = norm / x_norm;
    return WEFT_OK;
}

weft_status weft_scaled_residual(weft_solver *solver, const void *x, const void *r,
                                 double *scaled) {
    WEFT_TRY(divide_by_rows(solver->queue, each_diagonal_entry(solver), view_of(solver->matrix), r,
                            room_of(solver)));
    return compare_room_with(solver, x, scaled);
}

weft_status weft_preconditioned_residual(weft_solver *solver, const void *x, const void *r,
                                         double *scaled) {
    WEFT_TRY(weft_precond_apply(solver->preconditioner, r, room_of(solver)));
    return compare_room_with(solver, x, scaled);
}

static weft_status measure_mean(weft_solver *solver, const weft_round *round, void *vectors[2],
                                double *image, double *mean) {
    for (int i = 0; i < 2; ++i)
        WEFT_TRY(weft_need_vector(solver, &vectors[i]));
    const weft_matrix *matrix = solver->matrix;
    const weft_vector ones = weft_rows_of(matrix, vectors[0]);
    weft_c128 sum;
    double b_norm;
    WEFT_TRY(weft_vector_fill(solver->queue, weft_complex(1, 0), ones));
    WEFT_TRY(weft_multiply_and_sum(solver, vectors[0], vectors[1], NULL));
    WEFT_TRY(weft_scaled_residual(solver, vectors[0], vectors[1], image));
    WEFT_TRY(weft_vector_sum(solver->queue, weft_rows_of(matrix, round->b), &sum));
    WEFT_TRY(weft_ranks_sum(matrix->space, (double *)&sum, 2));
    WEFT_TRY(weft_norm_of(solver, round->b, &b_norm));
    *mean = weft_cabs(sum) / sqrt(solver->all_rows) / b_norm;
    return WEFT_OK;
}

weft_status weft_lacks_zero_mean(weft_solver *solver, const matrix_facts *facts,
                                 const weft_round *round, bool *lacks) {
    *lacks = false;
    if (!facts->hermitian || !weft_has_diagonal(solver->matrix))
        return WEFT_OK;
    void *vectors[2] = {0};
    double image = 1, mean = 0;
    const weft_status status = measure_mean(solver, round, vectors, &image, &mean);
    weft_free(solver->queue, vectors[0]);
    weft_free(solver->queue, vectors[1]);
    *lacks = image <= 8 * weft_epsilon_of(solver) && mean > round->target;
    return status;
}
