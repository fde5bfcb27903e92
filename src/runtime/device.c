/* Finding devices. A back end's driver is loaded only when something asks for it. */
#include "runtime/texture.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 32, REASON_BYTES = 400 };

typedef struct {
    weft_device device;
    bool opened;
    char reason[REASON_BYTES]; /* why it is not usable, or empty */
} device_slot;

typedef struct {
    const weft_backend *backend;
    bool discovered;
    int count;
    char reason[REASON_BYTES];
    device_slot *slots;
} backend_slot;

static backend_slot backends[] = {{.backend = &weft_cpu_backend},
                                  {.backend = &weft_cuda_backend},
                                  {.backend = &weft_opencl_backend}};
enum { BACKENDS = sizeof backends / sizeof *backends };
static device_slot device_slots[BACKENDS][MAX_DEVICES];
static pthread_mutex_t discovery_lock = PTHREAD_MUTEX_INITIALIZER;

static int count_devices(backend_slot *slot) {
    pthread_mutex_lock(&discovery_lock);
    if (!slot->discovered) {
        slot->discovered = true;
        slot->slots = device_slots[slot - backends];
        if (slot->backend->discover(&slot->count)) {
            slot->count = 0;
            snprintf(slot->reason, REASON_BYTES, "%s", weft_message());
        }
        slot->count = slot->count < MAX_DEVICES ? slot->count : MAX_DEVICES;
    }
    pthread_mutex_unlock(&discovery_lock);
    return slot->count;
}

static void open_once(const weft_backend *backend, int ordinal, device_slot *slot) {
    pthread_mutex_lock(&discovery_lock);
    if (!slot->opened) {
        weft_device *device = &slot->device;
        slot->opened = true;
        device->backend = backend;
        device->ordinal = ordinal;
        pthread_mutex_init(&device->lock, NULL);
        pthread_mutex_init(&device->build_lock, NULL);
        snprintf(device->info.id, sizeof device->info.id, backend->prelude ? "%s:%d" : "%s",
                 backend->name, ordinal);
        device->info.has_texture_units = backend->texture_units != NULL;
        if (!backend->texture_units)
            weft_texture_software_limits(&device->info);
        if (backend->open(device))
            snprintf(slot->reason, REASON_BYTES, "%s", weft_message());
    }
    pthread_mutex_unlock(&discovery_lock);
}

static weft_status open_device(backend_slot *backend, long ordinal, weft_device **device) {
    const char *name = backend->backend->name;
    const int count = count_devices(backend);
    if (!count)
        return weft_fail(WEFT_INVALID_DEVICE, "%s is not available: %s", name, backend->reason);
    if (ordinal >= count)
        return weft_fail(WEFT_INVALID_DEVICE, "there is no %s:%ld: the last is %s:%d", name,
                         ordinal, name, count - 1);
    device_slot *slot = &backend->slots[ordinal];
    open_once(backend->backend, (int)ordinal, slot);
    if (*slot->reason)
        return weft_fail(WEFT_INVALID_DEVICE, "%s is not usable: %s", slot->device.info.id,
                         slot->reason);
    *device = &slot->device;
    return WEFT_OK;
}

static weft_device *usable_gpu(backend_slot *backend, int ordinal) {
    weft_device *device = NULL;
    const bool usable = !open_device(backend, ordinal, &device);
    return usable && device->info.kind == WEFT_DEVICE_GPU ? device : NULL;
}

/* The back end's usable GPU whose turn it is, or NULL. Opening a CUDA device takes memory on it, so
 * there the others are left alone if they can be. */
static weft_device *gpu_in_turn(backend_slot *backend, int turn) {
    const int count = count_devices(backend);
    if (count && backend->backend == &weft_cuda_backend && usable_gpu(backend, turn % count))
        return usable_gpu(backend, turn % count);
    weft_device *gpus[MAX_DEVICES];
    int found = 0;
    for (int ordinal = 0; ordinal < count && found <= turn; ++ordinal) {
        gpus[found] = usable_gpu(backend, ordinal);
        found += gpus[found] != NULL;
    }
    return found ? gpus[turn % found] : NULL;
}

/* For a name with no number: a GPU, or else any usable device, or else why the first is not. */
static weft_status best_of(backend_slot *backend, int turn, weft_device **device) {
    *device = gpu_in_turn(backend, turn);
    for (int ordinal = 0; !*device && ordinal < count_devices(backend); ++ordinal)
        open_device(backend, ordinal, device);
    return *device ? WEFT_OK : open_device(backend, 0, device);
}

static weft_status find_named(const char *name, int turn, weft_device **device) {
    if (!strcmp(name, "auto")) {
        for (int b = 1; b < BACKENDS && !*device; ++b)
            *device = gpu_in_turn(&backends[b], turn);
        return *device ? WEFT_OK : open_device(&backends[0], 0, device);
    }
    for (int b = 0; b < BACKENDS; ++b) {
        const size_t length = strlen(backends[b].backend->name);
        if (strncmp(name, backends[b].backend->name, length) != 0)
            continue;
        if (!name[length])
            return best_of(&backends[b], turn, device);
        char *end;
        if (name[length] == ':' && isdigit((unsigned char)name[length + 1])) {
            const long ordinal = strtol(name + length + 1, &end, 10);
            if (!*end)
                return open_device(&backends[b], ordinal, device);
        }
    }
    return weft_fail(WEFT_INVALID_DEVICE,
                     "unknown device '%s': expected auto, cpu, cuda[:N] or opencl[:N]", name);
}

static weft_status check_lookup(weft_device **device) {
    if (!device)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the device is NULL");
    *device = NULL;
    const char *error = weft_get_settings()->error;
    return *error ? weft_fail(WEFT_INVALID_VALUE, "%s", error) : WEFT_OK;
}

weft_status weft_device_find(const char *name, weft_device **device) {
    return weft_device_find_in_turn(name, 0, device);
}

weft_status weft_device_find_in_turn(const char *name, int turn, weft_device **device) {
    WEFT_TRY(check_lookup(device));
    if (turn < 0)
        return weft_fail(WEFT_INVALID_VALUE, "the turn is %d, but turns count from 0", turn);
    if (name)
        return find_named(name, turn, device);
    name = getenv("WEFT_DEVICE");
    const weft_status status = find_named(name && *name ? name : "auto", turn, device);
    return status ? weft_fail(status, "WEFT_DEVICE: %s", weft_message()) : WEFT_OK;
}

/* Counts usable devices up to the one at `index`, if there is one. */
static int walk_devices(int index, weft_device **found) {
    int usable = 0;
    for (int b = 0; b < BACKENDS; ++b)
        for (int ordinal = 0; ordinal < count_devices(&backends[b]); ++ordinal) {
            weft_device *device = NULL;
            if (!open_device(&backends[b], ordinal, &device) && usable++ == index) {
                *found = device;
                return usable;
            }
        }
    return usable;
}

int weft_device_count(void) {
    weft_device *unused;
    return walk_devices(-1, &unused);
}

weft_status weft_device_get(int index, weft_device **device) {
    WEFT_TRY(check_lookup(device));
    const int count = walk_devices(index, device);
    return *device ? WEFT_OK
                   : weft_fail(WEFT_INVALID_DEVICE, "there is no device %d: the last is %d", index,
                               count - 1);
}

void weft_device_list_unusable(weft_unusable_report *report, void *user) {
    for (int b = 0; b < BACKENDS && report; ++b) {
        backend_slot *backend = &backends[b];
        if (!count_devices(backend))
            report(backend->backend->name, backend->reason, user);
        for (int ordinal = 0; ordinal < backend->count; ++ordinal) {
            device_slot *slot = &backend->slots[ordinal];
            open_once(backend->backend, ordinal, slot);
            if (*slot->reason)
                report(slot->device.info.id, slot->reason, user);
        }
    }
}

const weft_device_info *weft_device_describe(const weft_device *device) {
    return &device->info;
}

weft_status weft_device_free_memory(weft_device *device, size_t *bytes) {
    if (!device || !bytes)
        return weft_fail(WEFT_INVALID_VALUE, "weft_device_free_memory was given NULL");
    WEFT_TRY(device->backend->free_memory(device, bytes));
    *bytes += weft_memory_usage(device).pooled;
    return WEFT_OK;
}
