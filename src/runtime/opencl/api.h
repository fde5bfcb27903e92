/* The part of OpenCL that Weft calls, declared here so that building needs no OpenCL. */
#ifndef WEFT_OPENCL_API_H
#define WEFT_OPENCL_API_H

#include "runtime/runtime.h"

/* The wait list and the event that every clEnqueue function ends with. */
#define CL_EVENTS unsigned, void *const *, void **
#define CL_NO_EVENTS 0, NULL, NULL

/* X(result, name, parameters). Handles are pointers. */
#define WEFT_OPENCL_FUNCTIONS(X)                                                                 \
    X(int, GetPlatformIDs, (unsigned, void **, unsigned *))                                      \
    X(int, GetDeviceIDs, (void *, uint64_t, unsigned, void **, unsigned *))                      \
    X(int, GetDeviceInfo, (void *, unsigned, size_t, void *, size_t *))                          \
    X(void *, CreateContext, (const intptr_t *, unsigned, void *const *, void *, void *, int *)) \
    X(void *, CreateCommandQueueWithProperties, (void *, void *, const uint64_t *, int *))       \
    X(int, ReleaseCommandQueue, (void *))                                                        \
    X(int, Flush, (void *))                                                                      \
    X(int, Finish, (void *))                                                                     \
    X(void *, SVMAlloc, (void *, uint64_t, size_t, unsigned))                                    \
    X(void, SVMFree, (void *, void *))                                                           \
    X(int, EnqueueSVMMemcpy, (void *, unsigned, void *, const void *, size_t, CL_EVENTS))        \
    X(int, EnqueueSVMMemFill, (void *, void *, const void *, size_t, size_t, CL_EVENTS))         \
    X(int, EnqueueSVMMap, (void *, unsigned, uint64_t, void *, size_t, CL_EVENTS))               \
    X(int, EnqueueSVMUnmap, (void *, void *, CL_EVENTS))                                         \
    X(int, EnqueueMarkerWithWaitList, (void *, CL_EVENTS))                                       \
    X(int, EnqueueBarrierWithWaitList, (void *, CL_EVENTS))                                      \
    X(int, EnqueueNDRangeKernel,                                                                 \
      (void *, void *, unsigned, const size_t *, const size_t *, const size_t *, CL_EVENTS))     \
    X(int, WaitForEvents, (unsigned, void *const *))                                             \
    X(int, GetEventProfilingInfo, (void *, unsigned, size_t, void *, size_t *))                  \
    X(int, ReleaseEvent, (void *))                                                               \
    X(void *, CreateProgramWithSource, (void *, unsigned, const char **, const size_t *, int *)) \
    X(void *, CreateProgramWithBinary,                                                           \
      (void *, unsigned, void *const *, const size_t *, char *const *, int *, int *))            \
    X(int, BuildProgram, (void *, unsigned, void *const *, const char *, void *, void *))        \
    X(int, GetProgramBuildInfo, (void *, void *, unsigned, size_t, void *, size_t *))            \
    X(int, GetProgramInfo, (void *, unsigned, size_t, void *, size_t *))                         \
    X(int, ReleaseProgram, (void *))                                                             \
    X(void *, CreateKernel, (void *, const char *, int *))                                       \
    X(int, ReleaseKernel, (void *))                                                              \
    X(int, SetKernelArg, (void *, unsigned, size_t, const void *))                               \
    X(int, SetKernelExecInfo, (void *, unsigned, size_t, const void *))

#define WEFT_OPENCL_MEMBER(result, name, parameters) result(*name) parameters;
typedef struct {
    WEFT_OPENCL_FUNCTIONS(WEFT_OPENCL_MEMBER)
} weft_opencl_api;
extern weft_opencl_api weft_cl;

enum {
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_OUT_OF_HOST_MEMORY = -6,
    CL_BUILD_PROGRAM_FAILURE = -11,
    CL_DEVICE_TYPE_CPU = 2,
    CL_DEVICE_TYPE_GPU = 4,
    CL_DEVICE_TYPE_ACCELERATOR = 8,
    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    CL_DEVICE_ADDRESS_BITS = 0x100D,
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B,
    CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101E,
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F,
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
    CL_DEVICE_AVAILABLE = 0x1027,
    CL_DEVICE_COMPILER_AVAILABLE = 0x1028,
    CL_DEVICE_NAME = 0x102B,
    CL_DRIVER_VERSION = 0x102D,
    CL_DEVICE_VERSION = 0x102F,
    CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103A,
    CL_DEVICE_SVM_CAPABILITIES = 0x1053,
    CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069,
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
    CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7,
    CL_QUEUE_PROPERTIES = 0x1093,
    CL_QUEUE_PROFILING_ENABLE = 2,
    CL_MEM_READ_WRITE = 1,
    CL_MAP_READ_AND_WRITE = 3,
    CL_PROGRAM_BINARY_SIZES = 0x1165,
    CL_PROGRAM_BINARIES = 0x1166,
    CL_PROGRAM_BUILD_LOG = 0x1183,
    CL_KERNEL_EXEC_INFO_SVM_PTRS = 0x11B6,
    CL_PROFILING_COMMAND_END = 0x1283,
};

/* A device's `native`. The device's lock guards the context's making, and the lists. */
typedef struct {
    void *id, *context;
    void *service_queue; /* maps and unmaps blocks that belong to no queue */
    char identity[400];  /* hardware and compiler, for the kernel cache's key */
    const char *options; /* of its compiler */
    bool caches_itself;
    WEFT_ARRAY(weft_queue *) queues;
    WEFT_ARRAY(void *) reachable; /* every allocation, as last told to a kernel */
    uint64_t reachable_at;        /* the device's count of block changes then */
} weft_opencl_device;

/* A kernel's `entry`: its tiles, and the second launch that combines their results. */
typedef struct {
    void *kernels[2];
    uint64_t told_at; /* the `reachable_at` that they know */
} weft_opencl_entry;

weft_status weft_opencl_status(int result, const char *call);

/* Calls OpenCL, and gives its result as a status. */
#define CL(function, ...) weft_opencl_status(weft_cl.function(__VA_ARGS__), "cl" #function)

/* ---- platform.c ---- */
weft_status weft_opencl_discover(int *count);
weft_status weft_opencl_open(weft_device *device);
/* Makes the device's context, if it has none yet. */
weft_status weft_opencl_start(weft_device *device);

/* ---- program.c ---- */
weft_status weft_opencl_build(weft_device *device, const char *text, void **program);
weft_status weft_opencl_find_entry(weft_device *device, void *program, const char *name,
                                   void **entry);

/* ---- svm.c. Call the last three with the device's lock held. ---- */
weft_status weft_opencl_alloc(weft_device *device, weft_memory_kind kind, size_t bytes,
                              void **base);
void weft_opencl_release(weft_device *device, const weft_block *block);
/* Takes from the host the shared blocks that the command may use. */
weft_status weft_opencl_borrow(weft_queue *queue, const weft_command *command);
/* Queues the return of the blocks that the queue has borrowed. */
weft_status weft_opencl_give_back(weft_queue *queue);
/* Tells a kernel of every allocation, as it may reach any of them through a stored pointer. */
weft_status weft_opencl_declare_memory(weft_device *device, weft_opencl_entry *entry);

#endif
