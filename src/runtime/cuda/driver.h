/* The part of the CUDA driver API that Weft calls, declared here so that building needs no CUDA. */
#ifndef WEFT_CUDA_DRIVER_H
#define WEFT_CUDA_DRIVER_H

#include "runtime/runtime.h"

/* X(member, symbol, parameters). All return a CUresult.
 * Handles and device addresses are pointers. */
#define WEFT_CUDA_FUNCTIONS(X)                                                                    \
    X(Init, cuInit, (unsigned))                                                                   \
    X(GetErrorString, cuGetErrorString, (int, const char **))                                     \
    X(DriverGetVersion, cuDriverGetVersion, (int *))                                              \
    X(DeviceGetCount, cuDeviceGetCount, (int *))                                                  \
    X(DeviceGet, cuDeviceGet, (int *, int))                                                       \
    X(DeviceGetName, cuDeviceGetName, (char *, int, int))                                         \
    X(DeviceGetAttribute, cuDeviceGetAttribute, (int *, int, int))                                \
    X(DeviceTotalMem, cuDeviceTotalMem_v2, (size_t *, int))                                       \
    X(DevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain, (void **, int))                           \
    X(CtxGetCurrent, cuCtxGetCurrent, (void **))                                                  \
    X(CtxPushCurrent, cuCtxPushCurrent_v2, (void *))                                              \
    X(CtxPopCurrent, cuCtxPopCurrent_v2, (void **))                                               \
    X(MemGetInfo, cuMemGetInfo_v2, (size_t *, size_t *))                                          \
    X(MemAlloc, cuMemAlloc_v2, (void **, size_t))                                                 \
    X(MemAllocManaged, cuMemAllocManaged, (void **, size_t, unsigned))                            \
    X(MemHostAlloc, cuMemHostAlloc, (void **, size_t, unsigned))                                  \
    X(MemFree, cuMemFree_v2, (void *))                                                            \
    X(MemFreeHost, cuMemFreeHost, (void *))                                                       \
    X(MemcpyAsync, cuMemcpyAsync, (void *, const void *, size_t, void *))                         \
    X(MemsetD8Async, cuMemsetD8Async, (void *, unsigned char, size_t, void *))                    \
    X(MemPrefetchAsync, cuMemPrefetchAsync, (void *, size_t, int, void *))                        \
    X(Array3DCreate, cuArray3DCreate_v2, (void **, const void *))                                 \
    X(ArrayDestroy, cuArrayDestroy, (void *))                                                     \
    X(Memcpy3DAsync, cuMemcpy3DAsync_v2, (const void *, void *))                                  \
    X(TexObjectCreate, cuTexObjectCreate, (uint64_t *, const void *, const void *, const void *)) \
    X(TexObjectDestroy, cuTexObjectDestroy, (uint64_t))                                           \
    X(DeviceGetTexture1DLinearMaxWidth, cuDeviceGetTexture1DLinearMaxWidth,                       \
      (size_t *, int, unsigned, int))                                                             \
    X(PointerGetAttribute, cuPointerGetAttribute, (void *, int, const void *))                    \
    X(StreamCreate, cuStreamCreate, (void **, unsigned))                                          \
    X(StreamDestroy, cuStreamDestroy_v2, (void *))                                                \
    X(StreamGetCtx, cuStreamGetCtx, (void *, void **))                                            \
    X(StreamSynchronize, cuStreamSynchronize, (void *))                                           \
    X(StreamWaitEvent, cuStreamWaitEvent, (void *, void *, unsigned))                             \
    X(StreamBeginCapture, cuStreamBeginCapture_v2, (void *, int))                                 \
    X(StreamEndCapture, cuStreamEndCapture, (void *, void **))                                    \
    X(EventCreate, cuEventCreate, (void **, unsigned))                                            \
    X(EventRecord, cuEventRecord, (void *, void *))                                               \
    X(EventSynchronize, cuEventSynchronize, (void *))                                             \
    X(EventElapsedTime, cuEventElapsedTime, (float *, void *, void *))                            \
    X(EventDestroy, cuEventDestroy_v2, (void *))                                                  \
    X(ModuleLoadData, cuModuleLoadData, (void **, const void *))                                  \
    X(ModuleGetFunction, cuModuleGetFunction, (void **, void *, const char *))                    \
    X(FuncGetAttribute, cuFuncGetAttribute, (int *, int, void *))                                 \
    X(FuncSetAttribute, cuFuncSetAttribute, (void *, int, int))                                   \
    X(LaunchKernel, cuLaunchKernel,                                                               \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,      \
       void **, void **))                                                                         \
    X(GraphInstantiate, cuGraphInstantiateWithFlags, (void **, void *, unsigned long long))       \
    X(GraphLaunch, cuGraphLaunch, (void *, void *))                                               \
    X(GraphDestroy, cuGraphDestroy, (void *))                                                     \
    X(GraphExecDestroy, cuGraphExecDestroy, (void *))

#define WEFT_CUDA_MEMBER(member, symbol, parameters) int(*member) parameters;
typedef struct {
    WEFT_CUDA_FUNCTIONS(WEFT_CUDA_MEMBER)
} weft_cuda_driver;
extern weft_cuda_driver weft_cu;

enum {
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = 14,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH = 21, /* then the two of 2D, and the three of 3D */
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
    CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    CU_POINTER_ATTRIBUTE_DEVICE_POINTER = 3,
    CU_DEVICE_CPU = -1,
    CU_MEM_ATTACH_GLOBAL = 1,
    CU_MEMHOSTALLOC_PORTABLE_AND_MAPPED = 3,
    CU_STREAM_NON_BLOCKING = 1,
    CU_STREAM_CAPTURE_MODE_RELAXED = 2,
};

/* A device's `native`. */
typedef struct {
    int handle;
    int architecture; /* 90 for sm_90 */
    void *context;    /* the primary one, retained when first needed: that takes a while */
    int context_result;
} weft_cuda_device;

weft_status weft_cuda_load_driver(void);
weft_status weft_cuda_status(int result, const char *call);
int weft_cuda_attribute(const weft_device *device, int attribute);

/* Calls the driver, and gives its result as a status. */
#define CU(function, ...) weft_cuda_status(weft_cu.function(__VA_ARGS__), "cu" #function)

/* Makes the device's context current until the end of the block, then restores the caller's. */
#define IN_CONTEXT(device) \
    const bool pushed __attribute__((cleanup(weft_cuda_leave), unused)) = weft_cuda_enter(device)
bool weft_cuda_enter(const weft_device *device);
void weft_cuda_leave(const bool *pushed);

extern const struct weft_texture_units weft_cuda_texture_units;

/* ---- nvrtc.c ---- */

enum { WEFT_OLDEST_ARCHITECTURE = 70 };

/* A module that only weft_precompile builds. A cache that has it can stand in for NVRTC. */
#define WEFT_PRECOMPILED_MARK "__global__ void precompiled() {}"

/* Puts the binary of `text` in a cache, as weft_cache_store does. */
weft_status weft_nvrtc_keep(const char *directory, int architecture, const char *text);
/* Fails unless there is a compiler, or a precompiled cache,
 * that suits the device and its driver. */
weft_status weft_cuda_can_build(const weft_device *device);
weft_status weft_cuda_load(weft_device *device, const char *text, void **program);
weft_status weft_cuda_build(weft_device *device, const char *text, void **program);
weft_status weft_cuda_find_entry(weft_device *device, void *program, const char *name,
                                 void **entry);

#endif
