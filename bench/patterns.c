/* bench_patterns [LOG2_ITEMS]: loops as a user would write them, on the default device. On the CPU
 * each is followed by the same loop in plain OpenMP. */
#include <weft/kernel.h>
WEFT_MODULE(patterns)

WEFT_KERNEL(ramp, (double *, x)) {
    WEFT_FOR(i)
        x[i] = (double)(i % 7);
}

WEFT_KERNEL(triad, (double *, a), (const double *, b), (const double *, c)) {
    WEFT_FOR(i)
        a[i] = b[i] + 3 * c[i];
}

WEFT_KERNEL(sum, (const double *, x), WEFT_SUM(double, total)) {
    WEFT_FOR(i)
        weft_reduce_sum(total, x[i]);
}

WEFT_KERNEL(sum3, (int64_t, n), (const double *, x), WEFT_SUM(double, total)) {
    WEFT_FOR(k, j, i)
        weft_reduce_sum(total, x[(k * n + j) * n + i]);
}

WEFT_KERNEL(stencil, (int64_t, n), (const double *, u), (double *, v)) {
    WEFT_FOR(k, j, i) {
        const int64_t c = (k * n + j) * n + i;
        v[c] = u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - n * n] + u[c + n * n] - 6 * u[c];
    }
}
WEFT_END_MODULE

#include "peers/patterns.h"
#include "timing.h"

enum { SMALL = 1000, REPLAYED = 1000 };

static weft_queue *queue;
static double *a, *b, *c;

/* Times Weft's statement, then OpenMP's if the arrays are the host's. `check` follows each. */
#define COMPARE(name, batch, check, ours, theirs)                    \
    do {                                                             \
        double taken;                                                \
        TIME(taken, queue, batch, MUST(ours));                       \
        expect(name, check);                                         \
        print_result(name, "weft", taken);                           \
        if (!weft_device_describe(weft_queue_device(queue))->wide) { \
            TIME(taken, queue, batch, theirs);                       \
            expect(name, check);                                     \
            print_result(name, "openmp", taken);                     \
        }                                                            \
    } while (0)

static void expect(const char *name, bool right) {
    MUST(right ? WEFT_OK : weft_fail(WEFT_KERNEL_ERROR, "%s gave a wrong answer", name));
}

static double ramp_sum(int64_t n) {
    const int64_t whole = n / 7, rest = n % 7, total = whole * 21 + rest * (rest - 1) / 2;
    return (double)total;
}

/* Sums `a`, and clears it for the next contestant. */
static double take_sum(int64_t n) {
    double total;
    MUST(sum(queue, weft_range(n), a, &total) || weft_memset(queue, a, 0, n * sizeof *a));
    return total;
}

static bool stencil_is_right(int64_t n) {
    const int64_t at = (n / 2 * n + n / 3) * n + n / 5, steps[] = {-1, 1, -n, n, -n * n, n * n};
    int64_t expected = -6 * (at % 7);
    for (int s = 0; s < 6; ++s)
        expected += (at + steps[s]) % 7;
    double found;
    MUST(weft_copy(queue, &found, a + at, sizeof found));
    take_sum(n * n * n);
    return found == (double)expected;
}

static void time_large(int64_t items) {
    const int64_t n = (int64_t)(cbrt((double)items) + 1e-6);
    const int batch = (int)weft_max(weft_min((1 << 28) / items, 1000), 1);
    const weft_domain inside = weft_span3(1, n - 1, 1, n - 1, 1, n - 1);
    double total = 0;
    COMPARE("triad", batch, take_sum(items) == 4 * ramp_sum(items),
            triad(queue, weft_range(items), a, b, c), openmp_triad(items, a, b, c));
    COMPARE("sum", batch, total == ramp_sum(items), sum(queue, weft_range(items), b, &total),
            total = openmp_sum(items, b));
    COMPARE("3D sum", batch, total == ramp_sum(n * n * n),
            sum3(queue, weft_range3(n, n, n), n, b, &total), total = openmp_sum3(n, b));
    COMPARE("3D stencil", batch, stencil_is_right(n), stencil(queue, inside, n, b, a),
            openmp_stencil(n, b, a));
}

static void time_small(void) {
    double total = 0, seconds;
    COMPARE("small launch", 2000, take_sum(SMALL) == 4 * ramp_sum(SMALL),
            triad(queue, weft_range(SMALL), a, b, c), openmp_triad(SMALL, a, b, c));
    COMPARE("small sum", 2000, total == ramp_sum(SMALL), sum(queue, weft_range(SMALL), b, &total),
            total = openmp_sum(SMALL, b));
    weft_graph *graph;
    MUST(weft_graph_begin(queue));
    for (int i = 0; i < REPLAYED; ++i)
        MUST(triad(queue, weft_range(SMALL), a, b, c));
    MUST(weft_graph_end(queue, &graph));
    TIME(seconds, queue, 4, MUST(weft_graph_launch(graph)));
    expect("replayed launch", take_sum(SMALL) == 4 * ramp_sum(SMALL));
    print_result("replayed launch", "weft", seconds / REPLAYED);
    weft_graph_destroy(graph);
}

int main(int argc, char **argv) {
    const long bits = argc > 1 ? strtol(argv[1], NULL, 10) : 27;
    const int64_t items = (int64_t)1 << weft_min(weft_max(bits, 10), 40);
    MUST(weft_queue_create(NULL, &queue));
    MUST(weft_new(queue, &a, items) || weft_new(queue, &b, items) || weft_new(queue, &c, items));
    MUST(ramp(queue, weft_range(items), b) || ramp(queue, weft_range(items), c));
    time_large(items);
    time_small();
    return 0;
}
