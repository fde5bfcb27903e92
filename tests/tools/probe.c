/* Prints what the environment's settings change, as lines of a name and a value. */
#include <weft/weft.h>
WEFT_MODULE(probe)

WEFT_KERNEL(start, (double *, x), (int *, turns), (int *, clock)) {
    WEFT_FOR(i) {
        x[i] = 1 / (double)(i + 3);
        turns[i] = weft_atomic_add(clock, 1);
    }
}

WEFT_KERNEL(add_up, (const double *, x), WEFT_SUM(double, total)) {
    WEFT_FOR(j, i)
        weft_reduce_sum(total, x[weft_linear_id()]);
}

/* Each is 0 if the product is rounded before the subtraction. */
WEFT_KERNEL(residues, (const double *, x), WEFT_MAX(double, largest)) {
    WEFT_FOR(i)
        weft_reduce_max(largest, fabs(x[i] * (double)(i + 3) - 1));
}

typedef struct {
    double *values;
} holder;

WEFT_KERNEL(lopsided, (int *, direct), (holder, indirect), (int, mode)) {
    WEFT_FOR(i) {
        direct[i] = mode == 1 && i >= 5 ? WEFT_HOST : 7;
        indirect.values[i] = mode == 2 && i >= 3 ? WEFT_HOST : 7;
        weft_assert(mode != 3, "mode {}", mode);
    }
}
WEFT_END_MODULE

#include <stdlib.h>

enum { ROWS = 499, COLUMNS = 601, N = ROWS * COLUMNS };

static weft_status report(weft_queue *queue, double *x, int *turns, int mode) {
    static int order[N];
    double fresh, total, largest;
    WEFT_TRY(weft_copy(queue, &fresh, x, sizeof fresh));
    WEFT_TRY(weft_memset(queue, turns + N, 0, sizeof *turns));
    WEFT_TRY(start(queue, weft_range(N), x, turns, turns + N));
    WEFT_TRY(add_up(queue, weft_range2(ROWS, COLUMNS), x, &total));
    WEFT_TRY(residues(queue, weft_range(N), x, &largest));
    WEFT_TRY(weft_copy(queue, order, turns, sizeof order));
    int in_order = 0;
    for (int i = 0; i < N; ++i)
        in_order += order[i] == i;
    const weft_device_info *info = weft_device_describe(weft_queue_device(queue));
    printf("device %s\nvector_bytes %d\nfresh %f\ntotal %a\nresidue %a\nin_order %d\n", info->id,
           info->vector_bytes, fresh, total, largest, in_order == N);
    printf("launch %s\n",
           weft_status_name(lopsided(queue, weft_range(9), turns, (holder){x}, mode)));
    return weft_wait(queue);
}

int main(int argc, char **argv) {
    weft_queue *queue;
    double *x = NULL;
    int *turns = NULL;
    const bool failed = weft_queue_create(NULL, &queue) || weft_new(queue, &x, N) ||
                        weft_new(queue, &turns, N + 1) ||
                        report(queue, x, turns, argc > 1 ? atoi(argv[1]) : 0);
    if (failed)
        fprintf(stderr, "probe: %s\n", weft_message());
    weft_free(queue, x);
    weft_free(queue, turns);
    weft_queue_destroy(queue);
    return failed;
}
