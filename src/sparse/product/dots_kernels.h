/* The dots of a product, for forms that do not fuse them. */
#include "sparse/product/product.h"
WEFT_MODULE(product_dots)
WEFT_FORWARD(SCALAR)

WEFT_KERNEL(T(product_dots), (const void *, w), (const void *, y), DOT_RESULTS) {
    WEFT_FOR(i) {
        const scalar_t result = ((const scalar_t *)y)[i];
        const weft_c128 inner = s_inner(((const scalar_t *)w)[i], result);
        weft_reduce_sum(re, inner.re);
        weft_reduce_sum(im, inner.im);
        weft_reduce_sum(norm2, s_norm2(result));
    }
}
