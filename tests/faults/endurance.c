/* Solves in long loops, and on many threads at once. */
#include "trials.h"

#include "allocators.h"
#include "support/systems.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 16 };

static const weft_options kinds[] = {
    {.solver = WEFT_METHOD_CG, .precond = WEFT_PRECOND_AMG, .multigrid.coarse_rows = 4},
    {.precond = WEFT_PRECOND_DIRECT},
    {.solver = WEFT_METHOD_CG, .precond = WEFT_PRECOND_JACOBI},
    {.warm_start = true}};
enum { KINDS = sizeof kinds / sizeof *kinds };

static size_t bytes_held(void) {
    const weft_memory_use use = weft_memory_usage(weft_queue_device(test_queue));
    return use.used + use.pooled + tracked_bytes();
}

/* The first quarter is for buffers to reach their sizes. A leak would be 16 bytes or more in each
 * solve, but the allocator may round a new block up further than the one that it replaces. */
static void check_loop(const weft_host_csr *a, weft_options options, bool new_values, int solves) {
    const weft_vector x = weft_vector_of((double *)device_array(a->rows * 8), a->rows);
    const double *b = random_values(WEFT_F64, a->rows + 7, 1);
    options.tol = 1e-2;
    assert_ok(weft_memory_trim(test_queue));
    start_tracking();
    const test_system system = open_system(a, options);
    size_t settled = 0;
    for (int i = 0; i < solves; ++i) {
        settled = i == solves / 4 ? bytes_held() : settled;
        if (new_values)
            assert_ok(
                weft_matrix_shift(system.matrix, WEFT_DIAGONAL, weft_complex(i % 2 ? -1 : 1, 0)));
        assert_ok(weft_solver_solve(system.solver, weft_vector_of(b + i % 8, a->rows), x, NULL));
    }
    assert_in_range(bytes_held(), 1, settled + 512);
    close_system(system);
    stop_tracking();
}

FAULT_TEST(solves_in_a_loop) {
    const bool slow = test_device()->wide || getenv("WEFT_TEST_SLOW_BUILD");
    const weft_host_csr a = gallery_matrix("poisson7", 3, WEFT_F64);
    for (int kind = 0; kind < KINDS; ++kind)
        for (int new_values = 0; new_values < 2; ++new_values)
            check_loop(&a, kinds[kind], new_values, slow && !is_thorough() ? 100 : 10000);
}

typedef struct {
    weft_host_csr a;
    weft_options options;
    const double *b;
    double *x;
    char message[256]; /* empty if it was solved */
} job;

static void *solve(void *argument) {
    job *self = argument;
    weft_queue *own = NULL;
    weft_matrix *matrix = NULL;
    weft_solver *solver = NULL;
    if (weft_queue_create(NULL, &own) || weft_matrix_from_host(own, &self->a, &matrix) ||
        weft_solver_create(matrix, &self->options, &solver) ||
        weft_solver_solve(solver, weft_vector_of(self->b, self->a.rows),
                          weft_vector_of(self->x, self->a.rows), NULL))
        snprintf(self->message, sizeof self->message, "%s", weft_message());
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    weft_queue_destroy(own);
    return NULL;
}

/* The first is large enough for its launches to ask for threads of their own. */
static job make_job(int index) {
    job made = {
        gallery_matrix(index % 2 ? "porous7" : "poisson27", index ? 4 + index % 3 : 14, WEFT_F64),
        .options = kinds[index % KINDS]};
    made.b = random_values(WEFT_F64, made.a.rows, index);
    made.x = host_array(made.a.rows * sizeof *made.x);
    return made;
}

/* Each must have the bits that it has when it is solved alone. */
static void check_jobs(void (*solve_all)(job *)) {
    job jobs[THREADS];
    for (int i = 0; i < THREADS; ++i)
        jobs[i] = make_job(i);
    omp_set_num_threads(3);
    const int levels = omp_get_max_active_levels();
    solve_all(jobs);
    assert_int_equal(omp_get_max_threads(), 3);
    assert_int_equal(omp_get_max_active_levels(), levels);
    omp_set_num_threads(1);
    for (int i = 0; i < THREADS; ++i) {
        job alone = make_job(i);
        solve(&alone);
        assert_string_equal(jobs[i].message, "");
        assert_true(true_residual(&alone.a, alone.b, jobs[i].x) <= 1.1e-8);
        assert_memory_equal(jobs[i].x, alone.x, alone.a.rows * sizeof *alone.x);
    }
}

static void on_threads(job *jobs) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; ++i)
        assert_int_equal(pthread_create(&threads[i], NULL, solve, &jobs[i]), 0);
    for (int i = 0; i < THREADS; ++i)
        pthread_join(threads[i], NULL);
}

FAULT_TEST(threads_solve_at_once) {
    check_jobs(on_threads);
}

static void in_region(job *jobs) {
#pragma omp parallel for num_threads(THREADS)
    for (int i = 0; i < THREADS; ++i)
        solve(&jobs[i]);
}

FAULT_TEST(solves_within_a_parallel_region) {
    check_jobs(in_region);
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(2); /* so that the library's own regions may get threads too */
    check_jobs(in_region);
    omp_set_max_active_levels(levels);
}
