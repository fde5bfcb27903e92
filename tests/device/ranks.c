/* The hooks for distributed matrices: two threads act as ranks, each with half of the rows. */
#include "support/matrices.h"

#include <pthread.h>

enum { SIDE = 8, ROWS = SIDE * SIDE * SIDE, HALF = ROWS / 2 };

typedef struct {
    int index;
    weft_host_csr a; /* its own columns, then the other rank's as ghosts */
    const double *b;
    double x[HALF], posted[HALF];
    weft_report report;
    weft_status status;
} rank;

static rank ranks[2];
static pthread_barrier_t barrier;

static weft_status swap_with_other(rank *me, weft_queue *queue, const double *mine, double *theirs,
                                   int count) {
    const weft_status status = weft_copy(queue, me->posted, mine, count * sizeof *mine);
    pthread_barrier_wait(&barrier);
    memcpy(theirs, ranks[!me->index].posted, count * sizeof *mine);
    pthread_barrier_wait(&barrier);
    return status;
}

static weft_status exchange(void *me, weft_queue *queue, void *x) {
    double ghosts[HALF];
    WEFT_TRY(swap_with_other(me, queue, x, ghosts, HALF));
    return weft_copy(queue, (double *)x + HALF, ghosts, sizeof ghosts);
}

static weft_status add_up(void *me, weft_queue *queue, double *values, int count) {
    double sums[HALF];
    WEFT_TRY(swap_with_other(me, queue, values, sums, count));
    for (int i = 0; i < count; ++i)
        sums[i] += ((rank *)me)->posted[i];
    return weft_copy(queue, values, sums, count * sizeof *sums);
}

static void *run_rank(void *argument) {
    rank *me = argument;
    weft_queue *queue = NULL;
    weft_matrix *matrix = NULL;
    weft_solver *solver = NULL;
    me->status = weft_queue_create(NULL, &queue) || weft_matrix_from_host(queue, &me->a, &matrix) ||
                 weft_matrix_set_neighbours(matrix, &(weft_neighbours){exchange, add_up, me}) ||
                 weft_solver_create(matrix, NULL, &solver) ||
                 weft_solver_solve(solver, weft_vector_of(me->b, HALF), weft_vector_of(me->x, HALF),
                                   &me->report);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    weft_queue_destroy(queue);
    return NULL;
}

static weft_host_csr half_of(const weft_host_csr *a, int index) {
    const int64_t room = a->offsets[ROWS];
    weft_host_csr half = {HALF,
                          ROWS,
                          WEFT_F64,
                          host_array((HALF + 1) * 8),
                          host_array(room * 4),
                          host_array(room * 8)};
    for (int64_t row = 0, count = 0; row < HALF; half.offsets[++row] = count)
        for (int ghosts = 0; ghosts < 2; ++ghosts)
            for (int64_t k = a->offsets[index * HALF + row]; k < a->offsets[index * HALF + row + 1];
                 ++k)
                if ((a->columns[k] / HALF != index) == ghosts) {
                    half.columns[count] = a->columns[k] % HALF + ghosts * HALF;
                    ((double *)half.values)[count++] = ((double *)a->values)[k];
                }
    return half;
}

TEST(two_ranks_solve_one_system) {
    for (int symmetric = 0; symmetric < 2; ++symmetric) {
        const weft_host_csr a = gallery_matrix(symmetric ? "porous7" : "convect7", SIDE, WEFT_F64);
        const double *b = random_values(WEFT_F64, ROWS, 1);
        pthread_t threads[2];
        pthread_barrier_init(&barrier, NULL, 2);
        for (int i = 0; i < 2; ++i)
            ranks[i] = (rank){.index = i, .a = half_of(&a, i), .b = b + i * HALF};
        for (int i = 0; i < 2; ++i)
            assert_int_equal(pthread_create(&threads[i], NULL, run_rank, &ranks[i]), 0);
        double x[ROWS], size;
        for (int i = 0; i < 2; ++i) {
            pthread_join(threads[i], NULL);
            assert_int_equal(ranks[i].status, 0);
            assert_int_equal(ranks[i].report.chosen.solver,
                             symmetric ? WEFT_METHOD_CG : WEFT_METHOD_BICGSTAB);
            memcpy(x + i * HALF, ranks[i].x, sizeof ranks[i].x);
        }
        pthread_barrier_destroy(&barrier);
        assert_int_equal(ranks[0].report.iterations, ranks[1].report.iterations);
        for (int64_t row = 0; row < ROWS; ++row)
            assert_true(cabsl(row_product(&a, x, row, &size) - b[row]) < 1e-7);
    }
}

DEVICE_TESTS(cmocka_unit_test(two_ranks_solve_one_system))
