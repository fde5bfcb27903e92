/* bench_multigrid MATRIX [name=value]...: Weft's side of bench/multigrid.py, on the default device.
 * It takes the settings of multigrid.h, any option of the solver, and
 *
 *     numeric=1   reports as the set-up what new values cost with reuse=pattern */
#include "multigrid.h"

typedef struct {
    weft_queue *queue;
    weft_options options;
    row_block host;
    weft_csr csr;
    double *b, *x;
    weft_matrix *matrix;
    weft_solver *solver;
} problem;

static double now(const problem *p) {
    MUST(weft_wait(p->queue));
    return weft_seconds();
}

static void place_on_device(problem *p) {
    const row_block *a = &p->host;
    p->csr = (weft_csr){a->rows, a->rows, a->all_entries, .offset_bytes = 4};
    p->csr.offsets = upload(p->queue, a->offsets, (a->rows + 1) * sizeof *a->offsets);
    p->csr.columns = upload(p->queue, a->columns, a->all_entries * sizeof *a->columns);
    p->csr.values = upload(p->queue, a->values, a->all_entries * sizeof *a->values);
    p->b = upload(p->queue, a->b, a->rows * sizeof *a->b);
    MUST(weft_new(p->queue, &p->x, a->rows));
}

static void write_values(const problem *p, int step) {
    double *values = allocate(p->csr.entries * sizeof *values);
    drift(&p->host, step, values);
    MUST(weft_copy(p->queue, p->csr.values, values, p->csr.entries * sizeof *values));
    free(values);
}

static double set_up(problem *p) {
    const double start = now(p);
    MUST(weft_matrix_borrow(p->queue, WEFT_F64, &p->csr, &p->matrix));
    MUST(weft_solver_create(p->matrix, &p->options, &p->solver));
    return now(p) - start;
}

static double change_values(const problem *p, int step) {
    write_values(p, step);
    const double start = now(p);
    MUST(weft_matrix_values_changed(p->matrix));
    return now(p) - start;
}

/* A solve that does not converge shows in its residual. */
static void solve(const problem *p, outcome *total) {
    weft_report report;
    const double start = now(p);
    const weft_status status = weft_solver_solve(p->solver, weft_vector_of(p->b, p->csr.rows),
                                                 weft_vector_of(p->x, p->csr.rows), &report);
    MUST(status != WEFT_NOT_CONVERGED && status);
    add_solve(total, now(p) - start, report.iterations, report.residual);
}

/* The solver catches up with new values inside its next solve, so the cost of that is the
 * difference between two solves of one iteration. */
static outcome time_numeric_half(const problem *p) {
    outcome before = {0}, with = {0}, without = {0};
    solve(p, &before);
    /* The first new values also prepare for more. */
    change_values(p, 2);
    solve(p, &before);
    const double check = change_values(p, 0);
    solve(p, &with);
    solve(p, &without);
    return (outcome){.setup = check + with.solve - without.solve};
}

static outcome run(problem *p, int steps, bool numeric) {
    MUST(weft_memset(p->queue, p->x, 0, p->csr.rows * sizeof *p->x));
    if (steps || numeric)
        write_values(p, numeric);
    outcome total = {.setup = set_up(p)};
    if (numeric)
        total = time_numeric_half(p);
    else
        solve(p, &total);
    for (int step = 1; step < steps; ++step) {
        total.setup += change_values(p, step);
        solve(p, &total);
    }
    weft_solver_destroy(p->solver);
    weft_matrix_destroy(p->matrix);
    return total;
}

static void set_options(weft_options *options, char **words) {
    for (; *words; ++words) {
        char *value = *words;
        const char *name = strsep(&value, "=");
        MUST(weft_options_set(options, name, value ? value : ""));
    }
}

int main(int argc, char **argv) {
    if (argc < 2)
        return fputs("usage: bench_multigrid MATRIX [name=value]...\n", stderr), 2;
    char **words = argv + 2;
    const int warm = take_setting(words, "runs", 3), steps = take_setting(words, "steps", 0);
    const bool sine = take_setting(words, "sine", 0), numeric = take_setting(words, "numeric", 0);
    problem p = {.options = {.warm_start = steps > 0, .max_iter = numeric}};
    p.options.reuse = numeric ? WEFT_REUSE_PATTERN : WEFT_REUSE_AUTO;
    p.options.precond = numeric ? WEFT_PRECOND_AMG : WEFT_PRECOND_AUTO;
    set_options(&p.options, words);
    MUST(weft_queue_create(NULL, &p.queue));
    weft_device *device = weft_queue_device(p.queue);
    p.host = read_block(argv[1], sine, 0, 1, 1);
    place_on_device(&p);
    const bool keeps_host = steps || numeric;
    if (!keeps_host)
        free_block(&p.host);
    reset_peak();
    outcome *runs = allocate((warm + 1) * sizeof *runs);
    runs[0] = run(&p, steps, numeric);
    const double peak = weft_device_describe(device)->wide ? (double)weft_memory_usage(device).peak
                                                           : peak_resident_bytes();
    for (int i = 1; i <= warm; ++i)
        runs[i] = run(&p, steps, numeric);
    print_median(&p.host, runs, warm, peak);
    if (keeps_host)
        free_block(&p.host);
    free(runs);
    return 0;
}
