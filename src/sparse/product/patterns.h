/* The "patterns" form, for matrices whose rows repeat, as those of grids do.
 *
 * A row holds only the id of its pattern. A pattern says, for each entry and relative to the row,
 * where its column is and where its value is: among a few constants, in a slot of the row's own, or
 * in a slot of the row that holds the same value at the transposed place. So no column is stored
 * for any entry, and no value for a repeated or a mirrored one. Holes and boundaries just add
 * patterns, and a row that fits none is read from the CSR. */
#ifndef WEFT_SPARSE_PATTERNS_H
#define WEFT_SPARSE_PATTERNS_H

#include "sparse/product/product.h"
WEFT_EMBED("sparse/product/patterns.h")

enum { MAX_CONSTANTS = 32, MAX_PATTERN_ENTRIES = 512, STRIP_ROWS = 32 };
#define LANES_LOOP

/* The `place` of constant c is CONSTANT_PLACE + c. The first constant is the most common. */
#define CONSTANT_PLACE INT32_MIN

/* The column is row + shift, and the value is values[row + place] unless it is a constant. */
typedef struct __attribute__((aligned(8))) {
    int32_t shift, place;
} pattern_entry;

/* A pattern starts at table[id] with its counts, as {general, common}. Then come the general
 * entries, then the bare shifts of those with the most common value. Both run from the row's end.
 */
typedef struct {
    csr_form others; /* for rows of id 0 */
    const void *ids;
    const pattern_entry *table;
    const void *values; /* slot by slot, with the constants just before them */
    weft_c128 common;
    int32_t id_bytes;
    int32_t rows_each; /* for a thread of a wide device */
} patterns_form;

WEFT_INLINE uint32_t pattern_id(patterns_form form, int64_t row) {
    return form.id_bytes == 2 ? ((const uint16_t *)form.ids)[row]
                              : ((const uint32_t *)form.ids)[row];
}

WEFT_INLINE bool is_constant(pattern_entry entry) {
    return entry.place < CONSTANT_PLACE + MAX_CONSTANTS;
}

WEFT_INLINE int32_t value_index(pattern_entry entry, int32_t row) {
    return is_constant(entry) ? entry.place - CONSTANT_PLACE - MAX_CONSTANTS : entry.place + row;
}

/* ---- Finding the patterns ---- */

typedef struct {
    weft_csr csr;
    void *values;
    int64_t stride; /* between slots */
    int32_t slots, constants, max_entries;
    int32_t mirrors; /* whether to look for a lower entry's value in the upper triangle */
} pattern_plan;

typedef struct {
    uint64_t hash; /* 0 if the row cannot have a pattern */
    int32_t general, common, slots;
} row_summary;

/* A hash table's cell. */
typedef struct {
    uint64_t hash;
    int32_t row, general;
    uint32_t id;
} pattern_cell;

typedef struct {
    pattern_cell *cells;
    uint32_t *used; /* cells, and entries of the table */
    uint32_t capacity, max_table;
} pattern_set;

/* A sample is runs of consecutive rows, to see whether they repeat. */
enum { SAMPLED_VALUES = 1024, SAMPLED_RUNS = 128, RUN_ROWS = 8 };

#if WEFT_HOST
#include "sparse/matrix.h"

weft_status weft_patterns_multiply_wide(weft_matrix *matrix, const weft_product *product,
                                        double *dots);
weft_status weft_patterns_multiply_cpu(weft_matrix *matrix, const weft_product *product,
                                       double *dots);
#endif

#endif
