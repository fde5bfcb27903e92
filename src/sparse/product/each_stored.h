/* As each_scalar.h, and once more for f16: single-precision vectors over values stored in half.
 * That is for wide devices, as a CPU takes longer to widen a half than to read a float. */
#define SCALAR f16
#include KERNELS
#undef SCALAR
#include "sparse/each_scalar.h"

#undef FOR_STORED
#define FOR_STORED(matrix, name) \
    ((matrix)->narrowed.in_half ? name##_f16 : FOR_SCALAR((matrix)->scalar, name))
