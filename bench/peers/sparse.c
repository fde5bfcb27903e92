/* The peers of the sparse product. MKL and cuSPARSE are loaded if they are installed, and declared
 * here, so that the benchmark builds without them. */
#include "sparse.h"

#include <dlfcn.h>
#include <stdlib.h>

static struct {
    weft_queue *queue;
    weft_csr a;
    double *x, *y;
    void *library, *handle, *matrix, *x_vector, *y_vector;
    void *arrays[4];
} peer;

/* Calls a function of the peer's library with the types of the arguments given. */
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#define CALL(name, ...) ((int (*)())dlsym(peer.library, name))(__VA_ARGS__)

void openmp_product(const weft_csr *a, const double *x, double *y) {
    const int32_t *offsets = a->offsets, *columns = a->columns;
    const double *values = a->values;
#pragma omp parallel for
    for (int64_t row = 0; row < a->rows; ++row) {
        double sum = 0;
        for (int32_t k = offsets[row]; k < offsets[row + 1]; ++k)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}

bool products_agree(const weft_host_csr *a, const double *y, const double *expected) {
    bool agree = true;
#pragma omp parallel for reduction(&& : agree)
    for (int64_t row = 0; row < a->rows; ++row) {
        double size = 0;
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
            size += fabs(((const double *)a->values)[k]);
        agree = agree && fabs(y[row] - expected[row]) <= 1e-12 * size;
    }
    return agree;
}

static bool start_loop(weft_queue *queue, const weft_host_csr *host, const weft_csr *csr, double *x,
                       double *y) {
    (void)host;
    memset(&peer, 0, sizeof peer);
    peer.queue = queue, peer.a = *csr, peer.x = x, peer.y = y;
    return true;
}

static void multiply_loop(void) {
    openmp_product(&peer.a, peer.x, peer.y);
}

static void free_arrays(void) {
    for (int i = 0; i < 4; ++i)
        weft_free(peer.queue, peer.arrays[i]);
}

/* ---- MKL's inspector and executor, on the same OpenMP threads ---- */

enum { MKL_NON_TRANSPOSE = 10, MKL_GENERAL = 20, MKL_THREADING_GNU = 3 };
typedef struct {
    int type, mode, diagonal;
} mkl_description;
static int (*mkl_product)(int, double, void *, mkl_description, const double *, double, double *);

static bool start_mkl(weft_queue *queue, const weft_host_csr *host, const weft_csr *csr, double *x,
                      double *y) {
    start_loop(queue, host, csr, x, y);
    peer.library = dlopen("libmkl_rt.so.2", RTLD_NOW | RTLD_GLOBAL);
    if (!peer.library)
        return false;
    const int32_t *offsets = csr->offsets;
    *(void **)&mkl_product = dlsym(peer.library, "mkl_sparse_d_mv");
    CALL("MKL_Set_Threading_Layer", MKL_THREADING_GNU);
    return !CALL("mkl_sparse_d_create_csr", &peer.matrix, 0, (int)csr->rows, (int)csr->cols,
                 offsets, offsets + 1, csr->columns, csr->values) &&
           !CALL("mkl_sparse_set_mv_hint", peer.matrix, MKL_NON_TRANSPOSE,
                 (mkl_description){MKL_GENERAL, 0, 0}, 10000) &&
           !CALL("mkl_sparse_optimize", peer.matrix);
}

static void multiply_mkl(void) {
    mkl_product(MKL_NON_TRANSPOSE, 1, peer.matrix, (mkl_description){MKL_GENERAL, 0, 0}, peer.x, 0,
                peer.y);
}

static void finish_mkl(void) {
    CALL("mkl_sparse_destroy", peer.matrix);
}

/* ---- cuSPARSE, from CSR and from sliced ELL ---- */

enum { INDEX_32I = 2, R_64F = 1, SLICE = 32 };
static const double one = 1, zero = 0;
static int (*cusparse_product)(void *, int, const double *, void *, void *, const double *, void *,
                               int, int, void *);
#define PRODUCT_ARGUMENTS \
    peer.handle, 0, &one, peer.matrix, peer.x_vector, &zero, peer.y_vector, R_64F, 0

static bool open_cusparse(void) {
    peer.library = dlopen("libcusparse.so.12", RTLD_NOW);
    if (!peer.library)
        return false;
    *(void **)&cusparse_product = dlsym(peer.library, "cusparseSpMV");
    return !CALL("cusparseCreate", &peer.handle) &&
           !CALL("cusparseSetStream", peer.handle, weft_queue_native(peer.queue)) &&
           !CALL("cusparseCreateDnVec", &peer.x_vector, peer.a.cols, peer.x, R_64F) &&
           !CALL("cusparseCreateDnVec", &peer.y_vector, peer.a.rows, peer.y, R_64F);
}

static bool prepare_cusparse(void) {
    size_t bytes = 0;
    if (CALL("cusparseSpMV_bufferSize", PRODUCT_ARGUMENTS, &bytes) ||
        weft_alloc(peer.queue, WEFT_MEMORY_DEVICE, 1, bytes, &peer.arrays[0]))
        return false;
    CALL("cusparseSpMV_preprocess", PRODUCT_ARGUMENTS, peer.arrays[0]);
    return true;
}

static bool start_csr(weft_queue *queue, const weft_host_csr *host, const weft_csr *csr, double *x,
                      double *y) {
    start_loop(queue, host, csr, x, y);
    return open_cusparse() &&
           !CALL("cusparseCreateCsr", &peer.matrix, csr->rows, csr->cols, csr->entries,
                 csr->offsets, csr->columns, csr->values, INDEX_32I, INDEX_32I, 0, R_64F) &&
           prepare_cusparse();
}

static bool keep(int index, const void *host, size_t bytes) {
    return !weft_alloc(peer.queue, WEFT_MEMORY_DEVICE, 1, bytes, &peer.arrays[index]) &&
           !weft_copy(peer.queue, peer.arrays[index], host, bytes);
}

static bool fill_slices(const weft_host_csr *a, const int32_t *starts, int64_t slices) {
    int32_t *columns = malloc(starts[slices] * sizeof *columns + 1);
    double *values = malloc(starts[slices] * sizeof *values + 1);
    bool filled = columns && values;
#pragma omp parallel for
    for (int64_t slice = 0; slice < (filled ? slices : 0); ++slice)
        for (int64_t at = starts[slice]; at < starts[slice + 1]; ++at) {
            const int64_t row = slice * SLICE + at % SLICE, slot = (at - starts[slice]) / SLICE;
            const bool stored = row < a->rows && a->offsets[row] + slot < a->offsets[row + 1];
            columns[at] = stored ? a->columns[a->offsets[row] + slot] : -1;
            values[at] = stored ? ((const double *)a->values)[a->offsets[row] + slot] : 0;
        }
    filled = filled && keep(1, starts, (slices + 1) * sizeof *starts) &&
             keep(2, columns, starts[slices] * sizeof *columns) &&
             keep(3, values, starts[slices] * sizeof *values);
    free(columns);
    free(values);
    return filled;
}

/* Not tried where padding would more than double the entries. */
static bool start_sliced(weft_queue *queue, const weft_host_csr *host, const weft_csr *csr,
                         double *x, double *y) {
    start_loop(queue, host, csr, x, y);
    const int64_t slices = (host->rows + SLICE - 1) / SLICE;
    int32_t *starts = calloc(slices + 1, sizeof *starts);
    int64_t size = 0;
    for (int64_t slice = 0; starts && slice < slices; ++slice) {
        int64_t width = 0;
        for (int64_t row = slice * SLICE; row < weft_min((slice + 1) * SLICE, host->rows); ++row)
            width = weft_max(width, host->offsets[row + 1] - host->offsets[row]);
        size += width * SLICE;
        starts[slice + 1] = (int32_t)size;
    }
    const bool filled = starts && size <= weft_min(2 * csr->entries, INT32_MAX) &&
                        fill_slices(host, starts, slices);
    free(starts);
    return filled && open_cusparse() &&
           !CALL("cusparseCreateSlicedEll", &peer.matrix, csr->rows, csr->cols, csr->entries, size,
                 (int64_t)SLICE, peer.arrays[1], peer.arrays[2], peer.arrays[3], INDEX_32I,
                 INDEX_32I, 0, R_64F) &&
           prepare_cusparse();
}

static void multiply_cusparse(void) {
    cusparse_product(PRODUCT_ARGUMENTS, peer.arrays[0]);
}

static void finish_cusparse(void) {
    CALL("cusparseDestroySpMat", peer.matrix);
    CALL("cusparseDestroyDnVec", peer.x_vector);
    CALL("cusparseDestroyDnVec", peer.y_vector);
    CALL("cusparseDestroy", peer.handle);
    free_arrays();
}

const sparse_peer sparse_peers[] = {
    {"openmp", "cpu", start_loop, multiply_loop, free_arrays},
    {"mkl", "cpu", start_mkl, multiply_mkl, finish_mkl},
    {"cusparse csr", "cuda", start_csr, multiply_cusparse, finish_cusparse},
    {"cusparse sliced", "cuda", start_sliced, multiply_cusparse, finish_cusparse},
    {0},
};
