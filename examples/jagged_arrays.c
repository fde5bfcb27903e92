/* Each work-item allocates a 30 x 30 and a 30 x 30 x 30 jagged array, and fills each element with
 * the sum of its indices. The host walks them, beside those of the same kernel's run on the CPU. */
#include <weft/heap.h>
WEFT_MODULE(jagged_arrays)

enum { SIDE = 30 };

typedef struct {
    int **square, ***cube;
} arrays;

WEFT_KERNEL(build, (weft_heap, heap), (arrays *, made)) {
    WEFT_FOR(item) {
        int **square = made[item].square = weft_jagged_new(heap, int, SIDE, SIDE);
        int ***cube = made[item].cube = weft_jagged_new(heap, int, SIDE, SIDE, SIDE);
        if (!square || !cube)
            continue; /* the host hears of it */
        for (int i = 0; i < weft_row_length(cube); ++i)
            for (int j = 0; j < weft_row_length(cube[i]); ++j) {
                square[i][j] = i + j;
                for (int k = 0; k < weft_row_length(cube[i][j]); ++k)
                    cube[i][j][k] = i + j + k;
            }
    }
}
WEFT_END_MODULE

#include <weft/memory.h>

enum { ITEMS = 512 };

typedef struct {
    weft_queue *queue;
    weft_heap heap;
    arrays *made;
} run;

static weft_status run_on(const char *device, run *r) {
    WEFT_TRY(weft_queue_create(device, &r->queue));
    WEFT_TRY(weft_heap_create(r->queue, (size_t)ITEMS << 18, &r->heap));
    WEFT_TRY(weft_new_shared(r->queue, &r->made, ITEMS));
    WEFT_TRY(build(r->queue, weft_with_cost(weft_range(ITEMS), 30000), r->heap, r->made));
    return weft_heap_acquire(r->heap);
}

static void finish(run *r) {
    weft_free(r->queue, r->made);
    weft_heap_destroy(r->heap);
    weft_queue_destroy(r->queue);
}

/* `sum` is that of the indices which led to these rows. */
static bool agree(const void *row, const void *cpu_row, int rank, int sum) {
    bool same = weft_row_length(row) == SIDE && weft_row_length(cpu_row) == SIDE;
    for (int i = 0; same && i < SIDE; ++i)
        same = rank > 1
                   ? agree(((void *const *)row)[i], ((void *const *)cpu_row)[i], rank - 1, sum + i)
                   : ((const int *)row)[i] == sum + i && ((const int *)cpu_row)[i] == sum + i;
    return same;
}

int main(void) {
    run device, cpu;
    if (run_on(NULL, &device) || run_on("cpu", &cpu))
        return fprintf(stderr, "jagged_arrays: %s\n", weft_message()), 1;
    int wrong = 0;
    for (int item = 0; item < ITEMS; ++item)
        wrong += !agree(device.made[item].square, cpu.made[item].square, 2, 0) ||
                 !agree(device.made[item].cube, cpu.made[item].cube, 3, 0);
    printf("%s: the arrays of %d of %d work-items match the CPU's\n",
           weft_device_describe(weft_queue_device(device.queue))->name, ITEMS - wrong, ITEMS);
    finish(&device);
    finish(&cpu);
    return wrong != 0;
}
