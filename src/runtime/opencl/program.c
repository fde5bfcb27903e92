/* Building a module for an OpenCL device. */
#include "runtime/module/module.h"
#include "runtime/opencl/api.h"

#include <stdio.h>
#include <stdlib.h>

static weft_status report_log(weft_opencl_device *opencl, void *program) {
    size_t size = 0;
    weft_cl.GetProgramBuildInfo(program, opencl->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return weft_no_host_memory();
    weft_cl.GetProgramBuildInfo(program, opencl->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const weft_status status = weft_compile_error("OpenCL", log);
    free(log);
    return status;
}

/* Builds `*program`, or releases it. */
static weft_status build(weft_opencl_device *opencl, void **program) {
    const int result = weft_cl.BuildProgram(*program, 1, &opencl->id, opencl->options, NULL, NULL);
    if (!result)
        return WEFT_OK;
    const weft_status status = result == CL_BUILD_PROGRAM_FAILURE
                                   ? report_log(opencl, *program)
                                   : weft_opencl_status(result, "clBuildProgram");
    weft_cl.ReleaseProgram(*program);
    *program = NULL;
    return status;
}

static bool load_cached(weft_opencl_device *opencl, const weft_text *key, void **program) {
    weft_text binary = {0};
    *program = NULL;
    if (weft_cache_load(NULL, key, &binary))
        *program = weft_cl.CreateProgramWithBinary(opencl->context, 1, &opencl->id, &binary.count,
                                                   &binary.items, NULL, NULL);
    free(binary.items);
    return *program && !build(opencl, program);
}

static void store_cached(const weft_text *key, void *program) {
    weft_text binary = {0};
    weft_cl.GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary.count, &binary.count,
                           NULL);
    binary.items = binary.count ? malloc(binary.count) : NULL;
    if (binary.items && !weft_cl.GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.items,
                                                &binary.items, NULL))
        weft_cache_store(NULL, key, &binary);
    free(binary.items);
}

/* The key is itself the program's text: a comment that names the compiler, then the module. */
static weft_status build_keyed(weft_device *device, const weft_text *key, bool for_launch,
                               void **program) {
    weft_opencl_device *opencl = device->native;
    if (!opencl->caches_itself && load_cached(opencl, key, program))
        return WEFT_OK;
    if (for_launch && !opencl->caches_itself)
        weft_note_compiling(device);
    int result;
    const char *text = key->items;
    *program = weft_cl.CreateProgramWithSource(opencl->context, 1, &text, NULL, &result);
    WEFT_TRY(weft_opencl_status(result, "clCreateProgramWithSource"));
    WEFT_TRY(build(opencl, program));
    if (!opencl->caches_itself)
        store_cached(key, *program);
    return WEFT_OK;
}

weft_status weft_opencl_build(weft_device *device, const char *text, void **program) {
    const bool only_compile = !device;
    if (only_compile)
        WEFT_TRY(weft_device_find("opencl", &device));
    WEFT_TRY(weft_opencl_start(device));
    weft_opencl_device *opencl = device->native;
    weft_text key = {0};
    weft_appendf(&key, "// %s %s\n%s%s", opencl->identity, opencl->options,
                 weft_get_settings()->strict_fp ? "#pragma OPENCL FP_CONTRACT OFF\n" : "", text);
    const weft_status status =
        key.failed ? weft_no_host_memory() : build_keyed(device, &key, !only_compile, program);
    free(key.items);
    if (!status && only_compile)
        weft_cl.ReleaseProgram(*program);
    return status;
}

weft_status weft_opencl_find_entry(weft_device *device, void *program, const char *name,
                                   void **entry) {
    (void)device;
    static const char *const suffixes[] = {"_weft", "_weft_second"};
    weft_opencl_entry *made = calloc(1, sizeof *made);
    if (!made)
        return weft_no_host_memory();
    int result = 0;
    for (int i = 0; i < 2 && !result; ++i) {
        char symbol[300];
        snprintf(symbol, sizeof symbol, "%s%s", name, suffixes[i]);
        made->kernels[i] = weft_cl.CreateKernel(program, symbol, &result);
    }
    if (!result) {
        *entry = made;
        return WEFT_OK;
    }
    if (made->kernels[0])
        weft_cl.ReleaseKernel(made->kernels[0]);
    free(made);
    return weft_opencl_status(result, "clCreateKernel");
}
