/* The steps of ILUT that are serial by nature, and run on the host. */
#ifndef WEFT_SOLVERS_PRECOND_ILUT_H
#define WEFT_SOLVERS_PRECOND_ILUT_H

#include "solvers/precond/kinds.h"
#include "solvers/precond/numbers.h"

/* Gives each row of a square matrix a column, so that the product of those entries' sizes is
 * greatest. With columns multiplied by `column_scales`, each is also the largest in its row. The
 * rows of a structurally singular matrix that cannot be matched get the columns that are left. */
weft_status weft_match_rows(const weft_host_csr *a, int32_t *column_of, double *column_scales);

/* An approximate minimum degree order of the rows, for the graph that joins row i and row_of[j]
 * wherever there is an entry (i, j). */
weft_status weft_minimum_degree(const weft_host_csr *a, const int32_t *row_of, int32_t *order);

typedef struct {
    double drop_tol, max_fill;
    const int32_t *rows; /* in the order of their elimination */
    const double *column_scales;
    int32_t *columns;   /* the pivots: first as planned, and then as they were taken */
    double *row_scales; /* found, by place in `rows` */
    int64_t replaced;
} weft_ilut_plan;

/* Factors the scaled and permuted matrix. `lu` has A's type, and rows that are not sorted. Free it
 * even on failure. */
weft_status weft_ilut_factor(const weft_host_csr *a, weft_ilut_plan *plan, weft_host_csr *lu);

/* ---- A binary heap that gives its least key first. The caller provides the room. ---- */

typedef struct {
    double key;
    int32_t item;
} heap_entry;

typedef struct {
    heap_entry *entries;
    int64_t count;
} least_first;

static inline void heap_add(least_first *heap, double key, int32_t item) {
    int64_t at = heap->count++;
    for (; at && heap->entries[(at - 1) / 2].key > key; at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = (heap_entry){key, item};
}

static inline int32_t heap_take(least_first *heap) {
    heap_entry *entries = heap->entries;
    const int32_t least = entries[0].item;
    const heap_entry last = entries[--heap->count];
    int64_t at = 0;
    for (int64_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && entries[child + 1].key < entries[child].key;
        if (entries[child].key >= last.key)
            break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return least;
}

#endif
