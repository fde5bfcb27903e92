/* How values map to bins. */
#ifndef WEFT_ALGORITHMS_HISTOGRAM_H
#define WEFT_ALGORITHMS_HISTOGRAM_H

#include "algorithms/instance.h"

typedef struct {
    int64_t bins;
    int even; /* if not, an integer is its own bin */
    double low, high;
} binning;

/* Values in no bin go to an extra one, numbered `bins`. */
WEFT_INLINE int64_t integer_bin(binning rule, uint64_t value) {
    return (int64_t)weft_min(value, (uint64_t)rule.bins);
}

/* Dividing last keeps a whole number on a bin's edge in that bin. */
WEFT_INLINE int64_t even_bin(binning rule, double value) {
    const double bins = (double)rule.bins;
    const double place = (value - rule.low) * bins / (rule.high - rule.low);
    const bool inside = (value >= rule.low) & (value < rule.high);
    return (int64_t)(inside ? weft_min(place, bins - 1) : bins);
}

#endif
