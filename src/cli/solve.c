/* weft solve: the course of the command, for one process or several. */
#include "solve.h"

#include <stdlib.h>

static weft_vector as_vector(const weft_host_dense *dense) {
    return weft_vector_wrap(dense->scalar, dense->values, dense->rows, dense->cols);
}

static weft_status upload_vectors(job *work) {
    const double start = weft_seconds();
    const weft_host_dense *b = &work->b;
    WEFT_TRY(weft_vector_create(work->queue, b->scalar, b->rows, b->cols, &work->device_b));
    WEFT_TRY(weft_vector_create(work->queue, b->scalar, b->rows, b->cols, &work->device_x));
    WEFT_TRY(weft_vector_copy(work->queue, work->device_b, as_vector(b)));
    work->upload_seconds += weft_seconds() - start;
    return WEFT_OK;
}

static void drop_run(job *work) {
    weft_solver_destroy(work->solver);
    weft_matrix_destroy(work->matrix);
    work->solver = NULL;
    work->matrix = NULL;
}

/* The clock runs from plain CSR arrays on the device until x is there. */
static weft_status time_run(const solve_front *front, job *work, const weft_options *options) {
    double start, ready, end;
    drop_run(work);
    if (options->warm_start)
        WEFT_TRY(weft_vector_copy(work->queue, work->device_x, as_vector(&work->x)));
    WEFT_TRY(read_clock(work->queue, &start));
    WEFT_TRY(front->make_matrix(work, &work->matrix));
    WEFT_TRY(weft_solver_create(work->matrix, options, &work->solver));
    WEFT_TRY(read_clock(work->queue, &ready));
    const weft_status status =
        weft_solver_solve(work->solver, work->device_b, work->device_x, work->reports);
    if (status && status != WEFT_NOT_CONVERGED)
        return status;
    snprintf(work->verdict, sizeof work->verdict, "%s", status ? weft_message() : "");
    WEFT_TRY(read_clock(work->queue, &end));
    work->timings[work->runs++] = (timing){ready - start, end - ready};
    return WEFT_OK;
}

static int by_total(const void *a, const void *b) {
    const timing *first = a, *second = b;
    const double difference =
        first->setup_seconds + first->solve_seconds - second->setup_seconds - second->solve_seconds;
    return (difference > 0) - (difference < 0);
}

static weft_status run_repeatedly(const solve_front *front, const request *wanted, job *work) {
    work->reports = calloc(work->b.cols, sizeof *work->reports);
    work->timings = calloc(wanted->repeat, sizeof *work->timings);
    if (!work->reports || !work->timings)
        return out_of_memory();
    weft_status status;
    weft_options options = wanted->options;
    start_watching(front, &options);
    do
        status = time_run(front, work, &options);
    while (!status && work->runs < wanted->repeat && !was_interrupted());
    stop_watching();
    qsort(work->timings, work->runs, sizeof *work->timings, by_total);
    return status;
}

static weft_status solve(const solve_front *front, const request *wanted, job *work) {
    WEFT_TRY(front->load(wanted, work));
    WEFT_TRY(upload_vectors(work));
    WEFT_TRY(run_repeatedly(front, wanted, work));
    if (wanted->output) {
        WEFT_TRY(weft_vector_copy(work->queue, as_vector(&work->x), work->device_x));
        WEFT_TRY(front->write_solution(wanted, work));
    }
    if (front->prints)
        WEFT_TRY(report_outcome(wanted, work));
    return *work->verdict ? weft_fail(WEFT_NOT_CONVERGED, "%s", work->verdict) : WEFT_OK;
}

int run_solve(int argc, char **argv, const solve_front *front) {
    request wanted = {0};
    job work = {0};
    weft_status status = parse_request(argc, argv, &wanted);
    status = status ? status : solve(front, &wanted, &work);
    status = front->agree ? front->agree(status) : status;
    const int code = front->prints ? exit_status(status) : exit_code(status);
    drop_run(&work);
    weft_vector_destroy(work.queue, &work.device_b);
    weft_vector_destroy(work.queue, &work.device_x);
    release_csr(work.queue, &work.csr);
    front->close(work.queue);
    weft_host_csr_free(&work.a);
    weft_host_dense_free(&work.b);
    weft_host_dense_free(&work.x);
    free(work.reports);
    free(work.timings);
    return code;
}
