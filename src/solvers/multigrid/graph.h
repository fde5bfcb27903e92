/* A matrix as the set-up's kernels see it: of any scalar type, with its strong couplings. */
#ifndef WEFT_MULTIGRID_GRAPH_H
#define WEFT_MULTIGRID_GRAPH_H

#include "sparse/operations/entries.h"

#include <weft/kernel/bits.h>
WEFT_EMBED("solvers/multigrid/graph.h")

/* The upper half of a double: all of its range, and six digits. */
typedef uint32_t rough_real;

WEFT_INLINE rough_real roughly(double value) {
    return (rough_real)((bits_of(value) + 0x80000000U) >> 32);
}

WEFT_INLINE double value_of(rough_real rough) {
    return weft_bit_cast(double, (uint64_t)rough << 32);
}

typedef struct {
    weft_csr csr;
    value_type type;
    /* For each column, the root of its row's strongest coupling, with the sign of its diagonal. It
     * is 0 for a row that is left to the smoother. */
    rough_real *reach;
    double strength;
    int32_t diffusive; /* a prolongator is to be smoothed without the flow: see prolongator.c */
} weft_graph_view;

/* Runs `function(graph, ...)` with the usual type as a constant to the compiler. */
#define BY_TYPE(function, graph, ...)                                                       \
    ((graph).type.parts == 1 && !(graph).type.single ? function(as_f64(graph), __VA_ARGS__) \
                                                     : function(graph, __VA_ARGS__))

WEFT_INLINE weft_graph_view as_f64(weft_graph_view graph) {
    graph.type.parts = 1;
    graph.type.single = 0;
    return graph;
}

WEFT_INLINE double size_of(value_type type, weft_c128 value) {
    return type.parts == 2 ? weft_cabs(value) : fabs(value.re);
}

/* How much an entry ties its column's value to its row's: it must oppose the diagonal, whose sign
 * `sign` has. A complex entry counts whatever its phase. */
WEFT_INLINE double coupling_of(weft_graph_view graph, int64_t k, double sign) {
    const weft_c128 value = load_value(graph.type, graph.csr.values, k);
    return graph.type.parts == 2 ? weft_cabs(value) : sign < 0 ? value.re : -value.re;
}

/* The coupling as a share of the geometric mean of the two rows' strongest. That is symmetric, and
 * small across a jump in a coefficient. Not above 0 if the entry is no coupling. */
WEFT_INLINE bool is_strong(weft_graph_view graph, int64_t row, int64_t k, double reach) {
    const int32_t column = weft_csr_column(graph.csr, k);
    const double other = fabs(value_of(graph.reach[column]));
    return (column != row) & (other != 0) &
           (coupling_of(graph, k, reach) > graph.strength * fabs(reach) * other);
}

#endif
