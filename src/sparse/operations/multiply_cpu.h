/* The matrix product on a CPU. Each worker has one table, and takes blocks of rows as it gets free.
 * A row's result does not depend on who works on it.
 *
 * A dense table has a slot for each column, marked with the last row that met it. Where those would
 * take too much memory the table is hashed, and its marks are columns, cleared after each row. */
#ifndef WEFT_SPARSE_MULTIPLY_CPU_H
#define WEFT_SPARSE_MULTIPLY_CPU_H

#include "sparse/operations/multiply.h"

#include <weft/kernel/simd.h>
WEFT_EMBED("sparse/operations/multiply_cpu.h")

enum { RANK_BATCH = 16, RANKED_ROW = 192 };

typedef struct {
    char *memory; /* `stride` bytes for each worker: its sums, its marks and two lists */
    int64_t *next_row;
    int64_t stride, block, slots, list_size, value_bytes;
    int32_t hash_bits; /* 0 for a dense table */
} product_workers;

typedef struct {
    void *sums;
    int32_t *marks;
    int32_t *list, *spare; /* `list` has the columns that the row has met */
    int32_t hash_bits;
} worker_table;

WEFT_INLINE worker_table empty_table(product_workers workers, int64_t worker) {
    worker_table table;
    table.sums = workers.memory + worker * workers.stride;
    table.marks = (int32_t *)((char *)table.sums + workers.slots * workers.value_bytes);
    table.list = table.marks + workers.slots;
    table.spare = table.list + workers.list_size;
    table.hash_bits = workers.hash_bits;
    memset(table.sums, 0, workers.slots * workers.value_bytes);
    memset(table.marks, NO_COLUMN, workers.slots * sizeof *table.marks);
    return table;
}

/* Runs a statement for each row that this worker gets, in a block from `first` on. */
#define FOR_WORKER_ROWS(workers, rows, first, row)                                                \
    for (int64_t first; (first = weft_atomic_add((workers).next_row, (workers).block)) < (rows);) \
        for (int64_t row = first; row < weft_min(first + (workers).block, rows); ++row)

/* Whether the worker has just done a row with the same columns, as it has for most unknowns of a
 * system of equations. Then the row of C has the same columns too. */
WEFT_INLINE bool repeats_pattern(weft_csr a, int64_t row, int64_t first_own) {
    const int64_t begin = weft_csr_start(a, row), count = row_entries(a, row);
    if (row == first_own || row_entries(a, row - 1) != count)
        return false;
    for (int64_t k = begin; k < begin + count; ++k)
        if (a.columns[k] != a.columns[k - count])
            return false;
    return true;
}

/* The column's slot, or the free one that it would get. */
WEFT_INLINE int64_t slot_of(worker_table table, bool dense, int32_t column) {
    if (dense)
        return column;
    uint32_t slot = (uint32_t)column * GOLDEN_HASH >> (32 - table.hash_bits);
    while (table.marks[slot] != column && table.marks[slot] != NO_COLUMN)
        slot = (slot + 1) & ((1U << table.hash_bits) - 1);
    return slot;
}

WEFT_INLINE int32_t mark_of(bool dense, int64_t row, int32_t column) {
    return dense ? (int32_t)row : column;
}

/* Marks the column, and says whether it is new to the row. */
WEFT_INLINE bool meet(worker_table table, bool dense, int64_t row, int32_t column) {
    int32_t *mark = table.marks + slot_of(table, dense, column);
    const bool fresh = *mark != mark_of(dense, row, column);
    *mark = mark_of(dense, row, column);
    return fresh;
}

/* Clears a hashed table, whose listed columns are in the order in which they were met. */
WEFT_INLINE void forget_row(worker_table table, bool dense, int64_t count) {
    while (!dense && count-- > 0)
        table.marks[slot_of(table, false, table.list[count])] = NO_COLUMN;
}

/* Puts each column after all smaller ones. Reads up to a batch past the end of the list. */
WEFT_INLINE void sort_by_rank(const int32_t *list, int count, int32_t *sorted) {
    for (int first = 0; first < count; first += RANK_BATCH) {
        const weft_u32x8 low = weft_simd_load(weft_u32x8, (const uint32_t *)list + first),
                         high = weft_simd_load(weft_u32x8, (const uint32_t *)list + first + 8);
        weft_u32x8 low_ranks = weft_simd_broadcast(weft_u32x8, 0), high_ranks = low_ranks;
        for (int other = 0; other < count; ++other) {
            low_ranks += ((uint32_t)list[other] - low) >> 31;
            high_ranks += ((uint32_t)list[other] - high) >> 31;
        }
        uint32_t ranks[RANK_BATCH];
        weft_simd_store(ranks, low_ranks);
        weft_simd_store(ranks + 8, high_ranks);
        for (int l = 0; l < weft_min(RANK_BATCH, count - first); ++l)
            sorted[ranks[l]] = list[first + l];
    }
}

WEFT_INLINE void sort_by_digit(const int32_t *list, int64_t count, int shift, int32_t *sorted) {
    uint32_t places[257] = {0};
    for (int64_t i = 0; i < count; ++i)
        ++places[(list[i] >> shift & 255) + 1];
    for (int digit = 1; digit < 256; ++digit)
        places[digit] += places[digit - 1];
    for (int64_t i = 0; i < count; ++i)
        sorted[places[list[i] >> shift & 255]++] = list[i];
}

/* Writes the listed columns in order, and leaves the list as it is. */
WEFT_INLINE void sort_row(worker_table table, bool dense, int64_t row, int64_t count, int64_t cols,
                          int32_t *sorted) {
    if (dense && count > cols / 8)
        for (int64_t column = 0, at = 0; at < count; ++column) {
            sorted[at] = (int32_t)column;
            at += table.marks[column] == row;
        }
    else if (count <= RANKED_ROW)
        sort_by_rank(table.list, (int)count, sorted);
    else {
        const int32_t *from = table.list;
        const int digits = (bits_for(cols) + 7) / 8;
        for (int digit = 0; digit < digits; ++digit) {
            int32_t *to = (digits - digit) % 2 ? sorted : table.spare;
            sort_by_digit(from, count, 8 * digit, to);
            from = to;
        }
    }
}

#endif
