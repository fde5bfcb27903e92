/* Times preconditioners on one real matrix, and ILU(0) as plain serial loops beside them.
 *
 *     bench_preconditioners MATRIX NAME[,OPTION=VALUE...]...
 *
 * Set-up and refresh include the solver's own, which `none` shows. An application does not include
 * the two copies that weft_solver_precondition makes, but does include its norm of r. */
#include "peers/preconditioners.h"
#include "problem.h"

typedef struct {
    weft_queue *queue;
    weft_host_csr a;
    weft_matrix *matrix;
    weft_vector r, z;
    double copy_seconds;
} problem;

static void print_stage(const char *name, const char *stage, const char *who, double seconds) {
    char label[256];
    snprintf(label, sizeof label, "%s %s", name, stage);
    print_result(label, who, seconds);
}

/* Sets `seconds` to the least wall time of `runs` runs of the statement. */
#define BEST_OF(seconds, queue, runs, ...)                              \
    for (int run_ = ((seconds) = INFINITY, 0); run_ < (runs); ++run_) { \
        const double start_ = weft_seconds();                           \
        __VA_ARGS__;                                                    \
        MUST(weft_wait(queue));                                         \
        (seconds) = fmin(seconds, weft_seconds() - start_);             \
    }

static void compare_with_plain_loops(const problem *p) {
    const int64_t n = p->a.rows, entries = p->a.offsets[n];
    const plain_factors f = {(int32_t)n, allocate((n + 1) * sizeof(int32_t)), p->a.columns,
                             allocate(n * sizeof(int32_t)), allocate(entries * sizeof(double))};
    int32_t *places = memset(allocate(n * sizeof *places), 0, n * sizeof *places);
    double *r = allocate(3 * n * sizeof *r), *z = r + n, *wefts = z + n, seconds;
    for (int64_t i = 0; i <= n; ++i)
        f.offsets[i] = (int32_t)p->a.offsets[i];
    MUST(weft_copy(p->queue, r, p->r.values, n * sizeof *r));
    MUST(weft_copy(p->queue, wefts, p->z.values, n * sizeof *r));
    BEST_OF(seconds, p->queue, 2, memcpy(f.values, p->a.values, entries * sizeof(double)),
            plain_ilu(f, places));
    print_stage("ilu", "refresh", "serial", seconds);
    BEST_OF(seconds, p->queue, 10, plain_solve(f, r, z));
    print_stage("ilu", "apply", "serial", seconds);
    double error = 0, size = 0;
    for (int64_t i = 0; i < n; ++i)
        error += fabs(z[i] - wefts[i]), size += fabs(z[i]);
    MUST(error <= 1e-10 * size ? WEFT_OK : weft_fail(WEFT_INVALID_VALUE, "the two ILU(0) differ"));
    free(f.offsets), free(f.diagonal), free(f.values), free(places), free(r);
}

static weft_options parse(const char *name) {
    weft_options options = {0};
    char key[64], value[64];
    int used = 0;
    MUST(weft_options_set(&options, "precond",
                          sscanf(name, "%63[^,]%n", value, &used) == 1 ? value : ""));
    for (name += used; sscanf(name, ",%63[^=]=%63[^,]%n", key, value, &used) == 2; name += used)
        MUST(weft_options_set(&options, key, value));
    return options;
}

static void measure(const problem *p, const char *name) {
    const weft_options options = parse(name);
    weft_solver *solver = NULL;
    double seconds, apply;
    BEST_OF(seconds, p->queue, 2, weft_solver_destroy(solver);
            MUST(weft_solver_create(p->matrix, &options, &solver)));
    print_stage(name, "set-up", "weft", seconds);
    BEST_OF(apply, p->queue, 10, MUST(weft_solver_precondition(solver, p->r, p->z)));
    print_stage(name, "apply", "weft", apply - p->copy_seconds);
    MUST(weft_matrix_values_changed(p->matrix));
    BEST_OF(seconds, p->queue, 1, MUST(weft_solver_precondition(solver, p->r, p->z)));
    print_stage(name, "refresh", "weft", seconds - apply);
    if (!strcmp(name, "ilu"))
        compare_with_plain_loops(p);

    weft_report report;
    char text[512];
    BEST_OF(seconds, p->queue, 1, MUST(weft_solver_solve(solver, p->r, p->z, &report)));
    print_stage(name, "solve", "weft", seconds);
    MUST(weft_solver_describe(solver, text, sizeof text));
    fprintf(stderr, "%s: %" PRId64 " iterations; %s\n", name, report.iterations, text);
    weft_solver_destroy(solver);
}

int main(int argc, char **argv) {
    MUST(argc > 2 ? WEFT_OK
                  : weft_fail(WEFT_INVALID_VALUE, "give a matrix and some preconditioners"));
    problem p;
    read_matrix(argv[1], &p.a);
    MUST(weft_host_csr_cast(&p.a, WEFT_F64));
    MUST(weft_queue_create(NULL, &p.queue));
    MUST(weft_matrix_from_host(p.queue, &p.a, &p.matrix));
    MUST(weft_vector_create(p.queue, WEFT_F64, p.a.rows, 1, &p.r));
    MUST(weft_vector_create(p.queue, WEFT_F64, p.a.rows, 1, &p.z));
    MUST(weft_vector_fill(p.queue, weft_complex(1, 0), p.r));
    BEST_OF(p.copy_seconds, p.queue, 10, MUST(weft_vector_copy(p.queue, p.z, p.r));
            MUST(weft_vector_copy(p.queue, p.r, p.z)));
    for (int i = 2; i < argc; ++i)
        measure(&p, argv[i]);
    weft_vector_destroy(p.queue, &p.r);
    weft_vector_destroy(p.queue, &p.z);
    weft_matrix_destroy(p.matrix);
    weft_queue_destroy(p.queue);
    weft_host_csr_free(&p.a);
    return 0;
}
