/* What a kernel is launched over, and the records that the kernel macros keep for the runtime. */
#ifndef WEFT_LAUNCH_H
#define WEFT_LAUNCH_H

#include <weft/kernel/target/launch.h>
#include <weft/queue.h>

#include <stddef.h>
#include <stdint.h>

WEFT_BEGIN_API

/* A range of items or a number of teams. Make one with the functions below. */
typedef struct {
    int64_t begin[3], end[3];
    int rank, team_size;
    size_t scratch_bytes;
    double cost;
} weft_domain;

/* The items from each begin up to, but without, each end. The last dimension is the fastest. */
static inline weft_domain weft_span3(int64_t begin_k, int64_t end_k, int64_t begin_j, int64_t end_j,
                                     int64_t begin_i, int64_t end_i) {
    const weft_domain domain = {{begin_k, begin_j, begin_i}, {end_k, end_j, end_i}, 3, 0, 0, 1};
    return domain;
}

static inline weft_domain weft_span2(int64_t begin_j, int64_t end_j, int64_t begin_i,
                                     int64_t end_i) {
    const weft_domain domain = {{0, begin_j, begin_i}, {1, end_j, end_i}, 2, 0, 0, 1};
    return domain;
}

static inline weft_domain weft_span(int64_t begin, int64_t end) {
    const weft_domain domain = {{0, 0, begin}, {1, 1, end}, 1, 0, 0, 1};
    return domain;
}

/* The same, from 0. */
static inline weft_domain weft_range(int64_t n) {
    return weft_span(0, n);
}

static inline weft_domain weft_range2(int64_t nj, int64_t ni) {
    return weft_span2(0, nj, 0, ni);
}

static inline weft_domain weft_range3(int64_t nk, int64_t nj, int64_t ni) {
    return weft_span3(0, nk, 0, nj, 0, ni);
}

/* `count` teams of `size` lanes, each with its own scratch. Every device takes 256 lanes. */
static inline weft_domain weft_teams(int64_t count, int size, size_t scratch_bytes) {
    const weft_domain domain = {{0, 0, 0}, {1, 1, count}, 0, size, scratch_bytes, 1};
    return domain;
}

/* Says that an item or lane does about `cost` times the work of `y[i] += a * x[i]`, so that a
 * short range of heavy items is still spread over all cores. */
static inline weft_domain weft_with_cost(weft_domain domain, double cost) {
    domain.cost = cost;
    return domain;
}

/* Compiles a kernel header, as found on disk, with each GPU compiler on this machine. NVRTC needs
 * no GPU. `options` are -IDIR and -DNAME[=VALUE], ended by NULL. `report` hears of each compiler:
 * WEFT_OK, WEFT_INVALID_DEVICE if it is absent, or the failure, with the cause in weft_message().
 * Fails if any compiler refuses the header, or if there is none. */
typedef void weft_check_report(const char *compiler, weft_status status, void *user);
weft_status weft_check_file(const char *path, const char *const *options, weft_check_report *report,
                            void *user);

/* The same for every module in this program and in Weft, with the layouts of their arguments. */
weft_status weft_check_modules(weft_check_report *report, void *user);

/* The time that the calling thread has spent compiling and loading kernels, in first launches. */
double weft_compile_seconds(void);

/* ---- The rest serves WEFT_MODULE and WEFT_KERNEL. Programs do not call it. ---- */

typedef enum {
    WEFT_ITEM_MODULE,
    WEFT_ITEM_HEADER,
    WEFT_ITEM_MACROS,
    WEFT_ITEM_KERNEL
} weft_item_kind;

/* One use of a module macro. `order` counts them through the translation unit. */
typedef struct weft_item {
    weft_item_kind kind;
    int order;
    const char *file, *name, *text;
    struct weft_unit *unit;
    struct weft_item *next;
} weft_item;

/* A translation unit's items. */
typedef struct weft_unit {
    weft_item *items;
    struct weft_unit *next;
} weft_unit;

typedef enum { WEFT_ROLE_VALUE, WEFT_ROLE_POINTER, WEFT_ROLE_RESULT } weft_role;

/* What a pointer points to, as far as WEFT_VERIFY needs to know. */
typedef enum {
    WEFT_ELEMENT_OTHER,
    WEFT_ELEMENT_SIGNED,
    WEFT_ELEMENT_UNSIGNED,
    WEFT_ELEMENT_REAL
} weft_element;

typedef struct {
    const char *name; /* NULL ends a table */
    size_t offset, size;
    size_t pointee_size;   /* 0 for a value or a void pointer */
    size_t partial_offset; /* of a result, within a tile's partial results */
    weft_role role;
    weft_element element;
} weft_parameter;

typedef struct {
    weft_item item;
    const weft_parameter *parameters;
    size_t argument_bytes, partial_bytes;
    struct weft_binding *bindings; /* its compiled forms, one for each device that has run it */
    int line;
} weft_kernel;

typedef enum { WEFT_ISA_BASELINE, WEFT_ISA_AVX2, WEFT_ISA_AVX512, WEFT_ISA_COUNT } weft_isa;

typedef void weft_tile_function(const weft_launch_plan *plan, uint32_t tile, const void *arguments,
                                void *partial, char *scratch);
typedef struct {
    weft_tile_function *run[WEFT_ISA_COUNT];
    void (*join)(void *into, const void *from);
} weft_host_code;

void weft_register(weft_unit *unit, weft_item *item);
void weft_unregister(weft_unit *unit);

/* May overwrite `arguments`. */
weft_status weft_launch(weft_queue *queue, const weft_domain *domain, weft_kernel *kernel,
                        const weft_host_code *code, void *arguments);

WEFT_END_API

#endif
