// The kernels of bench/textures.c in CUDA C: nvcc -O3 -arch=native textures.cu
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

constexpr int side = 4096, n = side * side;

__global__ void turn(cudaTextureObject_t image, float *out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * side + x] = tex2D<float>(image, 0.8F * x - 0.6F * y + 1600, 0.6F * x + 0.8F * y - 800);
}

__global__ void reverse(cudaTextureObject_t linear, float *out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = tex1Dfetch<float>(linear, n - 1 - i);
}

// Prints the median of 7 warm batches, and tells whether `place` then holds `value`.
template <class Launch>
bool measure(const char *name, const float *place, float value, Launch launch) {
    double samples[8];
    for (double &sample : samples) {
        const auto start = std::chrono::steady_clock::now();
        for (int run = 0; run < 50; ++run)
            launch();
        cudaDeviceSynchronize();
        sample =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / 50;
    }
    std::sort(samples + 1, samples + 8);
    std::printf("%s\tcuda\t%.4g\n", name, samples[4]);
    float found = NAN;
    cudaMemcpy(&found, place, sizeof found, cudaMemcpyDefault);
    return std::fabs(found - value) <= 0.01F;
}

int main() {
    std::vector<float> ramp(n);
    for (int i = 0; i < n; ++i)
        ramp[i] = i % side;
    float *texels, *out;
    cudaMalloc(&texels, 4 * n);
    cudaMalloc(&out, 4 * n);
    cudaMemcpy(texels, ramp.data(), 4 * n, cudaMemcpyDefault);

    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc array = {cudaResourceTypeArray}, memory = {cudaResourceTypeLinear};
    cudaMallocArray(&array.res.array.array, &format, side, side);
    cudaMemcpy2DToArray(array.res.array.array, 0, 0, texels, 4 * side, 4 * side, side,
                        cudaMemcpyDefault);
    memory.res.linear = {texels, format, 4 * n};
    const cudaTextureDesc plain = {}, filtered = {{cudaAddressModeClamp, cudaAddressModeClamp},
                                                  cudaFilterModeLinear};
    cudaTextureObject_t image, linear;
    cudaCreateTextureObject(&image, &array, &filtered, nullptr);
    cudaCreateTextureObject(&linear, &memory, &plain, nullptr);

    const bool right =
        measure("texture_rotate", out + 1000 * side + 1000, 1799.5F,
                [&] { turn<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(image, out); }) &&
        measure("texture_fetch", out + 5, side - 6,
                [&] { reverse<<<n / 256, 256>>>(linear, out); });
    if (!right)
        std::fprintf(stderr, "wrong result: %s\n", cudaGetErrorString(cudaGetLastError()));
    return !right;
}
