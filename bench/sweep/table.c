/* Timing the sweep's cases, and the table of their results. */
#include "sweep.h"

#include <fnmatch.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MAX_RESULTS = 1 << 16, SAMPLES = 3, LONGEST_BATCH = 200 };
static const double BATCH_SECONDS = 3e-4, ENOUGH_SECONDS = 0.03;

typedef struct {
    char label[96]; /* input/type/case */
    int64_t size;
    double seconds, floor; /* 0 for a case that did not finish */
    double growth;         /* of the time from the last size, over that of the size; or 0 */
    char note[96];
} result;

typedef struct {
    double bytes_per_second, launch_seconds;
    int count, faults;
    bool running;
    result results[MAX_RESULTS];
} shared_table;

static shared_table *table;
static sweep_limits limits;
static clockid_t clock_id = CLOCK_MONOTONIC;

static struct {
    weft_queue *queue;
    const result *smaller;
    int batch, left, samples;
    double start, spent;
    weft_status status;
} trial;

static double now(void) {
    struct timespec time;
    clock_gettime(clock_id, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

void *shared_zeros(size_t bytes) {
    void *zeros = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MUST(zeros != MAP_FAILED ? WEFT_OK : weft_fail(WEFT_OUT_OF_MEMORY, "out of shared memory"));
    return zeros;
}

void open_table(sweep_limits given) {
    limits = given;
    table = shared_zeros(sizeof *table);
}

static double least_seconds(weft_queue *queue, weft_vector x, int batch) {
    double least = INFINITY;
    for (int sample = 0; sample < 5; ++sample) {
        const double start = now();
        for (int run = 0; run < batch; ++run)
            MUST(weft_vector_cast(queue, weft_vector_column(x, 1), weft_vector_column(x, 0)));
        MUST(weft_wait(queue));
        least = fmin(least, (now() - start) / batch);
    }
    return least;
}

/* One thread is timed by the CPU's time, which other programs disturb less. */
void calibrate(weft_queue *queue) {
    const weft_device_info *device = weft_device_describe(weft_queue_device(queue));
    if (!device->wide && device->compute_units == 1)
        clock_id = CLOCK_PROCESS_CPUTIME_ID;
    if (table->bytes_per_second > 0)
        return;
    weft_vector x;
    MUST(weft_vector_create(queue, WEFT_F64, 1 << 24, 2, &x));
    table->bytes_per_second = 16.0 * x.rows / least_seconds(queue, x, 2);
    table->launch_seconds = least_seconds(queue, weft_vector_wrap(WEFT_F64, x.values, 1, 2), 200);
    weft_vector_destroy(queue, &x);
    printf("%s: copies at %.1f GB/s, and a launch takes %.2f us\n%-52s %9s %10s %10s %8s %6s\n",
           device->name, table->bytes_per_second / 1e9, table->launch_seconds * 1e6, "case", "size",
           "us", "floor, us", "ratio", "growth");
}

static double ratio(const result *r) {
    return r->floor > 0 ? r->seconds / r->floor : 0;
}

static void print_row(const result *r) {
    printf("%-52s %9" PRId64 " %10.1f %10.1f %8.1f %6.2f %s\n", r->label, r->size, r->seconds * 1e6,
           r->floor * 1e6, ratio(r), r->growth, r->note);
}

/* The last pattern that fits decides. */
static bool matches(const char *label) {
    char pattern[WORD];
    bool wanted = false;
    for (const char *rest = limits.patterns; next_word(&rest, pattern);)
        if (!fnmatch(pattern + (*pattern == '!'), label, 0))
            wanted = *pattern != '!';
    return wanted;
}

/* Sizes ascend. A case ends at the one where it fails, or would take longer than the cap. */
static bool plan_case(const subject *s, const char *name, result *next, const result **smaller) {
    *next = (result){.size = s->size};
    snprintf(next->label, sizeof next->label, "%s/%s/%s", s->input, s->type_name, name);
    if (!matches(next->label))
        return false;
    const result *last = NULL;
    for (int i = table->count - 1; i >= 0 && !last; --i)
        if (!strcmp(table->results[i].label, next->label))
            last = &table->results[i];
    *smaller = last;
    if (!last)
        return true;
    /* A small case's time may be all overhead, so it says little of one that is far larger. */
    const double expected = last->seconds * fmin(10, (double)s->size / last->size);
    return last->size < s->size && last->floor > 0 && expected <= limits.cap;
}

bool case_wanted(const subject *s, const char *name) {
    result next;
    const result *smaller;
    return plan_case(s, name, &next, &smaller);
}

bool begin_case(const subject *s, const char *name) {
    MUST(table->count < MAX_RESULTS ? WEFT_OK : weft_fail(WEFT_INVALID_VALUE, "too many cases"));
    if (!plan_case(s, name, &table->results[table->count], &trial.smaller))
        return false;
    MUST(weft_wait(s->queue));
    table->running = true;
    alarm((unsigned)ceil(10 * limits.cap));
    trial.queue = s->queue;
    trial.batch = trial.left = 1;
    trial.samples = 0;
    trial.spent = 0;
    trial.start = now();
    return true;
}

/* The time is the least of a few batches.
 * The first run may compile, so it is never the only one. */
bool run_again(weft_status status) {
    if (!status && --trial.left)
        return true;
    trial.status = status ? status : weft_wait(trial.queue);
    const double seconds = now() - trial.start, each = seconds / trial.batch;
    result *r = &table->results[table->count];
    r->seconds = trial.samples ? fmin(r->seconds, each) : each;
    trial.spent += trial.samples ? seconds : 0;
    if (trial.status || ++trial.samples > SAMPLES || trial.spent > ENOUGH_SECONDS)
        return false;
    trial.batch = trial.left = (int)fmin(LONGEST_BATCH, ceil(BATCH_SECONDS / r->seconds));
    trial.start = now();
    return true;
}

static void close_case(const char *note) {
    alarm(0);
    result *r = &table->results[table->count++];
    snprintf(r->note, sizeof r->note, "%s", note);
    table->running = false;
    print_row(r);
}

bool case_ran(void) {
    if (trial.status)
        close_case(weft_message());
    return !trial.status;
}

void end_case(double bytes, bool right) {
    result *r = &table->results[table->count];
    r->floor = fmax(bytes / table->bytes_per_second, table->launch_seconds);
    if (trial.smaller)
        r->growth = r->seconds / trial.smaller->seconds * trial.smaller->size / r->size;
    table->faults += !right;
    close_case(right ? "" : "WRONG");
}

bool abandon_case(const char *why) {
    if (!table->running)
        return false;
    close_case(why);
    return true;
}

static int worse_first(const void *a, const void *b) {
    const double ratios[] = {ratio(b), ratio(a)};
    return ascending(ratios, ratios + 1);
}

static bool is_largest_finished(int index) {
    const result *r = &table->results[index];
    for (int i = index + 1; i < table->count; ++i)
        if (table->results[i].floor > 0 && !strcmp(table->results[i].label, r->label))
            return false;
    return r->floor > 0;
}

int print_worst(int count) {
    int kept = 0;
    for (int i = 0; i < table->count; ++i)
        if (is_largest_finished(i))
            table->results[kept++] = table->results[i];
    qsort(table->results, kept, sizeof *table->results, worse_first);
    if (count)
        printf("\nThe worst, each at its largest size:\n");
    for (int i = 0; i < count && i < kept; ++i)
        print_row(&table->results[i]);
    return table->faults;
}
