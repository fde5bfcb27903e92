/* A matrix's statistics, in one pass over its rows and one over its entries. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(statistics)

/* 0 for entry -1. */
WEFT_INLINE weft_c128 value_at(weft_csr csr, value_type type, int64_t entry) {
    return entry < 0 ? weft_czero() : load_value(type, csr.values, entry);
}

WEFT_INLINE double magnitude_of(weft_c128 value) {
    return value.im == 0 ? fabs(value.re) : weft_cabs(value);
}

WEFT_KERNEL(measure_rows, (weft_csr, csr), (value_type, type), WEFT_MIN(int64_t, shortest),
            WEFT_MAX(int64_t, longest), WEFT_SUM(int64_t, empty), WEFT_SUM(int64_t, zero_diagonals),
            WEFT_SUM(int64_t, dominant), WEFT_SUM(int64_t, strictly_dominant)) {
    WEFT_FOR(row) {
        const int64_t count = row_entries(csr, row), middle = weft_csr_find(csr, row, row);
        const double diagonal = magnitude_of(value_at(csr, type, middle));
        double others = 0;
        FOR_ROW(csr, row, k)
        others += k == middle ? 0 : magnitude_of(value_at(csr, type, k));
        const double rounding =
            ((double)count * DBL_EPSILON + (type.single ? FLT_EPSILON : 0)) * diagonal;
        weft_reduce_min(shortest, count);
        weft_reduce_max(longest, count);
        weft_reduce_sum(empty, count == 0);
        weft_reduce_sum(zero_diagonals, row < csr.cols && diagonal == 0);
        weft_reduce_sum(dominant, diagonal > 0 && diagonal - others >= -rounding);
        weft_reduce_sum(strictly_dominant, diagonal - others > rounding);
    }
}

WEFT_KERNEL(measure_entries, (weft_csr, csr), (value_type, type), WEFT_SUM(int64_t, zeros),
            WEFT_MAX(int64_t, below), WEFT_MAX(int64_t, above), WEFT_SUM(int64_t, unmatched),
            WEFT_ALL(symmetric), WEFT_ALL(hermitian), WEFT_MIN(double, smallest),
            WEFT_MAX(double, largest)) {
    FOR_ENTRIES(csr, row, k) {
        const int64_t column = weft_csr_column(csr, k);
        const int64_t image = column < csr.rows ? weft_csr_find(csr, column, row) : -1;
        const weft_c128 value = value_at(csr, type, k), mirrored = value_at(csr, type, image);
        const double magnitude = magnitude_of(value);
        weft_reduce_sum(zeros, magnitude == 0);
        weft_reduce_max(below, row - column);
        weft_reduce_max(above, column - row);
        weft_reduce_sum(unmatched, image < 0);
        weft_reduce_all(symmetric, value.re == mirrored.re && value.im == mirrored.im);
        weft_reduce_all(hermitian, value.re == mirrored.re && value.im == -mirrored.im);
        weft_reduce_min(smallest, magnitude == 0 ? INFINITY : magnitude);
        weft_reduce_max(largest, magnitude);
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

weft_status weft_matrix_statistics(const weft_matrix *matrix, weft_statistics *statistics) {
    WEFT_TRY(weft_need_entries(matrix, "measuring"));
    if (!statistics)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the statistics is NULL");
    const weft_csr *csr = &matrix->csr;
    const value_type type = VALUE_TYPE(matrix->scalar);
    weft_statistics s = {.rows = csr->rows, .cols = csr->cols, .entries = csr->entries};
    int symmetric, hermitian;
    WEFT_TRY(measure_rows(matrix->queue, weft_over_rows(csr), *csr, type, &s.shortest_row,
                          &s.longest_row, &s.empty_rows, &s.zero_diagonals, &s.dominant_rows,
                          &s.strictly_dominant_rows));
    WEFT_TRY(measure_entries(OVER_ENTRIES(matrix->queue, csr), type, &s.stored_zeros,
                             &s.lower_bandwidth, &s.upper_bandwidth, &s.unmatched_entries,
                             &symmetric, &hermitian, &s.smallest_magnitude, &s.largest_magnitude));
    /* The extremes of nothing are 0. */
    s.longest_row = weft_max(s.longest_row, 0);
    s.shortest_row = weft_min(s.shortest_row, s.longest_row);
    s.lower_bandwidth = weft_max(s.lower_bandwidth, 0);
    s.upper_bandwidth = weft_max(s.upper_bandwidth, 0);
    s.largest_magnitude = weft_max(s.largest_magnitude, 0);
    s.smallest_magnitude = weft_min(s.smallest_magnitude, s.largest_magnitude);
    s.pattern_symmetric = s.rows == s.cols && !s.unmatched_entries;
    s.symmetric = s.rows == s.cols && symmetric;
    s.hermitian = s.rows == s.cols && hermitian;
    *statistics = s;
    return WEFT_OK;
}
