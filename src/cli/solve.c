/* weft solve */
#include "cli.h"

#include <stdlib.h>

enum { MAX_SOLVER_OPTIONS = 16 };

typedef struct {
    const char *source, *rhs, *guess, *output, *device, *json;
    int64_t repeat;
    weft_options options;
} request;

typedef struct {
    double setup_seconds, solve_seconds;
} timing;

typedef struct {
    weft_host_csr a;
    weft_host_dense b, x;
    weft_queue *queue;
    weft_csr csr;
    weft_vector device_b, device_x;
    weft_report *reports;
    timing *timings;
    const char *format;
    double read_seconds, upload_seconds;
    char verdict[512]; /* the message, if it did not converge */
} job;

static weft_status parse_request(int argc, char **argv, request *wanted) {
    const char *repeat = NULL, *values[MAX_SOLVER_OPTIONS] = {0};
    cli_option options[MAX_SOLVER_OPTIONS + 7] = {
        {"rhs", 0, "FILE", "b, with any number of columns (all ones)", &wanted->rhs},
        {"guess", 0, "FILE", "the x to start from (zero)", &wanted->guess},
        {"output", 'o', "FILE", "where to write x", &wanted->output},
        {"device", 0, "NAME", "auto, cpu, cuda[:N] or opencl[:N] ($WEFT_DEVICE, or auto)",
         &wanted->device},
        {"repeat", 0, "N", "set up and solve N times, and report the median run", &repeat},
        {"json", 0, NULL, "print one JSON object", &wanted->json},
    };
    for (int i = 0; weft_option_name(i); ++i)
        options[6 + i] =
            (cli_option){weft_option_name(i), 0, "VALUE", weft_option_help(i), &values[i]};
    WEFT_TRY(parse_arguments(argc, argv, "solve FILE|gallery:NAME:SIZE [options]", options,
                             &wanted->source, 1));
    wanted->options.warm_start = wanted->guess != NULL;
    for (int i = 0; weft_option_name(i); ++i)
        if (values[i])
            WEFT_TRY(weft_options_set(&wanted->options, weft_option_name(i), values[i]));
    return parse_count("--repeat", repeat, 1, &wanted->repeat);
}

/* Reads a right-hand side or a guess, or makes one that is all `otherwise`. `cols` 0 takes any. */
static weft_status load_dense(const char *path, int64_t rows, int64_t cols, double otherwise,
                              weft_host_dense *dense) {
    if (!path) {
        *dense = (weft_host_dense){rows, cols ? cols : 1, WEFT_F64, NULL};
        double *values = dense->values = malloc((rows * dense->cols + 1) * sizeof *values);
        for (int64_t i = 0; values && i < rows * dense->cols; ++i)
            values[i] = otherwise;
        return values ? WEFT_OK : weft_fail(WEFT_OUT_OF_MEMORY, "out of host memory");
    }
    WEFT_TRY(weft_read_dense(path, dense));
    if (dense->rows == 1 && dense->cols == rows) /* one row can only mean a vector */
        *dense = (weft_host_dense){rows, 1, dense->scalar, dense->values};
    if (dense->rows == rows && dense->cols > 0 && (!cols || dense->cols == cols))
        return WEFT_OK;
    return weft_fail(WEFT_BAD_FILE,
                     "%s: it is %" PRId64 " x %" PRId64 ", but the system needs %" PRId64
                     " x %" PRId64,
                     path, dense->rows, dense->cols, rows, cols ? cols : weft_max(dense->cols, 1));
}

static weft_status read_system(const request *wanted, job *work) {
    const double start = weft_seconds();
    WEFT_TRY(load_matrix(wanted->source, &work->a));
    if (work->a.rows != work->a.cols)
        return weft_fail(WEFT_BAD_FILE, "%s: the matrix is %" PRId64 " x %" PRId64 ", not square",
                         wanted->source, work->a.rows, work->a.cols);
    WEFT_TRY(load_dense(wanted->rhs, work->a.rows, 0, 1, &work->b));
    WEFT_TRY(load_dense(wanted->guess, work->a.rows, work->b.cols, 0, &work->x));
    if (work->a.scalar == WEFT_C128 || work->b.scalar == WEFT_C128 || work->x.scalar == WEFT_C128) {
        WEFT_TRY(weft_host_csr_cast(&work->a, WEFT_C128));
        WEFT_TRY(weft_host_dense_cast(&work->b, WEFT_C128));
        WEFT_TRY(weft_host_dense_cast(&work->x, WEFT_C128));
    }
    work->read_seconds = weft_seconds() - start;
    return WEFT_OK;
}

static weft_vector as_vector(const weft_host_dense *dense) {
    return weft_vector_wrap(dense->scalar, dense->values, dense->rows, dense->cols);
}

static weft_status upload_system(job *work) {
    const double start = weft_seconds();
    const weft_host_dense *b = &work->b;
    WEFT_TRY(upload_csr(work->queue, &work->a, &work->csr));
    WEFT_TRY(weft_vector_create(work->queue, b->scalar, b->rows, b->cols, &work->device_b));
    WEFT_TRY(weft_vector_create(work->queue, b->scalar, b->rows, b->cols, &work->device_x));
    WEFT_TRY(weft_vector_copy(work->queue, work->device_b, as_vector(b)));
    work->upload_seconds = weft_seconds() - start;
    return WEFT_OK;
}

/* The clock runs from plain CSR arrays on the device until x is there. */
static weft_status time_run(const request *wanted, job *work, weft_matrix **matrix,
                            weft_solver **solver, timing *spent) {
    double start, ready, end;
    if (wanted->options.warm_start)
        WEFT_TRY(weft_vector_copy(work->queue, work->device_x, as_vector(&work->x)));
    WEFT_TRY(read_clock(work->queue, &start));
    WEFT_TRY(weft_matrix_borrow(work->queue, work->a.scalar, &work->csr, matrix));
    WEFT_TRY(weft_solver_create(*matrix, &wanted->options, solver));
    WEFT_TRY(read_clock(work->queue, &ready));
    const weft_status status =
        weft_solver_solve(*solver, work->device_b, work->device_x, work->reports);
    if (status && status != WEFT_NOT_CONVERGED)
        return status;
    snprintf(work->verdict, sizeof work->verdict, "%s", status ? weft_message() : "");
    WEFT_TRY(read_clock(work->queue, &end));
    work->format = weft_matrix_format_name(*matrix);
    *spent = (timing){ready - start, end - ready};
    return WEFT_OK;
}

static int by_total(const void *a, const void *b) {
    const timing *first = a, *second = b;
    const double difference =
        first->setup_seconds + first->solve_seconds - second->setup_seconds - second->solve_seconds;
    return (difference > 0) - (difference < 0);
}

static weft_status run_repeatedly(const request *wanted, job *work) {
    work->reports = calloc(work->b.cols, sizeof *work->reports);
    work->timings = calloc(wanted->repeat, sizeof *work->timings);
    if (!work->reports || !work->timings)
        return weft_fail(WEFT_OUT_OF_MEMORY, "out of host memory");
    weft_status status = WEFT_OK;
    for (int64_t run = 0; run < wanted->repeat && !status; ++run) {
        weft_matrix *matrix = NULL;
        weft_solver *solver = NULL;
        status = time_run(wanted, work, &matrix, &solver, &work->timings[run]);
        weft_solver_destroy(solver);
        weft_matrix_destroy(matrix);
    }
    qsort(work->timings, wanted->repeat, sizeof *work->timings, by_total);
    return status;
}

/* Several columns are summed up by the first that failed, and the most iterations and residual. */
static weft_report overall(const job *work) {
    weft_report all = work->reports[0];
    for (const weft_report *report = work->reports; report < work->reports + work->b.cols;
         ++report) {
        all.ending = all.ending ? all.ending : report->ending;
        all.iterations = weft_max(all.iterations, report->iterations);
        all.residual = weft_max(all.residual, report->residual);
    }
    return all;
}

static const char *chosen(const weft_report *report, const char *name, char value[32]) {
    return weft_options_get(&report->chosen, name, value, 32) ? "?" : value;
}

static void print_json(const job *work, const weft_report *report, const timing *spent) {
    weft_device *device = weft_queue_device(work->queue);
    const weft_device_info *info = weft_device_describe(device);
    char value[32];
    json_open(NULL, '{');
    json_string("status", weft_ending_name(report->ending));
    json_integer("iterations", report->iterations);
    json_real("residual", report->residual);
    json_integer("rows", work->csr.rows);
    json_integer("nonzeros", work->csr.entries);
    json_string("device", info->id);
    json_string("device_name", info->name);
    json_string("solver", chosen(report, "solver", value));
    json_string("precond", chosen(report, "precond", value));
    json_real("tol", report->chosen.tol);
    json_integer("max_iter", report->chosen.max_iter);
    json_string("format", work->format);
    json_real("read_seconds", work->read_seconds);
    json_real("upload_seconds", work->upload_seconds);
    json_real("compile_seconds", weft_compile_seconds());
    json_real("setup_seconds", spent->setup_seconds);
    json_real("solve_seconds", spent->solve_seconds);
    /* The CPU works on the host's own copy of the matrix, which the pool does not count. */
    const int64_t in_place =
        8 * work->csr.rows + work->csr.entries * (4 + weft_scalar_size(work->a.scalar));
    json_integer("peak_bytes",
                 (int64_t)weft_memory_usage(device).peak + (info->wide ? 0 : in_place));
    json_close('}');
}

static void print_text(const job *work, const weft_report *report, const timing *spent) {
    const weft_device_info *info = weft_device_describe(weft_queue_device(work->queue));
    char solver[32], precond[32];
    printf("matrix   %" PRId64 " rows, %" PRId64 " entries, stored as %s\n", work->csr.rows,
           work->csr.entries, work->format);
    printf("device   %s (%s)\n", info->id, info->name);
    printf("method   --solver %s --precond %s\n", chosen(report, "solver", solver),
           chosen(report, "precond", precond));
    printf("result   %s after %" PRId64 " iterations, true residual %.3g\n",
           weft_ending_name(report->ending), report->iterations, report->residual);
    printf("time     set-up %.3g s, solve %.3g s (apart: read %.3g s, upload %.3g s, compile %.3g "
           "s)\n",
           spent->setup_seconds, spent->solve_seconds, work->read_seconds, work->upload_seconds,
           weft_compile_seconds());
}

static weft_status solve(const request *wanted, job *work) {
    WEFT_TRY(weft_queue_create(wanted->device, &work->queue));
    WEFT_TRY(read_system(wanted, work));
    WEFT_TRY(upload_system(work));
    WEFT_TRY(run_repeatedly(wanted, work));
    if (wanted->output) {
        WEFT_TRY(weft_vector_copy(work->queue, as_vector(&work->x), work->device_x));
        WEFT_TRY(weft_write_dense(wanted->output, &work->x));
    }
    const weft_report report = overall(work);
    (wanted->json ? print_json : print_text)(work, &report,
                                             &work->timings[(wanted->repeat - 1) / 2]);
    return report.ending ? weft_fail(WEFT_NOT_CONVERGED, "%s", work->verdict) : WEFT_OK;
}

int solve_command(int argc, char **argv) {
    request wanted = {0};
    job work = {0};
    weft_status status = parse_request(argc, argv, &wanted);
    status = status ? status : solve(&wanted, &work);
    const int code = exit_status(status);
    weft_vector_destroy(work.queue, &work.device_b);
    weft_vector_destroy(work.queue, &work.device_x);
    release_csr(work.queue, &work.csr);
    weft_queue_destroy(work.queue);
    weft_host_csr_free(&work.a);
    weft_host_dense_free(&work.b);
    weft_host_dense_free(&work.x);
    free(work.reports);
    free(work.timings);
    return code;
}
