/* Says which compiler is reading: exactly one of WEFT_HOST, WEFT_CUDA and WEFT_OPENCL is 1. */
#ifndef WEFT_KERNEL_TARGET_H
#define WEFT_KERNEL_TARGET_H

/* A device's prelude has defined its own name by now. */
#ifndef WEFT_CUDA
#define WEFT_CUDA 0
#endif
#ifndef WEFT_OPENCL
#define WEFT_OPENCL 0
#endif
#define WEFT_HOST (!WEFT_CUDA && !WEFT_OPENCL)

#endif
