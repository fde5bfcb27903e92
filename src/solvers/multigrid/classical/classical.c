/* Classical coarsening, from the matrix to its prolongator. */
#include "solvers/multigrid/classical/steps.h"

static weft_status coarsen(weft_queue *queue, weft_scalar scalar, const weft_classical_plan *plan,
                           weft_strength *strength, weft_split *split, weft_csr *p) {
    WEFT_TRY(weft_split_rows(queue, &strength->couplings, split));
    if (!split->count) {
        WEFT_TRY(weft_start_csr(queue, strength->couplings.rows, 0, p));
        WEFT_TRY(weft_memset(queue, new_offsets(*p), 0, (p->rows + 1) * sizeof(int64_t)));
        return weft_size_csr(queue, scalar, 0, p);
    }
    if (plan->aggressive)
        WEFT_TRY(weft_split_again(queue, &strength->couplings, split));
    const weft_truncation last = {plan->max_entries > 0 ? plan->max_entries : INT32_MAX, split,
                                  .scalar = scalar};
    return plan->direct || plan->aggressive ? weft_interpolate_in_passes(queue, strength, last, p)
                                            : weft_interpolate_extended(queue, strength, last, p);
}

weft_status weft_classical_prolongator(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                       const weft_classical_plan *plan, weft_csr *p) {
    *p = (weft_csr){0};
    weft_strength strength = {0};
    weft_split split = {0};
    weft_status status = weft_find_strength(queue, scalar, a, plan->strength, &strength);
    status = status ? status : coarsen(queue, scalar, plan, &strength, &split, p);
    weft_csr_free(queue, &strength.couplings);
    weft_free(queue, strength.excess);
    weft_free(queue, split.places);
    return status;
}
