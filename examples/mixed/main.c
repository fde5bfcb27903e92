/* One array, worked on in turn by the program's OpenMP loops, its CUDA code and Weft's kernels.
 * Weft adopts the program's stream and takes its cudaMalloc pointer as it is.
 *     cc -O2 -fopenmp -c main.c $(pkg-config --cflags weft) && nvcc -c own.cu
 *     c++ -fopenmp main.o own.o $(pkg-config --libs weft) -L/usr/local/cuda/lib64 -lcudart */
#include <weft/weft.h>
WEFT_MODULE(mixed)

WEFT_KERNEL(add_index, (double *, x)) {
    WEFT_FOR(i)
        x[i] += (double)i;
}

WEFT_KERNEL(add_up, (const double *, x), WEFT_SUM(double, total)) {
    WEFT_FOR(i)
        weft_reduce_sum(total, x[i]);
}
WEFT_END_MODULE

#include "own.h"

enum { N = 1 << 20 };
static double x[N];

/* The stream keeps the two kinds of kernel in order, with no wait between them. */
static weft_status run_on_gpu(weft_queue *queue, own_state own, double *total) {
    WEFT_TRY(weft_copy(queue, own.array, x, sizeof x));
    WEFT_TRY(add_index(queue, weft_range(N), own.array));
    own_triple(own, N);
    WEFT_TRY(add_index(queue, weft_range(N), own.array));
    WEFT_TRY(add_up(queue, weft_range(N), own.array, total));
    return weft_copy(queue, x, own.array, sizeof x);
}

int main(void) {
#pragma omp parallel for
    for (int i = 0; i < N; ++i)
        x[i] = i % 10;

    own_state own;
    const char *error = own_open(&own, N);
    if (error)
        return fprintf(stderr, "mixed: %s\n", error), 1;
    weft_queue *queue;
    double total, expected = 0;
    if (weft_queue_adopt("cuda:0", own.stream, &queue) || run_on_gpu(queue, own, &total))
        return fprintf(stderr, "mixed: %s\n", weft_message()), 1;
    weft_queue_destroy(queue);
    own_close(own);

    int wrong = 0;
#pragma omp parallel for reduction(+ : wrong, expected)
    for (int i = 0; i < N; ++i) {
        const double value = 3 * (i % 10 + i) + i;
        wrong += x[i] != value;
        expected += value;
    }
    printf("%d wrong, sum = %.0f\n", wrong, total);
    return wrong || total != expected;
}
