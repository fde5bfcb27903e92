/* A user's program with its own kernel and a solve. It is built by each way of getting Weft. */
#include <weft/weft.h>
WEFT_MODULE(user)

WEFT_KERNEL(ramp, (double *, x), WEFT_SUM(double, total)) {
    WEFT_FOR(i) {
        x[i] = (double)i;
        weft_reduce_sum(total, x[i]);
    }
}
WEFT_END_MODULE

enum { SIDE = 5, N = SIDE * SIDE * SIDE };

static weft_status solve_for_ramp(weft_queue *queue, weft_matrix *matrix, double *x, double *b) {
    double total, found[N];
    weft_solver *solver;
    WEFT_TRY(ramp(queue, weft_range(N), x, &total));
    WEFT_TRY(weft_matrix_apply(matrix, weft_vector_of(x, N), weft_vector_of(b, N)));
    WEFT_TRY(weft_solver_create(matrix, NULL, &solver));
    const weft_status status =
        weft_solver_solve(solver, weft_vector_of(b, N), weft_vector_of(found, N), NULL);
    weft_solver_destroy(solver);
    if (!status)
        printf("%.0f %.2f\n", total, found[N - 1]);
    return status;
}

int main(void) {
    weft_queue *queue = NULL;
    weft_matrix *matrix = NULL;
    weft_host_csr host;
    double *x = NULL;
    const bool failed = weft_gallery("poisson7", SIDE, &host) || weft_queue_create(NULL, &queue) ||
                        weft_matrix_from_host(queue, &host, &matrix) ||
                        weft_new(queue, &x, 2 * N) || solve_for_ramp(queue, matrix, x, x + N);
    if (failed)
        fprintf(stderr, "%s\n", weft_message());
    weft_free(queue, x);
    weft_matrix_destroy(matrix);
    weft_queue_destroy(queue);
    weft_host_csr_free(&host);
    return failed;
}
