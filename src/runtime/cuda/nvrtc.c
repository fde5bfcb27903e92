/* Compiling a module with NVRTC, and loading it. */
#include "runtime/cuda/driver.h"
#include "runtime/module/module.h"

#include <stdio.h>
#include <stdlib.h>

#define NVRTC_FUNCTIONS(X)                                                                  \
    X(Version, nvrtcVersion, (int *, int *))                                                \
    X(CreateProgram, nvrtcCreateProgram,                                                    \
      (void **, const char *, const char *, int, const char *const *, const char *const *)) \
    X(DestroyProgram, nvrtcDestroyProgram, (void **))                                       \
    X(CompileProgram, nvrtcCompileProgram, (void *, int, const char *const *))              \
    X(GetProgramLogSize, nvrtcGetProgramLogSize, (void *, size_t *))                        \
    X(GetProgramLog, nvrtcGetProgramLog, (void *, char *))                                  \
    X(GetCUBINSize, nvrtcGetCUBINSize, (void *, size_t *))                                  \
    X(GetCUBIN, nvrtcGetCUBIN, (void *, char *))
#define SYMBOL(member, symbol, parameters) #symbol,

/* What to compile for when there is no GPU to ask. */
enum { DEFAULT_ARCHITECTURE = 90 };

static struct { NVRTC_FUNCTIONS(WEFT_CUDA_MEMBER) } nvrtc;
static int loaded_version;
static char load_failure[300];

static void load_once(void) {
    static const char *const functions[] = {NVRTC_FUNCTIONS(SYMBOL) NULL};
    static const char *const usual[] = {"libnvrtc.so.13", "libnvrtc.so.12",
                                        "/usr/local/cuda/lib64/libnvrtc.so", NULL};
    const char *const named[] = {getenv("WEFT_NVRTC"), NULL};
    int major = 0, minor = 0;
    if (weft_load_library(named[0] && *named[0] ? named : usual, functions, &nvrtc))
        snprintf(load_failure, sizeof load_failure, "%s", weft_message());
    else if (nvrtc.Version(&major, &minor) || major < 12)
        snprintf(load_failure, sizeof load_failure, "found version %d.%d", major, minor);
    loaded_version = 1000 * major + 10 * minor;
}

weft_status weft_nvrtc_load(int *version) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    *version = loaded_version;
    if (*load_failure)
        return weft_fail(WEFT_INVALID_DEVICE,
                         "no NVRTC 12 or later: install it, or set WEFT_NVRTC to its path (%s)",
                         load_failure);
    return WEFT_OK;
}

/* Fetches the log or the binary. */
static weft_status fetch(void *program, int (*get_size)(void *, size_t *),
                         int (*get)(void *, char *), weft_text *text) {
    size_t size = 0;
    get_size(program, &size);
    if (!weft_reserve(&text->items, &text->capacity, size + 1, 1))
        return weft_no_host_memory();
    text->items[0] = 0;
    text->count = size;
    return get(program, text->items) ? weft_fail(WEFT_COMPILE_ERROR, "NVRTC gave no output")
                                     : WEFT_OK;
}

static weft_status compile(const char *text, const char *const *options, int count,
                           weft_text *binary) {
    void *program;
    if (nvrtc.CreateProgram(&program, text, "weft", 0, NULL, NULL))
        return weft_no_host_memory();
    weft_status status;
    if (nvrtc.CompileProgram(program, count, options)) {
        status = fetch(program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog, binary);
        status = status ? status : weft_compile_error("NVRTC", binary->items);
    } else
        status = fetch(program, nvrtc.GetCUBINSize, nvrtc.GetCUBIN, binary);
    nvrtc.DestroyProgram(&program);
    return status;
}

static weft_status cached_binary(int architecture, const char *text, weft_text *binary) {
    int version;
    WEFT_TRY(weft_nvrtc_load(&version));
    char target[32];
    snprintf(target, sizeof target, "-arch=sm_%d", architecture);
    const char *const options[] = {target,
                                   "-default-device",
                                   "-std=c++20",
                                   "-w",
                                   weft_get_settings()->strict_fp ? "-fmad=false" : "-fmad=true",
                                   weft_get_settings()->debug ? "-lineinfo" : "-w",
                                   "-minimal"};
    /* -minimal, which halves the time for a small module, came with 12.4. */
    const int count = (int)(sizeof options / sizeof *options) - (version < 12040);

    weft_text key = {0};
    weft_appendf(&key, "NVRTC %d", version);
    for (int i = 0; i < count; ++i)
        weft_appendf(&key, " %s", options[i]);
    weft_appendf(&key, "\n%s", text);
    weft_status status = key.failed ? weft_no_host_memory() : WEFT_OK;
    if (!status && !weft_cache_load(&key, binary)) {
        status = compile(text, options, count, binary);
        if (!status)
            weft_cache_store(&key, binary);
    }
    free(key.items);
    return status;
}

weft_status weft_cuda_build(weft_device *device, const char *text, void **program) {
    const weft_cuda_device *cuda = device ? device->native : NULL;
    weft_text binary = {0};
    weft_status status =
        cached_binary(cuda ? cuda->architecture : DEFAULT_ARCHITECTURE, text, &binary);
    if (!status && device) {
        IN_CONTEXT(device);
        status = CU(ModuleLoadData, program, binary.items);
    }
    free(binary.items);
    return status;
}

weft_status weft_cuda_find_entry(weft_device *device, void *program, const char *name,
                                 void **entry) {
    IN_CONTEXT(device);
    char symbol[300];
    snprintf(symbol, sizeof symbol, "%s_weft", name);
    WEFT_TRY(CU(ModuleGetFunction, entry, program, symbol));
    /* Past 48 KiB, scratch has to be asked for. */
    int fixed;
    WEFT_TRY(CU(FuncGetAttribute, &fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, *entry));
    return CU(FuncSetAttribute, *entry, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              weft_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                  fixed);
}
