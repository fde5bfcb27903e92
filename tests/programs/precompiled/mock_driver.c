/* A stand-in for libcuda.so.1 with one GPU. It runs no kernel, and prints a line for each module
 * that it is given. $MOCK_CUDA is its version, 13, and $MOCK_GPU its compute capability, 9. */
#include "runtime/cuda/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int succeed(void) {
    return 0;
}

static int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value ? atoi(value) : otherwise;
}

static int version(int *value) {
    *value = 1000 * setting("MOCK_CUDA", 13);
    return 0;
}

static int count(int *value) {
    *value = 1;
    return 0;
}

static int attribute(int *value, int which, int device) {
    (void)device;
    *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? setting("MOCK_GPU", 9)
             : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0
             : which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 1 << 16
                                                                              : 1024;
    return 0;
}

static int total_memory(size_t *bytes, int device) {
    (void)device;
    *bytes = 1 << 30;
    return 0;
}

static int allocate(void **base, size_t bytes) {
    *base = calloc(bytes, 1);
    return 0;
}

static int allocate_pinned(void **base, size_t bytes, unsigned flags) {
    (void)flags;
    return allocate(base, bytes);
}

static int load(void **module, const void *image) {
    puts("loaded");
    *module = (void *)load;
    return memcmp(image, "\177ELF", 4) != 0;
}

static int find(void **function, void *module, const char *name) {
    (void)name;
    *function = module;
    return 0;
}

static const weft_cuda_driver mock = {.DriverGetVersion = version,
                                      .DeviceGetCount = count,
                                      .DeviceGetAttribute = attribute,
                                      .DeviceTotalMem = total_memory,
                                      .MemAlloc = allocate,
                                      .MemHostAlloc = allocate_pinned,
                                      .ModuleLoadData = load,
                                      .ModuleGetFunction = find};

/* Each of the driver's functions is the one above, or else does nothing. */
#define EXPORT(member, symbol, parameters)                          \
    static __attribute__((used)) void *choose_##member(void) {      \
        return mock.member ? (void *)mock.member : (void *)succeed; \
    }                                                               \
    int symbol parameters __attribute__((ifunc("choose_" #member)));
WEFT_CUDA_FUNCTIONS(EXPORT)
