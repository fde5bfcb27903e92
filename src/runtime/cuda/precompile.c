/* Filling a cache for machines that have a driver and no compiler. */
#include "runtime/cuda/driver.h"
#include "runtime/module/module.h"

#include <weft/precompile.h>

#include <stdio.h>
#include <stdlib.h>

static weft_status compile_module(const weft_item *module, const char *directory,
                                  int architecture) {
    weft_text text = {0};
    weft_status status = weft_module_text(module, weft_cuda_backend.prelude, &text);
    if (!status)
        status = weft_nvrtc_keep(directory, architecture, text.items);
    free(text.items);
    return status;
}

static weft_status compile_all(const weft_module_list *modules, const char *directory,
                               int architecture) {
    _Atomic weft_status verdict = WEFT_OK;
    char cause[4096];
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < modules->count; ++i) {
        const weft_item *module = modules->items[i];
        const weft_status status =
            verdict ? WEFT_OK : compile_module(module, directory, architecture);
        weft_status none = WEFT_OK;
        if (status && atomic_compare_exchange_strong(&verdict, &none, status))
            snprintf(cause, sizeof cause, "module %s: %s", module->name, weft_message());
    }
    return verdict ? weft_fail(verdict, "%s", cause) : WEFT_OK;
}

static weft_status own_architecture(int *architecture) {
    weft_device *device;
    if (weft_device_find("cuda", &device))
        return weft_fail(WEFT_INVALID_DEVICE,
                         "name the GPUs' architecture, such as 90 for the H100, since %s",
                         weft_message());
    *architecture = ((const weft_cuda_device *)device->native)->architecture;
    return WEFT_OK;
}

weft_status weft_precompile(const char *directory, int architecture, const char *patterns,
                            int *count) {
    if (!architecture)
        WEFT_TRY(own_architecture(&architecture));
    if (architecture < WEFT_OLDEST_ARCHITECTURE)
        return weft_fail(WEFT_INVALID_VALUE,
                         "architecture %d is older than %d: write 90 for compute capability 9.0",
                         architecture, WEFT_OLDEST_ARCHITECTURE);
    weft_module_list modules = {0};
    weft_status status = weft_choose_modules(patterns ? patterns : "*", &modules);
    if (!status && !modules.count)
        status = weft_fail(WEFT_INVALID_VALUE, "no MODULE/KERNEL matches '%s'", patterns);
    /* First, as it is also the quickest way to find a bad architecture or directory. */
    if (!status)
        status = weft_nvrtc_keep(directory, architecture, WEFT_PRECOMPILED_MARK);
    if (!status)
        status = compile_all(&modules, directory, architecture);
    if (count)
        *count = status ? 0 : (int)modules.count;
    free(modules.items);
    return status;
}
