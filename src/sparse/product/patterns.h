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
WEFT_EMBED("sparse/product/patterns_nodes.h")

enum { MAX_CONSTANTS = 32, MAX_COMMON = 32, MAX_BLOCK = 4, MAX_PATTERN_ENTRIES = 512 };
enum {
    STRIP_ROWS = 32,
    MAX_BATCH = 8
}; /* rows that a CPU sums at once, and entries that a GPU does */

/* The `place` of constant c is CONSTANT_PLACE + c. The first constant is the most common. */
#define CONSTANT_PLACE INT32_MIN

/* The column is row + shift, and the value is values[row + place] unless it is a constant.
 * For blocks, `shift` is doubled, and odd if the block is a mirror and so transposed. */
typedef struct __attribute__((aligned(8))) {
    int32_t shift, place;
} pattern_entry;

/* A pattern starts at table[id] with {number of entries, mask}, and lists its entries from the
 * row's end. Bit k of the mask stands for one more: the most common value, at common_shifts[k].
 * Those travel among a kernel's arguments, where a GPU reads them at no cost. */
typedef struct {
    csr_form others; /* for rows of id 0 */
    const void *ids;
    const pattern_entry *table;
    const void *values; /* slot by slot, with the constants just before them */
    weft_c128 common;
    int32_t commons, common_shifts[MAX_COMMON];
    int32_t commons_in_threes; /* of consecutive columns, as in a box stencil */
    int32_t block, stride; /* each element of a block has a slot, `stride` from the one before */
    int32_t slots, id_bytes;
    int32_t rows_each; /* for a thread of a wide device */
} patterns_form;

WEFT_INLINE uint32_t pattern_id(const patterns_form *form, int64_t row) {
    return form->id_bytes == 1   ? ((const uint8_t *)form->ids)[row]
           : form->id_bytes == 2 ? ((const uint16_t *)form->ids)[row]
                                 : ((const uint32_t *)form->ids)[row];
}

/* The k-th entry to take, from both ends in turn. A value and its mirror are then read at about the
 * same time; else all of a GPU's threads stream more in between than its cache holds. */
WEFT_INLINE int from_both_ends(int k, int count) {
    return k & 1 ? count - 1 - (k >> 1) : k >> 1;
}

WEFT_INLINE bool is_constant(pattern_entry entry) {
    return entry.place < CONSTANT_PLACE + MAX_CONSTANTS;
}

WEFT_INLINE int32_t value_index(pattern_entry entry, int32_t row) {
    return is_constant(entry) ? entry.place - CONSTANT_PLACE - MAX_CONSTANTS : entry.place + row;
}

/* Where element (a, c) of a node's block is. */
WEFT_INLINE int32_t element_index(pattern_entry entry, int32_t node, int block, int32_t stride,
                                  int a, int c) {
    return entry.place + node + (entry.shift & 1 ? c * block + a : a * block + c) * stride;
}

/* ---- Finding the patterns ---- */

typedef struct {
    weft_csr csr;
    void *values;
    const int32_t *common_shifts; /* descending */
    int32_t nodes, block, stride;
    int32_t slots, constants, commons, max_entries;
    double factor; /* these two are as in csr_form */
    int32_t source_is_single;
    int32_t mirrors; /* whether to look for a lower entry's value in the upper triangle */
} pattern_plan;

typedef struct {
    uint64_t hash; /* 0 if the row cannot have a pattern */
    int32_t node, entries, slots;
    uint32_t mask;
} row_summary;

typedef struct {
    int64_t begin;
    int length; /* in blocks */
} node_span;

enum { LOOKAHEAD = WEFT_HOST ? 1 : 4 };

/* A hash table's cell. */
typedef struct {
    uint64_t hash;
    int32_t node;
    uint32_t id;
} pattern_cell;

typedef struct {
    pattern_cell *cells;
    uint32_t *used; /* counts cells, entries of the table, and nodes left without a pattern */
    uint32_t capacity, max_table;
} pattern_set;

/* A sample is runs of consecutive rows, to see whether they repeat. */
enum { SAMPLED_VALUES = 1024, SAMPLED_RUNS = 128, RUN_ROWS = 8 };

#if WEFT_HOST
#include "sparse/matrix.h"

/* What a matrix's `form` points to. */
typedef struct {
    patterns_form form;
    pattern_plan plan;
    int64_t value_count, table_entries; /* the constants are among the values */
} patterns_record;

weft_status weft_refill_patterns(weft_matrix *matrix);
weft_status weft_patterns_multiply_wide(weft_matrix *matrix, const weft_product *product,
                                        double *dots);
weft_status weft_blocks_multiply_wide(weft_matrix *matrix, const weft_product *product,
                                      double *dots);
weft_status weft_patterns_multiply_cpu(weft_matrix *matrix, const weft_product *product,
                                       double *dots);
#endif

#endif
