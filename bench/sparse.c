/* bench_sparse MATRIX...: the product and its analysis on the default device, beside a
 * threaded CSR loop and MKL on the CPU and cuSPARSE on CUDA. A MATRIX is a file or NAME:SIZE. */
#include "peers/sparse.h"
#include "problem.h"

typedef struct {
    const char *name;
    weft_queue *queue;
    weft_host_csr host;
    weft_csr csr; /* with 32-bit offsets, as the peers like them */
    double *x, *y, *expected;
    int batch;
} problem;

static void prepare(problem *p) {
    const weft_host_csr *a = &p->host;
    const int64_t entries = a->offsets[a->rows];
    int32_t *offsets = allocate((a->rows + 1) * sizeof *offsets);
    double *x = allocate(a->cols * sizeof *x);
    for (int64_t i = 0; i <= a->rows; ++i)
        offsets[i] = (int32_t)a->offsets[i];
    for (int64_t i = 0; i < a->cols; ++i)
        x[i] = 1 + (double)(i * 37 % 101) / 101;
    p->csr = (weft_csr){a->rows, a->cols, entries, offsets, a->columns, a->values, 4, 0};
    p->expected = allocate(a->rows * sizeof *p->expected);
    openmp_product(&p->csr, x, p->expected);
    p->csr.offsets = upload(p->queue, offsets, (a->rows + 1) * sizeof *offsets);
    p->csr.columns = upload(p->queue, a->columns, entries * sizeof *a->columns);
    p->csr.values = upload(p->queue, a->values, entries * sizeof(double));
    p->x = upload(p->queue, x, a->cols * sizeof *x);
    MUST(weft_new(p->queue, &p->y, a->rows));
    const bool wide = weft_device_describe(weft_queue_device(p->queue))->wide;
    p->batch = (int)weft_min(1 + (wide ? 1000000000 : 20000000) / (entries + 1), 300);
    free(offsets);
    free(x);
}

/* Checks the y that was just timed, and spoils it for the next contestant. */
static void report(const problem *p, const char *who, double seconds) {
    const weft_host_csr *a = &p->host;
    double *y = allocate(a->rows * sizeof *y);
    MUST(weft_copy(p->queue, y, p->y, a->rows * sizeof *y));
    MUST(weft_memset(p->queue, p->y, 0xff, a->rows * sizeof *y));
    MUST(products_agree(a, y, p->expected)
             ? WEFT_OK
             : weft_fail(WEFT_KERNEL_ERROR, "%s is wrong on %s", who, p->name));
    print_result(p->name, who, seconds);
    free(y);
}

static void analyse(const problem *p, weft_matrix **matrix) {
    weft_matrix_destroy(*matrix);
    MUST(weft_matrix_borrow(p->queue, WEFT_F64, &p->csr, matrix) || weft_matrix_analyse(*matrix));
}

static void time_weft(const problem *p) {
    weft_matrix *matrix = NULL;
    double seconds;
    TIME(seconds, p->queue, 1, analyse(p, &matrix));
    char who[64];
    snprintf(who, sizeof who, "analysis to %s", weft_matrix_format_name(matrix));
    print_result(p->name, who, seconds);
    TIME(seconds, p->queue, p->batch,
         MUST(weft_matrix_apply(matrix, weft_vector_of(p->x, p->csr.cols),
                                weft_vector_of(p->y, p->csr.rows))));
    report(p, "weft", seconds);
    weft_matrix_destroy(matrix);
}

static void time_peers(const problem *p) {
    const char *device = weft_device_describe(weft_queue_device(p->queue))->id;
    for (const sparse_peer *peer = sparse_peers; peer->name; ++peer) {
        if (strncmp(device, peer->backend, strlen(peer->backend)) != 0 ||
            !peer->start(p->queue, &p->host, &p->csr, p->x, p->y))
            continue;
        double seconds;
        TIME(seconds, p->queue, p->batch, peer->multiply());
        report(p, peer->name, seconds);
        peer->finish();
    }
}

int main(int argc, char **argv) {
    problem p = {0};
    MUST(weft_queue_create(NULL, &p.queue));
    for (int i = 1; i < argc; ++i) {
        p.name = strrchr(argv[i], '/') ? strrchr(argv[i], '/') + 1 : argv[i];
        read_matrix(argv[i], &p.host);
        if (p.host.scalar == WEFT_F64 && p.host.offsets[p.host.rows] <= INT32_MAX) {
            prepare(&p);
            time_weft(&p);

            time_peers(&p);
            const void *const arrays[] = {p.csr.offsets, p.csr.columns, p.csr.values, p.x, p.y};
            for (size_t k = 0; k < sizeof arrays / sizeof *arrays; ++k)
                MUST(weft_free(p.queue, arrays[k]));
            free(p.expected);
        } else
            fprintf(stderr, "%s: skipped, as the peers are set up for real 32-bit matrices\n",
                    p.name);
        weft_host_csr_free(&p.host);
    }
    return 0;
}
