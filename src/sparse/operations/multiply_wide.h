/* What both ways of multiplying on a wide device share. A sub-group takes a few consecutive rows.
 * It splits into as many crews as the next of those leave room for, and each crew does one. So rows
 * are never sorted into bins, and neighbours share their cache lines. */
#ifndef WEFT_SPARSE_MULTIPLY_WIDE_H
#define WEFT_SPARSE_MULTIPLY_WIDE_H

#include "sparse/operations/multiply.h"
WEFT_EMBED("sparse/operations/multiply_wide.h")

enum { SUBGROUP_BITS = WEFT_BIT_WIDTH(WEFT_SUBGROUP) - 1, PRODUCT_TEAM = 128 };

typedef struct {
    int32_t slot_bits;  /* of a sub-group's room: the slots of its tables, or its heads */
    int32_t rows;       /* of a sub-group: at most one for each lane */
    int32_t share_bits; /* of the lanes that share a row of B, and of the smallest crew */
} product_shape;

/* 2^bits consecutive lanes, of which this is number `lane`. */
typedef struct {
    int bits, lane, index, table_bits;
} product_crew;

WEFT_INLINE int64_t subgroup_id(WEFT_CONTEXT, int64_t team, int lane) {
    return team * (weft_team_size() / WEFT_SUBGROUP) + lane / WEFT_SUBGROUP;
}

/* A sub-group's rows, and the one that this lane looks at. */
typedef struct {
    int64_t first, end, own;
} row_span;

WEFT_INLINE row_span span_of(WEFT_CONTEXT, weft_csr a, product_shape shape, int64_t team,
                             int lane) {
    const int64_t first = subgroup_id(WEFT_HERE, team, lane) * shape.rows;
    const row_span span = {first, weft_min(first + shape.rows, a.rows),
                           first + weft_subgroup_lane()};
    return span;
}

WEFT_INLINE product_crew crew_of(WEFT_CONTEXT, int bits, int slot_bits) {
    const product_crew crew = {bits, weft_subgroup_lane() & ((1 << bits) - 1),
                               weft_subgroup_lane() >> bits, slot_bits - SUBGROUP_BITS + bits};
    return crew;
}

/* The smallest crews that suit the rows from `done` on. Row r needs room for 2^`table_bits`, in
 * lane r. */
WEFT_INLINE product_crew next_crews(WEFT_CONTEXT, product_shape shape, int table_bits, int done) {
    const int ahead = weft_subgroup_lane() - done;
    int bits = weft_min(shape.share_bits, SUBGROUP_BITS);
    while (bits < SUBGROUP_BITS &&
           (WEFT_SUBGROUP >> (bits + 1) >= shape.rows - done ||
            weft_subgroup_any(ahead >= 0 && ahead < WEFT_SUBGROUP >> bits &&
                              table_bits > shape.slot_bits - SUBGROUP_BITS + bits)))
        ++bits;
    return crew_of(WEFT_HERE, bits, shape.slot_bits);
}

#endif
