/* Running a launch's tiles on the host's cores. */
#include "runtime/runtime.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { PARALLEL_TILES = 3 }; /* fewer light tiles are done sooner than threads wake */

typedef struct {
    _Alignas(128) uint32_t next;
} share;

/* All that a thread needs, in one piece: each pointer that it follows is a miss in its cache. */
typedef struct {
    weft_launch_plan plan;
    const void *arguments;
    size_t partial_bytes;
    weft_tile_function *function;
    char *partials, *scratch;
    size_t scratch_stride;
    share *shares;
} tile_job;

static void run_tile(const tile_job *job, uint32_t turn, int thread) {
    const weft_launch_plan *plan = &job->plan;
    const uint32_t tile =
        plan->shuffle ? (uint32_t)((uint64_t)turn * plan->shuffle % plan->tile_count) : turn;
    job->function(plan, tile, job->arguments, job->partials + tile * job->partial_bytes,
                  job->scratch + thread * job->scratch_stride);
}

static uint32_t first_of_share(uint32_t count, int owner, int threads) {
    return (uint32_t)((uint64_t)count * owner / threads);
}

/* A thread that has finished its own share helps with the others'. */
static void run_and_steal(const tile_job *job, int thread, int threads) {
    for (int step = 0; step < threads; ++step) {
        const int owner = (thread + step) % threads;
        const uint32_t end = first_of_share(job->plan.tile_count, owner + 1, threads);
        uint32_t *next = &job->shares[owner].next, turn;
        while (__atomic_load_n(next, __ATOMIC_RELAXED) < end &&
               (turn = __atomic_fetch_add(next, 1, __ATOMIC_RELAXED)) < end)
            run_tile(job, turn, thread);
    }
}

/* Tiles are dealt in fixed shares, so that a core meets the same memory in every launch. */
static void run_tiles(tile_job job, int threads, bool uneven) {
    const uint32_t count = job.plan.tile_count;
    if (threads == 1) {
        for (uint32_t turn = 0; turn < count; ++turn)
            run_tile(&job, turn, 0);
    } else if (uneven) {
        for (int owner = 0; owner < threads; ++owner)
            job.shares[owner].next = first_of_share(count, owner, threads);
#pragma omp parallel firstprivate(job, threads)
        run_and_steal(&job, omp_get_thread_num(), threads);
    } else {
#pragma omp parallel for schedule(static) firstprivate(job)
        for (uint32_t turn = 0; turn < count; ++turn)
            run_tile(&job, turn, omp_get_thread_num());
    }
}

static void deliver_results(const weft_launch_command *launch, char *partials) {
    const weft_kernel *kernel = launch->kernel;
    for (uint32_t tile = 1; tile < launch->plan.tile_count; ++tile)
        launch->code->join(partials, partials + tile * kernel->partial_bytes);
    for (const weft_parameter *parameter = kernel->parameters; parameter->name; ++parameter) {
        void *result = NULL;
        if (parameter->role == WEFT_ROLE_RESULT)
            memcpy(&result, (const char *)launch->arguments + parameter->offset, sizeof result);
        if (result)
            memcpy(result, partials + parameter->partial_offset, parameter->pointee_size);
    }
}

static size_t whole_lines(size_t bytes) {
    return (bytes + 127) / 128 * 128;
}

static weft_status grow(weft_workspace *room, size_t bytes) {
    if (room->bytes && bytes <= room->capacity)
        return WEFT_OK;
    free(room->bytes);
    room->capacity = bytes + 4096;
    room->bytes = aligned_alloc(128, room->capacity);
    return room->bytes ? WEFT_OK : weft_no_host_memory();
}

weft_status weft_cpu_run(const weft_launch_command *launch, weft_workspace *room) {
    const weft_launch_plan *plan = &launch->plan;
    if (plan->guard && *plan->guard)
        return WEFT_OK;
    const bool parallel = plan->tile_count >= (launch->uneven ? 2 : PARALLEL_TILES);
    const int threads = parallel && !omp_in_parallel() ? omp_get_max_threads() : 1;

    const size_t partial_bytes = whole_lines(plan->tile_count * launch->kernel->partial_bytes);
    const size_t scratch_stride = whole_lines(launch->shared_bytes);
    const size_t bytes = partial_bytes + threads * scratch_stride;
    WEFT_TRY(grow(room, bytes + threads * sizeof(share)));
    char *workspace = room->bytes;

    const tile_job job = {*plan,
                          launch->arguments,
                          launch->kernel->partial_bytes,
                          launch->code->run[weft_get_settings()->isa],
                          workspace,
                          workspace + partial_bytes,
                          scratch_stride,
                          (share *)(workspace + bytes)};
    run_tiles(job, threads, launch->uneven);
    if (launch->kernel->partial_bytes)
        deliver_results(launch, workspace);
    return WEFT_OK;
}
