/* Weft: kernels written once in C, for CPUs and GPUs, and the sparse solvers built on them. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/kernel.h>
#include <weft/memory.h>

#endif
