/* New values for the patterns form. The old patterns still hold if the constants have stayed, and
 * the mirrors are still equal. */
#define WEFT_SINGLE_ISA 1
#include "sparse/product/patterns.h"

#define KERNELS "sparse/product/patterns_refill_kernels.h"
#include "sparse/each_scalar.h"

static weft_status renew(const weft_matrix *matrix, bool store, int *fit) {
    const patterns_record *record = matrix->form;
    const weft_domain nodes =
        weft_with_cost(weft_range(record->plan.nodes), 8 * weft_row_cost(&matrix->csr));
    return FOR_SCALAR(matrix->scalar, renew_values)(matrix->queue, nodes, record->plan,
                                                    record->form, store, fit);
}

weft_status weft_refill_patterns(weft_matrix *matrix) {
    patterns_record *record = matrix->form;
    record->plan.factor = record->form.others.factor = matrix->narrowed.factor;
    int fit = true;
    if (record->form.slots)
        WEFT_TRY(renew(matrix, true, NULL));
    WEFT_TRY(renew(matrix, false, &fit));
    return fit ? WEFT_OK : weft_fail(WEFT_UNSUPPORTED, "the new values have other patterns");
}
