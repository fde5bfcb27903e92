/* Loading SuiteSparse, and holding its BLAS to one thread so that results repeat. */
#include "solvers/direct/suitesparse.h"

#ifdef WEFT_SUITESPARSE_LIBRARIES
#include "support/library.h"

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

const bool weft_built_with_suitesparse = true;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* OpenBLAS with its own threads has one setting for the process. It is changed only while a call is
 * in progress. OpenMP's settings, which other threaded BLAS follow, belong to the thread. */
static struct {
    int (*get)(void);
    void (*set)(int);
} openblas;
static int open_sections, callers_threads, callers_levels;

static weft_status load(const suitesparse_library *library) {
    char path[sizeof WEFT_SUITESPARSE_LIBRARIES + 32];
    snprintf(path, sizeof path, "%s/lib%s.so.%d", WEFT_SUITESPARSE_LIBRARIES, library->name,
             library->version);
    const char *const places[] = {strrchr(path, '/') + 1, path, NULL};
    if (weft_load_library(places, library->functions, library->table))
        return weft_fail(WEFT_UNSUPPORTED, "SuiteSparse cannot be loaded: %s", weft_message());
    static const char *const controls[] = {"openblas_get_num_threads", "openblas_set_num_threads",
                                           NULL};
    if (!openblas.set)
        weft_load_library(places, controls, &openblas); /* another BLAS has none */
    return WEFT_OK;
}

weft_status weft_load_suitesparse(suitesparse_library *library) {
    pthread_mutex_lock(&lock);
    const weft_status status = library->loaded ? WEFT_OK : load(library);
    library->loaded = !status;
    pthread_mutex_unlock(&lock);
    return status;
}

serial_section weft_enter_serial(void) {
    pthread_mutex_lock(&lock);
    serial_section section = {omp_get_max_threads(), omp_get_max_active_levels()};
    /* Before OpenMP 5.0 the levels belong to the process, so a 0 may be another section's. */
    if (open_sections && !section.levels)
        section.levels = callers_levels;
    callers_levels = section.levels;
    if (!open_sections++ && openblas.set) {
        callers_threads = openblas.get();
        openblas.set(1);
    }
    omp_set_num_threads(1);
    omp_set_max_active_levels(0); /* CHOLMOD asks for four threads, whatever the setting */
    pthread_mutex_unlock(&lock);
    return section;
}

void weft_leave_serial(serial_section section) {
    pthread_mutex_lock(&lock);
    if (!--open_sections && openblas.set)
        openblas.set(callers_threads);
    omp_set_num_threads(section.threads);
    omp_set_max_active_levels(section.levels);
    pthread_mutex_unlock(&lock);
}

#else

const bool weft_built_with_suitesparse = false;

static weft_status refuse(direct_factors *factors, const direct_matrix *a) {
    (void)factors;
    (void)a;
    return weft_fail(WEFT_UNSUPPORTED, "this build of Weft has no SuiteSparse");
}

const direct_engine weft_cholmod_engine = {.name = "CHOLMOD", .analyse = refuse};
const direct_engine weft_klu_engine = {.name = "KLU", .analyse = refuse};
const direct_engine weft_umfpack_engine = {.name = "UMFPACK", .analyse = refuse};

bool weft_has_sparse_direct(void) {
    return false;
}

#endif
