/* Devices. They are found on demand, last as long as the process and need no clean-up. */
#ifndef WEFT_DEVICE_H
#define WEFT_DEVICE_H

#include <weft/status.h>

#include <stdbool.h>
#include <stddef.h>

WEFT_BEGIN_API

typedef struct weft_device weft_device;

typedef enum { WEFT_DEVICE_CPU, WEFT_DEVICE_GPU, WEFT_DEVICE_OTHER } weft_device_kind;

typedef struct {
    char id[16];    /* "cpu", "cuda:0", "opencl:1": what weft_device_find takes */
    char name[128]; /* the hardware's own */
    weft_device_kind kind;
    bool wide;          /* runs a thread for each item; false if a core loops over a tile */
    size_t cache_bytes; /* of the last level; 0 if it is unknown */
    size_t memory_bytes, max_allocation_bytes;
    int compute_units;        /* threads of the CPU, multiprocessors of a GPU */
    int vector_bytes;         /* of one vector instruction; 0 where threads are scalar */
    int subgroup_size;        /* WEFT_SUBGROUP in its kernels */
    int max_team_size;        /* a kernel that needs many registers may be held to 256 */
    size_t max_scratch_bytes; /* for a team of any size */
    bool has_double;
    bool has_texture_units;   /* that Weft uses; without them, images are sampled in software */
    int max_image_size[3][3]; /* of a 1D, 2D and 3D image, along x, y and z */
} weft_device_info;

/* Finds "cpu", "cuda", "cuda:N", "opencl", "opencl:N" or "auto", which is the first usable of a
 * CUDA GPU, an OpenCL GPU and the CPU. NULL means $WEFT_DEVICE, or "auto" if that is not set.
 * A device that is not usable gives WEFT_INVALID_DEVICE, and the message says what is missing. */
weft_status weft_device_find(const char *name, weft_device **device);

/* The same for one of several processes on a machine. Where the name has no number, turn 0 gets the
 * first usable GPU, turn 1 the second, and so on round. */
weft_status weft_device_find_in_turn(const char *name, int turn, weft_device **device);

/* The usable devices, by index. Index 0 is the CPU. These load every driver. */
int weft_device_count(void);
weft_status weft_device_get(int index, weft_device **device);

/* Tells `report` of each back end ("cuda") and device ("opencl:1") that is not usable, and why. */
typedef void weft_unusable_report(const char *id, const char *reason, void *user);
void weft_device_list_unusable(weft_unusable_report *report, void *user);

/* The device's properties, which do not change. */
const weft_device_info *weft_device_describe(const weft_device *device);

/* Bytes that can still be allocated. OpenCL cannot say, so there it counts only Weft's own use. */
weft_status weft_device_free_memory(weft_device *device, size_t *bytes);

WEFT_END_API

#endif
