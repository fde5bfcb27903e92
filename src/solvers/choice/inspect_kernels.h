/* What the automatic choice measures on the device. */
#include "sparse/operations/entries.h"
WEFT_MODULE(solver_choice)

enum { LOOKED_AT = 32, LARGEST_BLOCK = 8 };

/* A matrix-free operator has no `csr.offsets`, and may have a `diagonal`. */
typedef struct {
    value_type type;
    weft_csr csr;
    const void *diagonal;
} inspected;

WEFT_INLINE weft_c128 diagonal_at(inspected a, int64_t row) {
    return a.csr.offsets ? entry_or_zero(a.type, a.csr, row, row)
           : a.diagonal  ? load_value(a.type, a.diagonal, row)
                         : weft_complex(1, 0);
}

/* The diagonal entry's size; if that is 0, the largest of the row's first entries; or else 1. */
WEFT_INLINE double row_size(inspected a, int64_t row, weft_c128 diagonal) {
    double size = s_size_c128(diagonal);
    const int64_t count = size == 0 && a.csr.offsets ? row_entries(a.csr, row) : 0;
    for (int64_t k = 0; k < weft_min(count, LOOKED_AT); ++k)
        size = weft_max(
            size, s_size_c128(load_value(a.type, a.csr.values, weft_csr_start(a.csr, row) + k)));
    return size > 0 ? size : 1;
}

WEFT_KERNEL(survey_diagonal, (inspected, a), WEFT_SUM(double, positive), WEFT_SUM(double, negative),
            WEFT_SUM(double, zero), WEFT_MAX(double, largest), WEFT_MIN(double, smallest)) {
    WEFT_FOR(i) {
        const weft_c128 diagonal = diagonal_at(a, i);
        const double size = row_size(a, i, diagonal);
        weft_reduce_sum(positive, diagonal.re > 0);
        weft_reduce_sum(negative, diagonal.re < 0);
        weft_reduce_sum(zero, s_size_c128(diagonal) == 0);
        weft_reduce_max(largest, size);
        weft_reduce_min(smallest, size);
    }
}

/* A bit for each block size that the rows around this one contradict. */
WEFT_INLINE uint32_t broken_blocks(weft_csr csr, int64_t row) {
    uint32_t broken = 0;
    for (int32_t size = 2; size <= LARGEST_BLOCK; ++size) {
        const int64_t leader = row - (int32_t)row % size, count = row_entries(csr, row);
        if (!count || count != row_entries(csr, leader) ||
            csr.columns[weft_csr_start(csr, row)] != csr.columns[weft_csr_start(csr, leader)])
            broken |= 1U << size;
    }
    return broken;
}

/* One row from each of `samples` equal stretches. The two ends are among them, as that is where an
 * unknown is usually pinned. */
WEFT_INLINE int64_t sampled_row(int64_t rows, int64_t samples, int64_t sample) {
    const int64_t first = sample * rows / samples, count = (sample + 1) * rows / samples - first;
    return sample == samples - 1 ? rows - 1
           : sample              ? first + (int64_t)((uint32_t)scramble(sample) % (uint32_t)count)
                                 : 0;
}

/* Compares up to `most` entries of each row with their mirror images, and weighs their signs. */
WEFT_KERNEL(survey_sample, (inspected, a), (int64_t, samples), (int64_t, most), (double, rounding),
            WEFT_SUM(double, unmatched), WEFT_SUM(double, opposed), WEFT_SUM(double, aligned),
            WEFT_OR(uint32_t, broken)) {
    WEFT_FOR(sample) {
        const int64_t row = sampled_row(a.csr.rows, samples, sample);
        const int64_t start = weft_csr_start(a.csr, row), end = weft_csr_start(a.csr, row + 1);
        const weft_c128 diagonal = diagonal_at(a, row);
        const double size = row_size(a, row, diagonal);
        weft_reduce_or(broken, broken_blocks(a.csr, row));
        for (int64_t k = start; k < end; k += 1 + (end - start) / most) {
            const int64_t column = weft_csr_column(a.csr, k);
            const weft_c128 value = load_value(a.type, a.csr.values, k);
            const double own = s_size_c128(value), weight = weft_min(own / size, 1.0);
            const bool is_opposed = (value.re < 0) != (diagonal.re < 0);
            weft_reduce_sum(opposed, column != row && is_opposed ? weight : 0);
            weft_reduce_sum(aligned, column != row && !is_opposed ? weight : 0);
            if (column < a.csr.rows)
                weft_reduce_sum(unmatched,
                                s_size_c128(weft_csub(
                                    value, weft_conj(entry_or_zero(a.type, a.csr, column, row)))) >
                                    rounding * weft_max(size, own));
        }
    }
}

/* Each entry above the diagonal adds a hash that its exact mirror image takes away. So a Hermitian
 * matrix sums to 0, with no search for the images. */
WEFT_KERNEL(sum_mirror_hashes, (weft_csr, csr), (value_type, type), WEFT_SUM(uint64_t, total)) {
    FOR_ENTRIES(csr, row, k) {
        const int64_t column = weft_csr_column(csr, k);
        const weft_c128 value = load_value(type, csr.values, k);
        const uint64_t place = weft_min(row, column) << 32 | weft_max(row, column);
        uint64_t hash = scramble(place * 0x9E3779B97F4A7C15U + bits_of(value.re));
        if (value.im != 0)
            hash = scramble(hash + bits_of(column < row ? -value.im : value.im));
        if (column < csr.rows && (column != row || value.im != 0))
            weft_reduce_sum(total, column < row ? -hash : hash);
    }
}

/* Two unrelated vectors, scaled so that every row of the matrix weighs the same between them. */
WEFT_KERNEL(make_probes, (inspected, a), (void *, u), (void *, v)) {
    WEFT_FOR(i) {
        const double scale = 1 / sqrt(row_size(a, i, diagonal_at(a, i)));
        store_value(a.type, u, i, weft_complex(scale * noise(i, 2), scale * noise(i, 3)));
        store_value(a.type, v, i, weft_complex(scale * noise(i, 4), scale * noise(i, 5)));
    }
}

WEFT_KERNEL(divide_by_rows, (inspected, a), (const void *, r), (void *, scaled)) {
    WEFT_FOR(i)
        store_value(a.type, scaled, i,
                    weft_cscale(1 / row_size(a, i, diagonal_at(a, i)), load_value(a.type, r, i)));
}
