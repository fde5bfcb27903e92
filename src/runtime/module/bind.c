/* Giving a kernel its compiled form on a device, the first time that it is launched there. */
#include "runtime/module/module.h"

#include <weft/precompile.h>

#include <omp.h>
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

/* Compiling ahead takes in modules that may never run, which fewer threads do not make up for. */
enum { FEWEST_THREADS_AHEAD = 4 };

static void *known_program(const weft_device *device, const char *text) {
    const struct weft_program *program = device->programs;
    while (program && strcmp(program->text, text) != 0)
        program = program->next;
    return program ? program->native : NULL;
}

/* Takes the text. */
static weft_status keep_program(weft_device *device, weft_text *text, void *native) {
    struct weft_program *made = malloc(sizeof *made);
    if (!made)
        return weft_no_host_memory();
    *made = (struct weft_program){text->items, native, device->programs};
    text->items = NULL;
    device->programs = made;
    return WEFT_OK;
}

void weft_expect_modules(weft_queue *queue, const char *patterns) {
    if (!queue || !patterns || !queue->device->backend->load)
        return;
    weft_device *device = queue->device;
    pthread_mutex_lock(&device->build_lock);
    if (!device->expected.count || !strstr(device->expected.items, patterns))
        weft_appendf(&device->expected, "%s ", patterns);
    pthread_mutex_unlock(&device->build_lock);
}

/* A module that fails here is tried again, and reported, if it is launched. */
static void build_ahead(weft_device *device, const weft_item *module) {
    static pthread_mutex_t programs_lock = PTHREAD_MUTEX_INITIALIZER;
    weft_text text = {0};
    void *native = NULL;
    if (!weft_module_text(module, device->backend->prelude, &text)) {
        pthread_mutex_lock(&programs_lock);
        native = known_program(device, text.items);
        pthread_mutex_unlock(&programs_lock);
        if (!native && !device->backend->build(device, text.items, &native)) {
            pthread_mutex_lock(&programs_lock);
            keep_program(device, &text, native);
            pthread_mutex_unlock(&programs_lock);
        }
    }
    free(text.items);
}

/* If `missing` is among the expected modules, builds them all. */
static void build_expected(weft_device *device, const weft_item *missing) {
    weft_text *expected = &device->expected;
    if (!expected->count || omp_in_parallel() || omp_get_max_threads() < FEWEST_THREADS_AHEAD ||
        !weft_module_matches(missing, expected->items))
        return;
    weft_module_list modules = {0};
    weft_choose_modules(expected->items, &modules);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < modules.count; ++i)
        build_ahead(device, modules.items[i]);
    free(modules.items);
    expected->count = 0;
}

/* Takes the text if it makes a new program. */
static weft_status program_for_text(weft_device *device, const weft_item *module, weft_text *text,
                                    void **native) {
    const weft_backend *backend = device->backend;
    if ((*native = known_program(device, text->items)))
        return WEFT_OK;
    if (backend->load)
        WEFT_TRY(backend->load(device, text->items, native));
    if (!*native) {
        build_expected(device, module);
        if ((*native = known_program(device, text->items)))
            return WEFT_OK;
        WEFT_TRY(backend->build(device, text->items, native));
    }
    return keep_program(device, text, *native);
}

static weft_status program_for(weft_device *device, const weft_item *module, void **native) {
    weft_text text = {0};
    weft_status status = weft_module_text(module, device->backend->prelude, &text);
    if (!status)
        status = program_for_text(device, module, &text, native);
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
    void *program = NULL;
    WEFT_TRY(program_for(device, module, &program));
    for (weft_item *item = module->next; item; item = item->next)
        if (item->kind == WEFT_ITEM_KERNEL && weft_module_of(item) == module &&
            !bound_entry((weft_kernel *)item, device))
            WEFT_TRY(bind(device, program, (weft_kernel *)item));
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
