/* Finishing the product that a user's function began. */
#include "sparse/product/rows.h"
WEFT_MODULE(operator_product)
WEFT_FORWARD(SCALAR)

WEFT_INLINE void T(finish_rows)(WEFT_CONTEXT, const void *sums, weft_product product,
                                weft_dots *dots) {
    WEFT_FOR(row)
        T(finish_row)(product, row, ((const scalar_t *)sums)[row], product.w ? dots : NULL);
}
BOTH_KERNELS(finish, const void *, 0)
