/* Choosing modules by the names of their kernels. */
#include "runtime/module/module.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static bool matches_any(const char *name, const char *patterns) {
    while (*(patterns += strspn(patterns, " "))) {
        const int length = (int)strcspn(patterns, " ");
        char pattern[256];
        snprintf(pattern, sizeof pattern, "%.*s", length, patterns);
        if (!fnmatch(pattern, name, 0))
            return true;
        patterns += length;
    }
    return false;
}

bool weft_module_matches(const weft_item *module, const char *patterns) {
    for (const weft_item *item = module->next; item; item = item->next) {
        if (item->kind != WEFT_ITEM_KERNEL || weft_module_of(item) != module)
            continue;
        char name[512];
        snprintf(name, sizeof name, "%s/%s", module->name, item->name);
        if (matches_any(name, patterns))
            return true;
    }
    return false;
}

typedef struct {
    const char *patterns;
    weft_module_list *modules;
} choice;

static weft_status consider(const weft_item *module, const void *user) {
    const choice *wanted = user;
    return !weft_module_matches(module, wanted->patterns) || weft_push(wanted->modules, module)
               ? WEFT_OK
               : weft_no_host_memory();
}

weft_status weft_choose_modules(const char *patterns, weft_module_list *modules) {
    return weft_each_module(consider, &(choice){patterns, modules});
}
