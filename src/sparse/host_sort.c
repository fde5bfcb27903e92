/* Sorting the rows of a host matrix, and summing duplicates. */
#include "sparse/host_assembly.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_ROW = 32, ROWS_PER_TASK = 256 };

/* Some entries, with `parts` numbers each: 0 for a bare pattern. */
typedef struct {
    int32_t *columns;
    double *values;
    int parts;
} entry_list;

/* One thread's room for merging. */
typedef struct {
    weft_host_csr arrays;
    int64_t capacity;
} merge_space;

static entry_list entries_of(const weft_host_csr *matrix) {
    return (entry_list){matrix->columns, matrix->values,
                        matrix->values ? weft_scalar_parts(matrix->scalar) : 0};
}

static inline void copy_entry(entry_list to, int64_t slot, entry_list from, int64_t k) {
    to.columns[slot] = from.columns[k];
    if (from.parts == 1)
        to.values[slot] = from.values[k];
    else if (from.parts == 2)
        memcpy(to.values + 2 * slot, from.values + 2 * k, 2 * sizeof(double));
}

/* An entry's place is the number of those that go before it: quadratic, but vectorised and free of
 * the mispredicted branches that dominate other sorts of short lists. */
static void rank_sort(entry_list list, int64_t begin, int count) {
    int32_t columns[SHORT_ROW];
    uint32_t ranks[SHORT_ROW] = {0};
    double values[2 * SHORT_ROW];
    const entry_list saved = {columns, values, list.parts};
    const int padded = (count + 3) / 4 * 4;
    memset(columns, 0, sizeof columns);
    for (int k = 0; k < count; k++)
        copy_entry(saved, k, list, begin + k);
    for (int other = 0; other < count; other++) {
#pragma omp simd
        for (int k = 0; k < padded; k++)
            ranks[k] += columns[other] - (other < k) < columns[k];
    }
    for (int k = 0; k < count; k++)
        copy_entry(list, begin + ranks[k], saved, k);
}

/* A stable merge sort. `spare` has room for half of the entries. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the row's length
static void merge_sort(entry_list list, int64_t begin, int64_t end, entry_list spare) {
    if (end - begin <= SHORT_ROW) {
        rank_sort(list, begin, (int)(end - begin));
        return;
    }
    const int64_t half = (end - begin) / 2;
    merge_sort(list, begin, begin + half, spare);
    merge_sort(list, begin + half, end, spare);
    for (int64_t k = 0; k < half; k++)
        copy_entry(spare, k, list, begin + k);
    for (int64_t left = 0, right = begin + half, slot = begin; left < half; slot++) {
        if (right < end && list.columns[right] < spare.columns[left])
            copy_entry(list, slot, list, right++);
        else
            copy_entry(list, slot, spare, left++);
    }
}

static int64_t count_duplicates(const int32_t *columns, int64_t begin, int64_t end) {
    int64_t duplicates = 0;
    for (int64_t k = begin + 1; k < end; k++)
        duplicates += columns[k] == columns[k - 1];
    return duplicates;
}

/* Returns the number of duplicates in the row, or -1 if memory ran out. */
static int64_t sort_row(entry_list list, int64_t begin, int64_t end, merge_space *space) {
    int64_t k = begin + 1;
    while (k < end && list.columns[k - 1] < list.columns[k])
        k++;
    if (k >= end)
        return 0;
    if (end - begin > space->capacity) {
        if (weft_host_csr_reserve(&space->arrays, (end - begin) / 2))
            return -1;
        space->capacity = end - begin;
    }
    merge_sort(list, begin, end,
               (entry_list){space->arrays.columns, space->arrays.values, list.parts});
    return count_duplicates(list.columns, begin, end);
}

static void sum_row(entry_list to, int64_t slot, entry_list from, int64_t begin, int64_t end) {
    for (int64_t k = begin; k < end; k++) {
        if (k == begin || from.columns[k] != from.columns[k - 1])
            copy_entry(to, slot++, from, k);
        else
            for (int part = 0; part < from.parts; part++)
                to.values[(slot - 1) * from.parts + part] += from.values[k * from.parts + part];
    }
}

static weft_status sum_duplicates(weft_host_csr *matrix, int64_t distinct) {
    const entry_list from = entries_of(matrix);
    const int64_t *offsets = matrix->offsets;
    weft_host_csr summed = *matrix;
    summed.offsets = weft_host_resize(NULL, summed.rows + 1, sizeof *summed.offsets);
    summed.columns = weft_host_resize(NULL, distinct, sizeof *summed.columns);
    summed.values =
        from.parts ? weft_host_resize(NULL, distinct, weft_scalar_size(summed.scalar)) : NULL;
    if (!summed.offsets || !summed.columns || (from.parts && !summed.values)) {
        weft_host_csr_free(&summed);
        return WEFT_OUT_OF_MEMORY;
    }
    const entry_list to = {summed.columns, summed.values, from.parts};
#pragma omp parallel if (distinct > WEFT_HOST_PARALLEL_ITEMS)
    {
#pragma omp for
        for (int64_t row = 0; row < summed.rows; row++)
            summed.offsets[row + 1] =
                offsets[row + 1] - offsets[row] -
                count_duplicates(from.columns, offsets[row], offsets[row + 1]);
#pragma omp single
        weft_host_lengths_to_offsets(summed.offsets, summed.rows);
#pragma omp for
        for (int64_t row = 0; row < summed.rows; row++)
            sum_row(to, summed.offsets[row], from, offsets[row], offsets[row + 1]);
    }
    weft_host_csr_free(matrix);
    *matrix = summed;
    if (from.parts && weft_host_csr_check(matrix))
        return weft_fail(WEFT_INVALID_VALUE, "%s once its duplicates are summed", weft_message());
    return WEFT_OK;
}

weft_status weft_host_csr_sort(weft_host_csr *matrix) {
    const entry_list list = entries_of(matrix);
    const int64_t entries = matrix->offsets[matrix->rows];
    int64_t duplicates = 0;
    bool failed = false;
#pragma omp parallel reduction(+ : duplicates) reduction(|| : failed) if (entries > WEFT_HOST_PARALLEL_ITEMS)
    {
        merge_space space = {.arrays.scalar = matrix->scalar, .capacity = SHORT_ROW};
#pragma omp for schedule(dynamic, ROWS_PER_TASK)
        for (int64_t row = 0; row < matrix->rows; row++) {
            const int64_t found =
                sort_row(list, matrix->offsets[row], matrix->offsets[row + 1], &space);
            failed = failed || found < 0;
            duplicates += found;
        }
        weft_host_csr_free(&space.arrays);
    }
    if (failed)
        return weft_fail(WEFT_OUT_OF_MEMORY, "cannot allocate host memory to sort a row");
    return duplicates ? sum_duplicates(matrix, entries - duplicates) : WEFT_OK;
}
