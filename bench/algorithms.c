/* bench_algorithms [N...] times scan, sort, select and histogram on arrays of each length. Every
 * answer is checked against plain OpenMP, which is timed too if the device is the CPU. */
#include "peers/algorithms.h"
#include "timing.h"

#include <weft/algorithms.h>

enum { BINS = 256 };

static weft_queue *queue;
static bool on_cpu;
static int64_t n;
static int batch;
static void *in, *out, *host_in, *host_out, *host_spare; /* each of n doubles */

static void report(const char *work, const char *who, double seconds) {
    char name[64];
    snprintf(name, sizeof name, "%s %" PRId64, work, n);
    print_result(name, who, seconds);
}

/* Time a statement, and report it without the `setup` seconds that restore its input. */
#define WEFT_SIDE(work, setup, ...)               \
    do {                                          \
        double seconds;                           \
        TIME(seconds, queue, batch, __VA_ARGS__); \
        report(work, "weft", seconds - (setup));  \
    } while (0)
#define PEER_SIDE(work, setup, ...)                    \
    do {                                               \
        __VA_ARGS__;                                   \
        if (on_cpu) {                                  \
            double seconds;                            \
            TIME(seconds, queue, batch, __VA_ARGS__);  \
            report(work, "openmp", seconds - (setup)); \
        }                                              \
    } while (0)

static void check(const char *work, size_t bytes) {
    MUST(weft_copy(queue, host_spare, out, bytes));
    if (memcmp(host_spare, host_out, bytes) != 0)
        MUST(weft_fail(WEFT_INVALID_VALUE, "%s gave a wrong answer", work));
}

static void time_scan(void) {
    MUST(weft_fill_uniform(queue, WEFT_DOUBLE, in, n, 0, 1, 1, 0));
    MUST(weft_copy(queue, host_in, in, 8 * n));
    for (double *x = host_in; x < (double *)host_in + n; ++x)
        *x = floor(*x * 1000); /* so that sums are exact */
    MUST(weft_copy(queue, in, host_in, 8 * n));
    WEFT_SIDE("scan", 0, MUST(weft_exclusive_scan(queue, WEFT_DOUBLE, in, out, n)));
    PEER_SIDE("scan", 0, peer_scan(host_in, host_out, n));
    check("scan", 8 * n);
}

static void time_sort(void) {
    MUST(weft_fill_random_bits(queue, WEFT_UINT32, in, n, 2, 0));
    MUST(weft_copy(queue, host_in, in, 4 * n));
    double copy, host_copy = 0;
    TIME(copy, queue, batch, MUST(weft_copy(queue, out, in, 4 * n)));
    WEFT_SIDE("sort", copy, MUST(weft_copy(queue, out, in, 4 * n));
              MUST(weft_sort(queue, WEFT_UINT32, out, n)));
    if (on_cpu)
        TIME(host_copy, queue, batch, memcpy(host_out, host_in, 4 * n));
    PEER_SIDE("sort", host_copy, memcpy(host_out, host_in, 4 * n);
              peer_sort(host_out, host_spare, n));
    check("sort", 4 * n);
}

/* A random half of the doubles. */
static void time_select(void) {
    uint8_t *flags, *host_flags = host_spare;
    for (int64_t i = 0; i < n; ++i)
        host_flags[i] = ((const uint32_t *)host_in)[i] & 1;
    MUST(weft_new(queue, &flags, n));
    MUST(weft_copy(queue, flags, host_flags, n));
    MUST(weft_copy(queue, host_in, in, 8 * n));
    int64_t count = 0, peer_count = 0;
    WEFT_SIDE("select", 0, MUST(weft_select(queue, in, flags, out, 8, n, &count)));
    PEER_SIDE("select", 0, peer_count = peer_select(host_in, host_flags, host_out, n));
    if (count != peer_count)
        MUST(weft_fail(WEFT_INVALID_VALUE, "select gave a wrong count"));
    check("select", 8 * count);
    MUST(weft_free(queue, flags));
}

static void time_histogram(void) {
    MUST(weft_fill_random_integers(queue, WEFT_UINT32, in, n, 0, BINS - 1, 3, 0));
    MUST(weft_copy(queue, host_in, in, 4 * n));
    WEFT_SIDE("histogram", 0, MUST(weft_histogram(queue, WEFT_UINT32, in, n, out, BINS)));
    PEER_SIDE("histogram", 0, peer_histogram(host_in, n, host_out, BINS));
    check("histogram", 8 * BINS);
}

static void time_all(int64_t count) {
    if (count < BINS)
        MUST(weft_fail(WEFT_INVALID_VALUE, "a length must be at least %d", BINS));
    n = count;
    batch = n < 1 << 20 ? (int)((1 << 20) / n) : on_cpu ? 1 : 4;
    host_in = malloc(8 * n), host_out = malloc(8 * n), host_spare = malloc(8 * n);
    if (!host_in || !host_out || !host_spare)
        MUST(weft_fail(WEFT_OUT_OF_MEMORY, "out of host memory"));
    MUST(weft_alloc(queue, WEFT_MEMORY_DEVICE, n, 8, &in));
    MUST(weft_alloc(queue, WEFT_MEMORY_DEVICE, n, 8, &out));
    time_scan();
    time_sort();
    time_select();
    time_histogram();
    MUST(weft_free(queue, in));
    MUST(weft_free(queue, out));
    free(host_in), free(host_out), free(host_spare);
}

int main(int argc, char **argv) {
    MUST(weft_queue_create(NULL, &queue));
    on_cpu = !weft_device_describe(weft_queue_device(queue))->wide;
    for (int i = 1; i < argc; ++i)
        time_all(strtoll(argv[i], NULL, 0));
    if (argc == 1) {
        time_all(1000);
        time_all(on_cpu ? 1 << 24 : 1 << 27);
    }
    weft_queue_destroy(queue);
    return 0;
}
