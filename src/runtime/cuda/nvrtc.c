/* Compiling a module with NVRTC, and loading it. */
#include "runtime/cuda/driver.h"
#include "runtime/module/module.h"
#include "support/library.h"

#include <stdio.h>
#include <stdlib.h>

#define NVRTC_FUNCTIONS(X)                                                                  \
    X(Version, nvrtcVersion, (int *, int *))                                                \
    X(GetNumSupportedArchs, nvrtcGetNumSupportedArchs, (int *))                             \
    X(GetSupportedArchs, nvrtcGetSupportedArchs, (int *))                                   \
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
enum { OLDEST_CUDA = 12, NVRTC_ERROR_OUT_OF_MEMORY = 1 };

static struct { NVRTC_FUNCTIONS(WEFT_CUDA_MEMBER) } nvrtc;
static int loaded_version; /* 1000 * major + 10 * minor */
static char load_failure[300];

static void load_once(void) {
    static const char *const functions[] = {NVRTC_FUNCTIONS(SYMBOL) NULL};
    static const char *const usual[] = {"libnvrtc.so.13", "libnvrtc.so.12",
                                        "/usr/local/cuda/lib64/libnvrtc.so", NULL};
    const char *const named[] = {getenv("WEFT_NVRTC"), NULL};
    int major = 0, minor = 0;
    if (weft_load_library(named[0] && *named[0] ? named : usual, functions, &nvrtc))
        snprintf(load_failure, sizeof load_failure, "%s", weft_message());
    else if (nvrtc.Version(&major, &minor) || major < OLDEST_CUDA)
        snprintf(load_failure, sizeof load_failure, "found version %d.%d", major, minor);
    loaded_version = 1000 * major + 10 * minor;
}

static weft_status load_nvrtc(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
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

/* The options that decide what a binary holds, with room for four more. */
typedef struct {
    char target[32];
    const char *items[11];
    int count;
} option_list;

static void list_options(int architecture, option_list *options) {
    *options =
        (option_list){.items = {options->target, "-default-device", "-std=c++20", "-w",
                                weft_get_settings()->strict_fp ? "-fmad=false" : "-fmad=true",
                                weft_get_settings()->debug ? "-lineinfo" : "-w"},
                      .count = 6};
    if (weft_get_settings()->debug)
        options->items[options->count++] = "-DWEFT_DEBUGGING_";
    snprintf(options->target, sizeof options->target, "-arch=sm_%d", architecture);
}

static weft_status compile(option_list options, const char *text, weft_text *binary) {
    /* NVRTC would raise the process's limit and put it back, which threads that compile at once
     * get wrong. */
    options.items[options.count++] = "-modify-stack-limit=false";
    /* -minimal, which halves the time for a small module, came with 12.4. */
    if (loaded_version >= 12040)
        options.items[options.count++] = "-minimal";
    /* From 12.9 on, NVRTC would start the driver, to keep a second copy in that one's cache. */
    if (loaded_version >= 12090)
        options.items[options.count++] = "-no-cache";
    void *program;
    if (nvrtc.CreateProgram(&program, text, "weft", 0, NULL, NULL))
        return weft_no_host_memory();
    weft_status status;
    const int result = nvrtc.CompileProgram(program, options.count, options.items);
    if (result == NVRTC_ERROR_OUT_OF_MEMORY)
        status = weft_no_host_memory();
    else if (result) {
        status = fetch(program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog, binary);
        status = status ? status : weft_compile_error("NVRTC", binary->items);
    } else
        status = fetch(program, nvrtc.GetCUBINSize, nvrtc.GetCUBIN, binary);
    nvrtc.DestroyProgram(&program);
    return status;
}

/* A key has only CUDA's major version, which is all that a machine without NVRTC can know. */
static weft_status make_key(int cuda, const option_list *options, const char *text,
                            weft_text *key) {
    weft_appendf(key, "CUDA %d", cuda);
    for (int i = 0; i < options->count; ++i)
        weft_appendf(key, " %s", options->items[i]);
    weft_appendf(key, "\n%s", text);
    return key->failed ? weft_no_host_memory() : WEFT_OK;
}

static int driver_cuda(void) {
    int version = 0;
    weft_cu.DriverGetVersion(&version);
    return version / 1000;
}

static int architecture_of(const weft_device *device) {
    return device ? ((const weft_cuda_device *)device->native)->architecture : DEFAULT_ARCHITECTURE;
}

/* A driver runs what its own version of CUDA built, or an older one. */
static bool find_binary(const weft_device *device, const char *text, weft_text *binary) {
    option_list options;
    list_options(architecture_of(device), &options);
    bool found = false;
    for (int cuda = driver_cuda(); !found && cuda >= OLDEST_CUDA; --cuda) {
        weft_text key = {0};
        found = !make_key(cuda, &options, text, &key) && weft_cache_load(NULL, &key, binary);
        free(key.items);
    }
    return found;
}

/* Each version drops old architectures, as 13 did sm_70, and knows none that came after it. */
static weft_status check_architecture(int architecture) {
    int count = 0, *known;
    nvrtc.GetNumSupportedArchs(&count);
    if (!(known = calloc(count + 1, sizeof *known)))
        return weft_no_host_memory();
    nvrtc.GetSupportedArchs(known);
    while (count && known[count - 1] != architecture)
        --count;
    free(known);
    return count ? WEFT_OK
                 : weft_fail(WEFT_INVALID_DEVICE,
                             "NVRTC %d.%d cannot compile for sm_%d: set WEFT_NVRTC to one that can",
                             loaded_version / 1000, loaded_version % 1000 / 10, architecture);
}

static weft_status load_nvrtc_for(const weft_device *device) {
    WEFT_TRY(load_nvrtc());
    if (driver_cuda() < loaded_version / 1000)
        return weft_fail(
            WEFT_INVALID_DEVICE,
            "the driver is for CUDA %d and cannot run what NVRTC %d builds: update it, "
            "or set WEFT_NVRTC to an older NVRTC",
            driver_cuda(), loaded_version / 1000);
    return check_architecture(architecture_of(device));
}

weft_status weft_cuda_can_build(const weft_device *device) {
    weft_text binary = {0};
    const bool precompiled = find_binary(device, WEFT_PRECOMPILED_MARK, &binary);
    free(binary.items);
    if (!precompiled && load_nvrtc_for(device))
        return weft_fail(WEFT_INVALID_DEVICE, "%s, and no cache was precompiled for sm_%d",
                         weft_message(), architecture_of(device));
    return WEFT_OK;
}

typedef enum { TO_CHECK, TO_LAUNCH, TO_KEEP } purpose;

/* Unless the binary is to keep, a cache that cannot be written only costs time. */
static weft_status cached_binary(const char *directory, purpose use, int architecture,
                                 const char *text, weft_text *binary) {
    WEFT_TRY(load_nvrtc());
    option_list options;
    list_options(architecture, &options);
    if (use == TO_CHECK && loaded_version >= 12090)
        options.items[options.count++] = "-Ofc=max"; /* every stage, with little optimising */
    weft_text key = {0};
    weft_status status = make_key(loaded_version / 1000, &options, text, &key);
    const bool found = !status && weft_cache_load(directory, &key, binary);
    if (!status && !found)
        status = compile(options, text, binary);
    if (!status && use == TO_KEEP)
        status = weft_cache_store(directory, &key, binary);
    else if (!status && !found)
        weft_cache_store(directory, &key, binary);
    free(key.items);
    return status;
}

weft_status weft_nvrtc_keep(const char *directory, int architecture, const char *text) {
    weft_text binary = {0};
    const weft_status status = cached_binary(directory, TO_KEEP, architecture, text, &binary);
    free(binary.items);
    return status;
}

static weft_status load_binary(weft_device *device, const weft_text *binary, void **program) {
    IN_CONTEXT(device);
    return CU(ModuleLoadData, program, binary->items);
}

weft_status weft_cuda_load(weft_device *device, const char *text, void **program) {
    weft_text binary = {0};
    *program = NULL;
    const weft_status status =
        find_binary(device, text, &binary) ? load_binary(device, &binary, program) : WEFT_OK;
    free(binary.items);
    return status;
}

weft_status weft_cuda_build(weft_device *device, const char *text, void **program) {
    if (device && load_nvrtc_for(device))
        return weft_fail(WEFT_COMPILE_ERROR, "it was not precompiled, and cannot be compiled: %s",
                         weft_message());
    if (device)
        weft_note_compiling(device);
    weft_text binary = {0};
    weft_status status =
        cached_binary(NULL, device ? TO_LAUNCH : TO_CHECK, architecture_of(device), text, &binary);
    if (!status && device)
        status = load_binary(device, &binary, program);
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
