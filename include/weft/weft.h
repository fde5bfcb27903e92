/* Weft: kernels written once in C, for CPUs and GPUs, and the sparse solvers built on them. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/algorithms.h>
#include <weft/arrays.h>
#include <weft/assembly.h>
#include <weft/choice.h>
#include <weft/formats.h>
#include <weft/gallery.h>
#include <weft/heap.h>
#include <weft/io.h>
#include <weft/kernel.h>
#include <weft/memory.h>
#include <weft/operations.h>
#include <weft/precompile.h>
#include <weft/solver.h>
#include <weft/texture.h>
#include <weft/view.h>

/* Devices skip the host's headers, so they would miss these, which those include. */
#include <weft/kernel/complex.h>
#include <weft/kernel/csr.h>
#include <weft/kernel/layouts.h>
#include <weft/kernel/view.h>

#endif
