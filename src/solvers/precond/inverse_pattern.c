/* The pattern of an approximate inverse: a power of the matrix. The work on a row grows with the
 * cube of its length, so a long one keeps only its largest entries, at every step. */
#define WEFT_SINGLE_ISA 1
#include "solvers/precond/numbers.h"
WEFT_MODULE(inverse_pattern)

/* Orders entries by size, to one part in a million, with the diagonal first. */
WEFT_INLINE uint32_t rank_of(value_type type, weft_csr a, int64_t row, int64_t k) {
    const double size = modulus_of(type, load_value(type, a.values, k));
    return weft_csr_column(a, k) == row ? UINT32_MAX : (uint32_t)(bits_of(size) >> 32);
}

WEFT_INLINE int64_t count_from_rank(value_type type, weft_csr a, int64_t row, int64_t end,
                                    uint32_t rank) {
    int64_t count = 0;
    for (int64_t k = weft_csr_start(a, row); k < end; ++k)
        count += rank_of(type, a, row, k) >= rank;
    return count;
}

WEFT_INLINE int64_t usable_end(weft_csr a, int64_t row, bool lower) {
    return lower ? weft_csr_lower_bound(a, row, row + 1) : weft_csr_start(a, row + 1);
}

WEFT_KERNEL(measure_kept, (weft_csr, a), (bool, lower), (int64_t, longest), (weft_csr, kept)) {
    WEFT_FOR(row)
        new_offsets(kept)[row] =
            weft_min(usable_end(a, row, lower) - weft_csr_start(a, row), longest);
}

/* The values that it keeps are sizes within their row,
 * so that powers neither cancel nor overflow. */
WEFT_KERNEL(keep_largest, (weft_csr, a), (value_type, type), (bool, lower), (weft_csr, kept)) {
    WEFT_FOR(row) {
        const int64_t begin = weft_csr_start(a, row), end = usable_end(a, row, lower);
        const int64_t room = row_entries(kept, row);
        uint32_t least = 0;
        int64_t ties = room;
        if (end - begin > room) {
            for (uint32_t bit = 1U << 30; bit; bit /= 2)
                least |= count_from_rank(type, a, row, end, least | bit) >= room ? bit : 0;
            ties -= count_from_rank(type, a, row, end, least + 1);
        }
        const double scale = row_scale_of(type, a, row);
        for (int64_t k = begin, to = new_offsets(kept)[row]; k < end; ++k) {
            const uint32_t rank = rank_of(type, a, row, k);
            if (rank < least || (rank == least && ties-- <= 0))
                continue;
            new_columns(kept)[to] = weft_csr_column(a, k);
            store_value(type, kept.values, to++,
                        weft_complex(scale * modulus_of(type, load_value(type, a.values, k)), 0));
        }
    }
}
WEFT_END_MODULE

#include "solvers/precond/kinds.h"

static weft_status prune_csr(const weft_matrix *a, bool lower, int longest, weft_csr *kept) {
    WEFT_TRY(weft_start_csr(a->queue, a->csr.rows, a->csr.cols, kept));
    WEFT_TRY(measure_kept(a->queue, weft_over_rows(&a->csr), a->csr, lower, longest, *kept));
    WEFT_TRY(weft_sum_lengths(a->queue, a->scalar, kept));
    return keep_largest(a->queue, weft_over_rows(&a->csr), a->csr, VALUE_TYPE(a->scalar), lower,
                        *kept);
}

static weft_status prune(const weft_matrix *a, bool lower, int longest, weft_matrix **pruned) {
    weft_csr kept = {0};
    return weft_finish_matrix(prune_csr(a, lower, longest, &kept), a, &kept, pruned);
}

typedef struct {
    weft_matrix *whole; /* the latest power, before it is pruned */
    weft_matrix *base, *pruned;
} powers;

static weft_status raise_power(const weft_matrix *a, int64_t power, int longest, powers *p) {
    weft_diagonal_signs signs;
    WEFT_TRY(weft_invert_diagonal(a, NULL, &signs));
    if (signs.first_zero != INT64_MAX)
        WEFT_TRY(weft_matrix_add_identity(a, weft_czero(), &p->whole));
    if (power > 1)
        WEFT_TRY(prune(p->whole ? p->whole : a, false, longest, &p->base));
    for (int64_t reached = 1; reached < power; ++reached) {
        weft_matrix *next = NULL;
        if (reached > 1)
            WEFT_TRY(
                weft_replace_matrix(prune(p->whole, false, longest, &next), &p->pruned, &next));
        WEFT_TRY(weft_replace_matrix(
            weft_matrix_multiply(p->pruned ? p->pruned : p->base, p->base, &next), &p->whole,
            &next));
    }
    return WEFT_OK;
}

weft_status weft_inverse_pattern(const weft_matrix *a, int64_t power, bool lower, int longest,
                                 weft_matrix **pattern) {
    powers p = {0};
    weft_status status = raise_power(a, power, lower ? 2 * longest : longest, &p);
    status = status ? status : prune(p.whole ? p.whole : a, lower, longest, pattern);
    weft_matrix_destroy(p.whole);
    weft_matrix_destroy(p.base);
    weft_matrix_destroy(p.pruned);
    return status;
}
