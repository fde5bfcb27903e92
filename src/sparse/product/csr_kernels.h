/* The product straight from CSR, and the pieces of long rows. */
#include "sparse/product/rows.h"
WEFT_MODULE(csr_product)
WEFT_FORWARD(SCALAR)

/* A whole team sums a stretch of entries. */
WEFT_INLINE scalar_t T(sum_together)(WEFT_CONTEXT, weft_csr csr, const void *x, int64_t begin,
                                     int count) {
    WEFT_LANE_VAR(scalar_t, part);
    WEFT_LANES(lane) {
        scalar_t sum = s_zero();
        for (int k = lane; k < count; k += weft_team_size())
            sum = s_madd(weft_load_once((const scalar_t *)csr.values + begin + k),
                         ((const scalar_t *)x)[weft_load_once(csr.columns + begin + k) - csr.base],
                         sum);
        WEFT_LANE(part) = sum;
    }
    scalar_t total;
    weft_team_reduce(total, part, s_add);
    return total;
}

WEFT_KERNEL(T(multiply_pieces), (weft_csr, csr), (weft_long_rows, rows), (const void *, x)) {
    WEFT_TEAMS(team) {
        const weft_piece piece = rows.pieces[team];
        const int64_t begin = weft_csr_start(csr, piece.row) + (int64_t)piece.index * PIECE_ENTRIES;
        const int count = (int)weft_min(PIECE_ENTRIES, weft_csr_start(csr, piece.row + 1) - begin);
        const scalar_t sum = T(sum_together)(WEFT_HERE, csr, x, begin, count);
        WEFT_LEADER {
            ((scalar_t *)rows.sums)[team] = sum;
        }
    }
}

WEFT_INLINE int64_t T(length_of)(weft_csr csr, int64_t row) {
    return weft_csr_start(csr, row + 1) - weft_csr_start(csr, row);
}

WEFT_INLINE void T(take_long_row)(WEFT_CONTEXT, weft_csr csr, weft_piece piece,
                                  weft_product product, weft_dots *dots) {
    const int count = piece.index ? 0 : (int)T(length_of)(csr, piece.row);
    const scalar_t sum =
        T(sum_together)(WEFT_HERE, csr, product.x, weft_csr_start(csr, piece.row), count);
    WEFT_LEADER {
        if (count)
            T(finish_row)(product, piece.row, sum, dots);
    }
}

WEFT_INLINE bool T(is_left_to_share)(csr_form form, int64_t row) {
    return row < form.csr.rows &&
           !(form.long_teams && T(length_of)(form.csr, row) > form.long_rows.limit);
}

/* As sum_row, with all of a batch loaded at once:
 * a small product's time is its chain of latencies. */
WEFT_INLINE scalar_t T(sum_share)(csr_form form, const void *x, int64_t row, int lane, int lanes) {
    enum { BATCH = 4 };
    const int64_t begin = weft_csr_start(form.csr, row), length = T(length_of)(form.csr, row);
    if (length > form.long_rows.limit)
        return lane ? s_zero() : T(sum_pieces)(form.long_rows, row);
    scalar_t sum = s_zero();
    NOT_UNROLLED for (int64_t first = lane; first < length; first += BATCH * lanes) {
        scalar_t factors[BATCH], terms[BATCH];
        WEFT_UNROLL for (int u = 0; u < BATCH; ++u) {
            const int64_t k = begin + weft_min(first + u * lanes, length - 1);
            factors[u] = ((const scalar_t *)form.csr.values)[k];
            terms[u] = ((const scalar_t *)x)[weft_csr_column(form.csr, k)];
        }
        WEFT_UNROLL for (int u = 0; u < BATCH; ++u) sum =
            first + u * lanes < length ? s_madd(factors[u], terms[u], sum) : sum;
    }
    return sum;
}

/* A few lanes share each row, so that they read neighbouring entries. */
WEFT_INLINE void T(share_rows)(WEFT_CONTEXT, csr_form form, int64_t index, weft_product product,
                               weft_dots *dots) {
    const int lanes = 1 << form.lane_bits, team_rows = BLOCK_ROWS >> form.lane_bits;
    const int64_t first = index * team_rows;
    /* By lane and then row, padded, so that neither phase has its threads on one bank. */
    scalar_t *parts = weft_scratch(scalar_t, 0);
    WEFT_LANES(lane) {
        const int r = lane >> form.lane_bits, l = lane & (lanes - 1);
        if (T(is_left_to_share)(form, first + r))
            parts[l * (team_rows + 1) + r] = T(sum_share)(form, product.x, first + r, l, lanes);
    }
    weft_barrier();
    WEFT_LANES(r) {
        if (r >= team_rows || !T(is_left_to_share)(form, first + r))
            continue;
        scalar_t sum = parts[r];
        for (int l = 1; l < lanes; ++l)
            sum = s_add(sum, parts[l * (team_rows + 1) + r]);
        T(finish_row)(product, first + r, sum, dots);
    }
}

WEFT_INLINE void T(csr_wide_rows)(WEFT_CONTEXT, csr_form form, weft_product product,
                                  weft_dots *dots) {
    WEFT_TEAMS(team) {
        if (team < form.long_teams)
            T(take_long_row)(WEFT_HERE, form.csr, form.long_rows.pieces[team], product, dots);
        else
            T(share_rows)(WEFT_HERE, form, team - form.long_teams, product, dots);
    }
}
BOTH_KERNELS(csr_wide, csr_form, 6)

/* Out of the cache, a CPU's own prefetcher falls behind at each mispredicted end of a row. */
WEFT_INLINE scalar_t T(sum_streamed_row)(csr_form form, const void *x, int64_t row) {
    const int64_t begin = weft_csr_start(form.csr, row);
    weft_prefetch((const scalar_t *)form.csr.values, begin + 256);
    weft_prefetch((const scalar_t *)form.csr.values, begin + 256 + 8);
    weft_prefetch(form.csr.columns, begin + 512);
    return T(sum_row)(form, x, row, 0, 1);
}

/* The bare loop, for a small matrix with no long row.
 * `offset_bytes` is a constant to the compiler. */
WEFT_INLINE void T(sum_short_rows)(weft_csr csr, int offset_bytes, const void *x, int64_t first,
                                   int count, scalar_t *sums) {
    csr.offset_bytes = offset_bytes;
    csr.base = 0;
    int64_t k = weft_csr_start(csr, first);
    for (int r = 0; r < count; ++r) {
        scalar_t sum = s_zero();
        for (const int64_t end = weft_csr_start(csr, first + r + 1); k < end; ++k)
            sum = s_madd(((const scalar_t *)csr.values)[k], ((const scalar_t *)x)[csr.columns[k]],
                         sum);
        sums[r] = sum;
    }
}

WEFT_INLINE void T(csr_cpu_rows)(WEFT_CONTEXT, csr_form form, weft_product product,
                                 weft_dots *dots) {
    form.factor = 0;
    const bool plain =
        !form.long_rows.count && form.csr.entries < CPU_CACHED_ENTRIES && !form.csr.base;
    const bool direct =
        !product.z && !product.weights && !dots && product.alpha.re == 1 && product.alpha.im == 0;
    WEFT_FOR(block) {
        const int64_t first = block * BLOCK_ROWS;
        const int count = (int)weft_min(BLOCK_ROWS, form.csr.rows - first);
        scalar_t buffer[BLOCK_ROWS], *sums = direct ? (scalar_t *)product.y + first : buffer;
        if (plain && form.csr.offset_bytes == 4)
            T(sum_short_rows)(form.csr, 4, product.x, first, count, sums);
        else if (plain)
            T(sum_short_rows)(form.csr, 8, product.x, first, count, sums);
        else
            for (int r = 0; r < count; ++r)
                sums[r] = T(sum_streamed_row)(form, product.x, first + r);
        if (!direct)
            T(finish_block)(product, first, count, sums, dots);
    }
}
BOTH_KERNELS(csr_cpu, csr_form, 0)
