/* y = a x + y, then the sum of y, on the default device. WEFT_DEVICE=cpu or cuda picks another.
 *     cc -O2 saxpy.c $(pkg-config --cflags --libs weft) && ./a.out */
#include <weft/weft.h>
WEFT_MODULE(saxpy)

WEFT_KERNEL(start, (float *, x), (float *, y)) {
    WEFT_FOR(i)
        x[i] = (float)i, y[i] = 1;
}

WEFT_KERNEL(saxpy, (float, a), (const float *, x), (float *, y), WEFT_SUM(double, total)) {
    WEFT_FOR(i) {
        y[i] += a * x[i];
        weft_reduce_sum(total, y[i]);
    }
}
WEFT_END_MODULE

int main(void) {
    const int64_t n = 1000000;
    weft_queue *queue;
    float *x, *y;
    double total;
    if (weft_queue_create(NULL, &queue) || weft_new(queue, &x, n) || weft_new(queue, &y, n) ||
        start(queue, weft_range(n), x, y) || saxpy(queue, weft_range(n), 2, x, y, &total))
        return fprintf(stderr, "saxpy: %s\n", weft_message()), 1;
    printf("%s: sum = %.0f\n", weft_device_describe(weft_queue_device(queue))->name, total);
    weft_free(queue, x);
    weft_free(queue, y);
    weft_queue_destroy(queue);
    return total != (double)(n * n); /* the sum of the first n odd numbers */
}
