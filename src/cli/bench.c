/* weft bench spmv */
#include "cli.h"

#include <stdlib.h>

enum { SAMPLES = 9, ANALYSES = 3 };

typedef struct {
    weft_host_csr a;
    weft_queue *queue;
    weft_csr csr;
    weft_matrix *matrix;
    weft_vector x, y;
    double analysis_seconds, spmv_seconds;
} benchmark;

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *samples, int count) {
    qsort(samples, count, sizeof *samples, ascending);
    return samples[count / 2];
}

/* From plain CSR arrays on the device, with their checks, to a matrix that is ready. */
static weft_status time_analysis(benchmark *bench) {
    double samples[ANALYSES], start;
    for (int i = 0; i < ANALYSES; ++i) {
        weft_matrix_destroy(bench->matrix);
        bench->matrix = NULL;
        WEFT_TRY(read_clock(bench->queue, &start));
        WEFT_TRY(weft_matrix_borrow(bench->queue, bench->a.scalar, &bench->csr, &bench->matrix));
        WEFT_TRY(weft_matrix_analyse(bench->matrix));
        WEFT_TRY(read_clock(bench->queue, &samples[i]));
        samples[i] -= start;
    }
    bench->analysis_seconds = median(samples, ANALYSES);
    return WEFT_OK;
}

static weft_status time_batch(benchmark *bench, int count, double *each) {
    double start, end;
    WEFT_TRY(read_clock(bench->queue, &start));
    for (int i = 0; i < count; ++i)
        WEFT_TRY(weft_matrix_apply(bench->matrix, bench->x, bench->y));
    WEFT_TRY(read_clock(bench->queue, &end));
    *each = (end - start) / count;
    return WEFT_OK;
}

/* Batches of about 10 ms, so that the wait at the end of each does not count. */
static weft_status time_product(benchmark *bench) {
    double samples[SAMPLES], estimate;
    WEFT_TRY(time_batch(bench, 1, &estimate));
    WEFT_TRY(time_batch(bench, 2, &estimate));
    for (int i = 0; i < SAMPLES; ++i)
        WEFT_TRY(time_batch(bench, 1 + (int)(1e-2 / fmax(estimate, 1e-5)), &samples[i]));
    bench->spmv_seconds = median(samples, SAMPLES);
    return WEFT_OK;
}

/* The timed product must be right: files give doubles, in `parts` of 1 or 2 for each entry. */
static weft_status check_result(const weft_host_csr *a, int parts, const double *x,
                                const double *y) {
    const double *values = a->values;
    for (int64_t i = 0; i < a->rows * parts; ++i) {
        double sum = 0, size = 0;
        for (int64_t k = a->offsets[i / parts]; k < a->offsets[i / parts + 1]; ++k) {
            const double term = values[k * parts + i % parts] * x[(int64_t)a->columns[k] * parts];
            sum += term;
            size += fabs(term);
        }
        if (isfinite(size) && !(fabs(y[i] - sum) <= 1e-11 * size + DBL_MIN))
            return weft_fail(WEFT_DEVICE_ERROR,
                             "row %" PRId64 " of the product is %.17g, not %.17g", i / parts, y[i],
                             sum);
    }
    return WEFT_OK;
}

static weft_status measure(benchmark *bench, double *x, double *y) {
    const weft_host_csr *a = &bench->a;
    const int parts = a->scalar == WEFT_C128 ? 2 : 1;
    for (int64_t i = 0; i < a->cols; ++i)
        x[i * parts] = 1 + sin((double)i);
    WEFT_TRY(upload_csr(bench->queue, a, &bench->csr));
    WEFT_TRY(weft_vector_create(bench->queue, a->scalar, a->cols, 1, &bench->x));
    WEFT_TRY(weft_vector_create(bench->queue, a->scalar, a->rows, 1, &bench->y));
    WEFT_TRY(weft_vector_copy(bench->queue, bench->x, weft_vector_wrap(a->scalar, x, a->cols, 1)));
    WEFT_TRY(time_analysis(bench));
    WEFT_TRY(time_product(bench));
    WEFT_TRY(weft_vector_copy(bench->queue, weft_vector_wrap(a->scalar, y, a->rows, 1), bench->y));
    return check_result(a, parts, x, y);
}

static void print(const benchmark *bench, bool json) {
    const char *device = weft_device_describe(weft_queue_device(bench->queue))->id;
    const char *format = weft_matrix_format_name(bench->matrix);
    const size_t bytes = weft_matrix_format_bytes(bench->matrix);
    if (!json) {
        printf("%s: product %.1f us, analysis %.1f us, stored as %s in %zu bytes\n", device,
               1e6 * bench->spmv_seconds, 1e6 * bench->analysis_seconds, format, bytes);
        return;
    }
    json_open(NULL, '{');
    json_real("spmv_seconds", bench->spmv_seconds);
    json_real("analysis_seconds", bench->analysis_seconds);
    json_string("format", format);
    json_integer("format_bytes", (int64_t)bytes);
    json_integer("rows", bench->csr.rows);
    json_integer("nonzeros", bench->csr.entries);
    json_string("device", device);
    json_close('}');
}

static weft_status run(int argc, char **argv, benchmark *bench) {
    const char *operands[2], *device = NULL, *json = NULL;
    const cli_option options[] = {
        {"device", 0, "NAME", "auto, cpu, cuda[:N] or opencl[:N]", .value = &device},
        {"json", 0, NULL, "print one JSON object", .value = &json},
        {0}};
    WEFT_TRY(parse_arguments(argc, argv, "bench spmv FILE|gallery:NAME:SIZE [options]", options,
                             operands, 2));
    if (strcmp(operands[0], "spmv") != 0)
        return weft_fail(WEFT_INVALID_VALUE, "unknown benchmark '%s': there is spmv", operands[0]);
    WEFT_TRY(weft_queue_create(device, &bench->queue));
    WEFT_TRY(load_matrix(operands[1], &bench->a));
    const size_t size = weft_scalar_size(bench->a.scalar);
    double *x = calloc(bench->a.cols + 1, size), *y = calloc(bench->a.rows + 1, size);
    const weft_status status = x && y ? measure(bench, x, y) : out_of_memory();
    free(x);
    free(y);
    if (!status)
        print(bench, json);
    return status;
}

int bench_command(int argc, char **argv) {
    benchmark bench = {0};
    const int code = exit_status(run(argc, argv, &bench));
    weft_matrix_destroy(bench.matrix);
    weft_vector_destroy(bench.queue, &bench.x);
    weft_vector_destroy(bench.queue, &bench.y);
    release_csr(bench.queue, &bench.csr);
    weft_queue_destroy(bench.queue);
    weft_host_csr_free(&bench.a);
    return code;
}
