/* The runtime's objects, and the one table behind which each back end stands. */
#ifndef WEFT_RUNTIME_H
#define WEFT_RUNTIME_H

#include "support/array.h"

#include <weft/launch.h>
#include <weft/memory.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    WEFT_MAX_ARGUMENT_BYTES = 2048,
    WEFT_PARTIALS_BYTES = 1 << 20 /* a queue's room for the partial results of one launch */
};

/* ---- Memory ---- */

/* One allocation from the system. Freed blocks stay in the pool for reuse. */
typedef struct {
    char *base;
    size_t capacity, bytes;
    weft_memory_kind kind;
    bool live;
    weft_queue *owner;    /* allocated it or, once it is free, may still be using it */
    uint64_t freed_at;    /* the owner's count of submissions then */
    weft_graph *keeper;   /* was being recorded when it was freed, and keeps it live */
    weft_queue *borrower; /* OpenCL: has taken this shared block from the host */
} weft_block;

typedef struct {
    char *host, *device;
    size_t bytes;
    WEFT_ARRAY(size_t) attached; /* offsets of the pointers that weft_attach has set, ascending */
} weft_mirror;

/* ---- Devices and queues ---- */

typedef struct weft_backend weft_backend;

struct weft_device {
    const weft_backend *backend;
    int ordinal;
    weft_device_info info;
    void *native;

    pthread_mutex_t lock;          /* guards what follows */
    WEFT_ARRAY(weft_block) blocks; /* by address */
    uint64_t block_changes;
    weft_memory_use use;
    size_t memory_limit; /* 0 for none */
    WEFT_ARRAY(weft_mirror) mirrors;
    int queues;

    pthread_mutex_t build_lock; /* guards what follows */
    struct weft_program *programs;
    weft_text expected; /* patterns for the modules to compile together */
};

/* Host memory for partial results and scratch,
 * kept so that a loop of launches allocates nothing. */
typedef struct {
    char *bytes;
    size_t capacity;
} weft_workspace;

struct weft_queue {
    weft_device *device;
    void *native;
    bool adopted;
    weft_control *control;
    weft_mailbox *mailbox; /* as kernels address it */
    weft_mailbox *mail;    /* as the host reads it after a wait */
    const int32_t *guard;
    uint32_t serial;
    weft_workspace workspace;
    _Atomic uint64_t submitted, completed;
    weft_graph *recording;
    struct weft_heap_host *heaps;
    weft_status refusal; /* of a launch since the last wait */
    char *refusal_message;
};

struct weft_event {
    weft_queue *queue;
    const weft_backend *backend;
    void *native;
    double seconds; /* the CPU's clock reading */
};

/* ---- Work ---- */

typedef struct {
    weft_launch_plan plan;
    weft_kernel *kernel;
    const weft_host_code *code;
    void *entry; /* the back end's compiled kernel */
    void *arguments;
    int threads;         /* in a wide device's group */
    size_t shared_bytes; /* workspace and scratch */
    bool uneven;         /* tiles may differ much in cost */
} weft_launch_command;

typedef struct {
    enum { WEFT_LAUNCH, WEFT_COPY, WEFT_FILL } kind;
    union {
        weft_launch_command launch;
        struct {
            void *to;
            const void *from;
            int byte;
            size_t bytes;
        } memory;
    };
} weft_command;

/* Entries marked optional may be NULL. */
struct weft_backend {
    const char *name;
    const char *prelude; /* NULL if kernels need no compiling */

    /* Loads the driver and counts its devices, or says why it cannot. Called once. */
    weft_status (*discover)(int *count);
    /* Fills in `info` and `native`, or says why the device is not usable. */
    weft_status (*open)(weft_device *device);
    weft_status (*free_memory)(weft_device *device, size_t *bytes);

    weft_status (*alloc)(weft_device *device, weft_memory_kind kind, size_t bytes, void **base);
    void (*release)(weft_device *device, const weft_block *block);
    /* Optional: whether kernels can use memory that Weft did not allocate. */
    bool (*reaches)(weft_device *device, const void *pointer);

    /* What a kernel heap is made of. Optional: `lend` gives part of it to the host, and waits, or
     * queues its way back. */
    weft_memory_kind heap_memory;
    weft_status (*lend)(weft_queue *queue, void *part, size_t bytes, bool to_host);
    const struct weft_texture_units *texture_units; /* optional */

    /* Sets `native` unless it is adopted, `control`, `mailbox` and `mail`, all zeroed. */
    weft_status (*open_queue)(weft_queue *queue);
    void (*close_queue)(weft_queue *queue);
    weft_status (*submit)(weft_queue *queue, const weft_command *command);
    weft_status (*wait)(weft_queue *queue);
    /* Optional: returns once the latest launch's results are in the mailbox, sooner than `wait`. */
    weft_status (*wait_for_results)(weft_queue *queue, size_t bytes);

    weft_status (*record_event)(weft_event *event);
    weft_status (*wait_event)(weft_event *event);
    weft_status (*queue_after)(weft_queue *queue, weft_event *event);
    weft_status (*event_seconds)(weft_event *start, weft_event *end, double *seconds);
    void (*destroy_event)(weft_event *event);

    /* Compiles `text`, or takes it from the cache. With `device` NULL, it only compiles. */
    weft_status (*build)(weft_device *device, const char *text, void **program);
    /* Optional: takes `text` from the cache or gives NULL. With it, `build` may run in parallel. */
    weft_status (*load)(weft_device *device, const char *text, void **program);
    weft_status (*find_entry)(weft_device *device, void *program, const char *name, void **entry);

    /* Optional: a native form of a list of commands. */
    weft_status (*lower_graph)(weft_queue *queue, const weft_command *commands, size_t count,
                               void **graph);
    weft_status (*launch_graph)(weft_queue *queue, void *graph);
    void (*destroy_graph)(weft_queue *queue, void *graph);
};

extern const weft_backend weft_cpu_backend, weft_cuda_backend, weft_opencl_backend;

/* ---- The environment's settings, read once ---- */

typedef struct {
    bool debug, profile, strict_fp;
    const char *verify; /* a kernel's name, "*" or NULL */
    double verify_tolerance;
    weft_isa isa;
    char error[200]; /* what is wrong with them, if anything */
} weft_settings;

const weft_settings *weft_get_settings(void);

/* ---- Shared between the runtime's files ---- */

/* The block that holds `pointer`, or ends at it. Call with the device's lock held. */
weft_block *weft_find_block(weft_device *device, const void *pointer);
/* Copies out the live block that holds `pointer`. */
bool weft_lookup_block(weft_device *device, const void *pointer, weft_block *block);
weft_status weft_pool_take(weft_queue *queue, weft_memory_kind kind, size_t bytes, void **base);
/* While the queue is recording, the graph keeps the block until weft_pool_give_kept. */
weft_status weft_pool_give(weft_queue *queue, const void *base);
void weft_pool_give_kept(weft_queue *queue, const weft_graph *graph);
void weft_pool_trim(weft_device *device);
/* Counts a queue in or out. It must be idle when it leaves. */
void weft_pool_join(weft_queue *queue);
void weft_pool_leave(weft_queue *queue);

/* The device's address for a mapped host address, or NULL. */
void *weft_mirrored(weft_device *device, const void *host);

weft_status weft_check_queue(const weft_queue *queue);
/* Fails if the queue is recording. `what` names the call that would wait. */
weft_status weft_may_wait(const weft_queue *queue, const char *what);
/* Waits, and leaves kernels' errors for weft_wait to report. */
weft_status weft_drain(weft_queue *queue);
/* Returns and clears the error that the queue holds. */
weft_status weft_take_error(weft_queue *queue);
/* For WEFT_DEBUG: waits, and returns and clears the error of the latest kernel. */
weft_status weft_debug_wait(weft_queue *queue);
/* Makes the queue's next wait return this failure as well. */
weft_status weft_remember_refusal(weft_queue *queue, weft_status status);

/* Records the command if the queue is recording, and runs it if not. */
weft_status weft_submit(weft_queue *queue, const weft_command *command);
weft_status weft_record(weft_graph *graph, const weft_command *command);

/* Checks the domain, and fills in the launch's tiles, threads and shared bytes. */
weft_status weft_plan_tiles(const weft_device_info *device, const weft_domain *domain,
                            weft_launch_command *launch);

/* The bytes that a wide device's team collectives need, before the user's scratch. */
int weft_collective_workspace(int threads);

/* Runs a launch on the host's cores. Its pointers must be the host's. */
weft_status weft_cpu_run(const weft_launch_command *launch, weft_workspace *room);

/* Refuses a launch that is given a heap which the host has acquired. */
weft_status weft_heap_check_launch(const weft_queue *queue, const weft_launch_command *launch);
/* Tells a CPU queue's heaps that a launch begins or has ended. */
void weft_heap_mark_launch(weft_queue *queue, bool running);

/* The kernel's compiled form for a wide device, building its module on first use. */
weft_status weft_bind_kernel(weft_device *device, weft_kernel *kernel, void **entry);

weft_status weft_run_profiled(weft_queue *queue, const weft_command *command);
weft_status weft_run_verified(weft_queue *queue, const weft_command *command);

#endif
