/* A node's entries, in the CSR and in the form, for one scalar type. Include it once in a file's
 * module. */
#include "sparse/product/patterns.h"
#include "sparse/product/rows.h"

#define VALUE(k) T(narrowed_entry)(plan.csr, plan.factor, plan.source_is_single, k)
/* The place in the CSR of element (a, c) of a node's entry k. */
#define ELEMENT(span, k, a, c) ((span).begin + ((a) * (span).length + (k)) * block + (c))
#define EACH_ELEMENT(a, c)          \
    for (int a = 0; a < block; ++a) \
        for (int c = 0; c < block; ++c)

/* Calls a function whose last argument is the block size. The usual sizes get code of their own. */
#define BY_BLOCK(function, ...)                                     \
    (plan.block == 1                  ? T(function)(__VA_ARGS__, 1) \
     : plan.block == 3 && !IS_COMPLEX ? T(function)(__VA_ARGS__, 3) \
                                      : T(function)(__VA_ARGS__, plan.block))

/* A node's rows in the CSR, if they could be made of blocks. Else its length is -1. */
WEFT_INLINE node_span T(span_of)(pattern_plan plan, int32_t node, int block) {
    node_span span = {weft_csr_start(plan.csr, node * block), -1};
    const int64_t entries = weft_csr_start(plan.csr, (node + 1) * block) - span.begin;
    if (entries <= plan.max_entries * block && (int)entries % (block * block) == 0)
        span.length = (int)entries / (block * block);
    return span;
}

WEFT_INLINE void T(store_entry)(pattern_plan plan, int32_t place, node_span span, int k,
                                scalar_t value, int block) {
    EACH_ELEMENT(a, c)
    ((scalar_t *)plan.values)[place + (a * block + c) * plan.stride] =
        block > 1 ? VALUE(ELEMENT(span, k, a, c)) : value;
}

WEFT_INLINE bool T(holds_entry)(pattern_plan plan, pattern_entry entry, int32_t node,
                                node_span span, int k, scalar_t value, int block) {
    const scalar_t *stored = (const scalar_t *)plan.values;
    if (block == 1)
        return s_same(stored[value_index(entry, node)], value);
    bool same = true;
    EACH_ELEMENT(a, c)
    same &= s_same(stored[element_index(entry, node, block, plan.stride, a, c)],
                   VALUE(ELEMENT(span, k, a, c)));
    return same;
}
