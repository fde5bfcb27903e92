/* For libweft_mpi: MPI needs a current context to handle a CUDA device's memory. */
#ifndef WEFT_RUNTIME_CUDA_CURRENT_H
#define WEFT_RUNTIME_CUDA_CURRENT_H

#include <weft/device.h>

WEFT_BEGIN_API

/* Makes the CUDA device's context the calling thread's, unless the thread has one. */
void weft_cuda_stay_current(const weft_device *device);

WEFT_END_API

#endif
