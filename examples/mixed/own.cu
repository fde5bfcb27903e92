#include "own.h"

static __global__ void triple(double *x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 3;
}

const char *own_open(own_state *own, int n) {
    cudaStream_t stream = nullptr;
    cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    own->stream = stream;
    if (!error)
        error = cudaMalloc(&own->array, n * sizeof(double));
    return error ? cudaGetErrorString(error) : nullptr;
}

void own_triple(own_state own, int n) {
    triple<<<(n + 255) / 256, 256, 0, (cudaStream_t)own.stream>>>(own.array, n);
}

void own_close(own_state own) {
    cudaFree(own.array);
    cudaStreamDestroy((cudaStream_t)own.stream);
}
