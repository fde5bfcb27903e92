/* Times sparse matrix products: bench_multiply [PROBLEM:SIZE...]
 *
 * For each problem it times A A, A P and R (A P), where P interpolates from an independent set with
 * one to four entries a row and R is its transpose; and the numeric half of each alone.
 * peers/multiply_cusparse.cu says how to link cuSPARSE in beside it. With $MULTIPLY_FILES set, the
 * factors are written to that folder, for peers/multiply_scipy.py. */
#include <weft/kernel.h>
WEFT_MODULE(multiply_bench)

WEFT_KERNEL(set_probe, (double *, x)) {
    WEFT_FOR(i)
        x[i] = 1.5 + sin((double)i);
}

WEFT_KERNEL(compare, (const double *, x), (const double *, y), WEFT_MAX(double, gap),
            WEFT_MAX(double, size)) {
    WEFT_FOR(i) {
        weft_reduce_max(gap, fabs(x[i] - y[i]));
        weft_reduce_max(size, fabs(x[i]));
    }
}
WEFT_END_MODULE

#include "timing.h"

#include <weft/operations.h>

/* The seconds for a product and its number of entries, or 0 seconds if the peer cannot do it. */
double cusparse_multiply(const weft_host_csr *a, const weft_host_csr *b, int64_t *entries)
    __attribute__((weak));

enum { MOST_WEIGHTS = 4 };

static void *allocated(int64_t count, size_t size) {
    void *array = calloc(count + 1, size);
    MUST(array ? WEFT_OK : weft_fail(WEFT_OUT_OF_MEMORY, "out of host memory"));
    return array;
}

/* Numbers the points of a greedy independent set from 1, and gives the rest 0. */
static int32_t choose_coarse(const weft_host_csr *a, int32_t *coarse) {
    int32_t count = 0;
    for (int64_t row = 0; row < a->rows; ++row) {
        bool alone = true;
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
            alone = alone && !coarse[a->columns[k]];
        coarse[row] = alone ? ++count : 0;
    }
    return count;
}

static weft_host_csr interpolation(const weft_host_csr *a) {
    int32_t *coarse = allocated(a->rows, sizeof *coarse);
    double *weights = allocated(MOST_WEIGHTS * a->rows, sizeof *weights);
    const weft_host_csr p = {a->rows,
                             choose_coarse(a, coarse),
                             WEFT_F64,
                             allocated(a->rows, sizeof(int64_t)),
                             allocated(MOST_WEIGHTS * a->rows, sizeof(int32_t)),
                             weights};
    for (int64_t row = 0, at = 0; row < a->rows; p.offsets[++row] = at)
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
            if (coarse[a->columns[k]] && at - p.offsets[row] < MOST_WEIGHTS) {
                p.columns[at] = coarse[a->columns[k]] - 1;
                weights[at++] = 1.0 / (double)(2 + k % 5);
            }
    free(coarse);
    return p;
}

/* C x must be A (B x). */
static void check(weft_matrix *a, weft_matrix *b, weft_matrix *c) {
    weft_queue *queue = weft_matrix_queue(c);
    const weft_csr csr = weft_matrix_csr(c);
    const int64_t rows[] = {csr.cols, weft_matrix_csr(b).rows, csr.rows, csr.rows};
    weft_vector v[4];
    for (int i = 0; i < 4; ++i)
        MUST(weft_vector_create(queue, WEFT_F64, rows[i], 1, &v[i]));
    double gap, size;
    MUST(set_probe(queue, weft_range(csr.cols), v[0].values));
    MUST(weft_matrix_apply(b, v[0], v[1]) || weft_matrix_apply(a, v[1], v[2]));
    MUST(weft_matrix_apply(c, v[0], v[3]));
    MUST(compare(queue, weft_range(csr.rows), v[2].values, v[3].values, &gap, &size));
    MUST(gap <= 1e-10 * size ? WEFT_OK
                             : weft_fail(WEFT_INVALID_VALUE, "the product is off by %g", gap));
    for (int i = 0; i < 4; ++i)
        weft_vector_destroy(queue, &v[i]);
}

static void run_peers(const char *name, weft_matrix *const factors[2], int64_t entries) {
    const char *folder = getenv("MULTIPLY_FILES");
    if (!folder && !cusparse_multiply)
        return;
    weft_host_csr host[2];
    for (int i = 0; i < 2; ++i) {
        char path[4096];
        MUST(weft_matrix_to_host(factors[i], &host[i]));
        if (folder) {
            snprintf(path, sizeof path, "%s/%s.%d.mtx", folder, name, i);
            MUST(weft_write_matrix(path, &host[i]));
        }
    }
    int64_t found = entries;
    const double seconds = cusparse_multiply ? cusparse_multiply(&host[0], &host[1], &found) : 0;
    MUST(found == entries ? WEFT_OK
                          : weft_fail(WEFT_INVALID_VALUE, "cuSPARSE has another pattern"));
    if (seconds > 0)
        print_result(name, "cusparse", seconds);
    weft_host_csr_free(&host[0]);
    weft_host_csr_free(&host[1]);
}

static weft_matrix *time_product(const char *problem, const char *product, weft_matrix *a,
                                 weft_matrix *b) {
    weft_queue *queue = weft_matrix_queue(a);
    char name[128];
    snprintf(name, sizeof name, "%s %s", problem, product);
    weft_matrix *c = NULL;
    double seconds;
    TIME(seconds, queue, 1, weft_matrix_destroy(c); MUST(weft_matrix_multiply(a, b, &c)));
    print_result(name, "weft", seconds);
    check(a, b, c);
    TIME(seconds, queue, 1, MUST(weft_matrix_multiply_values(a, b, c)));
    print_result(name, "weft values", seconds);
    check(a, b, c);
    run_peers(name, (weft_matrix *[]){a, b}, weft_matrix_csr(c).entries);
    return c;
}

static void time_problem(weft_queue *queue, const char *problem) {
    char name[32];
    const int stem = (int)strcspn(problem, ":");
    snprintf(name, sizeof name, "%.*s", stem, problem);
    weft_host_csr host_a;
    MUST(weft_gallery(name, problem[stem] ? strtol(problem + stem + 1, NULL, 10) : 0, &host_a));
    weft_host_csr host_p = interpolation(&host_a);
    weft_matrix *a, *p, *r;
    MUST(weft_matrix_from_host(queue, &host_a, &a) || weft_matrix_from_host(queue, &host_p, &p));
    MUST(weft_matrix_transpose(p, WEFT_TRANSPOSE, &r));
    weft_matrix_destroy(time_product(problem, "A*A", a, a));
    weft_matrix *ap = time_product(problem, "A*P", a, p),
                *rap = time_product(problem, "R*AP", r, ap);
    weft_matrix *const all[] = {a, p, r, ap, rap};
    for (int i = 0; i < 5; ++i)
        weft_matrix_destroy(all[i]);
    weft_host_csr_free(&host_a);
    free(host_p.offsets);
    free(host_p.columns);
    free(host_p.values);
}

int main(int argc, char **argv) {
    static const char *const problems[] = {"poisson7:64", "poisson27:40", "elastic:20", "cloud:40",
                                           "powerlaw:16"};
    weft_queue *queue;
    MUST(weft_queue_create(NULL, &queue));
    for (int i = 1; i < argc; ++i)
        time_problem(queue, argv[i]);
    for (size_t i = 0; argc == 1 && i < sizeof problems / sizeof *problems; ++i)
        time_problem(queue, problems[i]);
    weft_queue_destroy(queue);
    return 0;
}
