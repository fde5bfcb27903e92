/* 2^20 allocations of 16 to 256 bytes, each written to once, and their frees: on an empty heap, on
 * memory that was freed, and in the holes that freeing a scattered half leaves. On the CPU, glibc's
 * malloc does the same. An argument gives the heap's size in MiB. */
#include <weft/heap.h>
WEFT_MODULE(heap_bench)
WEFT_EMBED("../bench/heap_sizes.h")
#include "heap_sizes.h"

WEFT_KERNEL(allocate, (weft_heap, heap), (int, stride), (int32_t **, blocks)) {
    WEFT_FOR(i) {
        if (!is_chosen(i, stride))
            continue;
        int32_t *block = blocks[i] = (int32_t *)weft_heap_alloc(heap, request_bytes(i));
        if (block)
            *block = (int32_t)i;
    }
}

WEFT_KERNEL(release, (weft_heap, heap), (int, stride), (int32_t *const *, blocks)) {
    WEFT_FOR(i)
        if (is_chosen(i, stride))
            weft_heap_free(heap, blocks[i]);
}

WEFT_KERNEL(check, (int32_t *const *, blocks)) {
    WEFT_FOR(i)
        weft_assert(*blocks[i] == i, "two blocks overlap");
}
WEFT_END_MODULE

#include "peers/heap.h"
#include "timing.h"

enum { N = 1 << 20, ROUNDS = 10 };

/* The steps of a round, in order. */
static const struct {
    const char *name;
    bool allocates;
    int stride;
} steps[] = {{"heap_allocate", true, 1},       {"heap_free", false, 1},
             {"heap_allocate_again", true, 1}, {"heap_free_half", false, 2},
             {"heap_refill_half", true, 2},    {"heap_free_mixed", false, 1}};
enum { STEPS = sizeof steps / sizeof *steps };

static double time_step(weft_queue *queue, const weft_heap *heap, int s, int32_t **blocks) {
    MUST(weft_wait(queue));
    const double start = weft_seconds();
    if (!heap)
        (steps[s].allocates ? peer_allocate : peer_free)(N, steps[s].stride, blocks);
    else if (steps[s].allocates)
        MUST(allocate(queue, weft_range(N), *heap, steps[s].stride, blocks));
    else
        MUST(release(queue, weft_range(N), *heap, steps[s].stride, blocks));
    MUST(weft_wait(queue));
    return weft_seconds() - start;
}

/* With no heap, it times the peer. The first round only warms up. */
static void time_rounds(weft_queue *queue, const weft_heap *heap, int32_t **blocks) {
    double seconds[STEPS][ROUNDS];
    for (int round = 0; round < ROUNDS; ++round) {
        if (heap)
            MUST(weft_heap_reset(*heap));
        for (int s = 0; s < STEPS; ++s) {
            seconds[s][round] = time_step(queue, heap, s, blocks);
            if (steps[s].allocates)
                MUST(check(queue, weft_range(N), blocks));
        }
    }
    for (int s = 0; s < STEPS; ++s) {
        qsort(seconds[s] + 1, ROUNDS - 1, sizeof(double), ascending);
        print_result(steps[s].name, heap ? "weft" : "malloc", seconds[s][ROUNDS / 2]);
    }
}

int main(int argc, char **argv) {
    weft_queue *queue;
    weft_heap heap;
    int32_t **blocks;
    MUST(weft_queue_create(NULL, &queue));
    MUST(weft_heap_create(queue, (argc > 1 ? strtoul(argv[1], NULL, 10) : 512) << 20, &heap));
    MUST(weft_new(queue, &blocks, N));
    time_rounds(queue, &heap, blocks);
    if (!weft_device_describe(weft_queue_device(queue))->wide)
        time_rounds(queue, NULL, blocks);
    weft_free(queue, blocks);
    weft_heap_destroy(heap);
    weft_queue_destroy(queue);
    return 0;
}
