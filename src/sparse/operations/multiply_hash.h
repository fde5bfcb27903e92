/* The matrix product on a wide device, with a hash table in scratch for each crew. A row that is
 * too heavy for one is left to a team: see multiply_heavy.h. */
#ifndef WEFT_SPARSE_MULTIPLY_HASH_H
#define WEFT_SPARSE_MULTIPLY_HASH_H

#include "sparse/operations/multiply_wide.h"
WEFT_EMBED("sparse/operations/multiply_hash.h")

enum { ANY_PROBES = 0, WINDOW_WORDS = 6400 /* of a bitmap */ };

/* Entries of a row of B. */
typedef struct {
    int64_t first;
    int32_t count;
} stretch;

/* The columns that a table takes: linear probing is slow in one that is fuller. */
WEFT_INLINE int table_capacity(int bits) {
    return (2 << bits) / 3;
}

WEFT_INLINE int table_bits_for(int64_t count) {
    return bits_for(count + (count + 1) / 2);
}

/* Scratch for a sub-group of the second pass: its sums, its keys and its lists. */
WEFT_INLINE int fill_scratch_bytes(int slot_bits, int value_bytes) {
    return ((value_bytes + 4) << slot_bits) + (3 << slot_bits);
}

/* Where a crew keeps element `i` of an array. Crews interleave, and so never meet on a bank. */
WEFT_INLINE int place_of(product_crew crew, int i) {
    return (i << (SUBGROUP_BITS - crew.bits)) + crew.index;
}

/* A bit for each lane of the crew where the condition holds. */
WEFT_INLINE uint32_t crew_ballot(product_crew crew, bool condition) {
    return weft_subgroup_ballot(condition) >> (crew.index << crew.bits) &
           UINT32_MAX >> (32 - (1 << crew.bits));
}

WEFT_INLINE int32_t claim_key(int32_t *key, int32_t column) {
    if (WEFT_SUBGROUP > 1)
        return weft_atomic_compare_exchange(key, NO_COLUMN, column);
    *key = column;
    return NO_COLUMN;
}

/* The place of the column's slot, or of the free one that it would get. With `claims` it gets it,
 * and `*absent` is true in one lane only. -1 if `probes` slots hold other columns; with
 * ANY_PROBES the table must have a free slot. */
WEFT_INLINE int find_slot(int32_t *keys, product_crew crew, int32_t column, bool claims, int probes,
                          bool *absent) {
    const int all = 1 << (crew.table_bits + SUBGROUP_BITS - crew.bits);
    int place = place_of(crew, (int)((uint32_t)column * GOLDEN_HASH >> (32 - crew.table_bits)));
    NOT_UNROLLED for (int probe = 0; probes == ANY_PROBES || probe < probes; ++probe) {
        int32_t found = weft_atomic_load(keys + place);
        if (found == NO_COLUMN && claims)
            found = claim_key(keys + place, column);
        *absent = found == NO_COLUMN;
        if (found == NO_COLUMN || found == column)
            return place;
        place = (place + (WEFT_SUBGROUP >> crew.bits)) & (all - 1);
    }
    return -1;
}

/* What entry `k` of A multiplies: the part of a row of B from column `low` up to `high`. */
WEFT_INLINE stretch stretch_of(weft_csr a, weft_csr b, int64_t k, int64_t low, int64_t high) {
    const int64_t inner = weft_csr_column(a, k);
    stretch part;
    part.first = low > 0 ? weft_csr_lower_bound(b, inner, low) : weft_csr_start(b, inner);
    part.count = (int32_t)((high < b.cols ? weft_csr_lower_bound(b, inner, high)
                                          : weft_csr_start(b, inner + 1)) -
                           part.first);
    return part;
}

WEFT_INLINE stretch shuffled_stretch(stretch own, int from) {
    const stretch part = {weft_subgroup_shuffle(own.first, from),
                          weft_subgroup_shuffle(own.count, from)};
    return part;
}

#endif
