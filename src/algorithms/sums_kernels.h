/* The sum of an array, and the sequence that counts up. */
#include "algorithms/instance.h"
WEFT_MODULE(sums)
WEFT_FORWARD(ELEMENT)

WEFT_KERNEL(TYPED(array_sum), (const ELEMENT *, array), WEFT_SUM(ELEMENT, total)) {
    WEFT_FOR(i)
        weft_reduce_sum(total, array[i]);
}

WEFT_KERNEL(TYPED(iota), (ELEMENT *, array), (int64_t, first)) {
    WEFT_FOR(i)
        array[i] = (ELEMENT)(int64_t)((uint64_t)first + i);
}
