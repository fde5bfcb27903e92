/* `weft solve` in one process: reading the system, choosing the device and writing x. */
#include "solve.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

/* Starting a GPU takes about as long as a CPU needs to solve for this many entries. */
static const double ENTRIES_TO_REPAY_A_GPU = 3e6;

/* Reads a right-hand side or a guess, or makes one that is all `otherwise`. `cols` 0 takes any. */
static weft_status load_dense(dense_reader *read, const char *path, int64_t rows, int64_t cols,
                              double otherwise, weft_host_dense *dense) {
    if (!path) {
        *dense = (weft_host_dense){rows, cols ? cols : 1, WEFT_F64, NULL};
        double *values = dense->values = malloc((rows * dense->cols + 1) * sizeof *values);
        for (int64_t i = 0; values && i < rows * dense->cols; ++i)
            values[i] = otherwise;
        return values ? WEFT_OK : out_of_memory();
    }
    WEFT_TRY(read(path, rows, dense));
    if (dense->rows == rows && dense->cols > 0 && (!cols || dense->cols == cols))
        return WEFT_OK;
    return weft_fail(WEFT_BAD_FILE,
                     "%s: it is %" PRId64 " x %" PRId64 ", but the system needs %" PRId64
                     " x %" PRId64,
                     path, dense->rows, dense->cols, rows, cols ? cols : weft_max(dense->cols, 1));
}

weft_status read_vectors(const request *wanted, int64_t rows, dense_reader *read, job *work) {
    WEFT_TRY(load_dense(read, wanted->rhs, rows, 0, 1, &work->b));
    WEFT_TRY(load_dense(read, wanted->guess, rows, work->b.cols, 0, &work->x));
    if (work->a.scalar != WEFT_C128 && work->b.scalar != WEFT_C128 && work->x.scalar != WEFT_C128)
        return WEFT_OK;
    WEFT_TRY(weft_host_dense_cast(&work->b, WEFT_C128));
    return weft_host_dense_cast(&work->x, WEFT_C128);
}

static weft_status read_whole(const char *path, int64_t rows, weft_host_dense *dense) {
    WEFT_TRY(weft_read_dense(path, dense));
    if (dense->rows == 1 && dense->cols == rows) /* one row can only mean a vector */
        *dense = (weft_host_dense){rows, 1, dense->scalar, dense->values};
    return WEFT_OK;
}

/* Reads the whole of A, b and the guess, as one type, and sets the sizes. */
static weft_status read_system(const request *wanted, job *work) {
    const double start = weft_seconds();
    WEFT_TRY(load_matrix(wanted->source, &work->a));
    if (work->a.rows != work->a.cols)
        return weft_fail(WEFT_BAD_FILE, "%s: the matrix is %" PRId64 " x %" PRId64 ", not square",
                         wanted->source, work->a.rows, work->a.cols);
    WEFT_TRY(read_vectors(wanted, work->a.rows, read_whole, work));
    if (work->a.scalar != work->b.scalar)
        WEFT_TRY(weft_host_csr_cast(&work->a, work->b.scalar));
    work->rows = work->a.rows;
    work->entries = work->a.offsets[work->a.rows];
    work->read_seconds = weft_seconds() - start;
    return WEFT_OK;
}

static bool leaves_device_open(const request *wanted) {
    const char *name = wanted->device ? wanted->device : getenv("WEFT_DEVICE");
    return name ? !strcmp(name, "auto") || (!*name && !wanted->device) : true;
}

static weft_status choose_device(const request *wanted, job *work) {
    const double entries = (double)work->entries * (double)work->b.cols * (double)wanted->repeat;
    const bool small = entries < ENTRIES_TO_REPAY_A_GPU;
    WEFT_TRY(weft_queue_create(small ? "cpu" : "auto", &work->queue));
    const bool gpu = weft_device_describe(weft_queue_device(work->queue))->kind == WEFT_DEVICE_GPU;
    work->device_reason = small ? "the system is too small to repay starting a GPU"
                          : gpu ? "the system is large enough to repay starting it"
                                : "no GPU is usable";
    return WEFT_OK;
}

static weft_status check_output(const char *path) {
    if (!path || !access(path, W_OK) || (errno == ENOENT && !access(dirname(strdupa(path)), W_OK)))
        return WEFT_OK;
    return weft_fail(WEFT_BAD_FILE, "%s: cannot write: %s", path, strerror(errno));
}

weft_status check_outputs(const request *wanted) {
    WEFT_TRY(check_output(wanted->output));
    WEFT_TRY(check_output(wanted->history));
    return check_output(wanted->plot);
}

/* The outputs and a device that was named come first,
 * so that a mistake shows before a long solve. */
static weft_status load(const request *wanted, job *work) {
    WEFT_TRY(check_outputs(wanted));
    if (!leaves_device_open(wanted))
        WEFT_TRY(weft_queue_create(wanted->device, &work->queue));
    WEFT_TRY(read_system(wanted, work));
    if (!work->queue)
        WEFT_TRY(choose_device(wanted, work));
    const double start = weft_seconds();
    WEFT_TRY(upload_csr(work->queue, &work->a, &work->csr));
    work->upload_seconds = weft_seconds() - start;
    return WEFT_OK;
}

static weft_status make_matrix(job *work, weft_matrix **matrix) {
    return weft_matrix_borrow(work->queue, work->a.scalar, &work->csr, matrix);
}

static weft_status write_solution(const request *wanted, job *work) {
    return weft_write_dense(wanted->output, &work->x);
}

int solve_command(int argc, char **argv) {
    return run_solve(
        argc, argv,
        &(solve_front){load, make_matrix, write_solution, true, .close = weft_queue_destroy});
}
