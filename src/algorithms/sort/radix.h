/* What both shapes of the radix sort share. Their templates take KEY, an unsigned type, and
 * VALUE_SIZE, which is 0, 4 or 8. */
#ifndef WEFT_ALGORITHMS_RADIX_H
#define WEFT_ALGORITHMS_RADIX_H

#include "algorithms/instance.h"

#define SORTING(name) PASTE(PASTE(name, KEY), VALUE_SIZE)
#define VALUE PASTE(sort_value, VALUE_SIZE)
typedef uint32_t sort_value_0, sort_value_4;
typedef uint64_t sort_value_8;

enum { DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS };

/* How keys compare. Folding turns the order of floating keys into that of signed integers, and a
 * second folding restores them. Flipping the sign bit turns that into unsigned order. */
typedef struct {
    uint64_t fold; /* the bits to invert in a negative key */
    uint64_t flip; /* the sign bit, if keys have one */
    uint64_t mask; /* the bits that are compared */
    int passes;
} key_order;

#define FOLDED(key, order) ((key) ^ (-((key) >> (8 * sizeof(KEY) - 1)) & (KEY)(order).fold))

/* One pass's digit of a folded key. */
typedef struct {
    int shift;
    uint32_t flip, mask;
} digit_rule;

WEFT_INLINE digit_rule rule_for_pass(key_order order, int pass) {
    const int shift = pass * DIGIT_BITS;
    const digit_rule rule = {shift, (uint32_t)(order.flip >> shift),
                             (uint32_t)(order.mask >> shift) % RADIX};
    return rule;
}

#define DIGIT(folded, rule) (((uint32_t)((folded) >> (rule).shift) ^ (rule).flip) & (rule).mask)

#endif
