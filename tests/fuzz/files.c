/* The input is a file. Each reader must refuse it or give a sound matrix, and must do the same when
 * it is compressed. */
#include "fuzz.h"

#include "io/parts.h"
#include "sparse/host_arrays.h"

#include <weft/io.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

/* The path of a file in memory, until the next call. */
static const char *file_of(const uint8_t *data, size_t size, const char *mode) {
    static char path[64];
    if (!*path)
        snprintf(path, sizeof path, "/proc/self/fd/%d", memfd_create("input", 0));
    gzFile file = gzopen(path, mode);
    assert(file);
    gzfwrite(data, 1, size, file);
    gzclose(file);
    return path;
}

static bool is_read(weft_status status) {
    assert(!status || status == WEFT_BAD_FILE);
    return !status;
}

static bool are_equal(const weft_host_csr *a, const weft_host_csr *b) {
    const int64_t entries = a->offsets[a->rows];
    return a->rows == b->rows && a->cols == b->cols && a->scalar == b->scalar &&
           !memcmp(a->offsets, b->offsets, (a->rows + 1) * sizeof *a->offsets) &&
           !memcmp(a->columns, b->columns, entries * sizeof *a->columns) &&
           !memcmp(a->values, b->values, entries * weft_scalar_size(a->scalar));
}

/* The steps of a transport that has no other rank to hear from. */
#define UNUSED __attribute__((unused))
static weft_status swap_begin(UNUSED weft_transport *self, UNUSED const weft_parcel *parcels,
                              size_t count) {
    assert(!count);
    return WEFT_OK;
}

static weft_status swap_end(UNUSED weft_transport *self) {
    return WEFT_OK;
}

static weft_status sum_begin(UNUSED weft_transport *self, UNUSED const double *values,
                             UNUSED int count) {
    return WEFT_OK;
}

static weft_status sum_end(weft_transport *self, double *values, int count) {
    return sum_begin(self, values, count);
}

static weft_status sum_before(UNUSED weft_transport *self, UNUSED int64_t value, int64_t *sum) {
    *sum = 0;
    return WEFT_OK;
}

/* As the only rank of an MPI job reads it. */
static void read_part(const char *path) {
    weft_transport alone = {.ranks = 1,
                            .swap_begin = swap_begin,
                            .swap_end = swap_end,
                            .sum_begin = sum_begin,
                            .sum_end = sum_end,
                            .sum_before = sum_before};
    weft_file_part part = {0};
    const weft_host_triplets *list = &part.entries;
    if (is_read(weft_read_part(&alone, path, &part)))
        for (int64_t k = 0; k < list->count; ++k)
            assert(list->row[k] >= 0 && list->row[k] < list->rows && list->column[k] >= 0 &&
                   list->column[k] < list->cols);
    weft_host_triplets_free(&part.entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = file_of(data, size, "wbT");
    weft_host_csr plain, unpacked;
    weft_host_dense dense;
    const bool was_read = is_read(weft_read_matrix(path, &plain));
    assert(!was_read || !weft_host_csr_check(&plain));
    if (is_read(weft_read_dense(path, &dense)))
        assert(!weft_host_dense_check(&dense));
    weft_host_dense_free(&dense);
    read_part(path);
    if (size < 2 || memcmp(data, "\x1f\x8b", 2) != 0) {
        const bool unpacks = is_read(weft_read_matrix(file_of(data, size, "wb1"), &unpacked));
        assert(unpacks == was_read && (!was_read || are_equal(&plain, &unpacked)));
        weft_host_csr_free(&unpacked);
    }
    weft_host_csr_free(&plain);
    return 0;
}
