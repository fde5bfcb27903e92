/* Kernels that are written once for one right-hand side and for several, interleaved. Their module
 * forwards SCALAR and WIDTH, which is 1 or 8, and is included through each_scalar.h for both.
 *
 *     WEFT_KERNEL(L(scale), (const krylov_state *, state), (void *, x), LANE_RESULTS) {
 *         FACTOR(alpha);
 *         OPEN_SUMS;
 *         FOR_LANE_ENTRIES {
 *             ENTRY(x) = s_mul(OF_LANE(alpha), ENTRY(x));
 *             ADD_LANE_SUMS(ENTRY(x), ENTRY(x), ENTRY(x));
 *         }
 *         CLOSE_SUMS;
 *     } */
#ifndef WEFT_SOLVERS_KRYLOV_LANES_H
#define WEFT_SOLVERS_KRYLOV_LANES_H

#include "solvers/krylov/state.h"
WEFT_EMBED("solvers/krylov/lanes.h")

/* WEFT_CAT_ cannot serve here, as what this names uses it in turn. */
#define PASTE_WIDTH(name, width) name##width
#define WITH_WIDTH(name, width) PASTE_WIDTH(name, width)
#define BY_WIDTH(name) WITH_WIDTH(name##_, WIDTH)
#define L(name) WEFT_CAT_(BY_WIDTH(name), WEFT_CAT_(_, SCALAR))

/* ROW and LANE tell where an entry lies. */
#define FOR_LANE_ENTRIES BY_WIDTH(FOR_LANE_ENTRIES)
#define FOR_LANE_ENTRIES_1 WEFT_FOR_SIMD(i)
#define FOR_LANE_ENTRIES_8 \
    WEFT_FOR(item)         \
    EACH_COLUMN(item, column, at)
#define ROW BY_WIDTH(ROW)
#define ROW_1 i
#define ROW_8 (item * COLUMNS_EACH / COLUMNS)
#define LANE BY_WIDTH(LANE)
#define LANE_1 0
#define LANE_8 column
#define ENTRY(vector) ((scalar_t *)(vector))[BY_WIDTH(ENTRY)]
#define ENTRY_1 i
#define ENTRY_8 at
/* The same lane's entry in another row. */
#define ENTRY_IN(vector, row) ((scalar_t *)(vector))[BY_WIDTH(ENTRY_IN)(row)]
#define ENTRY_IN_1(row) (row)
#define ENTRY_IN_8(row) ((int64_t)(row)*COLUMNS + column)

/* A lane's scalar. An item that serves one lane out of several reads it where it lies. */
#define HOLDS_FACTORS (WIDTH == 1 || COLUMNS_EACH > 1)
#define FACTOR(name)                                 \
    scalar_t name[WIDTH];                            \
    for (int c = 0; c < WIDTH && HOLDS_FACTORS; ++c) \
    name[c] = s_narrow(state->lanes[c].name)
#define OF_LANE(name) (HOLDS_FACTORS ? name[LANE] : s_narrow(state->lanes[LANE].name))

#define LANE_RESULTS BY_WIDTH(LANE_RESULTS)
#define LANE_RESULTS_1 SUM_RESULTS
#define LANE_RESULTS_8 COLUMN_DOTS
#define OPEN_SUMS BY_WIDTH(OPEN_SUMS)
#define OPEN_SUMS_1 (void)0
#define OPEN_SUMS_8 column_dots dots = no_column_dots()
#define ADD_LANE_SUMS(a, b, r) BY_WIDTH(ADD_LANE_SUMS)(a, b, r)
#define ADD_LANE_SUMS_1(a, b, r) ADD_SUMS(a, b, r)
#define ADD_LANE_SUMS_8(a, b, r) ADD_COLUMN_DOTS(dots, column, a, b, r)
/* Adds a real term to one of the sums: `re`, `im` or `norm2`. */
#define ADD_TO_SUM(sum, term) BY_WIDTH(ADD_TO_SUM)(sum, term)
#define ADD_TO_SUM_1(sum, term) weft_reduce_sum(sum, term)
#define ADD_TO_SUM_8(sum, term) add_to_column(dots.sum, column, term)
#define CLOSE_SUMS BY_WIDTH(CLOSE_SUMS)
#define CLOSE_SUMS_1 (void)0
#define CLOSE_SUMS_8 weft_reduce(all_dots, join_column_dots, dots)

#endif
