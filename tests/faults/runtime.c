/* Scenarios for the runtime and the algorithms. */
#define WEFT_SINGLE_ISA 1
#include <weft/weft.h>
WEFT_MODULE(allocations)

WEFT_KERNEL(add_index, (int32_t *, x)) {
    WEFT_FOR(i)
        x[i] += (int32_t)i;
}

WEFT_KERNEL(read_texels, (weft_texture, texture), (float *, x)) {
    WEFT_FOR(i)
        x[i] = weft_tex2d(texture, (float)i, 1).x;
}
WEFT_END_MODULE

#include "trials.h"

enum { N = 64 };

static weft_status record(int32_t *x, weft_graph **graph) {
    WEFT_TRY(weft_graph_begin(queue));
    int32_t *spare = NULL;
    weft_status status = weft_new_copy(queue, &spare, x, N);
    for (int i = 0; i < 12 && !status; ++i)
        status = add_index(queue, weft_range(N), spare);
    status = status ? status : weft_copy_async(queue, x, spare, N * sizeof *x);
    assert_ok(weft_free(queue, spare));
    const weft_status ended = weft_graph_end(queue, graph);
    if (status) {
        weft_graph_destroy(*graph);
        *graph = NULL;
    }
    return status ? status : ended;
}

static void use_queue(const void *setting __attribute__((unused))) {
    int32_t *x = NULL, *pinned = NULL, *shared = NULL;
    weft_event *event = NULL;
    weft_graph *graph = NULL;
    STEP(weft_new_zeroed(queue, &x, N));
    STEP(weft_new_pinned(queue, &pinned, N));
    STEP(weft_new_shared(queue, &shared, N));
    STEP(add_index(queue, weft_range(N), x));
    STEP(weft_event_record(queue, &event));
    STEP(weft_event_wait(event));
    STEP(record(x, &graph));
    STEP(weft_graph_launch(graph));
    STEP(weft_wait(queue));
    observe(x, N * sizeof *x);
    weft_graph_destroy(graph);
    weft_event_destroy(event);
    weft_free_all(queue, x, pinned, shared);
}

FAULT_TEST(queues_and_graphs) {
    fail_each_allocation("queue", use_queue, NULL);
}

static void use_mirrors_and_views(const void *setting __attribute__((unused))) {
    int32_t values[N] = {1, 2, 3};
    struct {
        int32_t *values;
    } holder = {values};
    STEP(weft_map(queue, values, sizeof values));
    STEP(weft_map(queue, &holder, sizeof holder));
    STEP(weft_attach(queue, &holder.values));
    STEP(weft_update_device(queue, &holder, sizeof holder));
    STEP(add_index(queue, weft_range(N), values));
    STEP(weft_update_host(queue, values, sizeof values));
    weft_unmap(queue, &holder);
    weft_unmap(queue, values);

    WEFT_VIEW(int32_t) host = {0}, device = {0}, turned = {0}, moved = {0};
    STEP(weft_view_wrap(&host, values, WEFT_ROW_MAJOR, 8, 8));
    STEP(weft_view_new(queue, &device, WEFT_COLUMN_MAJOR, 8, 8));
    STEP(weft_view_copy(queue, device, host));
    STEP(weft_view_wrap(&turned, device.data, WEFT_ROW_MAJOR, 8, 8));
    STEP(weft_view_copy(queue, turned, device));
    STEP(weft_view_new(queue, &moved, WEFT_ROW_MAJOR, 8, 8));
    STEP(weft_view_transfer(queue, moved, queue, device));
    STEP(weft_view_copy(queue, host, moved));
    observe(values, sizeof values);
    weft_free_all(queue, device.data, moved.data);
}

FAULT_TEST(mirrors_and_views) {
    fail_each_allocation("mirrors and views", use_mirrors_and_views, NULL);
}

static void use_heap_and_textures(const void *setting __attribute__((unused))) {
    weft_heap heap = {0};
    weft_heap_use use = {0};
    STEP(weft_heap_create(queue, 1 << 18, &heap));
    STEP(weft_heap_acquire(heap));
    if (!given_up())
        assert_non_null(weft_heap_alloc(heap, 100));
    STEP(weft_heap_release(heap));
    STEP(weft_heap_usage(heap, &use));
    observe(&use.used, sizeof use.used);
    STEP(weft_heap_reset(heap));
    weft_heap_destroy(heap);

    const float texels[N] = {[8] = 1, 2, 3};
    const weft_image image = {.format = {WEFT_CHANNEL_FLOAT, 32, 1, false}, .size = {8, 8}};
    weft_texture texture = {0}, linear = {0};
    float *x = NULL;
    STEP(weft_new(queue, &x, 8));
    STEP(weft_texture_create(queue, &image, texels, &texture));
    STEP(weft_texture_write(texture, texels));
    STEP(read_texels(queue, weft_range(8), texture, x));
    STEP(weft_texture_create_linear(queue, &image.format, x, 8, &linear));
    observe(x, 8 * sizeof *x);
    weft_texture_destroy(linear);
    weft_texture_destroy(texture);
    weft_free(queue, x);
}

FAULT_TEST(heaps_and_textures) {
    fail_each_allocation("heap and textures", use_heap_and_textures, NULL);
}

static void use_algorithms(const void *setting) {
    enum { BINS = 10 };
    const int64_t n = *(const int64_t *)setting;
    int32_t *keys = NULL, *sums = NULL, largest = 0;
    double *values = NULL, *totals = NULL;
    int64_t *counts = NULL, count = 0;
    weft_scatter *scatter = NULL;
    STEP(weft_new(queue, &keys, n));
    STEP(weft_new(queue, &sums, n));
    STEP(weft_new(queue, &values, n));
    STEP(weft_new(queue, &counts, BINS));
    STEP(weft_new_zeroed(queue, &totals, BINS));
    STEP(weft_fill_random_integers(queue, WEFT_INT32, keys, n, 0, BINS - 1, 1, 0));
    STEP(weft_fill_uniform(queue, WEFT_DOUBLE, values, n, 0, 1, 1, 1));
    STEP(weft_array_max_typed(queue, keys, n, &largest));
    STEP(weft_exclusive_scan_typed(queue, keys, sums, n));
    observe(sums, n * sizeof *sums);
    STEP(weft_select_indices(queue, WEFT_INT32, (const uint8_t *)keys, sums, n, &count));
    observe(sums, count * sizeof *sums);
    STEP(weft_histogram_typed(queue, keys, n, counts, BINS));
    observe(counts, BINS * sizeof *counts);
    STEP(weft_scatter_create(queue, WEFT_INT32, keys, NULL, n, BINS, &scatter));
    STEP(weft_scatter_add_typed(scatter, values, totals, 1));
    observe(totals, BINS * sizeof *totals);
    STEP(weft_sort_by_key_typed(queue, keys, values, n));
    STEP(weft_sort_by_key(queue, WEFT_INT32, keys, values, 12, n / 2));
    observe(values, n * sizeof *values);
    weft_scatter_destroy(scatter);
    weft_free_all(queue, keys, sums, values, totals, counts);
}

FAULT_TEST(algorithms) {
    fail_each_allocation("algorithms", use_algorithms, &(int64_t){N});
    fail_each_allocation("algorithms on several tiles", use_algorithms, &(int64_t){20000});
}

/* Without a compiler, the module's text is still put together and audited. */
static weft_status check_module(void) {
    const weft_status status = weft_check_file("examples/saxpy.c", NULL, NULL, NULL);
    return status == WEFT_INVALID_DEVICE ? WEFT_OK : status;
}

static void use_module(const void *setting __attribute__((unused))) {
    STEP(check_module());
}

FAULT_TEST(modules) {
    skip_if_slow();
    fail_each_allocation("module", use_module, NULL);
}
