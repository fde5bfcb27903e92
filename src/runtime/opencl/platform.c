/* Finding OpenCL devices, and telling whether Weft can use them. */
#include "runtime/opencl/api.h"
#include "support/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_IDS = 32 };

weft_opencl_api weft_cl;
static void *device_ids[MAX_IDS];

weft_status weft_opencl_status(int result, const char *call) {
    if (!result)
        return WEFT_OK;
    const bool memory =
        result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
    return weft_fail(memory ? WEFT_OUT_OF_MEMORY : WEFT_DEVICE_ERROR, "%s: OpenCL error %d", call,
                     result);
}

#define SYMBOL(result, name, parameters) "cl" #name,

weft_status weft_opencl_discover(int *count) {
    static const char *const libraries[] = {"libOpenCL.so.1", NULL};
    static const char *const functions[] = {WEFT_OPENCL_FUNCTIONS(SYMBOL) NULL};
    /* PoCL's default way of running a work-group crashes or hangs on barriers within loops, and
     * only the environment can choose its other way. */
    setenv("POCL_WORK_GROUP_METHOD", "cbs", 0);
    if (weft_load_library(libraries, functions, &weft_cl))
        return weft_fail(WEFT_INVALID_DEVICE, "no OpenCL loader (%s)", weft_message());
    void *platforms[MAX_IDS];
    unsigned platform_count = 0, total = 0;
    weft_cl.GetPlatformIDs(MAX_IDS, platforms, &platform_count);
    for (unsigned p = 0; p < platform_count && p < MAX_IDS && total < MAX_IDS; ++p) {
        const uint64_t types = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
        unsigned found = 0;
        if (!weft_cl.GetDeviceIDs(platforms[p], types, MAX_IDS - total, device_ids + total, &found))
            total += found;
    }
    *count = (int)(total < MAX_IDS ? total : MAX_IDS);
    return total ? WEFT_OK : weft_fail(WEFT_INVALID_DEVICE, "no OpenCL driver offers a device");
}

/* A number of any width, or 0 if the device does not know the question. */
static uint64_t number(void *id, unsigned what) {
    uint64_t value = 0;
    weft_cl.GetDeviceInfo(id, what, sizeof value, &value, NULL);
    return value;
}

static void string(void *id, unsigned what, char *text, size_t capacity) {
    char whole[1024] = "";
    weft_cl.GetDeviceInfo(id, what, sizeof whole - 1, whole, NULL);
    snprintf(text, capacity, "%.*s", (int)capacity - 1, whole);
}

static const char *missing_feature(void *id, const char *version) {
    if (strncmp(version, "OpenCL 3", 8) < 0)
        return "OpenCL 3.0";
    if (!number(id, CL_DEVICE_AVAILABLE) || !number(id, CL_DEVICE_COMPILER_AVAILABLE))
        return "a compiler, or is not available";
    if (number(id, CL_DEVICE_ADDRESS_BITS) != 64)
        return "64-bit pointers";
    if (!(number(id, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        return "shared virtual memory";
    /* NVIDIA's compiler has generic pointers, though its driver says no. */
    if (!number(id, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT) &&
        number(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) < 7)
        return "the generic address space";
    if (!number(id, CL_DEVICE_DOUBLE_FP_CONFIG))
        return "double precision";
    return number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE) < WEFT_RANGE_LANES ? "work-groups of 256"
                                                                        : NULL;
}

static void describe(void *id, weft_device_info *info) {
    const uint64_t type = number(id, CL_DEVICE_TYPE);
    const uint64_t group = number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    const uint64_t floats = number(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    info->kind = type & CL_DEVICE_TYPE_GPU   ? WEFT_DEVICE_GPU
                 : type & CL_DEVICE_TYPE_CPU ? WEFT_DEVICE_CPU
                                             : WEFT_DEVICE_OTHER;
    info->wide = info->has_double = true;
    info->memory_bytes = number(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->cache_bytes = number(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    info->max_allocation_bytes = number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->compute_units = (int)number(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->vector_bytes = floats > 1 ? 4 * (int)floats : 0;
    info->subgroup_size = 1;
    info->max_team_size = group < WEFT_MAX_TEAM ? (int)group / 32 * 32 : WEFT_MAX_TEAM;
    /* Drivers keep a little local memory for themselves. */
    info->max_scratch_bytes =
        number(id, CL_DEVICE_LOCAL_MEM_SIZE) - 256 - weft_collective_workspace(info->max_team_size);
}

weft_status weft_opencl_open(weft_device *device) {
    void *id = device_ids[device->ordinal];
    char version[128], driver[128];
    string(id, CL_DEVICE_NAME, device->info.name, sizeof device->info.name);
    string(id, CL_DEVICE_VERSION, version, sizeof version);
    string(id, CL_DRIVER_VERSION, driver, sizeof driver);
    const char *missing = missing_feature(id, version);
    if (missing)
        return weft_fail(WEFT_INVALID_DEVICE, "%s (%s) lacks %s", device->info.name, version,
                         missing);
    describe(id, &device->info);

    weft_opencl_device *opencl = device->native = calloc(1, sizeof *opencl);
    if (!opencl)
        return weft_no_host_memory();
    opencl->id = id;
    /* A device that cannot round so refuses the option. */
    opencl->options = number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                          ? "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt -w"
                          : "-cl-std=CL3.0 -w";
    snprintf(opencl->identity, sizeof opencl->identity, "%s, %s, %s", device->info.name, version,
             driver);
    /* Asking PoCL for a binary makes it compile every kernel,
     * which its own cache does on demand. */
    opencl->caches_itself = strstr(version, "PoCL") != NULL;
    return WEFT_OK;
}

weft_status weft_opencl_start(weft_device *device) {
    weft_opencl_device *opencl = device->native;
    int result = 0;
    pthread_mutex_lock(&device->lock);
    if (!opencl->context)
        opencl->context = weft_cl.CreateContext(NULL, 1, &opencl->id, NULL, NULL, &result);
    if (!result && !opencl->service_queue)
        opencl->service_queue =
            weft_cl.CreateCommandQueueWithProperties(opencl->context, opencl->id, NULL, &result);
    pthread_mutex_unlock(&device->lock);
    return weft_opencl_status(result, "clCreateContext");
}
