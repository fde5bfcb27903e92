/* The matrix product on a CPU. Each worker has one table, and takes blocks of rows as it gets free.
 * A row's result does not depend on who works on it. */
#ifndef WEFT_SPARSE_MULTIPLY_CPU_H
#define WEFT_SPARSE_MULTIPLY_CPU_H

#include "sparse/operations/multiply.h"
WEFT_EMBED("sparse/operations/multiply_cpu.h")

enum { RANK_BATCH = 16, RANKED_ROW = 256 };

typedef struct {
    char *memory; /* `stride` bytes for each worker: its sums, its keys and two lists */
    int64_t *next_row;
    int64_t stride, block, slots, list_size, value_bytes;
    uint32_t multiplier; /* 1 if the table has a slot for every column */
    int32_t shift;
} product_workers;

typedef struct {
    void *sums;
    int32_t *keys;
    uint32_t *list, *spare; /* `list` has the slots that the row has taken */
    uint32_t multiplier, mask;
    int32_t shift;
} worker_table;

WEFT_INLINE worker_table empty_table(product_workers workers, int64_t worker) {
    worker_table table;
    table.sums = workers.memory + worker * workers.stride;
    table.keys = (int32_t *)((char *)table.sums + workers.slots * workers.value_bytes);
    table.list = (uint32_t *)(table.keys + workers.slots);
    table.spare = table.list + workers.list_size;
    table.multiplier = workers.multiplier;
    table.mask = (uint32_t)(workers.slots - 1);
    table.shift = workers.shift;
    memset(table.sums, 0, workers.slots * workers.value_bytes);
    memset(table.keys, NO_COLUMN, workers.slots * sizeof *table.keys);
    return table;
}

/* Runs a statement for each row that this worker gets. */
#define FOR_WORKER_ROWS(workers, rows, row)                                         \
    for (int64_t first_;                                                            \
         (first_ = weft_atomic_add((workers).next_row, (workers).block)) < (rows);) \
        for (int64_t row = first_; row < weft_min(first_ + (workers).block, rows); ++row)

/* The column's slot, which joins the list if it was free. Whether it was is too random to branch
 * on, so the only branch is on a collision, which is rare. */
WEFT_INLINE uint32_t take_slot(worker_table table, int32_t column, int64_t *taken) {
    uint32_t slot = (uint32_t)column * table.multiplier >> table.shift;
    int32_t found = table.keys[slot];
    while (((found ^ column) & ~(found >> 31)) != 0) {
        slot = (slot + 1) & table.mask;
        found = table.keys[slot];
    }
    table.keys[slot] = column;
    table.list[*taken] = slot;
    *taken += (uint32_t)found >> 31;
    return slot;
}

/* Puts each key after all smaller ones. It has no branches on the keys, and it vectorises. */
WEFT_INLINE void sort_by_rank(const uint32_t *list, const int32_t *keys, int count,
                              uint32_t *sorted) {
    for (int first = 0; first < count; first += RANK_BATCH) {
        int32_t ranks[RANK_BATCH] = {0};
        for (int other = 0; other < count; ++other)
            for (int l = 0; l < RANK_BATCH; ++l)
                ranks[l] += keys[other] < keys[first + l];
        for (int l = 0; l < weft_min(RANK_BATCH, count - first); ++l)
            sorted[ranks[l]] = list[first + l];
    }
}

WEFT_INLINE void sort_by_digit(const uint32_t *list, const int32_t *keys, int64_t count, int shift,
                               uint32_t *sorted) {
    uint32_t places[257] = {0};
    for (int64_t i = 0; i < count; ++i)
        ++places[(keys[list[i]] >> shift & 255) + 1];
    for (int digit = 1; digit < 256; ++digit)
        places[digit] += places[digit - 1];
    for (int64_t i = 0; i < count; ++i)
        sorted[places[keys[list[i]] >> shift & 255]++] = list[i];
}

/* The row's slots in the order of their columns. */
WEFT_INLINE const uint32_t *sorted_slots(worker_table table, int64_t count, int64_t cols) {
    if (count <= RANKED_ROW) {
        int32_t keys[RANKED_ROW + RANK_BATCH];
        for (int i = 0; i < count; ++i)
            keys[i] = table.keys[table.list[i]];
        memset(keys + count, 0, RANK_BATCH * sizeof *keys);
        sort_by_rank(table.list, keys, (int)count, table.spare);
        return table.spare;
    }
    if (table.multiplier == 1 && count > cols / 8) {
        for (int64_t slot = 0, at = 0; at < count; ++slot) {
            table.list[at] = (uint32_t)slot;
            at += table.keys[slot] != NO_COLUMN;
        }
        return table.list;
    }
    uint32_t *lists[2] = {table.list, table.spare};
    int at = 0;
    for (int shift = 0; shift < bits_for(cols); shift += 8, at = !at)
        sort_by_digit(lists[at], table.keys, count, shift, lists[!at]);
    return lists[at];
}

#endif
