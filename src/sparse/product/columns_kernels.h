#include "sparse/product/columns.h"
WEFT_MODULE(interleaving)
WEFT_FORWARD(SCALAR)

WEFT_KERNEL(T(interleave), (const void *, x), (int64_t, stride), (void *, packed)) {
    WEFT_FOR(item)
        EACH_COLUMN(item, column, at)
    ((scalar_t *)packed)[at] =
        ((const scalar_t *)x)[item * COLUMNS_EACH / COLUMNS + column * stride];
}
