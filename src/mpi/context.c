/* Joining the ranks of a communicator: each one's device and threads. */
#include "mpi/context.h"
#include "runtime/cuda/current.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* A core that several ranks may run on counts for each as a fraction. */
static weft_status share_cores(MPI_Comm machine) {
    cpu_set_t mine;
    if (sched_getaffinity(0, sizeof mine, &mine))
        CPU_ZERO(&mine);
    int users[CPU_SETSIZE];
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
        users[cpu] = CPU_ISSET(cpu, &mine) != 0;
    WEFT_TRY(
        weft_mpi_check(MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine)));
    double cores = 1e-6;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
        cores += CPU_ISSET(cpu, &mine) ? 1.0 / users[cpu] : 0;
    /* With places, OpenMP has pinned this thread, and its mask no longer shows the rank's cores. */
    if (!getenv("OMP_NUM_THREADS") && omp_get_proc_bind() == omp_proc_bind_false &&
        CPU_COUNT(&mine))
        omp_set_num_threads(weft_max((int)cores, 1));
    return WEFT_OK;
}

static weft_status open_queue(weft_mpi *mpi, const char *name) {
    MPI_Comm machine;
    WEFT_TRY(weft_mpi_check(
        MPI_Comm_split_type(mpi->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine)));
    int local_rank;
    MPI_Comm_rank(machine, &local_rank);
    const weft_status status = share_cores(machine);
    MPI_Comm_free(&machine);
    WEFT_TRY(status);
    weft_device *device;
    WEFT_TRY(weft_device_find_in_turn(name, local_rank, &device));
    mpi->owns_queue = true;
    return weft_queue_create(weft_device_describe(device)->id, &mpi->transport.queue);
}

static bool knows_cuda(void) {
#if defined(MPIX_GPU_SUPPORT_CUDA) /* MPICH, whose other query can abort before version 4 */
    int supported = 0;
    return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported;
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
    return MPIX_Query_cuda_support();
#else
    return false;
#endif
}

static weft_status choose_buffers(weft_mpi *mpi) {
    const weft_device_info *device = weft_device_describe(weft_queue_device(mpi->transport.queue));
    const char *wanted = getenv("WEFT_MPI_DEVICE_BUFFERS");
    if (wanted && strcmp(wanted, "0") != 0 && strcmp(wanted, "1") != 0)
        return weft_fail(WEFT_INVALID_VALUE, "WEFT_MPI_DEVICE_BUFFERS is '%s', but must be 0 or 1",
                         wanted);
    const bool cuda = strncmp(device->id, "cuda", 4) == 0;
    const bool direct = !device->wide || (wanted ? *wanted == '1' : cuda && knows_cuda());
    mpi->traffic.device_buffers = mpi->transport.takes_device_memory = direct;
    if (cuda && direct)
        weft_cuda_stay_current(weft_queue_device(mpi->transport.queue));
    return WEFT_OK;
}

static weft_status copy_communicator(MPI_Comm comm, weft_mpi *mpi) {
    int started, finished, threading, on_main_thread, between_groups;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished)
        return weft_fail(WEFT_INVALID_VALUE, "MPI is not running: call MPI_Init first");
    MPI_Query_thread(&threading);
    MPI_Is_thread_main(&on_main_thread);
    if (threading < MPI_THREAD_SERIALIZED && !on_main_thread)
        return weft_fail(WEFT_INVALID_VALUE, "only the thread that started MPI may use it, unless "
                                             "it asked for MPI_THREAD_SERIALIZED");
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &between_groups) || between_groups)
        return weft_fail(WEFT_INVALID_VALUE, "the communicator is null, or joins two groups");
    WEFT_TRY(weft_mpi_check(MPI_Comm_dup(comm, &mpi->all)));
    MPI_Comm_set_errhandler(mpi->all, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm, &mpi->transport.rank);
    MPI_Comm_size(comm, &mpi->transport.ranks);
    return weft_mpi_check(MPI_Comm_dup(mpi->all, &mpi->pairs));
}

static void release(weft_mpi *mpi) {
    if (mpi->owns_queue)
        weft_queue_destroy(mpi->transport.queue);
    if (mpi->all != MPI_COMM_NULL)
        MPI_Comm_free(&mpi->all);
    if (mpi->pairs != MPI_COMM_NULL)
        MPI_Comm_free(&mpi->pairs);
    free(mpi->requests.items);
}

static weft_status equip(weft_mpi *mpi, bool adopts, const char *device, weft_mpi **made) {
    if (!adopts)
        WEFT_TRY(open_queue(mpi, device));
    if (!made || !mpi->transport.queue)
        return weft_fail(WEFT_INVALID_VALUE, "the queue or the place for the weft_mpi is NULL");
    WEFT_TRY(choose_buffers(mpi));
    /* Solvers plan by these. */
    const weft_device_info *info = weft_device_describe(weft_queue_device(mpi->transport.queue));
    WEFT_TRY(weft_mpi_check_same(mpi, "their kinds of device", 2 * info->kind + info->wide));
    return weft_new_host(made, 1);
}

/* It is built on the stack, so that a rank with no memory can still tell the others. */
static weft_status join(MPI_Comm comm, bool adopts, weft_queue *queue, const char *device,
                        weft_mpi **made) {
    if (made)
        *made = NULL;
    weft_mpi mpi = {.transport.queue = queue, .all = MPI_COMM_NULL, .pairs = MPI_COMM_NULL};
    weft_mpi_wire(&mpi);
    weft_status status = copy_communicator(comm, &mpi);
    status = status ? status : weft_mpi_agree(&mpi, equip(&mpi, adopts, device, made));
    if (!status && made && *made) {
        **made = mpi;
        return WEFT_OK;
    }
    release(&mpi);
    if (made) {
        free(*made);
        *made = NULL;
    }
    return status;
}

weft_status weft_mpi_create(MPI_Comm comm, const char *device, weft_mpi **mpi) {
    return join(comm, false, NULL, device, mpi);
}

weft_status weft_mpi_adopt(MPI_Comm comm, weft_queue *queue, weft_mpi **mpi) {
    return join(comm, true, queue, NULL, mpi);
}

void weft_mpi_destroy(weft_mpi *mpi) {
    if (mpi)
        release(mpi);
    free(mpi);
}

weft_queue *weft_mpi_queue(const weft_mpi *mpi) {
    return mpi->transport.queue;
}

weft_mpi_traffic weft_mpi_count_traffic(const weft_mpi *mpi) {
    return mpi->traffic;
}

static weft_status check_numbers(const weft_mpi *mpi, const double *values, int count) {
    if (!mpi)
        return weft_fail(WEFT_INVALID_VALUE, "the weft_mpi is NULL");
    if (count < 0 || (count && !values))
        return weft_fail(WEFT_INVALID_VALUE, "the numbers are NULL, or their count is negative");
    return WEFT_OK;
}

weft_status weft_mpi_agree(weft_mpi *mpi, weft_status status) {
    if (!mpi)
        return status ? status : check_numbers(mpi, NULL, 0);
    return mpi->transport.agree(&mpi->transport, status);
}

weft_status weft_mpi_sum(weft_mpi *mpi, double *values, int count) {
    WEFT_TRY(check_numbers(mpi, values, count));
    return weft_transport_sum(&mpi->transport, values, count);
}

weft_status weft_mpi_max(weft_mpi *mpi, double *values, int count) {
    WEFT_TRY(check_numbers(mpi, values, count));
    return mpi->transport.max(&mpi->transport, values, count);
}

weft_status weft_mpi_enter(weft_mpi *mpi) {
    return weft_mpi_sum(mpi, NULL, 0);
}

weft_status weft_mpi_check_same(weft_mpi *mpi, const char *what, int64_t value) {
    double extremes[] = {(double)value, -(double)value};
    WEFT_TRY(weft_mpi_max(mpi, extremes, 2));
    if (extremes[0] == -extremes[1])
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE, "the ranks differ in %s", what);
}
