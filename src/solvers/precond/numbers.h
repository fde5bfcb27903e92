/* Arithmetic on values of a run-time type, for set-up kernels. It is in double precision, and
 * spends no complex operations on a real type. */
#ifndef WEFT_SOLVERS_PRECOND_NUMBERS_H
#define WEFT_SOLVERS_PRECOND_NUMBERS_H

#include "sparse/operations/entries.h"
WEFT_EMBED("solvers/precond/numbers.h")

WEFT_INLINE double modulus_of(value_type type, weft_c128 a) {
    return type.parts == 2 ? s_size_c128(a) : fabs(a.re);
}

WEFT_INLINE weft_c128 product_of(value_type type, weft_c128 a, weft_c128 b) {
    return type.parts == 2 ? weft_cmul(a, b) : weft_complex(a.re * b.re, 0);
}

WEFT_INLINE weft_c128 reciprocal_of(value_type type, weft_c128 a) {
    return type.parts == 2 ? weft_cdiv(weft_complex(1, 0), a) : weft_complex(1 / a.re, 0);
}

/* Whether the type holds both the number and its reciprocal. */
WEFT_INLINE bool is_invertible(value_type type, weft_c128 a) {
    const double size = modulus_of(type, a);
    return type.single ? size >= FLT_MIN && size <= FLT_MAX : size >= DBL_MIN && size <= DBL_MAX;
}

/* A sum that is this much smaller than its terms is taken for rounding error. */
WEFT_INLINE double cancellation_of(value_type type) {
    return type.single ? 16 * FLT_EPSILON : 1024 * DBL_EPSILON;
}

WEFT_INLINE double largest_in_row(value_type type, weft_csr csr, int64_t row) {
    double largest = 0;
    FOR_ROW(csr, row, k)
    largest = weft_max(largest, modulus_of(type, load_value(type, csr.values, k)));
    return largest;
}

/* The factor that brings the row's largest entry to 1. */
WEFT_INLINE double row_scale_of(value_type type, weft_csr a, int64_t row) {
    const double largest = largest_in_row(type, a, row);
    return is_invertible(type, weft_complex(largest, 0)) ? 1 / largest : 1;
}

/* The first place after `at`, up to `end`, whose column is at least `column`. It strides further
 * each time, so that meeting a short row with a long one costs only what the short one does. */
WEFT_INLINE int64_t seek_column(const int32_t *columns, int64_t at, int64_t end, int32_t column) {
    int64_t stride = 1;
    for (; at + stride < end && columns[at + stride] < column; stride *= 2)
        at += stride;
    for (stride /= 2; stride; stride /= 2)
        if (at + stride < end && columns[at + stride] < column)
            at += stride;
    return at + 1;
}

/* Moves two places in one array of columns on to their next common column, if there is one. */
WEFT_INLINE bool meet_columns(const int32_t *columns, int64_t *p, int64_t p_end, int64_t *q,
                              int64_t q_end) {
    while (*p < p_end && *q < q_end) {
        if (columns[*p] == columns[*q])
            return true;
        if (columns[*p] < columns[*q])
            *p = seek_column(columns, *p, p_end, columns[*q]);
        else
            *q = seek_column(columns, *q, q_end, columns[*p]);
    }
    return false;
}

#endif
