/* Includes the module named by KERNELS once for each scalar type: see scalar.h. */
#define SCALAR f64
#include KERNELS
#undef SCALAR
#define SCALAR f32
#include KERNELS
#undef SCALAR
#define SCALAR c128
#include KERNELS
#undef SCALAR
#define SCALAR c64
#include KERNELS
#undef SCALAR
#undef KERNELS
