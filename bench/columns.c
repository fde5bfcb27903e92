/* Eight random right-hand sides in one solve, beside eight solves of one, each with its set-up.
 *
 *     bench_columns [OPTION=VALUE...] MATRIX...
 *
 * The options hold for the matrices after them. */
#include "problem.h"

#include <math.h>

enum { COLUMNS = 8 };

static double time_solve(weft_queue *queue, const weft_host_csr *a, const weft_options *options,
                         const double *b, double *x, int columns) {
    weft_matrix *matrix;
    weft_solver *solver;
    MUST(weft_matrix_from_host(queue, a, &matrix));
    MUST(weft_wait(queue));
    const double start = weft_seconds();
    MUST(weft_solver_create(matrix, options, &solver));
    MUST(weft_solver_solve(solver, weft_vector_wrap(WEFT_F64, b, a->rows, columns),
                           weft_vector_wrap(WEFT_F64, x, a->rows, columns), NULL));
    const double seconds = weft_seconds() - start;
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    return seconds;
}

static double *random_columns(weft_queue *queue, int64_t rows) {
    double *host = allocate(COLUMNS * rows * sizeof *host);
    uint64_t state = 1;
    for (int64_t i = 0; i < COLUMNS * rows; ++i) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        host[i] = (double)(state >> 11) * 0x1p-52 - 1;
    }
    double *b = upload(queue, host, COLUMNS * rows * sizeof *host);
    free(host);
    return b;
}

/* The best of a few runs, as the first one compiles a device's kernels. */
static void measure(weft_queue *queue, const char *name, const weft_options *options) {
    weft_host_csr a;
    read_matrix(name, &a);
    double *b = random_columns(queue, a.rows), *x, one = INFINITY, all = INFINITY;
    MUST(weft_new(queue, &x, COLUMNS * a.rows));
    for (int run = 0; run < (a.rows < 20000 ? 7 : 2); ++run) {
        one = fmin(one, time_solve(queue, &a, options, b, x, 1));
        all = fmin(all, time_solve(queue, &a, options, b, x, COLUMNS));
    }
    print_result(name, "weft", all);
    print_result(name, "eight solves", COLUMNS * one);
    weft_free(queue, b);
    weft_free(queue, x);
    weft_host_csr_free(&a);
}

int main(int argc, char **argv) {
    weft_queue *queue;
    weft_options options = {0};
    MUST(weft_queue_create(NULL, &queue));
    for (int k = 1; k < argc; ++k) {
        char *value = strchr(argv[k], '=');
        if (value) {
            *value = 0;
            MUST(weft_options_set(&options, argv[k], value + 1));
        } else
            measure(queue, argv[k], &options);
    }
    weft_queue_destroy(queue);
    return 0;
}
