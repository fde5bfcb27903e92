/* Finding the first bad entry of a CSR matrix. */
#include "sparse/scalar.h"

#include <weft/kernel/csr.h>
WEFT_MODULE(check)
WEFT_FORWARD(SCALAR)

WEFT_KERNEL(T(find_bad_value), (const void *, values), WEFT_MIN(int64_t, first)) {
    WEFT_FOR(k)
        weft_reduce_min(first, s_finite(((const scalar_t *)values)[k]) ? INT64_MAX : k);
}
