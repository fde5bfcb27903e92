/* A stable counting sort of triplets by row. Each thread owns a range of rows and picks its entries
 * out of the whole list, which keeps their order and needs neither atomics nor more memory. */
#include "sparse/host_assembly.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Every owner reads all indices, so more than MAX_OWNERS would only compete for bandwidth. */
enum { BLOCK = 1024, MAX_OWNERS = 16 };

void weft_host_triplets_free(weft_host_triplets *triplets) {
    free(triplets->row);
    free(triplets->column);
    free(triplets->values);
    triplets->row = triplets->column = NULL;
    triplets->values = NULL;
}

weft_status weft_host_triplets_reserve(weft_host_triplets *entries, int64_t count,
                                       bool with_indices) {
    double *values = weft_host_resize(entries->values, count, weft_scalar_size(entries->scalar));
    if (!values)
        return WEFT_OUT_OF_MEMORY;
    entries->values = values;
    int32_t **const indices[] = {&entries->row, &entries->column};
    for (int i = 0; with_indices && i < 2; i++) {
        int32_t *resized = weft_host_resize(*indices[i], count, sizeof *resized);
        if (!resized)
            return WEFT_OUT_OF_MEMORY;
        *indices[i] = resized;
    }
    return WEFT_OK;
}

static bool is_in_row_order(const weft_host_triplets *triplets) {
    for (int64_t k = 1; k < triplets->count; k++)
        if (triplets->row[k] < triplets->row[k - 1])
            return false;
    return true;
}

/* Triplets in row order already hold the matrix's columns and values. */
static void adopt(weft_host_triplets *triplets, weft_host_csr *out) {
    int64_t row = 0;
    for (int64_t k = 0; k < triplets->count; k++)
        while (row <= triplets->row[k])
            out->offsets[row++] = k;
    while (row <= out->rows)
        out->offsets[row++] = triplets->count;
    out->columns = triplets->column;
    out->values = triplets->values;
    triplets->column = NULL;
    triplets->values = NULL;
}

/* Lists the entries of a block that land in `owned`, with no branch to mispredict. */
static int pick(const int32_t *row, const int32_t *column, int count, weft_range_of_rows owned,
                bool with_diagonal, int *picked) {
    const uint32_t first = (uint32_t)owned.first, width = (uint32_t)(owned.end - owned.first);
    int any = 0, found = 0;
#pragma omp simd reduction(| : any)
    for (int k = 0; k < count; k++)
        any |= (uint32_t)row[k] - first < width;
    for (int k = 0; any && k < count; k++) {
        picked[found] = k;
        found += ((uint32_t)row[k] - first < width) & (with_diagonal | (row[k] != column[k]));
    }
    return found;
}

/* Advances cursors[row] for each entry of the owned rows. With `out`, stores the entry there. */
static void sweep(const weft_host_triplets *triplets, weft_range_of_rows owned, int64_t *cursors,
                  const weft_host_csr *out) {
    const int parts = triplets->values ? weft_scalar_parts(triplets->scalar) : 0;
    const int images = triplets->mirror == WEFT_MIRROR_NONE ? 1 : 2;
    int picked[BLOCK];
    for (int64_t start = 0; start < triplets->count; start += BLOCK) {
        const int count = (int)(triplets->count - start < BLOCK ? triplets->count - start : BLOCK);
        for (int image = 0; image < images; image++) {
            const int32_t *row = (image ? triplets->column : triplets->row) + start;
            const int32_t *column = (image ? triplets->row : triplets->column) + start;
            const weft_mirror mirror = image ? triplets->mirror : WEFT_MIRROR_NONE;
            const int found = pick(row, column, count, owned, !image, picked);
            for (int i = 0; i < found; i++) {
                const int k = picked[i];
                const int64_t slot = cursors[row[k]]++;
                if (!out)
                    continue;
                out->columns[slot] = column[k];
                for (int part = 0; part < parts; part++)
                    ((double *)out->values)[slot * parts + part] =
                        weft_mirrored(mirror, part, triplets->values[(start + k) * parts + part]);
            }
        }
    }
}

static weft_status distribute(const weft_host_triplets *triplets, weft_host_csr *out) {
    int owners = triplets->count > WEFT_HOST_PARALLEL_ITEMS ? omp_get_max_threads() : 1;
    owners = owners < MAX_OWNERS ? owners : MAX_OWNERS;
    int64_t *cursors = out->offsets + 1;
#pragma omp parallel for if (owners > 1)
    for (int owner = 0; owner < owners; owner++) {
        const weft_range_of_rows owned = {out->rows * owner / owners,
                                          out->rows * (owner + 1) / owners};
        memset(cursors + owned.first, 0, (size_t)(owned.end - owned.first) * sizeof *cursors);
        sweep(triplets, owned, cursors, NULL);
    }
    weft_host_lengths_to_offsets(out->offsets, out->rows);
    const int64_t entries = out->offsets[out->rows];
    if (triplets->values)
        WEFT_TRY(weft_host_csr_reserve(out, entries));
    else if (!(out->columns = weft_host_resize(NULL, entries, sizeof *out->columns)))
        return WEFT_OUT_OF_MEMORY;

    int64_t bounds[MAX_OWNERS + 1] = {0};
    for (int owner = 1; owner <= owners; owner++)
        bounds[owner] = weft_host_row_of(out, entries * owner / owners);
    /* Each cursor starts where its row does, and so ends as the next row's offset. */
    memmove(cursors, out->offsets, (size_t)out->rows * sizeof *cursors);
#pragma omp parallel for if (owners > 1)
    for (int owner = 0; owner < owners; owner++)
        sweep(triplets, (weft_range_of_rows){bounds[owner], bounds[owner + 1]}, cursors, out);
    return WEFT_OK;
}

weft_status weft_host_assemble(weft_host_triplets *triplets, weft_host_csr *out) {
    *out = (weft_host_csr){triplets->rows, triplets->cols, triplets->scalar, NULL, NULL, NULL};
    out->offsets = weft_host_resize(NULL, out->rows + 1, sizeof *out->offsets);
    weft_status status = WEFT_OK;
    if (!out->offsets)
        status = WEFT_OUT_OF_MEMORY;
    else if (triplets->mirror == WEFT_MIRROR_NONE && is_in_row_order(triplets))
        adopt(triplets, out);
    else
        status = distribute(triplets, out);
    weft_host_triplets_free(triplets);
    if (!status)
        status = weft_host_csr_sort(out);
    if (status)
        weft_host_csr_free(out);
    return status;
}
