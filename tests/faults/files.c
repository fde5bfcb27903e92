/* Scenarios for files and the gallery. */
#include "trials.h"

#include "support/host_matrices.h"

static void observe_host(const weft_host_csr *a) {
    if (a->offsets)
        observe(a->values, a->offsets[a->rows] * weft_scalar_size(a->scalar));
}

static void read_both_ways(const void *path) {
    weft_host_csr sparse = {0};
    weft_host_dense dense = {0};
    STEP(weft_read_matrix(path, &sparse));
    STEP(weft_host_csr_cast(&sparse, WEFT_C128));
    STEP(weft_read_dense(path, &dense));
    STEP(weft_host_dense_cast(&dense, WEFT_C64));
    observe_host(&sparse);
    observe(dense.values, dense.rows * dense.cols * weft_scalar_size(dense.scalar));
    weft_host_csr_free(&sparse);
    weft_host_dense_free(&dense);
}

static void write_and_read(const void *path) {
    const weft_host_csr matrix = {
        2, 3, WEFT_F64, (int64_t[]){0, 2, 3}, (int32_t[]){0, 2, 1}, (double[]){1.5, -2e-9, 3}};
    STEP(weft_write_matrix(path, &matrix));
    read_both_ways(path);
    STEP(weft_write_dense(path, &REAL(3, 1, 1, 0, 2)));
    read_both_ways(path);
    if (strstr(path, ".csr"))
        return;
    STEP(weft_write_dense(path, &COMPLEX(1, 2, 1, 0, 2, 3)));
    read_both_ways(path);
}

FAULT_TEST(files) {
    static const char *const names[] = {"a.mtx", "a.mtx.gz", "a.petsc", "a.petsc.gz", "a.csr"};
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i)
        fail_each_allocation(names[i], write_and_read, scratch_path(names[i]));
    static const char *const texts[] = {
        "%%MatrixMarket matrix coordinate complex hermitian\n2 2 3\n2 2 1 0\n2 1 1 2\n2 2 3 0\n",
        "%%MatrixMarket matrix coordinate pattern general\n2 3 3\n2 3\n1 2\n2 1\n",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n1 2 1\n3 1 2\n",
        "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; ++i)
        fail_each_allocation(texts[i], read_both_ways, scratch_text("a", texts[i]));
}

static void make_problem(const void *name) {
    weft_host_csr a = {0};
    STEP(weft_gallery(name, 3, &a));
    observe_host(&a);
    weft_host_csr_free(&a);
}

FAULT_TEST(gallery) {
    for (int i = 0; weft_gallery_name(i); ++i)
        fail_each_allocation(weft_gallery_name(i), make_problem, weft_gallery_name(i));
}
