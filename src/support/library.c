#include "support/library.h"

#include <dlfcn.h>
#include <string.h>

weft_status weft_load_library(const char *const *libraries, const char *const *functions,
                              void *table) {
    void *library = dlopen(libraries[0], RTLD_NOW | RTLD_LOCAL);
    if (!library)
        weft_fail(WEFT_INVALID_DEVICE, "%s", dlerror());
    for (int other = 1; !library && libraries[other]; ++other)
        library = dlopen(libraries[other], RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return WEFT_INVALID_DEVICE;

    for (size_t i = 0; functions[i]; ++i) {
        void *function = dlsym(library, functions[i]);
        if (!function)
            return weft_fail(WEFT_INVALID_DEVICE, "%s is too old: it lacks %s", libraries[0],
                             functions[i]);
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return WEFT_OK;
}
