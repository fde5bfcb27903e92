/* What the runtime hands to a running kernel. Host and devices share these layouts. */
#ifndef WEFT_KERNEL_LAUNCH_H
#define WEFT_KERNEL_LAUNCH_H

#include <weft/kernel/target.h>

#if WEFT_HOST
#include <stdint.h>
#endif

enum {
    WEFT_RANGE_LANES = 256,     /* threads that share a tile of a range on a wide device */
    WEFT_MAX_TEAM = 1024,       /* lanes in the largest team */
    WEFT_COLLECTIVE_BYTES = 16, /* the largest value that a team collective takes */
    WEFT_RESULT_BYTES = 2048    /* all of a kernel's reductions together */
};

/* The error that a queue's kernels raised: of the first failing launch, its lowest item. */
typedef struct {
    int32_t lock, status, line;
    uint32_t serial;
    uint64_t kernel_id;
    int64_t item, values[3];
    char file[160], message[200];
} weft_fault;

/* A queue's state in device memory. Each tile's partial results follow it. */
typedef struct {
    weft_fault fault;
    uint32_t arrived; /* tiles that have stored their partial results */
    uint32_t padding[23];
} weft_control;

/* What kernels tell the host. On CUDA it is host memory, so reading it costs no copy. */
typedef struct {
    uint32_t raised;         /* the control block holds a fault */
    uint64_t misused_kernel; /* its loop wanted another kind of domain: one of `misused_rank` */
    int32_t misused_rank;
    uint32_t padding[11];
    uint64_t results[WEFT_RESULT_BYTES / 8];
    uint64_t
        answer[WEFT_RESULT_BYTES / 4]; /* CUDA: the results again, 4 bytes and a serial to a word */
} weft_mailbox;

/* A launch, cut into boxes of items called tiles. Dimension 2 is the fastest, and the only one of
 * a 1D range. Teams are items of rank 0. */
typedef struct {
    int64_t begin[3], end[3], tile[3];
    uint32_t tiles[3], tile_count;
    uint32_t shuffle; /* if not 0, the n-th tile to run is n * shuffle % tile_count */
    uint32_t serial;
    int32_t rank, team_size;
    int32_t lane_bits[3];   /* log2 of a wide device's threads along each dimension */
    int32_t scratch_offset; /* the collectives' workspace lies before the user's scratch */
    int32_t to_host;        /* the host is waiting for the results */
    int32_t padding;
    uint64_t kernel_id;
    const int32_t *guard;
    weft_control *control;
    weft_mailbox *mailbox;
} weft_launch_plan;

/* One thread's view of its launch. It lives in registers once the body is inlined. */
typedef struct {
    weft_launch_plan plan;
    uint32_t tile;
    int32_t lane;
    int64_t slot, slots; /* a CPU spreads a reduction over slots, so that it vectorises */
    int64_t item, team;
    char *scratch;
} weft_context;

#endif
