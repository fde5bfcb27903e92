/* Multipass interpolation (Stuben): in each pass, a row that has no weights yet averages the rows
 * of its neighbours that do. Direct interpolation is the case where one pass reaches every row. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/classical/weights.h"
WEFT_MODULE(classical_passes)

/* In place of the sum of a row of P, which is positive. */
enum { WAITING = 0, LEFT_OUT = -1 };

WEFT_KERNEL(start_sums, (weft_csr, couplings), (const int32_t *, places), (double *, sums)) {
    WEFT_FOR(row)
        sums[row] = places[row] != FINE ? 1 : weights_in_row(couplings, row) ? WAITING : LEFT_OUT;
}

/* Also counts the entries of the pass's matrix, in which a finished row takes itself. */
WEFT_KERNEL(advance_sums, (weft_strength, strength), (const double *, before), (double *, after),
            (weft_csr, pass), WEFT_ANY(some_waiting)) {
    WEFT_FOR(row) {
        double sum = before[row];
        int64_t count = sum > 0;
        if (sum == WAITING) {
            double strong = 0, excess = strength.excess[row], used = 0;
            FOR_WEIGHTS(strength.couplings, row, k) {
                const double weight = weights_of(strength.couplings)[k];
                const double other = before[strength.couplings.columns[k]];
                excess += (other < 0) * weight;
                strong += (other >= 0) * weight;
                used += (other > 0) * weight;
                sum += (other > 0) * weight * other;
                count += other > 0;
            }
            sum = count ? sum / used * row_sum_for(strong, excess) : sum;
        }
        after[row] = sum;
        new_offsets(pass)[row] = count;
        weft_reduce_any(some_waiting, sum == WAITING);
    }
}

WEFT_KERNEL(list_pass, (weft_csr, couplings), (const double *, before), (weft_csr, pass)) {
    WEFT_FOR(row) {
        int64_t next = new_offsets(pass)[row];
        const int64_t end = new_offsets(pass)[row + 1];
        if (before[row] > 0) {
            new_columns(pass)[next] = (int32_t)row;
            weights_of(pass)[next++] = 1;
        }
        for (int64_t k = new_offsets(couplings)[row]; next < end; ++k) {
            const double other = before[couplings.columns[k]];
            new_columns(pass)[next] = couplings.columns[k];
            weights_of(pass)[next] = (float)(other * weights_of(couplings)[k]);
            next += other > 0;
        }
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/classical/steps.h"

typedef struct {
    double *before, *after;
    weft_csr pass, weights;
} passes;

/* The weights of a later pass, from the rows so far, which it frees. */
static weft_status average_rows(weft_queue *queue, const weft_csr *couplings, passes *work,
                                weft_csr *so_far) {
    WEFT_TRY(weft_sum_lengths(queue, WEFT_F32, &work->pass));
    WEFT_TRY(list_pass(queue, weft_over_rows(couplings), *couplings, work->before, work->pass));
    WEFT_TRY(weft_csr_multiply(queue, WEFT_F32, &work->pass, so_far, &work->weights));
    weft_csr_free(queue, so_far);
    return WEFT_OK;
}

/* The splits leave no row more than three steps from a coarse point, so this ends by then. */
static weft_status make_passes(weft_queue *queue, const weft_strength *strength,
                               weft_truncation last, passes *work, weft_csr *p) {
    const weft_csr *couplings = &strength->couplings;
    const int64_t rows = couplings->rows;
    WEFT_TRY(start_sums(queue, weft_range(rows), *couplings, last.split->places, work->after));
    for (int first = 1, some_waiting = 1; some_waiting; first = 0) {
        *work = (passes){.before = work->after, .after = work->before};
        WEFT_TRY(weft_start_csr(queue, rows, rows, &work->pass));
        WEFT_TRY(advance_sums(queue, weft_over_rows(couplings), *strength, work->before,
                              work->after, work->pass, &some_waiting));
        if (!first)
            WEFT_TRY(average_rows(queue, couplings, work, p));
        weft_csr_free(queue, &work->pass);
        weft_truncation how = {last.most, last.split, first, work->after, NULL, last.scalar};
        if (some_waiting)
            how = (weft_truncation){weft_min(last.most, MOST_THROUGH_NEIGHBOUR), last.split, first,
                                    .scalar = WEFT_F32};
        WEFT_TRY(weft_truncate_rows(queue, first ? couplings : &work->weights, &how, p));
        weft_csr_free(queue, &work->weights);
    }
    return WEFT_OK;
}

weft_status weft_interpolate_in_passes(weft_queue *queue, const weft_strength *strength,
                                       weft_truncation last, weft_csr *p) {
    passes work = {0};
    weft_status status = weft_new(queue, &work.before, strength->couplings.rows);
    status = status ? status : weft_new(queue, &work.after, strength->couplings.rows);
    status = status ? status : make_passes(queue, strength, last, &work, p);
    weft_free(queue, work.before);
    weft_free(queue, work.after);
    weft_csr_free(queue, &work.pass);
    weft_csr_free(queue, &work.weights);
    return status;
}
