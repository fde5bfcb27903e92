/* Giving a kernel its compiled form on a device, the first time that it is launched there. */
#include "runtime/module/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A module as built for one device. Translation units with the same text share it. */
struct weft_program {
    char *text;
    void *native;
    struct weft_program *next;
};

struct weft_binding {
    const weft_device *device;
    void *entry;
    struct weft_binding *next;
};

/* Takes the text if it makes a new program. */
static weft_status program_for_text(weft_device *device, weft_text *text,
                                    struct weft_program **program) {
    for (*program = device->programs; *program; *program = (*program)->next)
        if (!strcmp((*program)->text, text->items))
            return WEFT_OK;
    struct weft_program *made = calloc(1, sizeof *made);
    if (!made)
        return weft_no_host_memory();
    const weft_status status = device->backend->build(device, text->items, &made->native);
    if (status) {
        free(made);
        return status;
    }
    made->text = text->items;
    text->items = NULL;
    made->next = device->programs;
    *program = device->programs = made;
    return WEFT_OK;
}

static weft_status program_for(weft_device *device, const weft_item *module,
                               struct weft_program **program) {
    weft_source source;
    weft_text text = {0};
    weft_status status = weft_gather_source(module, &source);
    if (!status)
        status = weft_flatten(&source, device->backend->prelude, &text);
    if (!status)
        status = program_for_text(device, &text, program);
    weft_source_free(&source);
    free(text.items);
    return status ? weft_fail(status, "module %s: %s", module->name, weft_message()) : WEFT_OK;
}

static void *bound_entry(const weft_kernel *kernel, const weft_device *device) {
    const struct weft_binding *binding = __atomic_load_n(&kernel->bindings, __ATOMIC_ACQUIRE);
    while (binding && binding->device != device)
        binding = binding->next;
    return binding ? binding->entry : NULL;
}

static weft_status bind(weft_device *device, void *program, weft_kernel *kernel) {
    const char *name = kernel->item.name;
    char renamed[256];
    snprintf(renamed, sizeof renamed, "%s%s", name,
             weft_is_reserved(name, strlen(name)) ? WEFT_RENAMED : "");
    struct weft_binding *binding = calloc(1, sizeof *binding);
    if (!binding)
        return weft_no_host_memory();
    const weft_status status =
        device->backend->find_entry(device, program, renamed, &binding->entry);
    if (status) {
        free(binding);
        return status;
    }
    binding->device = device;
    /* Another thread may be binding it for another device. */
    while (!__atomic_compare_exchange_n(&kernel->bindings, &binding->next, binding, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
    return WEFT_OK;
}

/* Binds all of the module's kernels, so that its text is put together only once. */
static weft_status bind_module(weft_device *device, const weft_kernel *kernel) {
    const weft_item *module = weft_module_of(&kernel->item);
    if (!module)
        return weft_fail(WEFT_COMPILE_ERROR, "%s has no WEFT_MODULE before it", kernel->item.file);
    struct weft_program *program = NULL;
    WEFT_TRY(program_for(device, module, &program));
    for (weft_item *item = module->next; item; item = item->next)
        if (item->kind == WEFT_ITEM_KERNEL && weft_module_of(item) == module &&
            !bound_entry((weft_kernel *)item, device))
            WEFT_TRY(bind(device, program->native, (weft_kernel *)item));
    return WEFT_OK;
}

static _Thread_local double compile_seconds;

double weft_compile_seconds(void) {
    return compile_seconds;
}

weft_status weft_bind_kernel(weft_device *device, weft_kernel *kernel, void **entry) {
    *entry = bound_entry(kernel, device);
    if (*entry)
        return WEFT_OK;
    const double start = weft_seconds();
    pthread_mutex_lock(&device->build_lock);
    const weft_status status = bound_entry(kernel, device) ? WEFT_OK : bind_module(device, kernel);
    pthread_mutex_unlock(&device->build_lock);
    compile_seconds += weft_seconds() - start;
    *entry = bound_entry(kernel, device);
    return status;
}
