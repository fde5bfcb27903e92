/* One rank fails, and all give its error. */
#include "group.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

/* Gives its argument if it is refused for the right reason. */
static void *join_from_another_thread(void *place) {
    const bool refused = weft_mpi_create(comm, "cpu", place) == WEFT_INVALID_VALUE;
    return refused && strstr(weft_message(), "MPI_THREAD_SERIALIZED") ? place : NULL;
}

RANKS_TEST(a_thread_that_may_not_use_mpi_is_refused, 1) {
    int threading;
    MPI_Query_thread(&threading);
    if (threading >= MPI_THREAD_SERIALIZED) /* more than was asked for */
        return;
    weft_mpi *other;
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, join_from_another_thread, &other), 0);
    pthread_join(thread, &result);
    assert_non_null(result);
}

RANKS_TEST(bad_input_on_one_rank_fails_on_all, 3) {
    const bool culprit = rank == ranks - 1;
    int64_t row = rank, column = culprit ? ranks : rank;
    double value = 1;
    weft_entries list = {1, 0, 1, WEFT_F64, &row, NULL, &column, &value, .index_bytes = 8};
    weft_matrix *matrix;
    assert_all_fail(weft_mpi_assemble(mpi, &list, &matrix, NULL), WEFT_INVALID_VALUE,
                    "entry 0 has the column");
    assert_null(matrix);
    column = rank;
    assert_all_fail(weft_mpi_assemble(mpi, culprit ? NULL : &list, &matrix, NULL),
                    WEFT_INVALID_VALUE, "NULL");
    if (ranks == 1)
        return;
    list.scalar = culprit ? WEFT_F32 : WEFT_F64;
    assert_all_fail(weft_mpi_assemble(mpi, &list, &matrix, NULL), WEFT_INVALID_VALUE,
                    "scalar type");
    weft_mpi *other;
    assert_all_fail(weft_mpi_create(comm, culprit ? "abacus" : "cpu", &other), WEFT_INVALID_DEVICE,
                    "unknown device 'abacus'");

    const weft_host_csr a = gallery_matrix("poisson7", 5, WEFT_F64);
    matrix = distribute(&a);
    weft_solver *solver;
    assert_all_fail(weft_solver_create(matrix, &(weft_options){.tol = culprit ? -1 : 0}, &solver),
                    WEFT_INVALID_VALUE, "tol");
    assert_all_fail(weft_solver_create(matrix, &(weft_options){.max_iter = 9 + culprit}, &solver),
                    WEFT_INVALID_VALUE, "differ in the solver's options");
    assert_ok(weft_solver_create(matrix, NULL, &solver));
    const int64_t rows = own_rows(a.rows);
    double *b = random_values(WEFT_F64, 2 * a.rows, 1), *x = host_array(2 * a.rows * sizeof *x);
    const weft_vector own_b = weft_vector_of(b, rows), own_x = weft_vector_of(x, rows);
    assert_all_fail(weft_solver_solve(solver, weft_vector_of(b, rows + culprit), own_x, NULL),
                    WEFT_INVALID_VALUE, "b ");
    assert_all_fail(weft_solver_solve(solver, weft_vector_wrap(WEFT_F64, b, rows, 1 + culprit),
                                      weft_vector_wrap(WEFT_F64, x, rows, 1 + culprit), NULL),
                    WEFT_INVALID_VALUE, "number of columns");
    b[0] = culprit ? NAN : 1;
    assert_all_fail(weft_solver_solve(solver, own_b, own_x, NULL), WEFT_INVALID_VALUE, "NaN");
    b[0] = 1;

    /* The culprit's own code fails while the others are in a solve. */
    assert_all_fail(weft_mpi_agree(mpi, culprit ? weft_fail(WEFT_BAD_FILE, "no mesh")
                                                : weft_solver_solve(solver, own_b, own_x, NULL)),
                    WEFT_BAD_FILE, ": no mesh");
    assert_ok(culprit ? weft_matrix_values_changed(matrix) : WEFT_OK);
    assert_ok(weft_solver_solve(solver, own_b, own_x, NULL));
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
}

/* ---- The libraries' allocations pass through this program, which fails the one it is told to. */

static int64_t allocations_left = -1;

static bool fails_now(void) {
    return allocations_left >= 0 && allocations_left-- == 0;
}

weft_status weft_alloc(weft_queue *queue, weft_memory_kind kind, int64_t count, size_t size,
                       void *pointer) {
    static __typeof__(weft_alloc) *real;
    real = real ? real : (__typeof__(real))dlsym(RTLD_NEXT, "weft_alloc");
    return real(queue, kind, fails_now() ? INT64_MAX : count, size, pointer);
}

#ifndef __SANITIZE_ADDRESS__ /* which has these functions for itself */
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *array, size_t size);

static bool fails_for(const void *caller) {
    Dl_info found;
    return allocations_left >= 0 && dladdr(caller, &found) && strstr(found.dli_fname, "libweft") &&
           fails_now();
}

void *malloc(size_t size) {
    return fails_for(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return fails_for(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *array, size_t size) {
    return fails_for(__builtin_return_address(0)) ? NULL : __libc_realloc(array, size);
}
#endif

static weft_status assemble_and_solve(const weft_options *options) {
    enum { SIDE = 9, ROWS = SIDE * SIDE * SIDE };
    static double b[ROWS] = {1}, x[ROWS];
    const int64_t rows = own_rows(ROWS);
    weft_matrix *matrix = NULL;
    weft_solver *solver = NULL;
    weft_status status = weft_mpi_gallery(mpi, "poisson7", SIDE, rows, &matrix);
    status = status ? status : weft_solver_create(matrix, options, &solver);
    if (!status)
        status = weft_solver_solve(solver, weft_vector_of(b, rows), weft_vector_of(x, rows), NULL);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    return status;
}

/* Some failures are survived, by a way that needs less memory. */
static void fail_each_allocation(const weft_options *options, int culprit) {
    assert_ok(assemble_and_solve(options));
    int refused = 0;
    for (int64_t which = 0, reached = 1; reached; ++which) {
        allocations_left = rank == culprit ? which : -1;
        const weft_status status = assemble_and_solve(options);
        reached = allocations_left < 0;
        allocations_left = -1;
        MPI_Bcast(&reached, 1, MPI_INT64_T, culprit, comm);
        check_same_outcome(status);
        if (status)
            assert_fails(status, WEFT_OUT_OF_MEMORY, "");
        refused += status != WEFT_OK;
    }
    assert_true(refused > 50);
}

RANKS_TEST(a_failed_allocation_on_one_rank_fails_on_all, 4) {
    if (on_backend("cpu"))
        fail_each_allocation(&(weft_options){.tol = 0.1,
                                             .precond = WEFT_PRECOND_AMG,
                                             .multigrid.coarsening = WEFT_COARSENING_SMOOTHED},
                             ranks > 1);
}

/* The limit rises until the solve gets through,
 * on the way making the automatic choice fall back. */
RANKS_TEST(a_full_device_on_one_rank_fails_on_all, 4) {
    weft_device *device = weft_queue_device(test_queue);
    int refused = 0;
    for (size_t room = 1024;; room += room / 4, ++refused) {
        weft_memory_limit(device, rank == ranks - 1 ? weft_memory_usage(device).used + room : 0);
        const weft_status status = assemble_and_solve(NULL);
        weft_memory_limit(device, 0);
        check_same_outcome(status);
        if (!status)
            break;
        assert_fails(status, WEFT_OUT_OF_MEMORY, "");
    }
    assert_true(refused > 10);
}
