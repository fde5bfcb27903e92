/* Extended+i interpolation as a matrix product (Li, Sjogreen and Yang). With s the strong couplings
 * and q_k the sum of those from k to coarse points, row i of P is proportional to
 *
 *     s_ij + sum over fine k of s_ik s_kj / (q_k + s_ki). */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/classical/weights.h"
WEFT_MODULE(classical_extended)

typedef struct {
    float *totals; /* q */
    float *passed; /* for each coupling, the part that is passed on to coarse points */
    double *sums;
} extension;

/* s_ki, or 0. The search takes no branch on the data. */
WEFT_INLINE float coupling_back(weft_csr couplings, int32_t other, int64_t row) {
    int64_t k = new_offsets(couplings)[other];
    for (int32_t left = (int32_t)weights_in_row(couplings, other); left > 1; left -= left / 2)
        k += couplings.columns[k + left / 2] <= row ? left / 2 : 0;
    return couplings.columns[k] == row ? weights_of(couplings)[k] : 0;
}

/* A neighbour without couplings has no error after smoothing, as if it were a boundary. */
WEFT_KERNEL(pass_couplings_on, (weft_strength, strength), (const int32_t *, places),
            (extension, parts)) {
    const weft_csr couplings = strength.couplings;
    WEFT_FOR(row) {
        const bool fine = places[row] == FINE;
        double strong = 0, excess = strength.excess[row];
        FOR_WEIGHTS(couplings, row, k) {
            const int32_t other = couplings.columns[k];
            const float total = parts.totals[other];
            float weight = weights_of(couplings)[k];
            if (total == 0)
                excess += weight;
            else if (fine && total != FLT_MAX)
                weight *= total / (total + coupling_back(couplings, other, row));
            strong += total == 0 ? 0 : weight;
            parts.passed[k] = weight;
        }
        parts.sums[row] = row_sum_for(strong, excess);
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/classical/steps.h"

/* The couplings give way to what they pass on, which saves memory for the product. */
static weft_status extend(weft_queue *queue, weft_strength *strength, const weft_split *split,
                          extension *parts, weft_csr *neighbours) {
    weft_csr *couplings = &strength->couplings;
    WEFT_TRY(weft_new(queue, &parts->totals, couplings->rows));
    WEFT_TRY(weft_new(queue, &parts->sums, couplings->rows));
    WEFT_TRY(weft_new(queue, &parts->passed, couplings->entries));
    WEFT_TRY(weft_coarse_neighbours(queue, couplings, split, parts->totals, neighbours));
    WEFT_TRY(pass_couplings_on(queue, weft_over_rows(couplings), *strength, split->places, *parts));
    float *former = couplings->values;
    couplings->values = parts->passed;
    parts->passed = former;
    return WEFT_OK;
}

weft_status weft_interpolate_extended(weft_queue *queue, weft_strength *strength,
                                      weft_truncation last, weft_csr *p) {
    extension parts = {0};
    weft_csr neighbours = {0}, weights = {0};
    weft_status status = extend(queue, strength, last.split, &parts, &neighbours);
    weft_free(queue, parts.totals);
    weft_free(queue, parts.passed);
    if (!status)
        status = weft_csr_multiply(queue, WEFT_F32, &strength->couplings, &neighbours, &weights);
    weft_csr_free(queue, &strength->couplings);
    weft_csr_free(queue, &neighbours);
    last.sums = parts.sums;
    status = status ? status : weft_truncate_rows(queue, &weights, &last, p);
    weft_csr_free(queue, &weights);
    weft_free(queue, parts.sums);
    return status;
}
