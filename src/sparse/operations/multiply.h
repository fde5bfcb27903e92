/* C = A B, row by row (Gustavson). A first pass counts each row's columns. A second lists them in
 * order and sums their terms, in an order that the patterns fix. For new values on a known pattern
 * only the second runs, and it has nothing to sort. */
#ifndef WEFT_SPARSE_MULTIPLY_H
#define WEFT_SPARSE_MULTIPLY_H

#include "sparse/operations/entries.h"
#include "sparse/product/product.h"

#include <weft/kernel/bits.h>
WEFT_EMBED("sparse/operations/multiply.h")

typedef struct {
    weft_csr a, b, c;
    /* NULL while C's columns are to be found. Once they are known, a term that has no place among
     * them sets it. */
    int32_t *missed;
    /* For a CPU alone. If not NULL, A has no values, which count as 1, and B's column j stands for
     * map[j], or for none if that is NO_COLUMN. */
    const int32_t *map;
} weft_factors;

/* Rows of C, or pieces of them, and their number: both on the device, so that the host need not
 * wait. Their order is left to chance, as no result depends on it. */
typedef struct {
    weft_piece *pieces;
    int64_t *count;
    int64_t capacity;
} weft_piece_list;

enum { NO_COLUMN = -1 };
#define GOLDEN_HASH 0x9E3779B1U

/* The bits of the least power of two that is at least `count`. */
WEFT_INLINE int bits_for(int64_t count) {
    return count > 1 ? weft_bit_width((uint64_t)count - 1) : 0;
}

#endif
