/* Each item of a 4 x 9 x 16 range stores an 8-lane progression, from 8 times its linear id, into
 * shared memory. The host waits on an event and should find 0, 1, 2, ... 4607.
 *     cc -O2 grid_ids.c $(pkg-config --cflags --libs weft) && ./a.out */
#include <weft/kernel/simd.h>
#include <weft/weft.h>
WEFT_MODULE(grid_ids)

enum { LANES = 8 };

WEFT_KERNEL(number, (int32_t *, ids)) {
    WEFT_FOR(k, j, i) {
        const int64_t first = LANES * weft_linear_id();
        weft_simd_store(ids + first, weft_simd_progression(weft_i32x8, first, 1));
    }
}
WEFT_END_MODULE

static int fail(void) {
    fprintf(stderr, "grid_ids: %s\n", weft_message());
    return 1;
}

int main(void) {
    enum { NK = 4, NJ = 9, NI = 16, COUNT = NK * NJ * NI * LANES };
    weft_queue *queue;
    weft_event *done;
    int32_t *ids;
    if (weft_queue_create(NULL, &queue) || weft_new_shared(queue, &ids, COUNT))
        return fail();
    memset(ids, -1, COUNT * sizeof *ids);
    if (number(queue, weft_range3(NK, NJ, NI), ids) || weft_event_record(queue, &done) ||
        weft_event_wait(done))
        return fail();

    int wrong = 0;
    for (int id = 0; id < COUNT; ++id)
        wrong += ids[id] != id;
    printf("%s: ids from %d to %d, %d wrong\n",
           weft_device_describe(weft_queue_device(queue))->name, ids[0], ids[COUNT - 1], wrong);
    weft_event_destroy(done);
    weft_free(queue, ids);
    weft_queue_destroy(queue);
    return wrong != 0;
}
