/* The lowest and highest element of an array. */
#include "algorithms/instance.h"
WEFT_MODULE(extremes)
WEFT_FORWARD(ELEMENT)

WEFT_KERNEL(TYPED(array_min), (const ELEMENT *, array), WEFT_MIN(ELEMENT, lowest)) {
    WEFT_FOR(i)
        weft_reduce_min(lowest, array[i]);
}

WEFT_KERNEL(TYPED(array_max), (const ELEMENT *, array), WEFT_MAX(ELEMENT, highest)) {
    WEFT_FOR(i)
        weft_reduce_max(highest, array[i]);
}
