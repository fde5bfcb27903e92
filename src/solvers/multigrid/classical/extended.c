/* Extended+i interpolation as a matrix product (Li, Sjogreen and Yang). With s the strong couplings
 * and q_k the sum of those from k to coarse points, row i of P is proportional to
 *
 *     s_ij + sum over fine k of s_ik s_kj / (q_k + s_ki). */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/classical/weights.h"
WEFT_MODULE(classical_extended)

/* s_ki, or 0. The search takes no branch on the data. */
WEFT_INLINE float coupling_back(weft_csr couplings, int32_t other, int64_t row) {
    int64_t k = new_offsets(couplings)[other];
    for (int32_t left = (int32_t)weights_in_row(couplings, other); left > 1; left -= left / 2)
        k += couplings.columns[k + left / 2] <= row ? left / 2 : 0;
    return couplings.columns[k] == row ? weights_of(couplings)[k] : 0;
}

WEFT_KERNEL(count_fine_couplings, (weft_csr, couplings), (const int32_t *, places),
            (weft_csr, passed)) {
    WEFT_FOR(row)
        new_offsets(passed)[row] = places[row] == FINE ? weights_in_row(couplings, row) : 0;
}

/* Finds the part of each fine row's couplings that is passed on to coarse points. `totals` is q.
 * A neighbour without couplings has no error after smoothing, as if it were a boundary. */
WEFT_KERNEL(pass_couplings_on, (weft_strength, strength), (const float *, totals),
            (weft_csr, passed), (double *, sums)) {
    const weft_csr couplings = strength.couplings;
    WEFT_FOR(row) {
        const int64_t shift = new_offsets(couplings)[row] - new_offsets(passed)[row];
        double strong = 0, excess = strength.excess[row];
        FOR_WEIGHTS(passed, row, k) {
            const int32_t other = couplings.columns[k + shift];
            const float total = totals[other];
            float weight = weights_of(couplings)[k + shift];
            if (total == 0)
                excess += weight;
            else if (total != FLT_MAX)
                weight *= total / (total + coupling_back(couplings, other, row));
            strong += total == 0 ? 0 : weight;
            new_columns(passed)[k] = other;
            weights_of(passed)[k] = weight;
        }
        sums[row] = row_sum_for(strong, excess);
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/classical/steps.h"

typedef struct {
    float *totals;
    double *sums;
    weft_csr passed, neighbours;
} factors;

static weft_status find_factors(weft_queue *queue, const weft_strength *strength,
                                const weft_split *split, factors *of) {
    const weft_csr *couplings = &strength->couplings;
    const int64_t rows = couplings->rows;
    WEFT_TRY(weft_new(queue, &of->totals, rows));
    WEFT_TRY(weft_new(queue, &of->sums, rows));
    WEFT_TRY(weft_coarse_neighbours(queue, couplings, split, of->totals, &of->neighbours));
    WEFT_TRY(weft_start_csr(queue, rows, rows, &of->passed));
    WEFT_TRY(count_fine_couplings(queue, weft_range(rows), *couplings, split->places, of->passed));
    WEFT_TRY(weft_sum_lengths(queue, WEFT_F32, &of->passed));
    return pass_couplings_on(queue, weft_over_rows(couplings), *strength, of->totals, of->passed,
                             of->sums);
}

weft_status weft_interpolate_extended(weft_queue *queue, weft_strength *strength,
                                      weft_truncation last, weft_csr *p) {
    factors of = {0};
    weft_csr weights = {0};
    weft_status status = find_factors(queue, strength, last.split, &of);
    weft_free(queue, of.totals);
    weft_csr_free(queue, &strength->couplings);
    status =
        status ? status : weft_csr_multiply(queue, WEFT_F32, &of.passed, &of.neighbours, &weights);
    weft_csr_free(queue, &of.passed);
    weft_csr_free(queue, &of.neighbours);
    last.sums = of.sums;
    status = status ? status : weft_truncate_rows(queue, &weights, &last, p);
    weft_csr_free(queue, &weights);
    weft_free(queue, of.sums);
    return status;
}
