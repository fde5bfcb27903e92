#include "sparse/product/patterns_nodes.h"
WEFT_MODULE(patterns_refill)
WEFT_FORWARD(SCALAR)

/* Stores the node's new values in its own slots, or else checks all the others: its constants and
 * its mirrors. Its columns are known to fit the pattern, so they only tell its entries from those
 * of the mask. */
WEFT_INLINE bool T(renew)(pattern_plan plan, const pattern_entry *pattern, int32_t node, bool store,
                          int block) {
    const node_span span = T(span_of)(plan, node, block);
    const pattern_entry *next = pattern + 1, *end = next + pattern->shift;
    const pattern_entry common = {0, CONSTANT_PLACE};
    int32_t own_place = 0;
    bool same = true;
    for (int k = span.length - 1; k >= 0; --k) {
        const bool in_mask =
            pattern->place &&
            (next == end || next->shift != weft_csr_column(plan.csr, span.begin + k) - node);
        const pattern_entry entry = in_mask ? common : *next++;
        const scalar_t value = VALUE(ELEMENT(span, k, 0, 0));
        if (entry.place == own_place) {
            if (store)
                T(store_entry)(plan, own_place + node, span, k, value, block);
            own_place += block * block * plan.stride;
        } else if (!store)
            same &= T(holds_entry)(plan, entry, node, span, k, value, block);
    }
    return same;
}

WEFT_KERNEL(T(renew_values), (pattern_plan, plan), (patterns_form, form), (bool, store),
            WEFT_ALL(fit)) {
    WEFT_FOR(row) {
        const uint32_t id = pattern_id(&form, row);
        if (id)
            weft_reduce_all(fit, BY_BLOCK(renew, plan, form.table + id, (int32_t)row, store));
    }
}
