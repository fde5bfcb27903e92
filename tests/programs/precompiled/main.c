/* Launches one kernel on a GPU. Its argument, if any, names the modules to expect. */
#include <weft/weft.h>
WEFT_MODULE(own)

WEFT_KERNEL(count_up, (double *, x)) {
    WEFT_FOR(i)
        x[i] = (double)i;
}
WEFT_END_MODULE

static weft_status run(weft_queue *queue, const char *expected) {
    double *x;
    weft_announce_compiling();
    weft_expect_modules(queue, expected);
    WEFT_TRY(weft_new(queue, &x, 8));
    return count_up(queue, weft_range(8), x);
}

int main(int argc, char **argv) {
    weft_queue *queue;
    if (weft_queue_create(NULL, &queue) || run(queue, argc > 1 ? argv[1] : NULL)) {
        fprintf(stderr, "%s\n", weft_message());
        return 1;
    }
    puts(weft_device_describe(weft_queue_device(queue))->id);
    return 0;
}
