/* The matrix product on a wide device, by merging. A row of C is the merge of the rows of B that
 * A's row names. Each lane follows a few of those in its registers, and a crew of lanes takes the
 * least of their next columns in each step. That needs no table and no sort, and is the faster way
 * while the rows of A are short or those of B overlap much, as they do in multigrid. */
#ifndef WEFT_SPARSE_MULTIPLY_MERGE_H
#define WEFT_SPARSE_MULTIPLY_MERGE_H

#include "sparse/operations/multiply_wide.h"
WEFT_EMBED("sparse/operations/multiply_merge.h")

enum {
    HEAD_BITS = 3,
    HEADS = 1 << HEAD_BITS,   /* rows of B that a lane follows */
    STAGED = 8,               /* entries that a crew gathers before it stores them */
    STAGE_STRIDE = STAGED + 1 /* odd, to spread the crews over the banks */
};
#define ENDED UINT32_MAX

/* Places in B, which must have fewer than 2^32 entries, and the columns there as B counts them. */
typedef struct {
    uint32_t at[HEADS], end[HEADS], column[HEADS];
} merge_heads;

WEFT_INLINE uint32_t head_column(weft_csr b, uint32_t at, uint32_t end) {
    return at < end ? (uint32_t)b.columns[at] : ENDED;
}

/* The entry of A behind a lane's head. */
WEFT_INLINE int64_t head_entry(product_crew crew, int64_t begin, int head) {
    return begin + (head << crew.bits) + crew.lane;
}

WEFT_INLINE merge_heads first_heads(weft_csr a, weft_csr b, product_crew crew, int64_t begin,
                                    int64_t end) {
    merge_heads heads;
    WEFT_UNROLL for (int h = 0; h < HEADS; ++h) heads.at[h] =
        head_entry(crew, begin, h) < end ? weft_csr_column(a, head_entry(crew, begin, h)) : 0;
    /* Without a branch around them, all the heads' loads are in flight at once. */
    WEFT_UNROLL for (int h = 0; h < HEADS; ++h) {
        const bool used = head_entry(crew, begin, h) < end;
        heads.end[h] = (uint32_t)weft_csr_start(b, (int64_t)heads.at[h] + used);
        heads.at[h] = (uint32_t)weft_csr_start(b, heads.at[h]);
    }
    WEFT_UNROLL for (int h = 0; h < HEADS; ++h) heads.column[h] =
        head_column(b, heads.at[h], heads.end[h]);
    return heads;
}

WEFT_INLINE uint32_t least_column(const merge_heads *heads, product_crew crew) {
    uint32_t least = heads->column[0];
    WEFT_UNROLL for (int h = 1; h < HEADS; ++h) least = weft_min(least, heads->column[h]);
    const int lanes = 1 << crew.bits;
    NOT_UNROLLED for (int partner = 1; partner < lanes; partner *= 2) {
        const uint32_t other = weft_subgroup_shuffle(least, weft_subgroup_lane() ^ partner);
        least = weft_min(least, other);
    }
    return least;
}

/* Moves on the heads that are at `column`, which must not be ENDED. */
WEFT_INLINE void pass_column(merge_heads *heads, weft_csr b, uint32_t column) {
    WEFT_UNROLL for (int h = 0; h < HEADS; ++h) {
        const bool passed = heads->column[h] == column;
        heads->at[h] += passed;
        heads->column[h] = passed ? ENDED : heads->column[h];
        if (passed & (heads->at[h] < heads->end[h]))
            heads->column[h] = (uint32_t)b.columns[heads->at[h]];
    }
}

#endif
