#include "trials.h"

#include "allocators.h"

#include <execinfo.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum { MAX_FRAMES = 48, MAX_ALLOCATIONS = 1 << 16, STACK_SLOTS = 1 << 16 };

typedef struct {
    int failing; /* the allocation's index, or -1 in the run that lists them */
    bool for_good;
    int count;
    bool failed, given_up, wrong;
    uLong digest;
    void *frames[MAX_FRAMES]; /* of the one that failed */
    int frame_count;
} trial;

weft_queue *queue;
static trial now;
static const char *scenario_label;
static bool every, in_step, chosen[MAX_ALLOCATIONS];
static long trial_count;

bool is_thorough(void) {
    return getenv("WEFT_TEST_THOROUGH");
}

void skip_if_slow(void) {
    if (getenv("WEFT_TEST_SLOW_BUILD"))
        skip();
}

static bool has_new_stack(void) {
    static uLong seen[STACK_SLOTS];
    void *frames[MAX_FRAMES];
    const uLong hash = crc32_z(0, (Bytef *)frames, backtrace(frames, MAX_FRAMES) * sizeof *frames);
    const bool is_new = seen[hash % STACK_SLOTS] != hash;
    seen[hash % STACK_SLOTS] = hash;
    return is_new;
}

static bool fails(bool for_pool) {
    if (now.failed)
        return now.for_good && (in_step || now.given_up);
    if (!in_step || (for_pool && !every))
        return false;
    if (now.failing < 0 && now.count < MAX_ALLOCATIONS)
        chosen[now.count] = every || has_new_stack();
    now.failed = now.count++ == now.failing;
    if (now.failed)
        now.frame_count = backtrace(now.frames, MAX_FRAMES);
    return now.failed;
}

static void complain(const char *problem) {
    print_error("%s, failing allocation %d%s: %s\n", scenario_label, now.failing,
                now.for_good ? " and all later ones" : "", problem);
    backtrace_symbols_fd(now.frames, now.frame_count, STDERR_FILENO);
    now.wrong = true;
}

bool begin_step(void) {
    return in_step = !now.given_up;
}

bool end_step(weft_status status, int tries, const char *call, const char *file, int line) {
    in_step = false;
    if (!status)
        return false;
    if (status != WEFT_OUT_OF_MEMORY || !now.failed || tries) {
        print_error("%s:%d: %s gave \"%s\"\n", file, line, call, weft_message());
        complain(tries ? "the call cannot be repeated" : "the status is wrong");
    }
    if (queue)
        weft_wait(queue); /* which reports a refused launch once more */
    now.given_up = now.for_good || now.wrong;
    return !now.given_up;
}

bool given_up(void) {
    return now.given_up;
}

static void digest(const void *host, size_t bytes) {
    now.digest = crc32_z(now.digest, host, bytes);
}

void observe(const void *array, size_t bytes) {
    if (now.given_up)
        return;
    void *copy = malloc(bytes + 1);
    assert_ok(weft_copy(queue, copy, array, bytes));
    digest(copy, bytes);
    free(copy);
}

void observe_matrix(const weft_matrix *matrix) {
    weft_host_csr host = {0};
    STEP(weft_matrix_to_host(matrix, &host));
    if (!now.given_up) {
        digest(host.offsets, (host.rows + 1) * sizeof *host.offsets);
        digest(host.columns, host.offsets[host.rows] * sizeof *host.columns);
        digest(host.values, host.offsets[host.rows] * weft_scalar_size(host.scalar));
    }
    weft_host_csr_free(&host);
}

/* Gives the bytes of host memory that it leaves. */
static size_t run(void (*scenario)(const void *), const void *setting, int failing, bool for_good) {
    weft_device *device = weft_queue_device(test_queue);
    const size_t used = weft_memory_usage(device).used;
    now = (trial){.failing = failing, .for_good = for_good};
    start_tracking();
    allocation_fails = fails;
    STEP(weft_queue_create(NULL, &queue));
    if (queue)
        scenario(setting);
    weft_queue_destroy(queue);
    queue = NULL;
    allocation_fails = NULL;
    assert_ok(weft_memory_trim(test_queue));
    if (weft_memory_usage(device).used != used)
        complain("device memory leaks");
    return stop_tracking();
}

static bool passes(void (*scenario)(const void *), const void *setting, int failing, bool for_good,
                   uLong results) {
    ++trial_count;
    /* A device keeps the modules that a path is the first to use, but only a leak comes again. */
    int leaks = 0;
    while (leaks < 2 && run(scenario, setting, failing, for_good) && !now.wrong)
        ++leaks;
    if (leaks == 2)
        complain("host memory leaks");
    if (!now.given_up && now.digest != results)
        complain("the results differ");
    return !now.wrong;
}

void fail_each_allocation(const char *label, void (*scenario)(const void *), const void *setting) {
    scenario_label = label;
    /* What a first run keeps, such as modules, would shift the numbers of later allocations. */
    if (test_device()->wide)
        run(scenario, setting, MAX_ALLOCATIONS, false);
    run(scenario, setting, -1, false);
    const trial plain = now;
    assert_false(plain.wrong);
    assert_in_range(plain.count, 1, MAX_ALLOCATIONS);
    int wrong = 0;
    for (int failing = 0; failing < plain.count && wrong < 3; ++failing)
        for (int way = 0; way <= every && chosen[failing]; ++way)
            wrong += !passes(scenario, setting, failing, (failing + way) % 2, plain.digest);
    assert_int_equal(wrong, 0);
}

#define LIST(name) cmocka_unit_test(name),

/* An argument, such as "multi*", chooses among the tests. */
int main(int argc, char **argv) {
    every = is_thorough();
    omp_set_num_threads(1);
    if (!watch_suitesparse())
        print_message("skipped: the allocations within SuiteSparse\n");
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    struct CMUnitTest tests[] = {FAULT_TESTS(LIST)};
    const int failed = run_device_tests(tests, sizeof tests / sizeof *tests);
    print_message("%ld trials\n", trial_count);
    return failed;
}
