/* How kernels see a sweep: rows in groups that can each be done at once. See sweep.h. */
#ifndef WEFT_SOLVERS_PRECOND_SCHEDULE_H
#define WEFT_SOLVERS_PRECOND_SCHEDULE_H

#include "solvers/precond/numbers.h"
WEFT_EMBED("solvers/precond/schedule.h")

enum { SWEEP_TEAM = 256 };

typedef enum { STRICT_LOWER, STRICT_UPPER, OFF_DIAGONAL } sweep_part;

/* Row p of `csr` is the part of the matrix's row order[p], divided by its diagonal entry. In a
 * triangle the entry nearest the diagonal comes last, as its x is the last to be ready. */
typedef struct {
    weft_csr csr;
    int32_t *order;
    void *inverse; /* of the diagonal, by p; NULL if that is 1 */
} sweep_rows;

typedef struct {
    int32_t begin, end;
    int32_t lane_bits; /* log2 of the lanes that share a row, on a wide device */
} row_group;

/* One group for many teams, or a run of groups for one. */
typedef struct {
    row_group first;
    const row_group *groups; /* from the first on, in steps of `direction` */
    int32_t count, direction, teams;
    int32_t block;   /* rows that one thread takes in order */
    int32_t chained; /* a row may need the one before it in its group: see levels.c */
} sweep_launch;

/* to = (1 - relaxation) to + relaxation D^-1 (b - N from), where a NULL `from` is 0. */
typedef struct {
    const void *b, *from;
    void *to;
    double relaxation;
} sweep_vectors;

/* Where a row's part of the matrix starts and ends. OFF_DIAGONAL includes the diagonal here. */
WEFT_INLINE int64_t part_begin(weft_csr a, int part, int64_t row) {
    return part == STRICT_UPPER ? weft_csr_lower_bound(a, row, row + 1) : weft_csr_start(a, row);
}

WEFT_INLINE int64_t part_end(weft_csr a, int part, int64_t row) {
    return part == STRICT_LOWER ? weft_csr_lower_bound(a, row, row) : weft_csr_start(a, row + 1);
}

WEFT_INLINE bool continues_chain(sweep_rows rows, int64_t p) {
    const int64_t *offsets = new_offsets(rows.csr);
    return offsets[p + 1] > offsets[p] && rows.csr.columns[offsets[p + 1] - 1] == rows.order[p - 1];
}

/* A group's block of rows, with its ends moved on so that no chain is cut. */
WEFT_INLINE row_group block_of(sweep_rows rows, sweep_launch launch, row_group group,
                               int64_t index) {
    int64_t begin = group.begin + index * launch.block;
    int64_t end = weft_min(begin + launch.block, (int64_t)group.end);
    while (launch.chained && index && begin < end && continues_chain(rows, begin))
        ++begin;
    while (launch.chained && begin < end && end < group.end && continues_chain(rows, end))
        ++end;
    group.begin = (int32_t)weft_min(begin, end);
    group.end = (int32_t)end;
    return group;
}

WEFT_INLINE int32_t lane_bits_for(int64_t rows, int64_t entries) {
    int32_t bits = 0;
    while (bits < 6 && 4 * rows << bits < entries)
        ++bits;
    return bits;
}

#endif
